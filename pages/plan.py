"""A ten-year plan, compared exactly with the guideline and with no treatment."""

from dataclasses import replace

import streamlit as st

from simsets_core.charts.cells import patient_key
from simsets_core.charts.plans import people, people_table, pressure_paths
from simsets_core.hypertension import wording
from simsets_core.hypertension.note import comparison_rows, plan_cautions, plan_effect
from simsets_core.hypertension.plans import review_plan
from simsets_core.ui.patient.consultation import consultation_sidebar, patient_sets, show_patient
from simsets_core.ui.patient.plan import plan_controls, show_plan, year_controls
from simsets_core.ui.patient.takeaway import show_takeaway
from simsets_core.ui.shell.controls import kind_controls
from simsets_core.ui.shell.drawing import draw, show_key, show_table

consultation = consultation_sidebar()
show_patient(consultation.model())
top = st.container()
left, right = st.columns([11, 9], gap="medium")
with left:
    editor = st.container()
    result = patient_sets(consultation.patient, replace(consultation.settings, **kind_controls()))
    st.caption(
        f"{wording.kind_explained(result.settings)} {wording.resolution(result)} "
        f"{wording.how_to_read(result.settings)} {wording.MODEL_BIAS}"
    )

with top:
    plan = plan_controls(result)
    review = review_plan(result, plan)
    cautions = " ".join(plan_cautions(review))
    st.markdown(
        f"**This plan:** {plan_effect(review)}"
        + (f"  \n:orange[**Take care.**] {cautions}" if cautions else "")
    )
with editor:
    st.markdown("**The plan is outlined. Click a cell to change that year.**")
    show_plan(result, plan)
    show_key(patient_key(result.settings.kind))
    year_controls(result, plan)
with right:
    st.markdown("**Of 100 people like this, in ten years**")
    draw(
        people, people_table(review.outcomes), key="people", alt="Heart attacks and strokes among 100 people"
    )
    show_table(comparison_rows(review))
    draw(
        pressure_paths,
        review.pressures(),
        key="pressures",
        alt="Blood pressure in each year, against the goal",
    )

show_takeaway(review, consultation.units)
st.caption(f"{wording.HEALTHY_DAYS} {wording.DOSES}")
