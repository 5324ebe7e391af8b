"""A synthetic trial of the shape of CATIE, the schizophrenia trial whose own data are restricted.

Every number here is made up. It is no evidence about these drugs.
"""

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Floats
from simsets_core.multiobjective.trials.mapping import read_mapping
from simsets_core.multiobjective.trials.reading import MAX_PATIENTS

SYNTHETIC_NOTE = "The patients and the drugs' effects are made up. They are no evidence about these drugs."
INTAKE, EFFICACY, INTOLERANCE = "", "Poor efficacy", "Intolerance"
# The rest stop after phase 1.
SWITCHING = {EFFICACY: 0.2, INTOLERANCE: 0.3}

# PANSS and BMI at intake. Lower is better in both, and the scores fall as they rise.
_MEAN, _SD = np.array([75, 30]), np.array([17, 6])
_POINTS_AN_SD = 16
# Points of (symptom score, weight score): at the mean, then for each SD of current PANSS and of current BMI.
_EFFECTS: dict[str, dict[str, list[tuple[float, float]]]] = {
    INTAKE: {
        "Olanzapine": [(8, -8), (2, 0), (0, -2.5)],
        "Risperidone": [(2, -1), (-1, 0), (0, -1.5)],
        "Quetiapine": [(-5, -3), (-3, 0), (0, 2)],
        "Ziprasidone": [(-3, 8), (-2.5, 0), (0, 2.5)],
        "Perphenazine": [(-1, 1), (3, 0), (0, -2)],
    },
    EFFICACY: {
        "Clozapine": [(7, -4), (6, 0), (0, -5)],
        "Olanzapine, risperidone or quetiapine": [(0, 0), (0, 0), (0, 0)],
    },
    INTOLERANCE: {
        "Olanzapine": [(7, -7), (3, 0), (0, -3)],
        "Risperidone": [(2, 0), (-1, 0), (0, -1)],
        "Quetiapine": [(-4, -3), (-4, 0), (0, 3)],
        "Ziprasidone": [(-3, 7), (-2, 0), (0, 3)],
    },
}
_PERSISTENCE = 0.7
_NOISE = 6

SYNTHETIC_MAPPING = read_mapping(
    {
        "id": "id",
        "outcomes": [
            {"column": "symptom_score", "better": "higher", "threshold": 3},
            {"column": "weight_score", "better": "higher", "threshold": 3},
        ],
        "stages": [
            {"action": "phase1_drug", "tailoring_terms": ["intake_panss", "intake_bmi"]},
            {
                "action": "phase2_drug",
                "arm": "phase2_reason",
                "tailoring_terms": ["phase2_panss", "phase2_bmi"],
            },
        ],
    }
)


def true_scores(arm: str, states: Floats) -> dict[str, Floats]:
    """Each action's expected (symptom, weight) scores at the end of a phase that begins at [n, (PANSS, BMI)]."""
    standard = (states - _MEAN) / _SD
    course = 50 - _PERSISTENCE * _POINTS_AN_SD * standard
    terms = np.c_[np.ones(len(states)), standard]
    return {action: course + terms @ np.array(effect) for action, effect in _EFFECTS[arm].items()}


def next_states(scores: Floats, rng: np.random.Generator) -> Floats:
    """The PANSS and BMI that patients with these expected scores reach."""
    return _MEAN + _SD * (50 - scores - _NOISE * _bell(scores.shape, rng)) / _POINTS_AN_SD


def synthetic_trial(patients: int = 1460, rng: int = 0) -> pd.DataFrame:
    """One row a patient, to be read with SYNTHETIC_MAPPING.

    patients: how many rows. rng: the seed.

    The scores stand for 100 minus the percentile of PANSS and BMI at intake. They are linear in both, so
    that the last phase's model is the true one.
    """
    count = checks.whole_number("patients", patients, 1, MAX_PATIENTS)
    random = np.random.default_rng(rng)

    def treat(arm: str, states: Floats) -> tuple[np.ndarray, Floats]:
        scores = true_scores(arm, states)
        drug = random.integers(len(scores), size=len(states))
        expected = np.array(list(scores.values()))[drug, np.arange(len(states))]
        return np.array(list(scores), object)[drug], next_states(expected, random).round(1)

    intake = (_MEAN + _SD * _bell((count, 2), random)).round(1)
    first_drug, between = treat(INTAKE, intake)
    reason = random.choice([*SWITCHING, ""], count, p=[*SWITCHING.values(), 1 - sum(SWITCHING.values())])
    second_drug, final = np.full(count, "", object), between.copy()
    for arm in SWITCHING:
        second_drug[reason == arm], final[reason == arm] = treat(arm, between[reason == arm])
    between[reason == ""] = np.nan
    scores = (50 - _POINTS_AN_SD * (final - _MEAN) / _SD).clip(0, 100).round(1)
    return pd.DataFrame(
        {
            "id": [f"synthetic-{number:04}" for number in range(1, count + 1)],
            "intake_panss": intake[:, 0],
            "intake_bmi": intake[:, 1],
            "phase1_drug": first_drug,
            "phase2_reason": reason,
            "phase2_panss": between[:, 0],
            "phase2_bmi": between[:, 1],
            "phase2_drug": second_drug,
            "symptom_score": scores[:, 0],
            "weight_score": scores[:, 1],
        }
    )


def _bell(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Mean 0 and SD 1, within ±2.7, which keeps PANSS, BMI and the scores on their scales."""
    return (2 * rng.beta(3, 3, shape) - 1) * np.sqrt(7)
