"""The heatmap beside the convergence curve, as the Sets and Your model pages show them."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd
import streamlit as st

from simsets_core.charts.lines import convergence, marked_curve
from simsets_core.charts.sets import CLICKED, YEAR_AND_AGE, heatmap, intervals
from simsets_core.checks import Floats
from simsets_core.hypertension.assumptions import DAYS_A_YEAR
from simsets_core.sets.comparisons import REFERENCE_BATCHES, first_comparison, half_width_curve
from simsets_core.sets.result import CONTROL, NOT_ALLOWED
from simsets_core.sets.simulation import Run
from simsets_core.ui.shell.drawing import draw
from simsets_core.ui.shell.html import show_html, tag

_MOST_EPOCHS = 30
_MOST_ACTIONS = 30
_INTERVAL_COLUMNS = ["difference", "low", "high", "exact"]


class Terms(NamedTuple):
    """What a page calls things."""

    epoch: str
    across: str
    control: str
    value: str
    unit: str
    scale: float
    """`unit`s in one of the model's own `reward_unit`s."""
    reward_unit: str


PATIENT_TERMS = Terms(
    "year", YEAR_AND_AGE, "the guideline", "Healthy days", "healthy days", DAYS_A_YEAR, "healthy years"
)
MODEL_TERMS = Terms("epoch", "Epoch", "the policy", "Value", "units of reward", 1, "units of reward")


def show_heatmap(
    cells: pd.DataFrame,
    terms: Terms,
    key: str = "heatmap",
    *,
    clickable: bool = True,
    row_labels: bool = True,
    on_click: Callable[[], None] | None = None,
) -> int | None:
    """Returns the epoch that was clicked, counted from 1."""
    selection = draw(
        heatmap,
        cells.drop(columns=_INTERVAL_COLUMNS, errors="ignore"),
        key=key,
        on_select=on_click or ("rerun" if clickable else "ignore"),
        alt=f"Heatmap of the set in each {terms.epoch}",
        across=terms.across,
        legend=False,
        clickable=clickable,
        row_labels=row_labels,
    )
    clicked = selection.get(CLICKED)
    return int(clicked[0]["epoch"]) if clicked else None


def visible_cells(cells: pd.DataFrame, merit: Floats) -> pd.DataFrame:
    """As much of a large model as a heatmap can show: a span of epochs, and the actions of most `merit`."""
    cells = cells.assign(merit=merit)
    horizon = int(cells["epoch"].max())
    if horizon > _MOST_EPOCHS:
        first = st.slider(f"Show {_MOST_EPOCHS} epochs, from", 1, horizon - _MOST_EPOCHS + 1, width=400)
        cells = cells[cells["epoch"].between(first, first + _MOST_EPOCHS - 1)]
    best = cells.groupby("rank")["merit"].max()
    if best.size > _MOST_ACTIONS:
        shown = best.dropna().nlargest(_MOST_ACTIONS).index
        st.caption(f"Of {best.size:,} actions, the best {shown.size} are shown. The download has them all.")
        cells = cells[cells["rank"].isin(shown)]
    return cells.drop(columns="merit")


def show_details(
    cells: pd.DataFrame, clicked: int | None, run: Run | None, state: int, alpha: float, terms: Terms
) -> None:
    """Beside a heatmap: the clicked epoch's intervals, and the convergence curve. Exact sets have no `run`."""
    if clicked or run is None:
        compared = cells["epoch"][~cells["status"].isin([CONTROL, NOT_ALLOWED])]
        _show_intervals(cells, clicked or int(min(compared, default=1)), run, terms)
    if run:
        curve = marked_curve(half_width_curve(run, state, alpha=alpha), run.batches, terms.scale)
        show_convergence(curve, f"in {terms.epoch} {(first_comparison(run.mdp, state) or 0) + 1}", terms)


def _show_intervals(cells: pd.DataFrame, epoch: int, run: Run | None, terms: Terms) -> None:
    reading = "Each orange bar is the exact difference."
    if run:
        lines = "how high each could be" if run.optimised else "simultaneous intervals"
        reading = f"Dots are estimates, lines are {lines}, and orange bars are exact. One that reaches 0 is in the set."
    control = "the best found" if run and run.optimised else terms.control
    show_html(tag("b", f"Differences in {terms.epoch} {epoch}"), tag("small", reading))
    draw(intervals, cells[cells["epoch"] == epoch], key="intervals", title=f"{terms.value} against {control}")


def show_convergence(
    curve: pd.DataFrame, where: str, terms: Terms, heading: str = "How sharp is the comparison?"
) -> None:
    """`curve` is from `marked_curve`."""
    dashed = (
        f"; the dashed line is the value at {REFERENCE_BATCHES}"
        if curve["batches"].iloc[-1] >= REFERENCE_BATCHES
        else ""
    )
    reading = (
        f"The smallest difference that can be told apart {where} (the half-width) falls as batches are added. "
        f"The dot is your B{dashed}."
    )
    show_html(tag("b", heading), tag("small", reading))
    title = f"Largest half-width, {terms.unit}"
    draw(convergence, curve, key="convergence", alt="Half-width against the number of batches", title=title)
