"""The parts of the model that a user may change."""

from dataclasses import dataclass, fields
from typing import NamedTuple

from simsets_core import checks
from simsets_core.checks import InputError

YEARS = 10
DAYS_A_YEAR = 365.25


class Assumption(NamedTuple):
    label: str
    low: float
    high: float
    help: str


ASSUMPTIONS = {
    "dislike_days": Assumption(
        "Dislike of medication, in days",
        0,
        730,
        "Ask: “How many days of healthy life would you give up to avoid one tablet a day for ten years?”",
    ),
    "drug_effect": Assumption(
        "Drugs' effect on risk",
        0,
        10,
        "1 is as in the trials and 0.5 is half as strong. The effect on BP stays.",
    ),
    "baseline_risk": Assumption(
        "Baseline risk",
        0,
        10,
        "Multiplies each year's chance of heart attack and stroke. The guideline still goes by the risk score.",
    ),
    "discount": Assumption(
        "Discount factor", 0.5, 1, "What a year counts, against the year before. 1 counts all alike."
    ),
    "lowest_sbp": Assumption(
        "Lowest systolic BP",
        70,
        140,
        "Treatment may not be raised to take BP below this. By default, the evidence set's.",
    ),
    "lowest_dbp": Assumption(
        "Lowest diastolic BP", 15, 90, "Treatment may not be raised to take BP below this."
    ),
    "highest_sbp": Assumption(
        "Highest systolic BP", 120, 270, "A regimen lighter than the guideline's may not leave BP above this."
    ),
    "highest_dbp": Assumption(
        "Highest diastolic BP", 70, 160, "A regimen lighter than the guideline's may not leave BP above this."
    ),
}


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    """ASSUMPTIONS explains each, and gives its range. All defaults but the lowest SBP in 2025 are published."""

    dislike_days: float = 7.305
    drug_effect: float = 1.0
    baseline_risk: float = 1.0
    discount: float = 0.97
    lowest_sbp: float | None = None
    lowest_dbp: float = 55.0
    highest_sbp: float = 150.0
    highest_dbp: float = 90.0

    def __post_init__(self) -> None:
        for name, assumption in ASSUMPTIONS.items():
            if name != "lowest_sbp" or self.lowest_sbp is not None:
                object.__setattr__(
                    self, name, checks.number(name, getattr(self, name), assumption.low, assumption.high)
                )
        for pressure, low, high in (
            ("systolic", self.lowest_sbp, self.highest_sbp),
            ("diastolic", self.lowest_dbp, self.highest_dbp),
        ):
            if low is not None and low >= high:
                raise InputError(f"The lowest {pressure} BP ({low:g}) must be below the highest ({high:g}).")

    @property
    def disutility(self) -> float:
        """The share of each year lost to one standard dose: 0.002 by default."""
        return self.dislike_days / (YEARS * DAYS_A_YEAR)

    def changes(self, lowest_sbp: float) -> list[str]:
        """What differs from the defaults, in words. `lowest_sbp` is the evidence set's."""
        defaults = {field.name: field.default for field in fields(self)} | {"lowest_sbp": lowest_sbp}
        return [
            f"{ASSUMPTIONS[name].label}: {value:g} (default: {default:.3g})"
            for name, default in defaults.items()
            if (value := getattr(self, name)) not in (None, default)
        ]


DEFAULT_ASSUMPTIONS = Assumptions()
