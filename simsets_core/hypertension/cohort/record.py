"""What a cohort keeps of each patient's result: a kilobyte, where the simulation took megabytes.

Actions differ between patients, so a record holds regimens by name and never by number.
"""

import sys
from collections.abc import Callable
from enum import Enum
from typing import Any

import numpy as np

from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.assumptions import DAYS_A_YEAR
from simsets_core.hypertension.findings import Severity, Stage, stage_of
from simsets_core.hypertension.models.model import HEALTHY, Model
from simsets_core.hypertension.plans import choosing
from simsets_core.hypertension.plans.outcomes import PlanOutcome, outcome_of
from simsets_core.hypertension.report.advice import next_step, safety_lines
from simsets_core.hypertension.report.patient import how_read, scored_at_limits

# As in column names, and as a person reads them.
PLANS = {
    "guideline": "Guideline",
    "fewest": "Fewest drugs in the sets",
    "optimum": "Optimum in this model",
    "no_treatment": "No treatment",
    "now": "As now",
}
GUIDELINE, FEWEST, OPTIMUM, NO_TREATMENT, NOW = range(len(PLANS))
STAGES = tuple(stage.value for stage in Stage)
RESOLVED = ("lowest_sbp", "highest_sbp", "goal_sbp", "goal_dbp")
"""The assumptions that a model may settle for each patient."""


class Step(Enum):
    """What the guideline does at today's visit."""

    NONE = "no change"
    START = "start"
    UP = "step up"
    DOWN = "step down"
    SWITCH = "switch"


STEPS = tuple(step.value for step in Step)
_TEXTS = ("set", "regimens", "next_step", "safety", "note")


def record_type(years: int) -> np.dtype:
    by_plan_and_year = (len(PLANS), years)
    return np.dtype(
        [
            ("stage", "i1"),
            ("risk", "f8"),
            ("batch_size", "i8"),
            ("resolved", "f8", len(RESOLVED)),
            ("set", "O", (years,)),
            ("set_size", "i4", (years,)),
            ("resolution_days", "f8", (years,)),
            ("regimens", "O", by_plan_and_year),
            ("standard", "i2", by_plan_and_year),
            ("half", "i2", by_plan_and_year),
            ("healthy_years", "f8", len(PLANS)),
            ("events", "f8", len(PLANS)),
            ("harms", "f8", len(PLANS)),
            ("step", "i1"),
            ("next_step", "O"),
            ("safety", "O"),
            ("urgent", "?"),
            ("note", "O"),
        ]
    )


def record_of(result: PatientSets) -> tuple[Any, ...]:
    """The fields of `record_type`, in its order."""
    model, members = result.model, result.members
    plans = [
        result.guideline,
        choosing.fewest_drugs(result),
        choosing.optimum(model),
        choosing.no_treatment(model),
        choosing.as_now(model),
    ]
    outcomes, actions = _outcomes(model, plans), np.array(plans)
    standard = np.array([regimen.standard for regimen in model.regimens])
    names = np.array(model.names, object)
    in_sets = _names_in_sets(model)
    lines, resolved = safety_lines(model), model.resolved_assumptions
    return (
        STAGES.index(stage_of(model).value),
        model.risk.total[0],
        result.batch_size,
        [resolved[name] for name in RESOLVED],
        ["; ".join(in_sets[year]) for year in members],
        members.sum(axis=1),
        np.fmax.reduce(result.sets.half_width[:, HEALTHY], axis=1) * DAYS_A_YEAR,
        names[actions],
        standard[actions],
        (model.drugs - standard)[actions],
        [outcome.healthy_years for outcome in outcomes],
        [outcome.events for outcome in outcomes],
        [outcome.harms if model.counts_harms else np.nan for outcome in outcomes],
        STEPS.index(_step(model).value),
        str(next_step(model)),
        " ".join(line.text for line in lines),
        any(line.severity is Severity.URGENT for line in lines),
        " ".join(filter(None, [scored_at_limits(model), *how_read(model)])),
    )


def share_texts(records: np.ndarray) -> None:
    """In place: patients with the same words hold one copy of them."""
    intern: Callable[[np.ndarray], np.ndarray] = np.frompyfunc(lambda text: text and sys.intern(text), 1, 1)
    for name in _TEXTS:
        records[name] = intern(records[name])


def _names_in_sets(model: Model) -> np.ndarray:
    """A model of unnamed drugs has "1+2" for standard + half doses, if that tells its regimens apart."""
    counts = [] if model.evidence.names_drugs else [f"{it.standard}+{it.half}" for it in model.regimens]
    return np.array(counts if len(set(counts)) == len(model.names) else model.names, object)


def _outcomes(model: Model, plans: list[np.ndarray]) -> list[PlanOutcome]:
    """Most patients' five plans are only two or three different ones."""
    distinct = {plan.tobytes(): plan for plan in plans}
    priced = {key: outcome_of(model, plan) for key, plan in distinct.items()}
    return [priced[plan.tobytes()] for plan in plans]


def _step(model: Model) -> Step:
    now, first = model.regimens[model.now], model.course.first_step
    if first == now:
        return Step.NONE
    if not model.patient.treated:
        return Step.START
    before, after = ({name for name, _ in regimen.amounts} for regimen in (now, first))
    if model.evidence.names_drugs and before - after and after - before:
        return Step.SWITCH
    return Step.UP if first.dose > now.dose else Step.DOWN
