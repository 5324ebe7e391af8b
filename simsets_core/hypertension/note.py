"""A plan in words, and a short note to paste into a record."""

import math
from collections.abc import Callable
from typing import Any

from simsets_core.hypertension import wording
from simsets_core.hypertension.plans import (
    GUIDELINE,
    NO_TREATMENT,
    THIS_PLAN,
    PlanReview,
    describe,
    years_in_words,
)
from simsets_core.hypertension.regimens import FIRST_LINE_CLASSES, MAX_DRUGS


def plan_effect(review: PlanReview) -> str:
    plan, guideline, untreated = (review.outcomes[name] for name in (THIS_PLAN, GUIDELINE, NO_TREATMENT))
    return (
        f"{wording.signed(plan.days_over(guideline))} healthy days against the guideline, and "
        f"{wording.signed(plan.days_over(untreated))} against no treatment. Ten-year chance of heart attack or stroke: "
        f"{plan.events:.1%} (guideline {guideline.events:.1%}, no treatment {untreated.events:.1%})."
    )


def plan_cautions(review: PlanReview) -> list[str]:
    years = review.by_year()
    cautions = {
        f"Not allowed, as it {reason}" if reason.startswith("would") else f"Not allowed, as {reason}": (
            years.not_allowed_because == reason
        )
        for reason in years.not_allowed_because[~years.allowed].unique()
    } | {
        "Outside the set": years.allowed & ~years.in_set,
        f"Misses the goal of {wording.GOAL_BP}": years.misses_goal,
        "Needs a second-line drug (a fourth or fifth)": years.standard + years.half > FIRST_LINE_CLASSES,
        "Under a lower BP limit": years.breaks_lower_limit & years.allowed,
    }
    return [
        f"{words}: {years_in_words(years.year[when].tolist())}."
        for words, when in cautions.items()
        if when.any()
    ]


def record_note(review: PlanReview, units: str = "mg/dL") -> str:
    result, model = review.result, review.result.model
    lines = [
        wording.urgent_care(model.patient.sbp, model.patient.dbp),
        f"{wording.headline(model)}. {wording.risk_factors(model.patient, model.evidence, units)}",
        wording.risk(model),
        wording.scored_at_limits(model),
        *(f"{heading}: {words}" for heading, words in wording.answer(result).items()),
        f"Plan considered: {describe(review.plan)}. {wording.REACHED}",
        f"In the model: {plan_effect(review)}",
        *plan_cautions(review),
        wording.changed_assumptions(model),
        "A research model, not medical advice. It leaves out most drug harms, and so favours treatment."
        + " The width of its sets is simulation noise, not clinical indifference." * bool(result.run),
        wording.how_to_repeat(result),
    ]
    return "\n".join(filter(None, lines))


def comparison_rows(review: PlanReview) -> list[list[str]]:
    """`PlanReview.comparison` as text, with a column for each plan."""
    plans = review.comparison().to_dict("records")

    def needed(plan: dict[Any, Any]) -> str:
        count = plan["number_needed_to_treat"]
        return f"{math.ceil(count):,}" if math.isfinite(count) else "–"

    rows: dict[str, Callable[[dict[Any, Any]], str]] = {
        "": lambda plan: plan["plan"],
        "Healthy days against the guideline": lambda plan: wording.signed(plan["days_over_guideline"]),
        "Healthy days against no treatment": lambda plan: wording.signed(plan["days_over_no_treatment"]),
        "Heart attack in ten years": lambda plan: f"{plan['heart_attacks']:.1%}",
        "Stroke in ten years": lambda plan: f"{plan['strokes']:.1%}",
        "Absolute risk reduction, against none": lambda plan: f"{100 * plan['risk_reduction']:.1f} points",
        "Number needed to treat, against none": needed,
    }
    years_on = [
        [
            f"Years on {drugs or 'no'} drug{'s' * (drugs != 1)}",
            *(str(plan[f"years_on_{drugs}"] or "–") for plan in plans),
        ]
        for drugs in range(MAX_DRUGS + 1)
        if any(plan[f"years_on_{drugs}"] for plan in plans)
    ]
    return [[heading, *map(shown, plans)] for heading, shown in rows.items()] + years_on
