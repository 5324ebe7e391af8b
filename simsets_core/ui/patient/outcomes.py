"""What the Plan page shows of a plan's outcomes."""

from collections.abc import Hashable

import streamlit as st

from simsets_core.charts.patient.plans import (
    comparison_cells,
    people,
    people_key,
    people_table,
    pressure_paths,
    sensitivity_chart,
    sensitivity_table,
)
from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.plans.choosing import names_of
from simsets_core.hypertension.plans.review import PlanReview
from simsets_core.hypertension.report import patient, sets
from simsets_core.hypertension.report.advice import HARMS_PASS
from simsets_core.hypertension.report.numbers import span
from simsets_core.hypertension.report.plan import (
    assumed_for_plan,
    option_rows,
    plan_cautions,
    plan_gain,
)
from simsets_core.ui.patient.state import Start, visit
from simsets_core.ui.sets.answer import safety_html
from simsets_core.ui.shell.drawing import draw
from simsets_core.ui.shell.html import key_html, labelled, show_html, table_html, tag
from simsets_core.ui.shell.results import remembered


def show_safety(review: PlanReview) -> None:
    model = review.result.model
    show_html(
        safety_html(model, review.model.regimens[review.plan[0]]),
        tag("p", patient.changed_assumptions(model)),
    )


def _inputs(review: PlanReview) -> Hashable:
    """Outcomes are exact, so α, B, K and the kind of set are not among them."""
    return review.result.model, names_of(review.model, review.plan), review.changes


def _given_as_counts(review: PlanReview) -> bool:
    choice = visit().plan
    own = choice.own.get(review.model.evidence.name, ()) if choice.start is Start.OWN else ()
    return not all(isinstance(regimen, str) for regimen in own)


def show_reading(result: PatientSets) -> None:
    model = result.model
    lines = (
        f"{sets.REACHED} {patient.doses(model)}",
        f"{sets.kind_explained(result.settings)} {sets.resolution(result)} {sets.how_to_read(result.settings)}",
        patient.healthy_days(model),
        "The number needed to treat is how many people follow the plan for one event fewer; the number needed to "
        "harm, for one serious harm more.",
        HARMS_PASS if model.counts_harms else "",
        patient.risk(model),
        f"{patient.model_limits(model)} {patient.DISCLAIMER}",
    )
    with st.expander("How to read this"):
        show_html(*(tag("p", line) for line in lines))


def show_comparison(review: PlanReview) -> None:
    model = review.model
    cautions = " ".join(plan_cautions(review))
    show_html(
        labelled("This plan:", plan_gain(review)),
        labelled("Take care.", cautions) if cautions else "",
        tag("small", assumed_for_plan(review) if _given_as_counts(review) else ""),
        tag("h3", f"Of 100 people like this, in {span(model.years)}"),
    )
    draw(people, people_table(review), key="people", alt="Events and serious harms among 100 people")
    rows = remembered("comparison", _inputs(review), lambda: comparison_cells(review))
    ranges = "In brackets: the 95% range, given the evidence." if model.evidence.uncertain else ""
    show_html(
        key_html(people_key(review)),
        table_html(rows),
        tag("small", f"Gains and numbers needed are against staying as now. {ranges}"),
    )


def show_options(review: PlanReview) -> None:
    if rows := remembered("options", _inputs(review), lambda: option_rows(review)):
        show_html(tag("h3", "Another tablet, or something else?"), table_html(rows))


def show_pressures(review: PlanReview) -> None:
    show_html(tag("h3", "Blood pressure"))
    draw(
        pressure_paths,
        review.pressures(),
        key="pressures",
        alt="Blood pressure in each year, against the goal",
    )


def show_sensitivity(review: PlanReview) -> None:
    heading = tag("h3", "What the gain hangs on")
    if not review.model.evidence.uncertain:
        show_html(heading, tag("small", "This model gives no ranges for its figures."))
        return
    table = remembered("sensitivity", _inputs(review), lambda: sensitivity_table(review))
    if not table["moved"].any():
        show_html(heading, tag("small", "This plan is to stay as now, so there is no gain to doubt."))
        return
    show_html(heading, tag("small", "Each figure alone, over its 95% range."))
    draw(
        sensitivity_chart, table, key="sensitivity", alt="The plan's gain at each end of each figure's range"
    )
