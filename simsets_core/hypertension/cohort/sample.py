"""A template to fill in, and a synthetic cohort to try things on."""

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.hypertension.cohort.reading import MAX_PATIENTS

SAMPLE_SIZE = 120


def synthetic_cohort(size: int = SAMPLE_SIZE, seed: int = 0) -> pd.DataFrame:
    """Adults drawn at random from plausible ranges. None is a real person, and they stand for no population."""
    size, rng = checks.whole_number("size", size, 1, MAX_PATIENTS), np.random.default_rng(seed)

    def about(mean: float | np.ndarray, deviation: float, low: int, high: int) -> np.ndarray:
        return rng.normal(mean, deviation, size).clip(low, high).round().astype(int)

    def yes_for(share: float) -> np.ndarray:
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
            "regimen_standard": treated * rng.integers(1, 3, size),
            "regimen_half": treated * rng.integers(0, 2, size),
        }
    )


def cohort_template() -> pd.DataFrame:
    """Every column that a clinic needs, with three synthetic rows to type over."""
    units = {name: f"{name} (mg/dL)" for name in ("total_cholesterol", "hdl")}
    return synthetic_cohort(3).rename(columns=units)
