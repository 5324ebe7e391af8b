"""The panel beside the cells: the convergence curve, or one column's intervals.

Places are fractions of the plot: `u` from its left and `v` from its bottom, then moved by `dx` and `dy` pixels.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simsets_core.charts.figure.frames import Frames
from simsets_core.charts.figure.looks import Words, as_letters
from simsets_core.charts.numbers import amount
from simsets_core.checks import Floats
from simsets_core.sets.comparisons import REFERENCE_BATCHES
from simsets_core.sets.result import NEAR_OPTIMAL

CURVE, INTERVALS = "curve", "intervals"


class Item(NamedTuple):
    panel: str
    kind: str
    """A "title", which is placed from the panel's corner; or a "text", "rule" or "point"."""
    style: str
    text: str = ""
    u: float = 0
    v: float = 0
    u2: float = 0
    v2: float = 0
    dx: float = 0
    dy: float = 0
    at: float = math.nan
    """The one frame, or column, that it belongs to."""


def curve(frames: Frames, words: Words) -> tuple[list[Item], str]:
    """The curve, on a logarithmic axis of batches; and the nearest frame to each hundredth of that axis, as letters."""
    if not frames.batches.size:
        return [], ""
    batches, widths = frames.batches.tolist(), frames.resolution
    ends = np.log([batches[0], max(batches[-1], batches[0] + 1)])
    across = np.interp(np.log(batches), ends, [0, 1])
    top = 1.06 * max(widths[np.isfinite(widths)].max(initial=0), frames.margin) or 1
    items = [
        Item(CURVE, "rule", "axis", u2=1),
        Item(CURVE, "text", "heading", "batches", 0.5, dy=28),
        *(Item(CURVE, "text", "tick", amount(tick), v=tick / top, dx=-9) for tick in _ticks(0, top)),
    ]
    labelled = [
        count for count in (10, 30, 100, 300, 1000, 3000, 10000) if batches[0] <= count <= batches[-1]
    ]
    for count in labelled or batches[-1:]:
        items.append(
            Item(CURVE, "text", "heading", f"{count:,}", np.interp(np.log(count), ends, [0, 1]), dy=13)
        )
    if frames.margin:
        items += _level("margin", "margin", frames.margin / top, 1)
    elif REFERENCE_BATCHES in batches and (width := widths[batches.index(REFERENCE_BATCHES)]) < top:
        items += _level("reference", f"at {REFERENCE_BATCHES}", width / top, 0)
    for frame, (count, u, width) in enumerate(zip(batches, across, widths, strict=True)):
        resolution = f"±{amount(width)}{words.unit}" if math.isfinite(width) else "none yet"
        hint = "Drag along the curve." if frame == frames.chosen else f"Your B is {batches[frames.chosen]:,}."
        items += [
            Item(CURVE, "point", "plain", u=u, v=min(width / top, 1), at=frame),
            *_titles(CURVE, f"Resolution {resolution}", f"At {count:,} batches. {hint}", frame),
        ]
    nearest = np.abs(np.linspace(0, 1, 101)[:, None] - across).argmin(axis=1)
    return items, as_letters(nearest[None])[0]


def intervals(frames: Frames, words: Words, columns: Sequence[str]) -> tuple[list[Item], dict[str, Floats]]:
    """The axis that all `columns`' intervals share; and each cell's `low`, `middle` and `high` on it, [C, A]."""
    middle, half_width = frames.difference[frames.chosen], frames.half_width[frames.chosen]
    one_sided = frames.kind == NEAR_OPTIMAL
    margins = [-frames.margin] if one_sided else [-frames.margin, frames.margin]
    ends = {
        "low": middle if one_sided else middle - half_width,
        "middle": middle,
        "high": middle + half_width,
    }
    values = np.append(list(ends.values()), [0, *margins])
    values = values[np.isfinite(values)]
    low, span = values.min(), np.ptp(values) or 1

    def upright(style: str, value: float) -> Item:
        return Item(INTERVALS, "rule", style, u=(value - low) / span, u2=(value - low) / span, v2=1)

    items = [upright("axis", 0), *(upright("margin", margin) for margin in margins if margin)]
    for tick in _ticks(low, low + span):
        items.append(Item(INTERVALS, "text", "heading", amount(tick), (tick - low) / span, dy=11))
    against = "best found" if one_sided else words.control
    for index, name in enumerate(columns):
        note = f"{words.unit or 'value'} against the {against}".strip()
        items += _titles(INTERVALS, name, note, index)
    return items, {name: np.clip((end - low) / span, 0, 1) for name, end in ends.items()}


def _titles(panel: str, title: str, note: str, at: int) -> list[Item]:
    return [
        Item(panel, "title", "title", title, dy=9, at=at),
        Item(panel, "title", "note", note, dy=28, at=at),
    ]


def _level(style: str, text: str, v: float, u: float) -> list[Item]:
    return [Item(CURVE, "rule", style, v=v, u2=1, v2=v), Item(CURVE, "text", style, text, u, v, dy=-9)]


def _ticks(low: float, high: float) -> list[float]:
    """Up to five round numbers in the range."""
    power = 10 ** math.floor(math.log10((high - low) / 4))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if (high - low) / (power * factor) < 5)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
