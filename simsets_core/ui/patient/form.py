"""The patient in the sidebar. An example's name goes in the page's address; a real patient's values never do."""

from typing import Any

import streamlit as st

from simsets_core.hypertension import wording
from simsets_core.hypertension.patient import CHOLESTEROLS, FLAGS, LABELS, UNITS, Patient
from simsets_core.hypertension.profiles import PROFILES
from simsets_core.hypertension.regimens import REGIMENS, Regimen
from simsets_core.ui.shell import link
from simsets_core.ui.shell.controls import chosen_evidence
from simsets_core.ui.shell.layout import MissingInput

OWN = "own"
_TITLES = {name: profile.title for name, profile in PROFILES.items()} | {OWN: "My own patient"}
_KEPT: dict[str, Any] = {"persist_state": "session"}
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
    """Draw the patient's controls, and return the arguments of `checked_patient`."""
    with st.sidebar:
        name = st.selectbox(
            "Patient",
            _TITLES,
            format_func=_TITLES.__getitem__,
            help="An example, or your own patient. What you enter stays on this computer, and out of the link.",
            **link.in_link("patient", next(iter(_TITLES)), link.one_of(_TITLES)),
        )
        evidence = chosen_evidence()
        if name == OWN:
            return _form(evidence.unused)
        example = PROFILES[name].patient
        st.caption(wording.risk_factors(example, evidence))
        st.button("Edit as my own patient", on_click=set_patient, args=(example,), type="tertiary", icon="✏️")
        return {"units": "mg/dL", **vars(example)}


def _form(unused: tuple[str, ...]) -> dict[str, Any]:
    state = st.session_state
    state.setdefault("own egfr", 90.0)
    fields: dict[str, Any] = {}

    def number(place: Any, field: str, label: str | None = None, step: float = 1.0) -> None:
        # No min or max: Streamlit would keep the last valid value, and with it the last patient's charts.
        fields[field] = place.number_input(
            label or LABELS[field],
            value=None,
            step=step,
            format="%g",
            key=f"own {field}",
            help=_HELP[field],
            **_KEPT,
        )

    left, right = st.columns([2, 3], gap="xsmall")
    number(left, "age")
    fields["sex"] = right.selectbox(
        "Sex", ("female", "male"), None, placeholder="", key="own sex", help=_HELP["sex"], **_KEPT
    )
    left, right = st.columns(2)
    number(left, "sbp", "Systolic")
    number(right, "dbp", "Diastolic")
    fields["regimen"] = st.selectbox(
        LABELS["regimen"],
        REGIMENS,
        format_func=lambda regimen: regimen.name,
        key="own regimen",
        help=_HELP["regimen"],
        **_KEPT,
    )
    fields["units"] = st.radio(
        "Cholesterol units",
        UNITS,
        horizontal=True,
        key="own units",
        help="As on the laboratory's report.",
        **_KEPT,
    )
    left, right = st.columns(2)
    step = 1.0 if fields["units"] == "mg/dL" else 0.1
    number(left, "total_cholesterol", "Total", step)
    number(right, "hdl", "HDL", step)
    number(st, "egfr")
    for flag in FLAGS:
        if flag in unused:
            fields[flag] = state.get(f"own {flag}", False)
        else:
            fields[flag] = st.checkbox(LABELS[flag], key=f"own {flag}", help=_HELP[flag], **_KEPT)
    return fields


def checked_patient(fields: dict[str, Any]) -> Patient:
    if missing := [LABELS[field] for field, value in fields.items() if value is None]:
        raise MissingInput(f"Still to fill in, in the sidebar: {', '.join(missing)}.")
    return Patient.in_units(**fields)


def set_patient(patient: Patient, units: str = "mg/dL") -> None:
    """Make `patient` the sidebar's own patient. Call it from a callback, before the sidebar is drawn."""
    values = vars(patient) | {
        field: round(getattr(patient, field) / UNITS[units], 10) for field in CHOLESTEROLS
    }
    values |= {"age": float(patient.age), "regimen": Regimen(*patient.regimen), "units": units}
    st.session_state.update({f"own {field}": value for field, value in values.items()}, patient=OWN)
