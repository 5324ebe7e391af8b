"""Where the figure's text goes: the columns on either side of the cells, and the headings over all.

Each text has two places, in pixels: `wide` where there is room, and `tight` on a phone. The chart moves it between
them, and adds `share` of the cells' width.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from simsets_core.checks import Floats

# Generous means for the page's font, at the figure's sizes.
LETTER_WIDTH, _HEADING_LETTER_WIDTH = 6.3, 5.4
BAR_WIDTH = 34
_PANEL_GAP = 0.7
_GROUP_ROW, _HEADING_ROW = -2, -1
# Where in its column a text of each style is anchored, if not in the middle.
_ANCHORS = {"name": 1.0, "tag": 0.0, "events": 0.0, "harms": 0.0}

Table = dict[str, Any]
"""Columns by name. A DataFrame would take longer to make and send than the simulation does."""


class Caption(NamedTuple):
    """A text, and a shorter one for a narrow screen."""

    text: str = ""
    short: str = ""


class Column(NamedTuple):
    """A column of text. Sequences have an entry for each row."""

    heading: str
    texts: Sequence[str]
    styles: Sequence[str]
    group: Caption = Caption()
    """Stands over all neighbouring columns that share it."""
    short: Sequence[str] | None = None
    bars: Floats | None = None
    """From 0 to 1."""

    def widths(self) -> Floats:
        """Wide and tight."""
        body = text_width(self.texts) + (0 if self.bars is None else BAR_WIDTH + 4)
        tight = text_width(self.short or self.texts) + (10 if self.styles[0] == "tag" else 5)
        return np.array([max(body, _HEADING_LETTER_WIDTH * len(self.heading), 18) + 11, max(tight, 20)])


class Panel(NamedTuple):
    """Neighbouring columns of cells under one title."""

    title: Caption
    headings: Sequence[str]
    named: bool = False
    """Headings that are names slant where they do not fit; numbers are thinned out."""


class Layout(NamedTuple):
    labels: Table
    slots: Floats
    """Where each column of cells begins, in cells' widths."""
    shape: dict[str, float]


class _Label(NamedTuple):
    text: str
    short: str
    style: str
    row: int
    wide: float
    tight: float
    share: float
    slantSqueeze: float = 0.0
    """A heading slants under this squeeze or, if `named`, when the cells are narrower than the names."""
    named: bool = False
    nth: int = 0
    """A heading's place in its panel, for thinning out."""
    bar: float = 0.0


def _heading(caption: Caption, row: int, place: Floats, share: float, style: str = "heading") -> _Label:
    return _Label(caption.text, caption.short, style, row, place[0], place[1], share)


def table_of(rows: Sequence[NamedTuple]) -> Table:
    return dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True))


def text_width(texts: Sequence[str]) -> float:
    return LETTER_WIDTH * max(map(len, texts), default=0)


def lay_out(
    left: Sequence[Column], panels: Sequence[Panel], right: Sequence[Column], marked: Sequence[int]
) -> Layout:
    """`left` and `right` stand on either side of the `panels`. A band lies behind each of the `marked` rows."""
    labels = [_Label("", "", "band", row, 0, 0, 0) for row in marked]
    grid_left = _place(left, np.array([4.0, 2.0]), 0, labels) + 3
    fixed = _place(right, grid_left + np.array([8, 4]), 1, labels) if right else grid_left

    headings = [heading for panel in panels for heading in panel.headings]
    in_panel = np.repeat(np.arange(len(panels)), [len(panel.headings) for panel in panels])
    slots = np.arange(len(headings)) + _PANEL_GAP * in_panel
    span = slots[-1] + 1
    title_style = "heading" if len(panels) == 1 else "strong"
    for index, panel in enumerate(panels):
        middles = (slots[in_panel == index] + 0.5) / span
        labels.append(_heading(panel.title, _GROUP_ROW, grid_left, middles.mean(), title_style))
        labels += [
            _heading(Caption(text, text), _HEADING_ROW, grid_left, middle)._replace(
                named=panel.named, nth=nth
            )
            for nth, (text, middle) in enumerate(zip(panel.headings, middles, strict=True))
        ]

    named = panels[0].named
    slanting = text_width([label.text for label in labels if label.named or label.slantSqueeze > 0])
    # The last slanted heading leans out to the right.
    overhang = 0.5 * text_width(headings[-1:]) if named else 0
    shape: dict[str, Any] = {
        "slots": span,
        "wideLeft": grid_left[0],
        "tightLeft": grid_left[1],
        "wide": fixed[0] + overhang,
        "tight": fixed[1] + overhang,
        "slantSqueeze": max(map(_least_squeeze, [*left, *right])),
        "slantStep": text_width(headings) + 4 if named else 0,
        "slantHeight": max(42, 30 + 0.8 * slanting),
        "headingWidth": 13 if named else text_width(headings) + 2,
    }
    return Layout(table_of(labels), slots, shape)


def _place(columns: Sequence[Column], start: Floats, share: float, labels: list[_Label]) -> Floats:
    """Adds the columns' labels, from `start` on. Returns where they end."""
    for caption, group in groupby(columns, lambda column: column.group):
        first, members = start, list(group)
        slants = max(map(_least_squeeze, members))
        for column in members:
            width = column.widths()
            heading = _heading(
                Caption(column.heading, column.heading), _HEADING_ROW, start + width / 2, share
            )
            labels.append(heading._replace(slantSqueeze=slants))
            anchor = _ANCHORS.get(column.styles[0], 0.5)
            wide, tight = start + 3 + anchor * (width - 6)
            bars = np.zeros(len(column.texts)) if column.bars is None else BAR_WIDTH * column.bars
            rows = zip(column.texts, column.short or column.texts, column.styles, bars, strict=True)
            labels += [
                _Label(text, short, style, row, wide, tight, share, bar=bar)
                for row, (text, short, style, bar) in enumerate(rows)
            ]
            start = start + width
        labels.append(_heading(caption, _GROUP_ROW, (first + start) / 2, share))
    return start


def _least_squeeze(column: Column) -> float:
    """The squeeze under which the column is too narrow for its heading."""
    wide, tight = column.widths()
    return (_HEADING_LETTER_WIDTH * len(column.heading) - tight) / (wide - tight)
