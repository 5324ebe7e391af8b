"""The two fronts of the Trade-offs page, and the plan chosen on them."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from simsets_core.charts.patient.tradeoffs import front_chart, front_points, harm_points, spread_along
from simsets_core.hypertension.models.model import Model
from simsets_core.hypertension.plans.choosing import Plan, WrittenPlan, names_of, with_plan
from simsets_core.hypertension.plans.fronts import (
    BURDEN_UNITS,
    DEFAULT_MEASURE,
    Front,
    HarmFront,
    harm_front,
    plan_front,
)
from simsets_core.hypertension.plans.outcomes import outcome_of
from simsets_core.hypertension.report import patient
from simsets_core.hypertension.report.advice import HARMS_PASS
from simsets_core.hypertension.report.fronts import DAILY_UNITS, guideline_verdict, point_effect
from simsets_core.hypertension.report.numbers import counted, span
from simsets_core.hypertension.report.plan import describe
from simsets_core.ui.patient.state import Start, visit
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.clicks import draw_clickable
from simsets_core.ui.shell.html import labelled, show_html, tag
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind

_DISLIKES = (0, 1, 2, 4, 7, 10, 14, 21, 30, 45, 60, 90, 120, 180, 365, 730)
_MEASURES = {"drugs": "Number of drugs", "dose": "Total dose"}


@dataclass
class TradeoffView:
    measure: str = DEFAULT_MEASURE
    every_plan: bool = False
    rule: str = "some"
    matters_days: float = 0.0
    matters_burden: float = 0.0


class Fronts(NamedTuple):
    inputs: Hashable
    medication: Front
    harms: HarmFront | None

    def pick(self, plan: Plan) -> None:
        visit().plan.picked = (self.inputs, names_of(self.medication.model, plan))


def front_controls(model: Model) -> Fronts:
    view = part(TradeoffView)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="preference"):
        _preference_control(view.measure)
        widgets.segments("Count medication as", bind(view, "measure"), _MEASURES)
        allowed_only = not widgets.toggle("Include what is not allowed", bind(view, "every_plan"))
    inputs = (model.patient, model.evidence.name, model.assumptions, allowed_only)

    def find() -> Fronts:
        harms = harm_front(model, allowed_only=allowed_only) if model.counts_harms else None
        return Fronts(inputs, plan_front(model, view.measure, allowed_only=allowed_only), harms)

    return remembered("fronts", (inputs, view.measure), find)


def _preference_control(measure: str) -> None:
    """It is the dislike of medication under Assumptions, and so holds on every page."""
    current, words = visit(), {None: "not asked yet", 0: "nothing"}
    # A value from a case or from Assumptions may lie between the stops.
    stops = sorted({*_DISLIKES, current.dislike_days or 0})
    widgets.slider(
        f"“To avoid {DAILY_UNITS[measure]} a day for ten years, I would give up …”",
        bind(current, "dislike_days", then=lambda: setattr(current.plan, "picked", None)),
        [None, *stops],
        lambda days: words.get(days) or counted(days, "healthy day"),
    )


def chosen_plan(fronts: Fronts) -> tuple[Plan, str]:
    """The plan to show, and what to call it. None is put forward for a preference that nobody gave."""
    current, front = visit(), fronts.medication
    if current.plan.picked and current.plan.picked[0] == fronts.inputs:
        return with_plan(front.model, current.plan.picked[1])[1], "The plan you chose"
    if current.dislike_days is not None:
        return front.plans[front.preferred(current.dislike_days)], "The highest plan at that preference"
    if own := _own_plan(front.model):
        model, plan = with_plan(front.model, own)
        # A regimen that only the plan holds has no place on this model's fronts.
        if model is front.model:
            return plan, "Your own plan's BP drugs"
    return front.model.guideline_plan, "The guideline's plan"


def _own_plan(model: Model) -> WrittenPlan | None:
    choice = visit().plan
    own = choice.own.get(model.evidence.name) if choice.start is Start.OWN else None
    return names_of(*with_plan(model, own)) if own else None


def open_on_plan(model: Model, plan: Plan) -> bool:
    """The button that makes `plan` the user's own. It says so if that replaces another."""
    choice, written, own = visit().plan, names_of(model, plan), _own_plan(model)
    opened = widgets.pressed("Open it on the Plan page", type="primary")
    if own and own != written:
        st.caption("It replaces your own plan there.")
    if opened and own != written:
        choice.keep(model.evidence.name, written)
        choice.changes = ()
    return opened


def show_chosen(front: Front, plan: Plan, title: str) -> None:
    model = front.model
    show_html(
        labelled(f"{title}:", point_effect(model, plan)),
        tag(
            "small",
            f"{describe(model, plan)}. {guideline_verdict(front)} {patient.changed_assumptions(model)}",
        ),
    )


def show_reading(front: Front) -> None:
    lines = (
        "Each dot is a plan that no other beats on both counts. The fronts are exact; "
        f"that of days holds {len(front.plans):,} plans, and a spread of them is drawn.",
        "A drug-year is one drug at any dose for a year, and a dose-year one standard dose; both are discounted. "
        "The chart's healthy days have nothing taken off for the dislike of tablets, as that is what it trades.",
        patient.healthy_days(front.model),
        HARMS_PASS if front.model.counts_harms else "",
        f"{patient.model_limits(front.model)} {patient.DISCLAIMER}",
    )
    show_html(*(tag("p", line) for line in lines))


def show_medication_front(fronts: Fronts, chosen: Plan) -> None:
    front = fronts.medication
    show_html(
        tag("h3", "Healthy days against tablets"),
        tag("small", "Higher and further left is better. Click a dot to choose its plan."),
    )
    draw_clickable(
        front_chart,
        front_points(front, chosen),
        lambda point: fronts.pick(front.plans[int(point["point"])]),
        key="front chart",
        alt="Healthy days against medication",
        across=f"Medication in {span(front.model.years)}, {BURDEN_UNITS[front.measure]}",
        up="Healthy days gained, before any dislike",
    )


def show_harm_front(fronts: Fronts, front: HarmFront, chosen: Plan) -> None:
    show_html(
        tag("h3", "Events against serious harms"),
        tag("small", "Lower and further left is better. Most such harms pass."),
    )
    draw_clickable(
        front_chart,
        harm_points(front, chosen),
        lambda point: fronts.pick(front.plans[int(point["point"])]),
        key="harm chart",
        alt="Events against serious harms",
        across=f"Serious harms in {span(front.model.years)}, per 100",
        up="Events, of 100",
    )


def step_controls(fronts: Fronts, chosen: Plan) -> None:
    """A keyboard's way along a front: that of harms, where the model has one."""
    front: Any = fronts.harms or fronts.medication
    costs = front.harms if fronts.harms else front.burden
    here = outcome_of(front.model, chosen).harms if fronts.harms else front.locate(chosen).burden
    drawn = spread_along(costs)
    apart = drawn[~np.isclose(costs[drawn], here, rtol=1e-9)]
    lighter, stronger = apart[costs[apart] < here], apart[costs[apart] > here]
    for label, points in (("Lighter", lighter[-1:]), ("Stronger", stronger[:1])):
        plan = front.plans[points[0]] if points.size else chosen
        st.button(label, on_click=fronts.pick, args=(plan,), disabled=not points.size)
