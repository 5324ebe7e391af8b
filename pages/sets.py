"""The first screen: the answer in tiles, then each year's set beside the convergence curve."""

from dataclasses import replace

import streamlit as st

from simsets_core.hypertension.report.sets import years_without_choice
from simsets_core.ui.patient.assumptions import show_changes
from simsets_core.ui.patient.consultation import consultation_sidebar, patient_sets
from simsets_core.ui.sets.answer import answer_html
from simsets_core.ui.sets.patient import ROBUSTNESS, SetsView, show_how_to_read, show_patient_sets
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.controls import control_bar, kind_controls
from simsets_core.ui.shell.files import download_table
from simsets_core.ui.shell.html import show_html
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind

consultation = consultation_sidebar()
model = consultation.model()
show_changes(model.assumptions, model.evidence.name)

answer = st.container()
bar = control_bar()
settings = replace(consultation.settings, **kind_controls(bar))
with bar:
    robust = widgets.toggle("Robustness", bind(part(SetsView), "robust"), help=ROBUSTNESS)
result = patient_sets(consultation.patient, settings)
with answer:
    inputs = (model, settings.margin, consultation.units)
    show_html(remembered("answer", inputs, lambda: answer_html(result, consultation.units)))

show_patient_sets(result, robust)
if not model.has_choice:
    st.info(f"There is nothing to compare. {years_without_choice(model)}")
show_how_to_read(result)
download_table("Download CSV", lambda: result.to_frame(with_settings=True), "sets")
