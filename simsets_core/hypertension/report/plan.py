"""A plan in words and in small tables."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from simsets_core.hypertension.drugs.formulary import FIRST_LINE
from simsets_core.hypertension.models.model import Change, Exclusion, Model
from simsets_core.hypertension.plans.choosing import ROUNDING_DAYS, Plan
from simsets_core.hypertension.plans.review import (
    AS_NOW,
    GUIDELINE,
    ONE_MORE_DRUG,
    SHOWN,
    THIS_PLAN,
    PlanReview,
)
from simsets_core.hypertension.report.advice import step_between
from simsets_core.hypertension.report.exclusions import exclusion_reason, why_not_as_now
from simsets_core.hypertension.report.numbers import counted, in_100, signed, span, years_in_words
from simsets_core.hypertension.report.patient import EVENT_NAMES, events, goal
from simsets_core.text import listed

OPTION_TITLES = {
    ONE_MORE_DRUG: "One more drug",
    Change.STOP_SMOKING.value: "Stop smoking",
    Change.STATIN.value: "Start a statin",
    Change.LIFESTYLE.value: "Less salt, more exercise or 5 kg less",
}
FIGURE_TITLES = {
    "risk_scale": ("Baseline risk", "lower", "higher"),
    "relative_risks": ("Benefit of lower BP", "larger", "smaller"),
    "partial_weight": ("Benefit under 130 mmHg", "smaller", "larger"),
    "harm_rate": ("Serious harms", "rarer", "commoner"),
    "harm_fatality": ("Deaths from harms", "rarer", "commoner"),
    "symptom_cost": ("Burden of symptoms", "lighter", "heavier"),
}
"""For `PlanReview.sensitivity`: each figure's title, and what its `low` and its `high` end mean."""


def describe(model: Model, plan: Plan) -> str:
    """As in "years 1–3: none; years 4–10: losartan 25"."""
    starts = np.flatnonzero(np.diff(plan, prepend=-1)).tolist()
    if len(starts) == 1:
        return f"{model.names[plan[0]]} throughout"
    spans = zip(starts, [*starts[1:], len(plan)], strict=True)
    return "; ".join(
        f"{years_in_words(range(start + 1, stop + 1))}: {model.names[plan[start]]}" for start, stop in spans
    )


def describe_review(review: PlanReview) -> str:
    """The plan, with the changes made beside it."""
    words = describe(review.model, review.plan)
    changes = [OPTION_TITLES[change.value].lower() for change in review.changes]
    return f"{words}. Also: {'; '.join(changes)}" if changes else words


def plan_gain(review: PlanReview) -> str:
    plan, now, guideline = (review.outcomes[name] for name in (THIS_PLAN, AS_NOW, GUIDELINE))
    return (
        f"{signed(plan.days_over(now))} healthy days against staying as now, and "
        f"{signed(plan.days_over(guideline))} against the guideline. "
        f"{why_not_as_now(review.model, plan.days_over(now))}"
    ).strip()


def plan_effect(review: PlanReview) -> str:
    model, outcomes = review.model, [review.outcomes[name] for name in (THIS_PLAN, AS_NOW, GUIDELINE)]
    words = "{} Of 100 people in {}, {} have a first {} (as now {}, guideline {})."
    plan, now, guideline = in_100(*(outcome.events for outcome in outcomes))
    words = words.format(plan_gain(review), span(model.years), plan, events(model), now, guideline)
    if not model.counts_harms:
        return words
    harms = in_100(*(outcome.harms for outcome in outcomes))
    return "{} They have {} serious harms (as now {}, guideline {}); most such harms pass.".format(
        words, *harms
    )


def plan_cautions(review: PlanReview) -> list[str]:
    """They rest on exact values and the margin, so no seed changes them."""
    model, years, margin = review.model, review.by_year(), review.result.settings.margin
    cautions = {
        f"Not allowed, as it {reason}": years.not_allowed_because == reason
        for exclusion in list(Exclusion)[1:]
        for reason in [exclusion_reason(model, exclusion)]
    }
    loss = f"Loses more than {counted(margin, 'healthy day')} a year" if margin else "Loses healthy days"
    cautions |= {
        f"{loss} against the guideline": years.allowed & (years.exact_days < -margin - ROUNDING_DAYS),
        f"Misses the goal of {goal(model)}": years.misses_goal,
        "Needs a second-line drug (a fourth or fifth)": years.standard + years.half > len(FIRST_LINE),
        "Under a lower BP limit": years.breaks_lower_limit & years.allowed,
    }
    return [
        f"{words}: {years_in_words(years.year[when].tolist())}."
        for words, when in cautions.items()
        if when.any()
    ]


def assumed_for_plan(review: PlanReview) -> str:
    """For a plan that was given as counts."""
    names = list(
        dict.fromkeys(review.model.names[action] for action in review.plan if review.model.drugs[action])
    )
    if not (names and review.model.evidence.names_drugs):
        return ""
    return f"The plan's drugs were not named, so these are assumed: {listed(names)}."


def comparison_rows(review: PlanReview, *, with_ranges: bool = True) -> list[list[str]]:
    """`PlanReview.comparison` as text: a row of headings, and a column for each plan that is shown."""
    model, table = review.model, review.comparison().set_index("plan")
    ranges = review.ranges() if with_ranges else {}

    def row(heading: str, column: str, shown: Callable[[Any], str]) -> list[str]:
        cells = [heading]
        for name in SHOWN:
            low, high = map(shown, ranges.get(name, {}).get(column, (0, 0)))
            cells.append(shown(table.loc[name, column]) + (f" ({low} to {high})" if low != high else ""))
        return cells

    rows = [
        ["", *SHOWN],
        row("Healthy days gained", "days_over_as_now", signed),
        row(f"Events in {span(model.years)}, of 100", "events", _per_100),
        *(row(f"– {words}", name, _per_100) for name, words in EVENT_NAMES.items() if name in table),
    ]
    if model.counts_harms:
        rows.append(row("Serious harms, per 100", "harms", _per_100))
    rows.append(row("Number needed to treat", "number_needed_to_treat", _needed(math.ceil)))
    if model.counts_harms:
        rows.append(row("Number needed to harm", "number_needed_to_harm", _needed(math.floor)))
    return rows


def option_rows(review: PlanReview) -> list[list[str]]:
    """`PlanReview.options` as text, under a row of headings. Empty if the model offers none."""
    model, rows = review.model, []
    for option in review.options().to_dict("records"):
        title = OPTION_TITLES[option["option"]]
        before = model.regimens[review.plan[0]]
        if option["regimen"] and option["regimen"] != before.name:
            title += f": {step_between(model, before, model.regimen_of(option['regimen']))}"
        if not option["allowed"]:
            title += " (not allowed)"
        if option["option"] in [change.value for change in review.changes]:
            title += " (in the plan)"
        changes = (-100 * option["events_avoided"], 100 * option["added_harms"])
        rows.append([title, signed(option["days"]), *(signed(round(change, 1)) for change in changes)])
    return [["Added to this plan", "Healthy days", "Events, of 100", "Harms, per 100"], *rows] if rows else []


def _per_100(share: float) -> str:
    return f"{100 * share:.1f}" if share < 0.0995 else f"{100 * share:.0f}"


def _needed(rounded: Callable[[float], int]) -> Callable[[float], str]:
    """By convention, each is rounded the cautious way."""
    return lambda count: f"{max(rounded(count), 1):,}" if math.isfinite(count) else "–"
