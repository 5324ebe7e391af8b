"""The figure of any model's sets."""

from collections.abc import Sequence

import numpy as np

from simsets_core.charts.figure.columns import Caption, Column, Panel
from simsets_core.charts.figure.frames import Frames
from simsets_core.charts.figure.looks import Words
from simsets_core.charts.figure.tables import MOST_ROWS, Figure, Text, figure
from simsets_core.charts.labels import shortened
from simsets_core.checks import Ints
from simsets_core.mdp.model import MDP

_LONGEST_NAME, _LONGEST_SHORT_NAME = 36, 18


def model_figure(frames: Frames, mdp: MDP, columns: Ints, unit: str = "") -> Figure:
    """The `frames`' `columns`, which are epochs or, without a horizon, states. At most MOST_ROWS actions are shown."""
    frames = frames.take(columns, np.arange(mdp.n_actions))
    rows = np.flatnonzero(frames.rows_to_show(MOST_ROWS))
    actions = _texts(mdp.action_labels, rows)
    if mdp.endless:
        across, headings = "state", _texts(mdp.state_labels, columns)
    else:
        across, headings = "epoch", [str(epoch + 1) for epoch in columns]
    names = Column(
        "",
        shortened(actions, _LONGEST_NAME),
        ["name"] * rows.size,
        short=shortened(actions, _LONGEST_SHORT_NAME),
    )
    named = not all(map(str.isdecimal, headings))
    text = Text(
        Words(unit=unit and f" {unit}"),
        [names],
        [Panel(Caption(across, across), shortened(headings, _LONGEST_SHORT_NAME), named)],
        actions,
        [f"{across.capitalize()} {heading}" for heading in headings],
    )
    return figure(frames.take(slice(None), rows), text)


def _texts(labels: Sequence[object], at: Ints) -> list[str]:
    return [str(labels[index]) for index in at]
