"""A short note to paste into a record. It rests on exact values and the margin, so no seed changes it."""

import simsets_core
from simsets_core.hypertension.plans.review import PlanReview
from simsets_core.hypertension.report import patient
from simsets_core.hypertension.report.advice import safety_lines
from simsets_core.hypertension.report.numbers import counted
from simsets_core.hypertension.report.plan import describe_review, plan_cautions, plan_effect
from simsets_core.hypertension.report.sets import REACHED, answer


def record_note(review: PlanReview, units: str = "mg/dL") -> str:
    result, model = review.result, review.result.model
    # The note gives both the guideline's step and the plan, so it holds the safety lines of both.
    safety = safety_lines(model) + safety_lines(model, review.model.regimens[review.plan[0]])
    lines = [
        *(line.text for line in sorted(dict.fromkeys(safety), key=lambda line: -line.severity)),
        f"{patient.headline(model)}. {patient.risk_factors(model.patient, model.evidence, units)}",
        patient.risk(model),
        *patient.how_read(model),
        *(f"{heading}: {words}" for heading, words in answer(result).items()),
        f"Plan considered: {describe_review(review)}. {REACHED}",
        f"In the model: {plan_effect(review)}",
        *plan_cautions(review),
        patient.changed_assumptions(model),
        "A research model, not medical advice.",
        "" if model.counts_harms else "It leaves out most drug harms, and so favours treatment.",
        f"SimSets {simsets_core.__version__}, {model.evidence.name} evidence, goal {patient.goal(model)}, "
        f"margin {counted(result.settings.margin, 'healthy day')}.",
    ]
    return "\n".join(filter(None, lines))
