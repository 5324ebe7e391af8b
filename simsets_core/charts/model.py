"""Charts for a user's own model: the map of its sets' sizes, and what a willingness to pay changes."""

import math
from itertools import pairwise
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from simsets_core.charts.labels import shortened
from simsets_core.charts.theme import (
    ACCENT,
    INK,
    LOOKS,
    OUTLINE,
    ROW_HEIGHT,
    SHADES,
    SUBJECT,
    inline,
    tint,
    tooltips,
)
from simsets_core.checks import Ints
from simsets_core.mdp.model import MDP
from simsets_core.sets.result import NOT_ALLOWED, ActionSets
from simsets_core.tables.models.views import choices
from simsets_core.tables.models.wording import span

PICKED = "picked"
MOST_ROWS, MOST_COLUMNS = 24, 40
_LONGEST_LABEL = 24
_ROW_LABELS: dict[str, Any] = {
    "labelLimit": 190,
    "labelOverlap": False,
    "labelFlush": False,
    "labelPadding": 6,
    "ticks": False,
    "domain": False,
}
# In place of a set's size. Any set outranks them.
_NO_CHOICE, _NO_DATA = -2, -1
_SIGNS = {_NO_CHOICE: "", _NO_DATA: "?"}
_WORDS = {_NO_CHOICE: "no choice", _NO_DATA: "too few data"}


def size_cells(sets: ActionSets, chosen: int) -> pd.DataFrame:
    """The map's cells, with the `chosen` state's outlined: states down and epochs across.

    Without a horizon the states run across, row after row. In a large model a cell stands for a block of
    states or epochs, and for the largest set among them; `state` is the index of that set's state.
    """
    mdp = sets.mdp
    size = np.where(np.isnan(sets.difference).all(axis=-1), _NO_DATA, sets.members.sum(axis=-1))
    size[~choices(mdp)] = _NO_CHOICE
    epochs = _blocks(mdp.n_epochs, MOST_COLUMNS)
    states = _blocks(mdp.n_states, _most_states(mdp))
    by_epochs = np.maximum.reduceat(size, epochs[:-1], axis=0)
    largest = np.column_stack(
        [first + by_epochs[:, first:end].argmax(axis=1) for first, end in pairwise(states)]
    )
    column, row = np.indices(largest.shape).reshape(2, -1)
    state = largest.ravel()
    shown = by_epochs[column, state]
    labels = [str(label) for label in mdp.state_labels]
    state_names = np.array([_span(labels[a], labels[b - 1]) for a, b in pairwise(states)])
    epoch_names = np.array([_span(str(a + 1), str(b)) for a, b in pairwise(epochs)])
    cells = {
        "state": state,
        "size": shown,
        "shade": shown / max(shown.max(), 2),
        "sign": [_SIGNS.get(count, str(count)) for count in shown.tolist()],
        "chosen": (states[row] <= chosen) & (chosen < states[row + 1]),
        "State": state_names[row],
        "Actions in the set": [_WORDS.get(count, str(count)) for count in shown.tolist()],
    }
    firsts = states[:-1]
    if mdp.endless:
        (row, across), firsts = np.divmod(row, MOST_COLUMNS), firsts[::MOST_COLUMNS]
    else:
        across, cells["Epoch"] = epochs[column] + 1, epoch_names[column]
    down = shortened([labels[first] for first in firsts], _LONGEST_LABEL)
    if len(down) < mdp.n_states:
        down = [f"from {label}" for label in down]
    return pd.DataFrame(cells | {"row": row, "down": np.array(down)[row], "across": across})


def map_reading(mdp: MDP) -> str:
    """How to read the map, in a few words."""
    in_blocks = mdp.n_epochs > MOST_COLUMNS or mdp.n_states > _most_states(mdp)
    axes = "States run across." if mdp.endless else "Epochs run across."
    blocks = "A cell shows the largest of several sets." if in_blocks else ""
    return " ".join(filter(None, [axes, blocks, "Click to see a state."]))


def _most_states(mdp: MDP) -> int:
    return MOST_ROWS * (MOST_COLUMNS if mdp.endless else 1)


def _blocks(count: int, most: int) -> Ints:
    """The bounds of at most `most` equal runs that cover `count`."""
    return np.r_[0 : count : math.ceil(count / most), count]


def _span(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def size_map(cells: pd.DataFrame) -> alt.LayerChart:
    """From `size_cells`. A click is selected as PICKED, with its `state`."""
    by_epoch = "Epoch" in cells
    bands = alt.Scale(paddingInner=0.06)
    across = alt.Axis(
        orient="top", labelAngle=0, labelOverlap="greedy", labelPadding=4, ticks=False, domain=False
    )
    down = alt.Axis(**_ROW_LABELS)
    base = alt.Chart().encode(
        alt.X("across:O", title=None, axis=across if by_epoch else None).scale(bands),
        alt.Y("down:N", sort=alt.EncodingSortField("row", op="min"), title=None, axis=down).scale(bands),
        tooltip=tooltips(cells),
    )
    shades = alt.Scale(domain=[0, 1], range=list(SHADES), interpolate="rgb")
    fill = (
        alt.when(alt.datum.size >= 0)
        .then(alt.Fill("shade:Q", scale=shades, legend=None))
        .otherwise(alt.value(LOOKS[NOT_ALLOWED].fill))
    )
    boxes = base.mark_rect(aria=False, cursor="pointer", cornerRadius=2).encode(fill=fill)
    signs = base.mark_text(
        aria=False, color=INK, cursor="pointer", fontSize=alt.expr("min(11, 0.7 * bandwidth('x'))")
    ).encode(text="sign:N")
    outline = base.mark_rect(fill=None, stroke=OUTLINE, strokeWidth=1.5, aria=False).transform_filter(
        "datum.chosen"
    )
    click = alt.selection_point(
        PICKED, fields=["state", "clicks"] if "clicks" in cells else ["state"], toggle=False
    )
    return alt.LayerChart(
        data=inline(cells), layer=[boxes.add_params(click), signs, outline], height=alt.Step(ROW_HEIGHT)
    )


def range_cells(ranges: pd.DataFrame, willingness: float, most: float) -> pd.DataFrame:
    """From `willingness_ranges`, looked at up to `most`. Of many actions, those never in the set are left out."""
    if len(ranges) > MOST_ROWS:
        ranges = ranges.dropna().head(MOST_ROWS)
    rank, names = pd.factorize(ranges["action"].map(str))
    spans = pd.Series(
        [span(low, high, most) for low, high in zip(ranges["low"], ranges["high"], strict=True)]
    )
    words = spans.groupby(rank).transform("; ".join)
    return pd.DataFrame(
        {
            "label": pd.Series(shortened(names.tolist(), _LONGEST_LABEL))[rank].to_numpy() + "\n" + words,
            "rank": rank,
            "low": ranges["low"].to_numpy(),
            "high": ranges["high"].to_numpy(),
            "willingness": willingness,
            "most": most,
            "Action": names[rank],
            "Willingness to pay": spans,
        }
    )


def range_bars(cells: pd.DataFrame) -> alt.LayerChart:
    """From `range_cells`: a bar for each range, and a line at the user's willingness."""
    two_lines = alt.Axis(**_ROW_LABELS, labelExpr="split(datum.value, '\\n')", labelOffset=-6, labelColor=INK)
    money = alt.Axis(labelExpr="datum.value ? format(datum.value, '~s') : 0", tickCount=5, grid=False)
    bars = (
        alt.Chart()
        .mark_bar(color=tint(SUBJECT, 0.58), stroke=SUBJECT, cornerRadius=2, size=16, invalid="show")
        .encode(
            alt.Y("label:N", sort=alt.EncodingSortField("rank", op="min"), title=None, axis=two_lines),
            alt.X("low:Q", title="willingness to pay for a QALY", axis=money),
            x2="high:Q",
            opacity=alt.when("isValid(datum.low)").then(alt.value(1)).otherwise(alt.value(0)),
            tooltip=tooltips(cells),
        )
    )
    extent = alt.Chart().mark_rule(opacity=0, aria=False).encode(x="most:Q")
    line = alt.Chart().mark_rule(color=ACCENT, strokeWidth=2, aria=False).encode(x="willingness:Q")
    return alt.LayerChart(data=inline(cells), layer=[bars, extent, line], height=alt.Step(34))
