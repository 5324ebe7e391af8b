"""Trade-offs in words."""

from simsets_core.hypertension.models.model import Model
from simsets_core.hypertension.plans.choosing import Plan, as_now
from simsets_core.hypertension.plans.fronts import BURDEN_UNITS, Front
from simsets_core.hypertension.plans.outcomes import outcome_of
from simsets_core.hypertension.report.exclusions import why_not_as_now
from simsets_core.hypertension.report.numbers import amount, in_100, signed

DAILY_UNITS = {"dose": "one standard dose", "drugs": "one tablet"}


def guideline_verdict(front: Front) -> str:
    days, burden = front.shortfall(front.model.guideline_plan)
    if max(days, burden) < 1e-6:
        return (
            "The guideline's plan is on the front: no plan gives more healthy life without more medication."
        )
    gains = [f"{amount(days)} more healthy days with no more medication"] if days >= 0.05 else []
    if burden >= 0.05:
        gains.append(f"as many days with {amount(burden)} fewer {BURDEN_UNITS[front.measure]}")
    if not gains:
        return "The guideline's plan is all but on the front."
    return (
        f"The guideline's plan is off the front. In this model, another gives {', and another '.join(gains)}."
    )


def point_effect(model: Model, plan: Plan) -> str:
    """What a plan on a front leads to, in the Plan page's own figures."""
    outcome, now = outcome_of(model, plan), outcome_of(model, as_now(model))
    figures = ["events {} → {} of 100".format(*in_100(now.events, outcome.events))]
    if model.counts_harms:
        figures.append("serious harms {} → {}".format(*in_100(now.harms, outcome.harms)))
    days = outcome.days_over(now)
    effect = f"{signed(days)} healthy days against staying as now; {', '.join(figures)}."
    return f"{effect} {why_not_as_now(model, days)}".strip()
