"""The heatmap beside the convergence curve, as the Sets and Your model pages show them."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd
import streamlit as st

from simsets_core.charts.lines import convergence
from simsets_core.charts.sets import CLICKED, YEAR_AND_AGE, heatmap, intervals
from simsets_core.mdp.comparisons import REFERENCE_BATCHES
from simsets_core.mdp.kinds import NEAR_OPTIMAL
from simsets_core.ui.drawing import draw

_INTERVAL_COLUMNS = ["difference", "low", "high", "exact"]


class Terms(NamedTuple):
    """What a page calls things."""

    epoch: str
    across: str
    control: str
    value: str


PATIENT_TERMS = Terms("year", YEAR_AND_AGE, "the guideline", "Healthy days")
MODEL_TERMS = Terms("epoch", "Epoch", "the policy", "Value")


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


def show_intervals(cells: pd.DataFrame, epoch: int, terms: Terms, kind: str) -> None:
    reading = "Each bar marks the exact difference."
    if "Difference" in cells:
        lines = "how high each could be" if kind == NEAR_OPTIMAL else "simultaneous intervals"
        reading = f"Dots are estimates, lines are {lines}, and orange bars are exact. A line that reaches 0 is in the set."
    st.markdown(f"**Differences in {terms.epoch} {epoch}**")
    control = "the best found" if kind == NEAR_OPTIMAL else terms.control
    draw(intervals, cells[cells["epoch"] == epoch], key="intervals", title=f"{terms.value} against {control}")
    st.caption(reading)


def show_convergence(curve: pd.DataFrame, epoch: int, terms: Terms) -> None:
    """`curve` is from `marked_curve`."""
    st.markdown("**How sharp is the comparison?**")
    title = "Largest half-width" + (", days" if terms is PATIENT_TERMS else "")
    draw(convergence, curve, key="convergence", alt="Half-width against the number of batches", title=title)
    st.caption(
        f"The smallest difference that can be told apart in {terms.epoch} {epoch} (the half-width) falls as batches "
        f"are added. The dot is your B; the dashed line is the value at {REFERENCE_BATCHES}. "
        f"Click any {terms.epoch} in the heatmap to see its intervals."
    )
