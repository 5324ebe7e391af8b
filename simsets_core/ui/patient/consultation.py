"""What the patient's pages share: the sidebar, the patient's result and the lines above it."""

from dataclasses import replace
from typing import Any, NamedTuple

import streamlit as st

from simsets_core.checks import InputError
from simsets_core.hypertension.analysis import PatientSets, sets_of_model
from simsets_core.hypertension.models import EVIDENCE, build_model
from simsets_core.hypertension.models.model import Model
from simsets_core.hypertension.patient import Patient
from simsets_core.hypertension.profiles import PROFILES
from simsets_core.hypertension.report import advice
from simsets_core.hypertension.report import patient as words
from simsets_core.hypertension.settings import Settings
from simsets_core.sets.comparisons import REFERENCE_BATCHES
from simsets_core.ui.patient.assumptions import checked_settings, setting_controls
from simsets_core.ui.patient.cases import open_case_control
from simsets_core.ui.patient.form import ask_about_pregnancy, offer_set_aside, patient_form
from simsets_core.ui.patient.state import OWN, Visit, choose_example, new_patient, visit
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.errors import show_refusal, whole_form
from simsets_core.ui.shell.html import heading_html, help_html, show_html, tag
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.widgets import Bound

_TITLES = {name: profile.title for name, profile in PROFILES.items()} | {OWN: "My own patient"}


class Consultation(NamedTuple):
    patient: Patient
    settings: Settings
    units: str

    def model(self) -> Model:
        return _model(self.patient, self.settings, "sets model")


def consultation_sidebar(simulated: bool = True) -> Consultation:
    """The sidebar and the form are drawn whole before anything is refused, so that it can be mended."""
    current = visit()
    if not _is_complete(current):
        if not current.editing and current.form["age"] is None:
            st.toast(
                "Your own patient is never stored, so a link, a reload or a restart brings an empty form."
            )
        current.editing = True
    try:
        with whole_form():
            settings = _controls(current, simulated)
        consultation = Consultation(current.patient(), checked_settings(settings), current.units)
        consultation.model()
    except InputError:
        # With a result, the safety lines say this.
        if urgent := advice.urgent_care(current.form["sbp"], current.form["dbp"]):
            st.error(f"**{urgent}**")
        raise
    return consultation


def _controls(current: Visit, simulated: bool) -> dict[str, Any]:
    with st.sidebar:
        _patient_picker(current)
    settings = setting_controls(simulated)
    refusal, evidence = open_case_control(), EVIDENCE[settings["evidence"]]
    # First on the page: a notice that came and went above it would take the focus from its fields.
    if current.editing:
        patient_form(current, evidence)
    elif current.patient().pregnancy_unanswered and "may_become_pregnant" not in evidence.unused:
        ask_about_pregnancy(current)
    if refusal:
        show_refusal(refusal)
    if current.from_earlier_model:
        st.info(words.MODEL_CHANGED)
    if current.set_aside:
        offer_set_aside(current)
    return settings


def _is_complete(current: Visit) -> bool:
    try:
        current.patient()
    except InputError:
        return False
    return True


def _patient_picker(current: Visit) -> None:
    """An example's name goes in the page's address; a real patient's values never do."""
    widgets.select("Patient", Bound(current.example, choose_example), _TITLES)
    with st.container(horizontal=True, gap="xsmall", key="patient-buttons"):
        st.button("Edit", on_click=setattr, args=(current, "editing", not current.editing), width="stretch")
        st.button("New patient", on_click=new_patient, width="stretch")


def patient_sets(patient: Patient, settings: Settings, slot: str = "sets") -> PatientSets:
    """A change of α or of the margin runs no new simulation."""

    def find() -> PatientSets:
        return sets_of_model(
            _model(patient, settings, f"{slot} model"), settings, curve_batches=REFERENCE_BATCHES
        )

    first = remembered(f"{slot} run", (patient, replace(settings, alpha=0.5, margin_days=None)), find)

    def compare() -> PatientSets:
        result = first if first.settings.alpha == settings.alpha else first.at_alpha(settings.alpha)
        return result if result.settings == settings else result.at_margin(settings.margin_days)

    return remembered(slot, (patient, settings), compare)


def _model(patient: Patient, settings: Settings, slot: str) -> Model:
    inputs = (patient, settings.evidence, settings.assumptions)
    return remembered(slot, inputs, lambda: build_model(*inputs))


def show_patient(model: Model, units: str = "mg/dL") -> None:
    factors = words.risk_factors(model.patient, model.evidence, units)
    heading = heading_html(
        words.who(model.patient),
        words.stage(model),
        help_html(words.DISCLAIMER),
        tag("small", "Not medical advice"),
    )
    show_html(heading, tag("small", " ".join([factors, *words.how_read(model)])))
