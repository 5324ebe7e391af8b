"""A patient, checked for what cannot be true."""

import math
import numbers
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.hypertension.drugs.counts import NO_DRUGS, checked_counts
from simsets_core.hypertension.drugs.formulary import CLASSES, REASONS, UNSAFE_IN_PREGNANCY, Doses, name_of
from simsets_core.hypertension.drugs.reading import read_drugs
from simsets_core.text import listed, quoted

SEXES = ("female", "male")
UNITS = {"mg/dL": 1.0, "mmol/L": 38.67}
"""Cholesterol's units, in mg/dL."""
CHOLESTEROLS = ("total_cholesterol", "hdl")
FLAGS = ("black", "smoker", "diabetes", "statin", "lifestyle_tried", "albuminuria", "frail")
PREGNANCY_ASKED_UNDER = 50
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
    "statin": "Already takes a statin",
    "lifestyle_tried": "Lifestyle change already tried",
    "egfr": "eGFR",
    "albuminuria": "Albuminuria",
    "frail": "Frail",
    "may_become_pregnant": "May become pregnant",
    "drugs": "The list of BP drugs",
    "regimen": "Current BP drugs",
    "avoid": "The list of what to avoid",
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
    """An adult without cardiovascular disease, who is not pregnant.

    age: in whole years. sex: "female" or "male". sbp, dbp: in mmHg, as measured on the drugs taken now.
    total_cholesterol, hdl: in mg/dL; `in_units` converts. egfr: in mL/min/1.73 m².
    smoker, diabetes, lifestyle_tried: yes or no. black: used by the paper's risk equation only.
    statin: takes one, and the cholesterol was measured on it. albuminuria: urine albumin of 30 mg/g or more.
    frail: moderate or severe frailty, repeated falls, or dizziness on standing.
    drugs: BP drugs taken now, as text ("lisinopril 20, amlodipine 5") or a mapping of name to mg a day.
        It is kept as tidy text.
    regimen: in place of `drugs`, the numbers of (standard, half) doses of unnamed drugs.
    avoid: classes not to use ("ace", "arb", "ccb", "thiazide", "mra"), or reasons such as "gout".
    may_become_pregnant: None if not asked. For a woman under 50, drugs that are unsafe in pregnancy are then
        neither started nor raised.
    """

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
    drugs: str | Mapping[str, float] = ""
    avoid: tuple[str, ...] = ()
    may_become_pregnant: bool | None = None
    albuminuria: bool = False
    frail: bool = False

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
        clean |= {field: _flag(field, getattr(self, field)) for field in FLAGS}
        if self.may_become_pregnant is not None:
            clean["may_become_pregnant"] = _flag("may_become_pregnant", self.may_become_pregnant)
        readers: dict[str, Any] = {"regimen": checked_counts, "drugs": _drug_text, "avoid": read_avoid}
        for field, read in readers.items():
            try:
                clean[field] = read(getattr(self, field))
            except InputError as error:
                raise PatientError(field, str(error)) from None
        if clean["drugs"] and clean["regimen"].drugs:
            raise PatientError(
                "drugs", "cannot go with `regimen`, which counts unnamed ones. Give one of them."
            )
        for field, value in clean.items():
            object.__setattr__(self, field, value)

    @property
    def doses(self) -> Doses:
        """`drugs`, a drug at a time."""
        return read_drugs(self.drugs)

    @property
    def treated(self) -> bool:
        return bool(self.drugs) or any(self.regimen)

    @property
    def classes_to_avoid(self) -> set[str]:
        given = {name for reason in self.avoid for name in REASONS[reason].classes}
        return given | set(UNSAFE_IN_PREGNANCY) if self.may_become_pregnant else given

    @property
    def asked_about_pregnancy(self) -> bool:
        """Whether the question is put to this patient."""
        return self.sex == "female" and self.age < PREGNANCY_ASKED_UNDER

    @property
    def pregnancy_unanswered(self) -> bool:
        return self.asked_about_pregnancy and self.may_become_pregnant is None

    @classmethod
    def in_units(cls, units: str, **fields: Any) -> Self:
        """A patient whose cholesterol is given in `units`: "mg/dL" or "mmol/L"."""
        return cls(**cholesterol_in_mg_dl(fields, units))


def read_avoid(avoid: str | Iterable[str] | None) -> tuple[str, ...]:
    """Keys of REASONS, from a list of them or from text such as "gout, ACE"."""
    if not isinstance(avoid, Iterable | None):
        raise InputError(f"must be a list of classes or reasons, not {avoid!r}.")
    text = (avoid if isinstance(avoid, str) else " ".join(map(str, avoid or ()))).lower()
    if not text:
        return ()
    spellings = {reason.label.lower(): key for key, reason in REASONS.items()}
    spellings |= {label.lower(): key for key, label in CLASSES.items()} | {key: key for key in REASONS}
    found = set()
    for spelling in sorted(spellings, key=len, reverse=True):
        text, count = re.subn(rf"\b{re.sub('[ -]', '[ _-]', spelling)}s?\b", " ", text)
        if count:
            found.add(spellings[spelling])
    if unknown := [word for word in re.findall(r"\w+", text) if word not in ("and", "none")]:
        raise InputError(f"has {quoted(unknown[0])}. Use {listed(list(REASONS), 'or')}.")
    return tuple(key for key in REASONS if key in found)


def _drug_text(drugs: str | Mapping[str, float] | None) -> str:
    return "" if drugs is None else name_of(read_drugs(drugs))


def _flag(field: str, value: Any) -> bool:
    if not isinstance(value, numbers.Real | np.bool_) or value not in (0, 1):
        raise PatientError(field, f"must be True or False, not {value!r}.")
    return bool(value)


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
