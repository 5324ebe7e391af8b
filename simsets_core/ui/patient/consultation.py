"""What the patient's pages share: the sidebar, the patient's result and the lines above it."""

from dataclasses import replace
from typing import NamedTuple

import streamlit as st

from simsets_core.hypertension import wording
from simsets_core.hypertension.analysis import PatientSets, find_sets
from simsets_core.hypertension.model import Model, build_model
from simsets_core.hypertension.patient import Patient
from simsets_core.hypertension.settings import Settings
from simsets_core.sets.comparisons import REFERENCE_BATCHES
from simsets_core.ui.patient.assumptions import checked_settings, setting_controls, show_changes
from simsets_core.ui.patient.cases import open_case_control
from simsets_core.ui.patient.form import checked_patient, patient_controls
from simsets_core.ui.patient.state import visit
from simsets_core.ui.shell.errors import whole_form
from simsets_core.ui.shell.html import show_html, tag
from simsets_core.ui.shell.results import remembered


class Consultation(NamedTuple):
    patient: Patient
    settings: Settings
    units: str

    def model(self) -> Model:
        key = (self.patient, self.settings.evidence, self.settings.assumptions)
        return remembered("model", key, lambda: build_model(*key))


def consultation_sidebar(simulated: bool = True) -> Consultation:
    """The whole sidebar is drawn before anything is refused, so that it can be mended."""
    with whole_form():
        fields = patient_controls()
        settings = setting_controls(simulated)
        open_case_control()
        if urgent := wording.urgent_care(fields["sbp"], fields["dbp"]):
            st.error(f"**{urgent}**")
        _offer_set_aside()
    return Consultation(checked_patient(fields), checked_settings(settings), fields["units"])


def _offer_set_aside() -> None:
    current = visit()
    if current.set_aside:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("The patient has changed, so the plan and preference are cleared.", width="content")
            st.button("Same patient: keep them", on_click=current.same_patient, type="tertiary")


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
