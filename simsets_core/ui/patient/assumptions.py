"""The goal, the model and its assumptions in the sidebar, and the settings that hold them."""

from dataclasses import make_dataclass
from typing import Any

import streamlit as st

from simsets_core.checks import InputError
from simsets_core.hypertension.assumptions import (
    ASSUMPTIONS,
    DEFAULT_ASSUMPTIONS,
    GOALS,
    Assumptions,
    read_goal,
)
from simsets_core.hypertension.drugs.formulary import CLASSES, FORMULARY
from simsets_core.hypertension.models import EVIDENCE
from simsets_core.hypertension.models.model import Evidence
from simsets_core.hypertension.settings import DEFAULTS, Settings
from simsets_core.ui.patient.state import PERSONAL, linked_assumption, visit
from simsets_core.ui.shell import link, widgets
from simsets_core.ui.shell.controls import (
    Controls,
    evidence_control,
    margin_control,
    seed_control,
    simulation_controls,
)
from simsets_core.ui.shell.errors import refuse_field, whole_form
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.typed_numbers import Mistyped, typed_text
from simsets_core.ui.shell.widgets import Bound, bind

_DISLIKE_QUESTION = "Healthy days the patient would give up to avoid one tablet a day for ten years"
_GOAL = ("goal_sbp", "goal_dbp")
_FOLDED = {name: assumption for name, assumption in ASSUMPTIONS.items() if name not in _GOAL}
_PREFERABLE = {
    name: f"{name} ({CLASSES[it.drug_class]})" for name, it in FORMULARY.items() if it.slot is not None
}

# Each assumption as typed, or None for its default. A patient has their own PERSONAL ones; these are a cohort's.
Assumed: Any = make_dataclass(
    "Assumed",
    [
        *(
            (name, float | None, linked_assumption(name, "cohort_" if name in PERSONAL else ""))
            for name in ASSUMPTIONS
        ),
        (
            "prefer",
            str,
            link.linked("prefer", "", lambda text: " ".join(Assumptions(prefer=tuple(text.split())).prefer)),
        ),
    ],
)


def sidebar_settings(cohort: bool = False) -> Settings:
    """All but the kind of set. Add that with `replace(settings, **kind_controls())`."""
    with whole_form():
        values = setting_controls(cohort=cohort)
    return checked_settings(values)


def setting_controls(simulated: bool = True, cohort: bool = False) -> dict[str, Any]:
    """Draw the controls, and return the argument of `checked_settings`."""
    controls, values = part(Controls), {}
    evidence = EVIDENCE[controls.evidence]
    with st.sidebar:
        if evidence.name != DEFAULTS.evidence:
            st.caption(evidence.title)
        if _GOAL[0] not in evidence.unused or isinstance(_bound(_GOAL[0], cohort).value, Mistyped):
            _goal_control(cohort)
        if simulated:
            values = {
                "margin_days": margin_control(),
                **simulation_controls(evidence.batch_size, ("alpha", "batches", "batch_size")),
            }
        with st.expander("Model and assumptions", key="assumptions panel", on_change="rerun") as panel:
            # Every widget slows every repaint, so while it is closed only those that need checking are drawn.
            if panel.open:
                evidence_control()
            if simulated and (panel.open or controls.seed != DEFAULTS.seed):
                seed_control()
            _assumption_controls(evidence, cohort, bool(panel.open))
    given = {name: value for name in ASSUMPTIONS if (value := _bound(name, cohort).value) is not None}
    return values | {"evidence": evidence.name, "assumptions": given | {"prefer": part(Assumed).prefer}}


def checked_settings(values: dict[str, Any]) -> Settings:
    checked: dict[str, Any] = {"assumptions": Assumptions(**values["assumptions"])}
    return Settings(**values | checked)


def _bound(name: str, cohort: bool) -> Bound:
    return bind(visit() if name in PERSONAL and not cohort else part(Assumed), name)


def _goal_control(cohort: bool) -> None:
    systolic, diastolic = (_bound(name, cohort) for name in _GOAL)

    def write(choice: Any) -> None:
        goal = _typed_goal(choice) if isinstance(choice, str) else choice
        systolic.set(goal[0])
        diastolic.set(goal[1])

    usual, relaxed = GOALS
    offered: dict[Any, str] = {(None, None): "130/80; 140/90 if frail"}
    offered |= {goal: f"{goal[0]}/{goal[1]}, {GOALS[goal]}" for goal in (usual, relaxed)}
    goal = (systolic.value, diastolic.value)
    offered.setdefault(goal, "/".join(map(typed_text, goal)).strip("/"))
    widgets.select(
        "BP goal",
        Bound(goal, write, owner=systolic.owner),
        offered,
        accept_new_options=True,
        help="Choose one, or type your own, as in 135/85.",
    )
    if isinstance(systolic.value, Mistyped):
        refuse_field(InputError(systolic.value.problem))


def _typed_goal(text: str) -> tuple[float, float | None]:
    try:
        goal = read_goal(text)
    except InputError as error:
        return Mistyped(text, str(error)), None
    for name, value in zip(_GOAL, goal, strict=True):
        label, low, high, _ = ASSUMPTIONS[name]
        if not low <= value <= high:
            return Mistyped(text, f"The {label.lower()} must be from {low} to {high}, not {value:g}."), None
    return goal


def _assumption_controls(evidence: Evidence, cohort: bool, in_view: bool) -> None:
    if in_view and "prefer" not in evidence.unused:
        _preferred_drugs_control()
    for name, it in _FOLDED.items():
        bound = _bound(name, cohort)
        if bound.value is not None or (in_view and name not in evidence.unused):
            widgets.number(
                _DISLIKE_QUESTION if name == "dislike_days" and not cohort else it.label,
                bound,
                it.low,
                it.high,
                optional=True,
                called=it.label,
                placeholder=typed_text(getattr(DEFAULT_ASSUMPTIONS, name)) or "the model's",
                help=it.help,
            )
    if in_view:
        st.button("Reset the assumptions", on_click=_reset, args=(cohort,))


def _preferred_drugs_control() -> None:
    assumed = part(Assumed)

    def write(names: tuple[str, ...]) -> None:
        assumed.prefer = " ".join({FORMULARY[name].slot: name for name in names}.values())

    widgets.several(
        "Preferred drugs",
        Bound(tuple(assumed.prefer.split()), write),
        _PREFERABLE,
        placeholder="the usual ones",
        select_all=False,
        help="Offered in place of losartan, amlodipine, chlorthalidone or spironolactone. A drug already taken stays.",
    )


def set_assumptions(assumptions: Assumptions) -> None:
    """Those of the patient now in the tab."""
    part(Assumed).prefer = " ".join(assumptions.prefer)
    for name in ASSUMPTIONS:
        value = getattr(assumptions, name)
        _bound(name, cohort=False).set(None if value == getattr(DEFAULT_ASSUMPTIONS, name) else value)


def _reset(cohort: bool) -> None:
    for name in _FOLDED:
        _bound(name, cohort).set(None)


def show_changes(assumptions: Assumptions, evidence: str, cohort: bool = False) -> None:
    """The sign, above a result, that it does not rest on the defaults."""
    changes = [
        f"{it.label}: {value:g}" + ("" if default is None else f" (default: {default:.3g})")
        for name, it in _FOLDED.items()
        if (value := getattr(assumptions, name)) != (default := getattr(DEFAULT_ASSUMPTIONS, name))
        and name not in EVIDENCE[evidence].unused
    ]
    if changes:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"**Changed assumptions.** {'. '.join(changes)}.")
            st.button("Reset", on_click=_reset, args=(cohort,))
