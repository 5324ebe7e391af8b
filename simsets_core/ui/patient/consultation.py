"""What the patient's pages share: the sidebar, the patient's result and the lines above it."""

from dataclasses import replace
from typing import NamedTuple

import streamlit as st

from simsets_core.checks import InputError
from simsets_core.hypertension import wording
from simsets_core.hypertension.analysis import PatientSets, find_sets
from simsets_core.hypertension.evidence import EVIDENCE
from simsets_core.hypertension.model import Model, build_model
from simsets_core.hypertension.patient import Patient
from simsets_core.hypertension.profiles import PROFILES
from simsets_core.hypertension.settings import Settings
from simsets_core.sets.comparisons import REFERENCE_BATCHES
from simsets_core.ui.patient.assumptions import checked_settings, setting_controls, show_changes
from simsets_core.ui.patient.cases import open_case_control
from simsets_core.ui.patient.form import offer_set_aside, patient_form
from simsets_core.ui.patient.state import OWN, Visit, choose_example, new_patient, visit
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.errors import show_refusal, whole_form
from simsets_core.ui.shell.html import show_html, tag
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.widgets import Bound

_TITLES = {name: profile.title for name, profile in PROFILES.items()} | {OWN: "My own patient"}


class Consultation(NamedTuple):
    patient: Patient
    settings: Settings
    units: str

    def model(self) -> Model:
        key = (self.patient, self.settings.evidence, self.settings.assumptions)
        return remembered("model", key, lambda: build_model(*key))


def consultation_sidebar(simulated: bool = True) -> Consultation:
    """The sidebar and the form are drawn whole before anything is refused, so that it can be mended."""
    current = visit()
    try:
        current.patient()
    except InputError:
        if not current.editing and current.form["age"] is None:
            st.toast("Your own patient is never stored, so a link, a reload or a restart brings an empty form.")
        current.editing = True
    with whole_form():
        with st.sidebar:
            _patient_picker(current)
        settings = setting_controls(simulated)
        refusal = open_case_control()
        # First on the page: a notice that came and went above it would take the focus from its fields.
        if current.editing:
            patient_form(current, EVIDENCE[settings["evidence"]])
        if urgent := wording.urgent_care(current.form["sbp"], current.form["dbp"]):
            st.error(f"**{urgent}**")
        if refusal:
            show_refusal(refusal)
        offer_set_aside(current)
    return Consultation(current.patient(), checked_settings(settings), current.units)


def _patient_picker(current: Visit) -> None:
    """An example's name goes in the page's address; a real patient's values never do."""
    widgets.select("Patient", Bound(current.example, choose_example), _TITLES)
    with st.container(horizontal=True, gap="xsmall", key="patient-buttons"):
        st.button("Edit", on_click=setattr, args=(current, "editing", not current.editing), width="stretch")
        st.button("New patient", on_click=new_patient, width="stretch")


def patient_sets(patient: Patient, settings: Settings, slot: str = "sets") -> PatientSets:
    """A change of α, or of anything that is not a setting, runs no new simulation."""
    result = remembered(
        slot,
        (patient, replace(settings, alpha=0.5)),
        lambda: find_sets(patient, settings, curve_batches=REFERENCE_BATCHES),
    )
    return result if result.settings == settings else result.at_alpha(settings.alpha)


def show_patient(model: Model, *lines: str) -> None:
    """The heading, and `lines` of HTML beneath it."""
    show_changes(model.assumptions, model.evidence.name)
    show_html(tag("h2", wording.headline(model)), tag("small", wording.DISCLAIMER), *lines)
