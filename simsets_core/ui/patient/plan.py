"""The plan being edited: a starting point, and the years that the user has changed."""

import numpy as np
import streamlit as st

from simsets_core.charts.cells import patient_cells
from simsets_core.charts.sets import CLICKED
from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.assumptions import YEARS
from simsets_core.hypertension.plans import GUIDELINE, NO_TREATMENT, Plan, fewest_drugs, no_treatment, optimum
from simsets_core.hypertension.regimens import NAMES, Regimen
from simsets_core.ui.patient.state import CUSTOM, visit
from simsets_core.ui.sets.figure import PATIENT_TERMS, show_heatmap
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.widgets import Bound, bind

ONE_REGIMEN, FEWEST, OPTIMUM = "One regimen throughout", "Fewest drugs in the sets", "Optimum"
_STARTS = (GUIDELINE, NO_TREATMENT, ONE_REGIMEN, FEWEST, OPTIMUM)


def set_plan(plan: Plan) -> None:
    visit().set_plan(tuple(NAMES[action] for action in plan))


def plan_controls(result: PatientSets) -> Plan:
    """A starting point follows the settings; a plan of one's own stays as it is."""
    choice = visit().plan
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start = widgets.segments(
            "Start from",
            bind(choice, "start"),
            [*_STARTS, CUSTOM] if choice.own else _STARTS,
            help="The optimum has the most healthy days among allowed regimens in this model, which favours treatment.",
        )
        if start == ONE_REGIMEN:
            taking = result.model.patient.regimen
            bound = bind(choice, "one_regimen")
            bound = bound._replace(value=bound.value or Regimen(*taking if any(taking) else (1, 0)).name)
            names = [NAMES[action] for action in result.model.evidence.by_strength]
            return np.full(YEARS, NAMES.index(widgets.select("Regimen", bound, names, width=260)))
    if start == CUSTOM and choice.own:
        return np.array([NAMES.index(name) for name in choice.own])
    if start == OPTIMUM:
        return optimum(result.model)
    if start == FEWEST:
        return fewest_drugs(result)
    return no_treatment() if start == NO_TREATMENT else result.guideline


def year_controls(result: PatientSets, plan: Plan) -> None:
    """The keyboard's way to change a year; a click in the heatmap is the other."""
    choice = visit().plan
    with st.container(horizontal=True, vertical_alignment="bottom"):
        year = widgets.select("Change year", bind(choice, "year"), range(1, YEARS + 1), width=100)
        widgets.select(
            "To",
            Bound(int(plan[year - 1]), lambda action: _change(plan, year, action)),
            result.model.evidence.by_strength,
            NAMES.__getitem__,
            width=250,
        )
        widgets.checkbox("And all later years", bind(choice, "onwards"))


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
    changed[year - 1 : None if visit().plan.onwards else year] = action
    set_plan(changed)
