"""Ten-year risk equations. Both are logistic in a sum of coefficient × product of terms."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simsets_core.checks import Floats
from simsets_core.hypertension.models.published import published_table
from simsets_core.hypertension.patient import Patient

# Beyond these the equations were not fitted, so a value is scored at the nearest limit.
SCORED_RANGE = {
    "age": (30, 79),
    "sbp": (90, 200),
    "total_cholesterol": (130, 320),
    "hdl": (20, 100),
    "egfr": (15, 140),
}
_MMOL_PER_MG = 0.02586


class Risk(NamedTuple):
    """Ten-year risks [T] as scored in each year: `total`, by which the guideline goes, and each outcome's."""

    total: Floats
    outcomes: dict[str, Floats]
    beyond_equations: dict[str, int]
    """Values scored at the equations' nearest limit, each with the first such year, counted from 1."""


def score(
    equation: Callable[[str, Mapping[str, Any]], dict[str, Floats]],
    patient: Patient,
    yearly: Mapping[str, Any],
    *,
    treated: bool,
) -> Risk:
    """`yearly` holds the inputs that SCORED_RANGE limits, each [T]."""
    values: dict[str, Any] = vars(patient) | {"treated": treated}
    beyond = {}
    for name, value in yearly.items():
        low, high = SCORED_RANGE[name]
        values[name] = np.minimum(np.maximum(value, low), high)
        if (moved := values[name] != value).any():
            beyond[name] = int(moved.argmax()) + 1
    outcomes = equation(patient.sex, values)
    return Risk(np.maximum(outcomes["ascvd"], outcomes.get("cvd", 0)), outcomes, beyond)


def pooled_cohort(sex: str, values: Mapping[str, Any]) -> dict[str, Floats]:
    """Risk of `ascvd`. `values` holds numbers or equally long arrays, named as in Patient, and `treated`."""
    return _logistic(
        "pooled_cohort", sex, {**values, "cholesterol_ratio": values["total_cholesterol"] / values["hdl"]}
    )


def prevent(sex: str, values: Mapping[str, Any]) -> dict[str, Floats]:
    """Risk of `cvd` (with heart failure), `ascvd`, `chd` and `stroke`."""
    sbp, egfr, hdl = values["sbp"], values["egfr"], values["hdl"]
    centred = {
        "age": (values["age"] - 55) / 10,
        "non_hdl": (values["total_cholesterol"] - hdl) * _MMOL_PER_MG - 3.5,
        "hdl": (hdl * _MMOL_PER_MG - 1.3) / 0.3,
        "sbp_low": (np.minimum(sbp, 110) - 110) / 20,
        "sbp_high": (np.maximum(sbp, 110) - 130) / 20,
        "egfr_low": (np.minimum(egfr, 60) - 60) / -15,
        "egfr_high": (np.maximum(egfr, 60) - 90) / -15,
    }
    return _logistic("prevent", sex, {**values, **centred})


@cache
def _equation(name: str, sex: str) -> tuple[list[str], np.ndarray, list[str], Floats]:
    """Factors, each term's power of each factor, outcomes, and coefficients [outcome, term]."""
    table = published_table(name).filter(like=f"_{sex}")
    terms = [term.split("*") for term in table.index]
    factors = sorted({factor for term in terms for factor in term} - {"1"})
    powers = np.array([[term.count(factor) for factor in factors] for term in terms])
    return factors, powers, [column.removesuffix(f"_{sex}") for column in table.columns], table.to_numpy().T


def _logistic(name: str, sex: str, values: Mapping[str, Any]) -> dict[str, Floats]:
    factors, powers, outcomes, coefficients = _equation(name, sex)
    columns = np.empty((len(factors), np.size(values["age"])))
    for row, factor in enumerate(factors):
        columns[row] = values[factor]
    terms = (columns ** powers[:, :, None]).prod(axis=1)
    return dict(zip(outcomes, 1 / (1 + np.exp(-coefficients @ terms)), strict=True))
