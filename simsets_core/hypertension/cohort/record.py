"""What a cohort keeps of each patient's result: a few hundred bytes, where the simulation took megabytes."""

from typing import Any

import numpy as np

from simsets_core.hypertension import plans, wording
from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.assumptions import DAYS_A_YEAR, YEARS
from simsets_core.hypertension.model import HEALTHY
from simsets_core.hypertension.regimens import REGIMENS

# As in column names, and as a person reads them.
PLANS = {
    "guideline": plans.GUIDELINE,
    "fewest": "Fewest drugs in the sets",
    "optimum": "Optimum in this model",
    "no_treatment": plans.NO_TREATMENT,
}
STAGES = ("normal", "elevated", "stage 1", "stage 2", "at goal", "not at goal")

RECORD = np.dtype(
    [
        ("stage", "i1"),
        ("risk", "f8"),
        ("batch_size", "i8"),
        ("members", "?", (YEARS, len(REGIMENS))),
        ("resolution_days", "f8", YEARS),
        ("actions", "i1", (len(PLANS), YEARS)),
        ("healthy_years", "f8", len(PLANS)),
        ("events", "f8", len(PLANS)),
        ("scored_at_limits", "O"),
    ]
)


def record_of(result: PatientSets) -> tuple[Any, ...]:
    model, stage = result.model, wording.stage(result.model)
    actions = np.array(
        [result.guideline, plans.fewest_drugs(result), plans.optimum(model), plans.no_treatment()]
    )
    outcomes = [plans.outcomes(model, plan) for plan in actions]
    return (
        [stage.startswith(name) for name in STAGES].index(True),
        model.course.risks[model.evidence.threshold_outcome][0],
        result.batch_size,
        result.members,
        np.fmax.reduce(result.sets.half_width[:, HEALTHY], axis=1) * DAYS_A_YEAR,
        actions,
        [outcome.healthy_years for outcome in outcomes],
        [outcome.events for outcome in outcomes],
        wording.scored_at_limits(model),
    )
