"""Healthy life against medication and events against harms, without assuming that one preference suits everyone."""

from pathlib import Path

import streamlit as st

from simsets_core.hypertension.report.sets import years_without_choice
from simsets_core.ui.patient import tradeoffs
from simsets_core.ui.patient.consultation import consultation_sidebar, show_patient
from simsets_core.ui.patient.undominated import show_preferences, show_undominated
from simsets_core.ui.sets.answer import safety_html
from simsets_core.ui.shell.errors import MissingInput
from simsets_core.ui.shell.files import download_table
from simsets_core.ui.shell.html import show_html, tag

consultation = consultation_sidebar(simulated=False)
model = consultation.model()
show_patient(model, consultation.units)
show_html(safety_html(model))
fronts = tradeoffs.front_controls(model)
front = fronts.medication
plan, title = tradeoffs.chosen_plan(fronts)
if (front.usable.sum(axis=1) == 1).all():
    raise MissingInput(f"There is nothing to trade. {years_without_choice(model)}")

left, right = st.columns(2, gap="medium")
with left:
    tradeoffs.show_medication_front(fronts, plan)
with right:
    if fronts.harms:
        tradeoffs.show_harm_front(fronts, fronts.harms, plan)
    else:
        show_html(
            tag("h3", "Events against serious harms"), tag("small", "This model counts no serious harms.")
        )

tradeoffs.show_chosen(front, plan, title)
with st.container(horizontal=True, vertical_alignment="center"):
    tradeoffs.step_controls(fronts, plan)
    if tradeoffs.open_on_plan(model, plan):
        st.switch_page(Path(__file__).with_name("plan.py"))

for heading, show in {
    "The highest regimen at each preference": show_preferences,
    "Regimens that no other beats on both days and tablets": show_undominated,
    "How to read this": tradeoffs.show_reading,
}.items():
    with st.expander(heading, key=f"panel {heading}", on_change="rerun") as panel:
        if panel.open:
            show(front)
with st.container(horizontal=True):
    download_table("Download the front of days", lambda: front.with_settings(front.to_frame()), "front")
    if fronts.harms:
        harms = fronts.harms
        download_table(
            "Download the front of harms", lambda: harms.with_settings(harms.to_frame()), "harm-front"
        )
