"""A template to fill in, and a synthetic cohort to try things on."""

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.hypertension.cohort.columns.fields import FIELDS
from simsets_core.hypertension.cohort.sources import MAX_PATIENTS
from simsets_core.hypertension.drugs.formulary import REASONS

SAMPLE_SIZE = 120

_PRESCRIPTIONS = (
    "lisinopril 10",
    "amlodipine 5",
    "losartan 50",
    "ramipril 5, amlodipine 5",
    "losartan 100, hydrochlorothiazide 12.5",
    "lisinopril 20, amlodipine 10, chlorthalidone 12.5",
    "metoprolol 100, lisinopril 20",
)

# What to write, and an example.
_TEMPLATE = {
    "id": ("Anything that tells your patients apart", "A-001"),
    "age": ("Years", "61"),
    "sex": ("female or male", "male"),
    "sbp": ("Systolic BP in mmHg, on any drugs taken now", "147"),
    "dbp": ("Diastolic BP in mmHg", "86"),
    "total_cholesterol": ("In mg/dL or mmol/L, the same for all", "215"),
    "hdl": ("HDL cholesterol, in the same units", "42"),
    "drugs": ("BP drugs taken now, in mg a day; empty for none", "lisinopril 20, amlodipine 5"),
    "smoker": ("Smokes now: yes or no", "no"),
    "diabetes": ("yes or no", "no"),
    "egfr": ("mL/min/1.73 m²", "85"),
    "statin": ("Takes one, and the cholesterol was measured on it: yes or no", "no"),
    "lifestyle_tried": ("Lifestyle change already tried: yes or no", "yes"),
    "albuminuria": ("Urine albumin of 30 mg/g or more: yes or no", "no"),
    "frail": ("Moderate or severe frailty, repeated falls or dizziness on standing: yes or no", "no"),
    "may_become_pregnant": ("For women under 50: yes or no; empty if not asked", "no"),
    "avoid": (f"Any of: {', '.join(REASONS)}", "gout"),
    "goal": ("The patient's own BP goal; empty for the usual one", "140/90"),
    "black": ("yes or no; used by the paper's model only", "no"),
    "cvd": ("Past heart attack, stroke, angina or heart failure: a yes leaves the patient out", "no"),
    "pregnant": ("A yes leaves the patient out", "no"),
}


def synthetic_cohort(size: int = SAMPLE_SIZE, seed: int = 0) -> pd.DataFrame:
    """A cohort's table of `size` adults, drawn at random from plausible ranges. One `seed` gives one table.

    None is a real person, and they stand for no population.
    """
    size, rng = checks.whole_number("size", size, 1, MAX_PATIENTS), np.random.default_rng(seed)

    def about(mean: float | np.ndarray, deviation: float, low: int, high: int) -> np.ndarray:
        return rng.normal(mean, deviation, size).clip(low, high).round().astype(int)

    def yes_for(share: float | np.ndarray) -> np.ndarray:
        return np.where(rng.random(size) < share, "yes", "no")

    age, female = rng.integers(40, 80, size), rng.random(size) < 0.5
    sbp, treated = about(110 + 0.45 * age, 14, 104, 178), rng.random(size) < 0.2
    return pd.DataFrame(
        {
            "id": [f"synthetic-{number:0{len(str(size))}}" for number in range(1, size + 1)],
            "age": age,
            "sex": np.where(female, "female", "male"),
            "sbp": sbp,
            "dbp": about(45 + 0.35 * sbp - 0.2 * age, 7, 58, 102),
            "total_cholesterol": about(200, 32, 135, 295),
            "hdl": about(47 + 11 * female, 11, 25, 90),
            "black": yes_for(0.15),
            "smoker": yes_for(0.17),
            "diabetes": yes_for(0.14),
            "egfr": about(128 - 0.7 * age, 14, 30, 125),
            "statin": yes_for(0.25),
            "lifestyle_tried": yes_for(0.3),
            "drugs": np.where(treated, rng.choice(_PRESCRIPTIONS, size), "none"),
            "avoid": np.where(
                rng.random(size) < 0.08, rng.choice(["cough", "gout", "ankle-swelling"], size), ""
            ),
            "albuminuria": yes_for(0.07),
            "frail": yes_for(0.15 * (age >= 70)),
            "may_become_pregnant": yes_for(0.3 * (female & (age < 46))),
            "cvd": "no",
            "pregnant": "no",
        }
    )


def cohort_template() -> pd.DataFrame:
    """A table with no rows, and every column that a clinic may fill in."""
    return pd.DataFrame(columns=list(_TEMPLATE))


def template_instructions() -> pd.DataFrame:
    """A row for each column of the template: what to write, and what is assumed if it stays empty."""
    rows = [
        (heading, what, example, FIELDS[heading].if_absent or "needed")
        for heading, (what, example) in _TEMPLATE.items()
    ]
    return pd.DataFrame(
        rows, columns=["Column", "What to write, a row for each patient", "Example", "If left empty for all"]
    )
