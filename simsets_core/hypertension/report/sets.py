"""A patient's sets in words."""

import numpy as np

import simsets_core
from simsets_core.hypertension.analysis import EVIDENCE_DRAWS, PatientSets
from simsets_core.hypertension.assumptions import DAYS_A_YEAR
from simsets_core.hypertension.models.model import HEALTHY, Exclusion, Model
from simsets_core.hypertension.plans.choosing import ROUNDING_DAYS, does_as_well, extreme_plans, lightest_plan
from simsets_core.hypertension.plans.outcomes import outcome_of
from simsets_core.hypertension.report.advice import next_step
from simsets_core.hypertension.report.exclusions import exclusion_reason
from simsets_core.hypertension.report.numbers import amount, counted, pressure, signed, years_in_words
from simsets_core.hypertension.settings import Settings
from simsets_core.sets.comparisons import first_comparison
from simsets_core.sets.result import BUDGET, NEAR_OPTIMAL, PLAUSIBLE, SIMILAR
from simsets_core.text import listed

KIND_TITLES = {
    SIMILAR: "Similar",
    NEAR_OPTIMAL: "Near-optimal",
    BUDGET: "Within a budget",
    PLAUSIBLE: "Given the evidence",
}
REACHED = "A year's regimen is the one reached after that year's steps, not the one to start with."


def kind_explained(settings: Settings) -> str:
    by = f" by more than {counted(settings.margin, 'healthy day')}" if settings.margin else ""
    return {
        SIMILAR: f"Regimens that the simulation does not show to differ from the guideline's choice{by}.",
        NEAR_OPTIMAL: f"Regimens that the simulation does not show to fall short of this model's best{by}.",
        BUDGET: f"Any plan inside these sets loses at most {counted(settings.budget_days, 'healthy day')} "
        "against the guideline.",
        PLAUSIBLE: f"Regimens that the evidence, with all its uncertainty, does not show to differ from the "
        f"guideline's choice{by}.",
    }[settings.kind]


def alternatives(result: PatientSets) -> str:
    """This year's other choices. It rests on exact values and the margin, so no seed changes it."""
    model, margin = result.model, result.settings.margin
    guideline, days = result.guideline[0], model.exact_days[0]
    if model.allowed[0].sum() == 1:
        return f"none. {_why_no_choice(model, [0])}"
    higher = model.allowed[0] & (days > margin + ROUNDING_DAYS)
    others = int((does_as_well(model, margin)[0] & ~higher).sum()) - 1
    within = f"within {counted(margin, 'healthy day')} of" if margin else "exactly as good as"
    lines = [
        f"{counted(others, 'other regimen') if others else 'no other regimen'} {within} the guideline's choice."
    ]
    if (lightest := lightest_plan(result)[0]) != guideline:
        missed = ", over the goal" if model.over_goal[0, lightest] else ""
        lines.append(
            f"The lightest that does about as well is {model.names[lightest]} "
            f"(BP about {pressure(model.sbp[0, lightest], model.dbp[0, lightest])}{missed})."
        )
    if higher.any():
        best = int(np.where(higher, days, -np.inf).argmax())
        lines.append(f"Highest in this model is {model.names[best]} ({signed(days[best])} healthy days).")
    return " ".join(lines)


def answer(result: PatientSets) -> dict[str, str]:
    """The things to read first, under their headings. No seed changes them."""
    step = next_step(result.model)
    return {
        "Next step, by our reading of the guideline": f"{step} {step.likely_end}",
        "About as well this year": alternatives(result),
    }


def resolution_days(result: PatientSets) -> float | None:
    """The largest half-width in the first year with a comparison; None for exact sets, or with no comparison."""
    year = first_comparison(result.model.mdp, HEALTHY)
    if year is None or result.settings.kind == BUDGET:
        return None
    return float(np.nanmax(result.sets.half_width[year, HEALTHY])) * DAYS_A_YEAR


def resolution(result: PatientSets) -> str:
    days = resolution_days(result)
    if days is None:
        return "These sets are exact: no simulation, and no seed." if result.settings.kind == BUDGET else ""
    if not np.isfinite(days):
        return "The published intervals are infinitely wide here; use a larger K or the calibrated quantile."
    source = "The simulation" if result.run else "The evidence"
    return f"{source} pins each difference down to within {amount(max(days, 0.001))} healthy days."


def years_without_choice(model: Model) -> str:
    years = np.flatnonzero(model.allowed.sum(axis=1) == 1)
    if not years.size:
        return ""
    reasons = _why_no_choice(model, years.tolist())
    return f"In {years_in_words(years + 1)} only the guideline's choice is allowed. {reasons}".strip()


def _why_no_choice(model: Model, years: list[int]) -> str:
    found = sorted(set(model.exclusions[years].ravel().tolist()) - {Exclusion.NONE})
    reasons = [exclusion_reason(model, exclusion) for exclusion in found]
    return f"Any other regimen {listed(reasons, 'or')}." if reasons else "No other drug can be used."


def how_to_read(settings: Settings) -> str:
    control = "the best plan found" if settings.kind == NEAR_OPTIMAL else "the guideline"
    lines = [f"Each cell changes one year's treatment only, with {control} followed afterwards."]
    if settings.kind != BUDGET:
        lines.append(f"α = {settings.alpha:g} holds for each year separately.")
    if settings.kind == PLAUSIBLE:
        lines.append("More computing would not settle what is too close to call; better evidence would.")
    elif settings.kind != BUDGET and settings.margin:
        lines.append("More batches settle what is too close to call.")
    elif settings.kind != BUDGET:
        lines.append("With no margin, a set's width is simulation noise: more batches narrow it.")
    return " ".join(lines)


def range_of_plans(result: PatientSets) -> str:
    """Small yearly losses add up, so this prices whole plans."""
    model = result.model
    guideline = outcome_of(model, result.guideline)
    worst, best = (signed(outcome_of(model, plan).days_over(guideline)) for plan in extreme_plans(result))
    return f"Whole plans inside these sets range from {worst} to {best} healthy days against the guideline."


def how_to_repeat(result: PatientSets) -> str:
    settings = result.settings
    method = [f"{settings.kind} sets", f"margin {counted(settings.margin, 'day')}", f"α {settings.alpha:g}"]
    if result.run:
        method += [f"B {settings.batches}", f"K {result.batch_size}", f"{settings.quantile} quantile"]
    elif settings.kind == BUDGET:
        method = [f"budget {counted(settings.budget_days, 'day')}"]
    else:
        method.append(f"{EVIDENCE_DRAWS:,} draws")
    release = f"SimSets {simsets_core.__version__}, {settings.evidence} evidence"
    return f"{release}, {', '.join(method)}, seed {settings.seed}."
