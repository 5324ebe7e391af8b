"""The figure of a user's own model."""

from dataclasses import dataclass

import numpy as np

from simsets_core.charts.figure.frames import Frames
from simsets_core.charts.figure.model import model_figure
from simsets_core.charts.figure.tables import MOST_ROWS
from simsets_core.checks import Ints
from simsets_core.mdp.model import MDP
from simsets_core.sets.comparisons import DEFAULT_ALPHA
from simsets_core.sets.result import ActionSets
from simsets_core.sets.simulation import Run
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.drawing import show_figure
from simsets_core.ui.shell.html import key_html, show_html, tag
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind

_MOST_COLUMNS = 30


@dataclass
class Window:
    """Which of a large model's epochs or states are shown, and the state for which they were chosen."""

    page: int = 0
    state: int | None = None


def show_model_sets(
    sets: ActionSets, run: Run | None, state: int, *, alpha: float = DEFAULT_ALPHA, unit: str = ""
) -> None:
    """The figure and its key: `state`'s epochs across or, without a horizon, the states that have a choice.

    run: what `sets` came from at `alpha`; None for sets with no run, which get intervals in place of the curve.
    unit: of the rewards, such as "QALYs".
    """
    mdp = sets.mdp
    of = None if mdp.endless else state
    frames = remembered("model frames", (sets, of), lambda: Frames.of(sets, run, of, alpha=alpha))
    columns = _columns(mdp, state)
    figure = model_figure(frames, mdp, columns, unit)
    allowed = int(frames.allowed[columns].any(axis=0).sum())
    left_out = (
        f"Of {allowed:,} actions, {MOST_ROWS} are shown: those in a set first, then the highest."
        if allowed > MOST_ROWS
        else ""
    )
    show_html(key_html(figure.key), tag("small", left_out))
    show_figure(figure, f"The set in each {'state' if mdp.endless else 'epoch'}")


def _columns(mdp: MDP, state: int) -> Ints:
    columns = np.arange(mdp.n_epochs)
    if mdp.endless:
        columns = np.union1d(np.flatnonzero(mdp.allowed[0].sum(axis=-1) > 1), state)
    if columns.size <= _MOST_COLUMNS:
        return columns
    pages = np.array_split(columns, -(-columns.size // _MOST_COLUMNS))
    window = part(Window)
    if mdp.endless and window.state != state:
        window.page, window.state = next(at for at, page in enumerate(pages) if state in page), state
    labels = mdp.state_labels if mdp.endless else range(1, mdp.n_epochs + 1)
    spans = {at: f"{labels[page[0]]} to {labels[page[-1]]}" for at, page in enumerate(pages)}
    shown: int = widgets.select(
        "States shown" if mdp.endless else "Epochs shown", bind(window, "page"), spans, width=260
    )
    return pages[shown]
