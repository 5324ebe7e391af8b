"""The patient's form. It stands above the page, so that the sidebar's controls stay in view."""

import streamlit as st

from simsets_core.hypertension import wording
from simsets_core.hypertension.evidence import Evidence
from simsets_core.hypertension.patient import FLAGS, LABELS, SEXES, UNITS
from simsets_core.hypertension.regimens import REGIMENS
from simsets_core.ui.patient.state import Visit
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.widgets import Bound, bind

_HELP = {
    "age": "Whole years: 30 to 79, or 40 to 79 with the 2017 evidence.",
    "sbp": "In mmHg, as measured on any current drugs.",
    "dbp": "In mmHg, as measured on any current drugs.",
    "egfr": "In mL/min/1.73 m². Keep 90 if kidney function is normal or not known.",
    "regimen": wording.DOSES,
    "black": "The 2017 risk equation has a term for race.",
    "statin": "A term of the PREVENT equations.",
    "lifestyle_tried": "Three to six months of it. Stage 1 that persists is then treated, whatever the risk.",
}


def patient_form(visit: Visit, evidence: Evidence) -> None:
    def bound(name: str) -> Bound:
        return bind(visit.form, name, then=visit.edited)

    def number(name: str, label: str = "", width: int = 85) -> None:
        widgets.number(
            label or LABELS[name],
            bound(name),
            optional=True,
            called=LABELS[name],
            help=_HELP.get(name),
            width=width,
        )

    with st.container(border=True, key="form"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            number("age")
            widgets.select("Sex", bound("sex"), SEXES, placeholder="", width=125)
            number("sbp", "Systolic")
            number("dbp", "Diastolic")
            number("total_cholesterol", width=115)
            number("hdl", "HDL")
            widgets.select(
                "Cholesterol units", bind(visit, "units", then=visit.edited), list(UNITS), width=125
            )
            number("egfr")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            widgets.select(LABELS["regimen"], bound("regimen"), REGIMENS, lambda regimen: regimen.name)
        with st.container(horizontal=True, vertical_alignment="center"):
            for flag in FLAGS:
                if flag not in evidence.unused:
                    widgets.checkbox(LABELS[flag], bound(flag), help=_HELP.get(flag))
            st.button("Done", type="primary", on_click=setattr, args=(visit, "editing", False))


def offer_set_aside(visit: Visit) -> None:
    if visit.set_aside:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info("The patient was edited, so the plan and preference are cleared.")
            st.button("Same patient: keep them", on_click=visit.same_patient)
            st.button("Dismiss", on_click=setattr, args=(visit, "set_aside", None), type="tertiary")
