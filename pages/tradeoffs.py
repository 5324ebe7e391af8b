"""Healthy life against medication, without assuming that one dislike of it suits everyone."""

from pathlib import Path

import streamlit as st

from simsets_core.charts.tradeoffs import preference_chart, preference_strips
from simsets_core.hypertension import wording
from simsets_core.hypertension.plans import describe
from simsets_core.hypertension.regimens import DRUGS, FIRST_LINE_CLASSES
from simsets_core.hypertension.tradeoffs import BURDEN_UNITS, guideline_verdict
from simsets_core.ui.patient.consultation import consultation_sidebar, show_patient
from simsets_core.ui.patient.plan import set_plan
from simsets_core.ui.patient.tradeoffs import (
    chosen_point,
    front_controls,
    preference_control,
    show_front,
    show_undominated,
)
from simsets_core.ui.shell.drawing import draw
from simsets_core.ui.shell.errors import MissingInput
from simsets_core.ui.shell.widgets import pressed

model = consultation_sidebar(simulated=False).model()
show_patient(model)
front = front_controls(model)
if (front.usable.sum(axis=1) == 1).all():
    raise MissingInput(f"There is nothing to trade. {wording.years_without_choice(model)}")

left, right = st.columns(2, gap="medium")
with right:
    dislike_days = preference_control(front)
    strips = preference_strips(front, dislike_days)
    draw(
        preference_chart, strips, key="preferences", alt="The highest regimen in each year at each preference"
    )
chosen, title = chosen_point(front, dislike_days)
with left:
    st.markdown(
        f"**The front: the most healthy life for each amount of medication.** Click a point. {guideline_verdict(front)}"
    )
    show_front(front, chosen)

unit, plan = BURDEN_UNITS[front.measure], front.plans[chosen]
st.markdown(
    f"**{title}** gains "
    f"{wording.amount(front.healthy_days[chosen])} healthy days over no treatment, "
    f"for {front.burden[chosen]:.1f} {unit}: "
    f"{describe(plan)}." + f" :orange[{wording.SECOND_LINE}]" * bool(DRUGS[plan].max() > FIRST_LINE_CLASSES)
)
if pressed("Open it on the Plan page"):
    set_plan(plan)
    st.switch_page(Path(__file__).with_name("plan.py"))
st.caption(
    f"The front is exact, and holds {len(front.plans):,} plans; a spread of them is drawn. "
    "A dose-year is one standard dose for a year, and a drug-year one drug at any dose; both are discounted "
    "like healthy days, which here have nothing taken off for the dislike of medication. "
    "In the strips, S is a standard and H a half dose; by dose, "
    f"half doses win, as one has most of a standard dose's effect. {wording.MODEL_BIAS}"
)

st.subheader("Regimens that no other beats on both counts", anchor=False)
show_undominated(front)
