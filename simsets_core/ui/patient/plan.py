"""The plan being edited: a starting point, and the years that the user has changed."""

import numpy as np
import streamlit as st

from simsets_core.charts.cells import patient_cells
from simsets_core.charts.sets import CLICKED
from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.assumptions import YEARS
from simsets_core.hypertension.plans import GUIDELINE, NO_TREATMENT, Plan, fewest_drugs, no_treatment, optimum
from simsets_core.hypertension.regimens import ACTION_OF, NAMES, Regimen
from simsets_core.ui.sets.figure import PATIENT_TERMS, show_heatmap

ONE_REGIMEN, FEWEST, OPTIMUM, CUSTOM = (
    "One regimen throughout",
    "Fewest drugs in the sets",
    "Optimum",
    "My own",
)
_STARTS = (GUIDELINE, NO_TREATMENT, ONE_REGIMEN, FEWEST, OPTIMUM)


def set_plan(plan: Plan | None) -> None:
    """Make `plan` the user's own, or go back to the guideline. Call it before the plan's controls are drawn."""
    st.session_state["plan start"] = GUIDELINE if plan is None else CUSTOM
    st.session_state["own plan"] = None if plan is None else np.array(plan)


def plan_controls(result: PatientSets) -> Plan:
    """A starting point follows the patient and the settings; a plan of one's own stays as it is."""
    own = st.session_state.get("own plan")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start = st.segmented_control(
            "Start from",
            [*_STARTS, CUSTOM] if own is not None else _STARTS,
            default=GUIDELINE,
            required=True,
            key="plan start",
            persist_state="session",
            help="The optimum has the most healthy days among allowed regimens in this model, which favours treatment.",
        )
        if start == ONE_REGIMEN:
            order, taking = result.model.evidence.by_strength, result.model.patient.regimen
            action = st.selectbox(
                "Regimen",
                order,
                order.index(ACTION_OF[Regimen(*taking if any(taking) else (1, 0))]),
                NAMES.__getitem__,
                key="one regimen",
                persist_state="session",
                width=260,
            )
            return np.full(YEARS, action)
    if start == CUSTOM and own is not None:
        return np.array(own)
    if start == OPTIMUM:
        return optimum(result.model)
    if start == FEWEST:
        return fewest_drugs(result)
    return no_treatment() if start == NO_TREATMENT else result.guideline


def year_controls(result: PatientSets, plan: Plan) -> None:
    """The keyboard's way to change a year; a click in the heatmap is the other."""
    state = st.session_state
    with st.container(horizontal=True, vertical_alignment="bottom"):
        year = st.selectbox("Change year", range(1, YEARS + 1), key="plan year", width=100)
        state["plan regimen"] = int(plan[year - 1])
        st.selectbox(
            "To",
            result.model.evidence.by_strength,
            format_func=NAMES.__getitem__,
            key="plan regimen",
            on_change=lambda: _change(plan, year, state["plan regimen"]),
            width=250,
        )
        st.checkbox("And all later years", key="plan onwards", persist_state="session")


def show_plan(result: PatientSets, plan: Plan) -> None:
    """The patient's heatmap with the plan outlined. A click moves the plan to that cell."""
    state = st.session_state
    # A selection that repeats the last one sends no event, so each carries the number of clicks so far.
    clicks = state.get("plan clicks", 0)

    def on_click() -> None:
        state["plan clicks"] = clicks + 1
        for cell in state["heatmap plan"].selection.get(CLICKED) or ():
            _change(plan, int(cell["epoch"]), NAMES.index(cell["action"]))

    cells = patient_cells(result)
    cells["planned"] = (np.arange(len(NAMES)) == plan[:, None]).ravel()
    cells["clicks"] = np.int32(clicks)
    show_heatmap(cells, PATIENT_TERMS, key="heatmap plan", on_click=on_click)


def _change(plan: Plan, year: int, action: int) -> None:
    changed = plan.copy()
    changed[year - 1 : None if st.session_state.get("plan onwards") else year] = action
    set_plan(changed)
