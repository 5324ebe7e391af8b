"""A figure, as the four tables that its chart reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simsets_core.charts.figure import side
from simsets_core.charts.figure.columns import Column, Panel, Table, lay_out, table_of
from simsets_core.charts.figure.frames import Frames
from simsets_core.charts.figure.looks import MEANINGS, Words, as_letters, legend, looks, names
from simsets_core.charts.numbers import signed_to
from simsets_core.charts.theme import Look
from simsets_core.checks import Ints
from simsets_core.sets.result import BUDGET, CONTROL, NEAR_OPTIMAL

MOST_ROWS = 30


class Figure(NamedTuple):
    tables: dict[str, Table]
    """`shape`, `labels`, `cells` and `side`, for `figure_chart`."""
    key: list[tuple[Look, str]]
    playable: bool
    """Whether it has a curve, and frames to drag through."""


class Text(NamedTuple):
    """All that is written around the cells."""

    words: Words
    left: Sequence[Column]
    panels: Sequence[Panel]
    row_names: Sequence[str]
    column_names: Sequence[str]
    right: Sequence[Column] = ()
    marked: Sequence[int] = ()
    """Rows with a band behind them."""


def figure(frames: Frames, text: Text, shown: Ints | None = None, **extra: ArrayLike) -> Figure:
    """The figure of `frames`.

    shown: the cells' looks [N, C, A], if they are not those of the verdicts.
    extra: texts [C, A]. `sign` replaces a cell's own; `because` follows its verdict in the tooltip, where
        `pressure` and `scenarios` are lines.
    """
    if shown is None:
        shown = looks(frames.verdict, frames.difference, frames.kind, frames.margin, frames.largest_gap)
    n_frames, n_columns, n_rows = shown.shape
    layout = lay_out(text.left, text.panels, text.right, text.marked)
    curve, nearest = side.curve(frames, text.words)
    axis, ends = side.intervals(frames, text.words, text.column_names)
    called = names(frames.kind, frames.margin, text.words)

    column, row = np.indices((n_columns, n_rows), np.int32)
    cells: Table = {
        "cell": column * n_rows + row,
        "column": column,
        "row": row,
        "slot": layout.slots[column],
        "member": frames.members,
        **ends,
        **extra,
    }
    shape = layout.shape | {
        "rows": n_rows,
        "columns": n_columns,
        "rowHeight": int(np.clip(420 // n_rows, 18, 34)),
        "frames": frames.batches.size,
        "frame": frames.chosen,
        "nearest": nearest,
        "column": (frames.allowed.sum(axis=1) > 1).argmax(),
        "verdicts": "|".join(called[meaning] for meaning in MEANINGS),
        "basis": f" at {frames.batches[frames.chosen]:,} batches" if curve else "",
    }
    tables = {
        "shape": {name: [value] for name, value in shape.items()},
        "labels": layout.labels,
        "cells": {name: np.ravel(values) for name, values in cells.items()}
        | {"looks": as_letters(shown.reshape(n_frames, -1).T)}
        | {"title": [f"{name}: {action}" for name in text.column_names for action in text.row_names]}
        | differences_in_words(frames, text.words.unit),
        "side": table_of(curve + axis),
    }
    return Figure(tables, legend(shown, called), playable=bool(curve))


def differences_in_words(frames: Frames, unit: str) -> dict[str, list[str]]:
    """Each cell's `estimate` with its interval, and its difference `exactly`; empty where there is none."""
    difference, half_width = frames.difference[frames.chosen], frames.half_width[frames.chosen]
    compared = ~np.isnan(difference) & ~frames.judged(CONTROL)
    signed = signed_to(half_width[compared], difference[compared])

    def estimate(middle: float, reach: float) -> str:
        low = "at most" if frames.kind == NEAR_OPTIMAL else f"{signed(middle - reach)} to"
        return f"{signed(middle)}{unit} ({low} {signed(middle + reach)})"

    estimated = compared & (frames.kind != BUDGET)
    known = ~np.isnan(frames.exact) & ~frames.judged(CONTROL)
    words = {name: np.full(compared.shape, "", object) for name in ("estimate", "exactly")}
    words["estimate"][estimated] = list(
        map(estimate, difference[estimated].tolist(), half_width[estimated].tolist())
    )
    words["exactly"][known] = [signed(value) + unit for value in frames.exact[known].tolist()]
    return {name: texts.ravel().tolist() for name, texts in words.items()}
