"""A patient, checked for what cannot be true."""

import math
import numbers
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.hypertension.regimens import NO_DRUGS, checked_regimen

SEXES = ("female", "male")
UNITS = {"mg/dL": 1.0, "mmol/L": 38.67}
"""Cholesterol's units, in mg/dL."""
CHOLESTEROLS = ("total_cholesterol", "hdl")
FLAGS = ("black", "smoker", "diabetes", "statin", "lifestyle_tried")
POSSIBLE = {
    "age": (1, 120),
    "sbp": (70, 270),
    "dbp": (15, 160),
    "total_cholesterol": (50, 700),
    "hdl": (5, 200),
    "egfr": (1, 200),
}
LABELS = {
    "age": "Age",
    "sex": "Sex",
    "sbp": "Systolic BP",
    "dbp": "Diastolic BP",
    "total_cholesterol": "Total cholesterol",
    "hdl": "HDL cholesterol",
    "black": "Black",
    "smoker": "Smokes",
    "diabetes": "Diabetes",
    "statin": "Takes a statin",
    "lifestyle_tried": "Lifestyle change already tried",
    "egfr": "eGFR",
    "regimen": "Current BP drugs",
}


class PatientError(InputError):
    """Names the field as a program does; `plain` names it as a person does."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(field, problem)
        self.field, self.problem = field, problem
        self.plain = f"{LABELS[field]} {problem}"

    def __str__(self) -> str:
        return f"{self.field} {self.problem}"


@dataclass(frozen=True, kw_only=True)
class Patient:
    """Pressures are as measured (on `regimen`, if any), in mmHg. Cholesterol is in mg/dL."""

    age: int
    sex: str
    sbp: float
    dbp: float
    total_cholesterol: float
    hdl: float
    black: bool = False
    smoker: bool = False
    diabetes: bool = False
    statin: bool = False
    lifestyle_tried: bool = False
    egfr: float = 90.0
    regimen: tuple[int, int] = NO_DRUGS
    """(standard doses, half doses) taken now."""

    def __post_init__(self) -> None:
        clean: dict[str, Any] = {field: _measurement(field, getattr(self, field)) for field in POSSIBLE}
        if not clean["age"].is_integer():
            raise PatientError("age", f"must be in whole years, not {self.age:g}.")
        clean["age"] = int(clean["age"])
        clean["sex"] = self.sex.strip().lower() if isinstance(self.sex, str) else None
        if clean["sex"] not in SEXES:
            raise PatientError(
                "sex", "is missing." if self.sex is None else f"must be female or male, not {self.sex!r}."
            )
        if self.dbp >= self.sbp:
            raise PatientError("dbp", f"({self.dbp:g}) must be below the systolic ({self.sbp:g}).")
        if self.hdl >= self.total_cholesterol:
            raise PatientError("hdl", "must be below the total cholesterol.")
        for field in FLAGS:
            flag = getattr(self, field)
            if not isinstance(flag, numbers.Real | np.bool_) or flag not in (0, 1):
                raise PatientError(field, f"must be True or False, not {flag!r}.")
            clean[field] = bool(flag)
        try:
            clean["regimen"] = checked_regimen(self.regimen)
        except ValueError as error:
            raise PatientError("regimen", str(error)) from None
        for field, value in clean.items():
            object.__setattr__(self, field, value)

    @classmethod
    def in_units(cls, units: str, **fields: Any) -> Self:
        """A patient whose cholesterol is given in `units`: "mg/dL" or "mmol/L"."""
        return cls(**cholesterol_in_mg_dl(fields, units))


def cholesterol_in_mg_dl(fields: dict[str, Any], units: str) -> dict[str, Any]:
    checks.one_of("units", units, UNITS)
    return {
        field: in_mg_dl(field, value, units) if field in CHOLESTEROLS else value
        for field, value in fields.items()
    }


def in_mg_dl(field: str, value: Any, units: str) -> float:
    """One cholesterol value, checked in the units that it was given in."""
    return _measurement(field, value, units) * UNITS[units]


def _measurement(field: str, value: Any, units: str = "mg/dL") -> float:
    if value is None or (isinstance(value, float | np.floating) and math.isnan(value)):
        raise PatientError(field, "is missing.")
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise PatientError(field, f"must be a number, not {value!r}.")
    low, high = POSSIBLE[field]
    amount = float(value)
    if low <= amount * UNITS[units] <= high:
        return amount
    if field not in CHOLESTEROLS:
        raise PatientError(field, f"must be from {low} to {high}, not {amount:g}.")
    for other, factor in UNITS.items():
        if low <= amount * factor <= high:
            raise PatientError(
                field, f"of {amount:g} looks like {other}, not {units}. Change the units or the value."
            )
    span = f"{low / UNITS[units]:.3g} to {high / UNITS[units]:.3g} {units}"
    raise PatientError(field, f"must be from {span}, not {amount:g}.")
