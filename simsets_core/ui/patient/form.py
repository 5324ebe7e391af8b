"""The patient in the sidebar. An example's name goes in the page's address; a real patient's values never do."""

from typing import Any

import streamlit as st

from simsets_core.hypertension import wording
from simsets_core.hypertension.evidence import EVIDENCE
from simsets_core.hypertension.patient import FLAGS, LABELS, UNITS, Patient
from simsets_core.hypertension.profiles import PROFILES
from simsets_core.hypertension.regimens import REGIMENS
from simsets_core.ui.patient.state import OWN, Visit, choose_example, edit_example, new_patient, visit
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.controls import Controls
from simsets_core.ui.shell.errors import MissingInput
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import Bound, bind

_TITLES = {name: profile.title for name, profile in PROFILES.items()} | {OWN: "My own patient"}
_HELP = {
    "age": "Whole years: 30 to 79, or 40 to 79 with the 2017 evidence.",
    "sex": "As the risk equations and life tables use it.",
    "sbp": "In mmHg, as measured on any current drugs.",
    "dbp": "In mmHg, as measured on any current drugs.",
    "total_cholesterol": "In the units chosen above.",
    "hdl": "In the units chosen above.",
    "egfr": "In mL/min/1.73 m². Keep 90 if kidney function is normal or not known.",
    "regimen": wording.DOSES,
    "black": "The 2017 risk equation has a term for race.",
    "smoker": "Smokes now.",
    "diabetes": "Type 1 or type 2.",
    "statin": "A term of the PREVENT equations.",
    "lifestyle_tried": "Three to six months of it. Stage 1 that persists is then treated, whatever the risk.",
}


def patient_controls() -> dict[str, Any]:
    """Draw the patient's controls, and return the argument of `checked_patient`."""
    current, evidence = visit(), EVIDENCE[part(Controls).evidence]
    with st.sidebar:
        widgets.select(
            "Patient",
            Bound(current.example, choose_example),
            _TITLES,
            help="An example, or your own patient. What you enter stays on this computer, and out of the link.",
        )
        if current.example == OWN:
            st.button("New patient", on_click=new_patient, type="tertiary")
            return _form(current, evidence.unused)
        example = PROFILES[current.example].patient
        st.caption(wording.risk_factors(example, evidence))
        with st.container(horizontal=True):
            st.button("Edit as my own patient", on_click=edit_example, type="tertiary")
            st.button("New patient", on_click=new_patient, type="tertiary")
        return {"units": "mg/dL", **vars(example)}


def _form(current: Visit, unused: tuple[str, ...]) -> dict[str, Any]:
    fields: dict[str, Any] = {}

    def bound(name: str, default: object = None) -> Bound:
        return bind(current.form, name, default, then=current.edited)

    def number(place: Any, name: str, label: str | None = None, default: float | None = None) -> None:
        with place:
            fields[name] = widgets.number(
                label or LABELS[name],
                bound(name, default),
                optional=True,
                called=LABELS[name],
                help=_HELP[name],
            )

    left, right = st.columns([2, 3], gap="xsmall")
    number(left, "age")
    with right:
        fields["sex"] = widgets.select(
            "Sex", bound("sex"), ("female", "male"), placeholder="", help=_HELP["sex"]
        )
    left, right = st.columns(2)
    number(left, "sbp", "Systolic")
    number(right, "dbp", "Diastolic")
    fields["regimen"] = widgets.select(
        LABELS["regimen"], bound("regimen"), REGIMENS, lambda regimen: regimen.name, help=_HELP["regimen"]
    )
    fields["units"] = widgets.radio(
        "Cholesterol units", bind(current, "units", then=current.edited), list(UNITS), horizontal=True
    )
    left, right = st.columns(2)
    number(left, "total_cholesterol", "Total")
    number(right, "hdl", "HDL")
    number(st.container(), "egfr", default=90)
    for flag in FLAGS:
        if flag in unused:
            fields[flag] = current.form.get(flag, False)
        else:
            fields[flag] = widgets.checkbox(LABELS[flag], bound(flag, False), help=_HELP[flag])
    return fields


def checked_patient(fields: dict[str, Any]) -> Patient:
    if missing := [LABELS[field] for field, value in fields.items() if value is None]:
        raise MissingInput(f"Still to fill in, in the sidebar: {', '.join(missing)}.")
    return Patient.in_units(**fields)
