"""The patient's form. It stands above the page, so that the sidebar's controls stay in view."""

from typing import Any

import streamlit as st

from simsets_core.checks import InputError
from simsets_core.hypertension.drugs.counts import NO_DRUGS, REGIMENS
from simsets_core.hypertension.drugs.formulary import FORMULARY, REASONS, Dose
from simsets_core.hypertension.drugs.reading import read_drugs
from simsets_core.hypertension.models.model import Evidence
from simsets_core.hypertension.patient import FLAGS, LABELS, PREGNANCY_ASKED_UNDER, SEXES, UNITS
from simsets_core.hypertension.report.patient import FIELD_HELP
from simsets_core.ui.patient.state import OWN, Visit
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.widgets import Bound, bind

_HELP = FIELD_HELP | {
    "sbp": "In mmHg, as measured on any current drugs.",
    "egfr": "In mL/min/1.73 m². Keep 90 if kidney function is normal or not known.",
    "black": "The 2017 risk equation has a term for race.",
    "lifestyle_tried": "Three to six months of it. Stage 1 that persists is then treated, whatever the risk.",
    "drugs": "In mg a day. Choose from the list, or type as you would prescribe: “metoprolol 25 bid”.",
}
_USUAL_DOSES = [
    str(Dose(name, mg))
    for name, drug in FORMULARY.items()
    for mg in sorted({*drug.steps_mg, drug.standard_mg})
]
_PREGNANCY_ANSWERS = {None: "not asked yet", True: "yes", False: "no"}


def patient_form(visit: Visit, evidence: Evidence) -> None:
    with st.container(border=True, key="form"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _number(visit, "age")
            widgets.select("Sex", _field(visit, "sex"), SEXES, placeholder="", width=125)
            _number(visit, "sbp", "Systolic")
            _number(visit, "dbp", "Diastolic")
            _number(visit, "total_cholesterol", width=115)
            _number(visit, "hdl", "HDL")
            widgets.select(
                "Cholesterol units", bind(visit, "units", then=visit.edited), list(UNITS), width=125
            )
            _number(visit, "egfr")
        with st.container(horizontal=True, vertical_alignment="bottom", key="form-drugs"):
            _drug_controls(visit, evidence)
        with st.container(horizontal=True, vertical_alignment="center"):
            for flag in FLAGS:
                if flag not in evidence.unused:
                    widgets.checkbox(LABELS[flag], _field(visit, flag), help=_HELP.get(flag))
            st.button("Done", type="primary", on_click=setattr, args=(visit, "editing", False))


def _field(visit: Visit, name: str) -> Bound:
    def changed() -> None:
        if name == "sex":
            visit.form["may_become_pregnant"] = None
        visit.edited()

    return bind(visit.form, name, then=changed)


def _number(visit: Visit, name: str, label: str = "", width: int = 85) -> None:
    widgets.number(
        label or LABELS[name],
        _field(visit, name),
        optional=True,
        called=LABELS[name],
        help=_HELP.get(name),
        width=width,
    )


def _drug_controls(visit: Visit, evidence: Evidence) -> None:
    form = visit.form

    def write(entries: tuple[str, ...]) -> None:
        form["drugs"], form["regimen"] = _tidied(entries), NO_DRUGS
        visit.edited()

    widgets.several(
        "BP drugs taken now",
        Bound(form["drugs"], write, owner=form),
        dict.fromkeys([*_USUAL_DOSES, *form["drugs"]]).keys(),
        accept_new_options=True,
        select_all=False,
        placeholder="none",
        help=_HELP["drugs"],
    )
    if "avoid" not in evidence.unused:
        reasons = {name: reason.label for name, reason in REASONS.items()}
        widgets.several(
            "Reasons to avoid a drug", _field(visit, "avoid"), reasons, select_all=False, placeholder="none"
        )
    if any(form["regimen"]):
        widgets.select("Unnamed drugs", _field(visit, "regimen"), REGIMENS, lambda counts: counts.name)
    if "may_become_pregnant" not in evidence.unused and (
        _asked_about_pregnancy(form) or form["may_become_pregnant"] is not None
    ):
        _pregnancy_question(visit)


def _tidied(entries: tuple[str, ...]) -> tuple[str, ...]:
    """One entry for each drug, so that choosing another dose replaces the last. What cannot be read stays."""
    tidy: dict[str, str] = {}
    for entry in entries:
        try:
            tidy |= {dose.name: str(dose) for dose in read_drugs(entry)}
        except InputError:
            tidy[f"unread {entry}"] = entry
    return tuple(tidy.values())


def _asked_about_pregnancy(form: dict[str, Any]) -> bool:
    return form["sex"] == "female" and form["age"] is not None and form["age"] < PREGNANCY_ASKED_UNDER


def _pregnancy_question(visit: Visit) -> None:
    name = "may_become_pregnant"
    widgets.select(
        "May she become pregnant?", _field(visit, name), _PREGNANCY_ANSWERS, help=_HELP[name], width=200
    )


def ask_about_pregnancy(visit: Visit) -> None:
    """With the form closed, the question stands on the page until it is answered."""

    def answer(may: bool) -> None:
        visit.form["may_become_pregnant"] = may
        visit.example = OWN

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**May she become pregnant?**", width="content")
        st.button("Yes", on_click=answer, args=(True,))
        st.button("No", on_click=answer, args=(False,))


def offer_set_aside(visit: Visit) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info("The patient was edited, so the plan and preference are cleared.")
        st.button("Same patient: keep them", on_click=visit.same_patient)
        st.button("Dismiss", on_click=setattr, args=(visit, "set_aside", None), type="tertiary")
