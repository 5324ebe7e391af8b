"""A plan for each year, compared exactly with the guideline and with staying as now."""

from dataclasses import replace

import streamlit as st

from simsets_core.ui.patient import outcomes
from simsets_core.ui.patient.consultation import consultation_sidebar, patient_sets, show_patient
from simsets_core.ui.patient.plan import PlanEditor, plan_controls
from simsets_core.ui.patient.takeaway import show_takeaway
from simsets_core.ui.shell.controls import kind_controls

consultation = consultation_sidebar()
model = consultation.model()
show_patient(model, consultation.units)
top = st.container()
left, right = st.columns([11, 9], gap="medium")
with left:
    result = patient_sets(consultation.patient, replace(consultation.settings, **kind_controls()))
with top:
    review = plan_controls(result)
    outcomes.show_safety(review)
with left:
    editor = PlanEditor(review)
    editor.show_heatmap()
    editor.show_controls()
    outcomes.show_options(review)
with right:
    outcomes.show_comparison(review)

left, right = st.columns([11, 9], gap="medium")
with left:
    outcomes.show_sensitivity(review)
with right:
    outcomes.show_pressures(review)

show_takeaway(review, consultation.units)
outcomes.show_reading(result)
