"""The parts of the model that a user may change."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.hypertension.drugs.formulary import CLASSES, FORMULARY
from simsets_core.hypertension.drugs.reading import drug_named
from simsets_core.text import quoted

DISLIKE_YEARS = 10
"""The dislike of medication is asked for this many years of one tablet a day."""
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
        "Multiplies each year's chance of an event. The guideline still goes by the risk score.",
    ),
    "harms": Assumption(
        "Drugs' harms", 0, 10, "Multiplies serious harms and symptoms. 1 is as in the trials."
    ),
    "discount": Assumption(
        "Discount factor", 0.5, 1, "What a year counts, against the year before. 1 counts all alike."
    ),
    "lowest_sbp": Assumption(
        "Lowest systolic BP",
        70,
        140,
        "Treatment may not be raised to take BP below this. By default, the model's.",
    ),
    "lowest_dbp": Assumption(
        "Lowest diastolic BP", 15, 90, "Treatment may not be raised to take BP below this."
    ),
    "highest_sbp": Assumption(
        "Highest systolic BP",
        120,
        270,
        "A regimen lighter than the guideline's may not leave BP above this. By default, the model's.",
    ),
    "highest_dbp": Assumption(
        "Highest diastolic BP", 70, 160, "A regimen lighter than the guideline's may not leave BP above this."
    ),
    "goal_sbp": Assumption(
        "Systolic goal", 110, 180, "BP should be under this. By default 130, or 140 if frail."
    ),
    "goal_dbp": Assumption(
        "Diastolic goal", 60, 110, "BP should be under this. By default 80, or 90 if frail."
    ),
}
GOALS = {(130, 80): "AHA/ACC 2025", (140, 90): "NICE, WHO"}
"""The published goals, with who sets each."""


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    """The parts of a clinical model that a user may change. None leaves one to the model.

    dislike_days: healthy days given up to avoid one tablet a day for ten years.
    drug_effect: the power to which the relative risks are raised.
    baseline_risk, harms: multiply the chance of an event, and the drugs' harms and symptoms.
    discount: what a year counts, against the year before.
    lowest_sbp, lowest_dbp: treatment may not take BP under these.
    highest_sbp, highest_dbp: a regimen lighter than the guideline's may not leave BP over these.
    goal_sbp, goal_dbp: BP should be under these.
    prefer: drugs to offer in place of the usual one of their class, such as ("ramipril", "indapamide").
    """

    dislike_days: float = 7.305
    drug_effect: float = 1.0
    baseline_risk: float = 1.0
    harms: float = 1.0
    discount: float = 0.97
    lowest_sbp: float | None = None
    lowest_dbp: float = 55.0
    highest_sbp: float | None = None
    highest_dbp: float = 90.0
    goal_sbp: float | None = None
    goal_dbp: float | None = None
    prefer: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, assumption in ASSUMPTIONS.items():
            value = getattr(self, name)
            if value is not None or getattr(Assumptions, name) is not None:
                object.__setattr__(self, name, checks.number(name, value, assumption.low, assumption.high))
        object.__setattr__(self, "prefer", _preferred(self.prefer))
        for lower, low, upper, high in (
            ("lowest systolic BP", self.lowest_sbp, "highest", self.highest_sbp),
            ("lowest diastolic BP", self.lowest_dbp, "highest", self.highest_dbp),
            ("diastolic goal", self.goal_dbp, "systolic", self.goal_sbp),
        ):
            if low is not None and high is not None and low >= high:
                raise InputError(f"The {lower} ({low:g}) must be below the {upper} ({high:g}).")

    @property
    def disutility(self) -> float:
        """The share of each year lost to one tablet: 0.002 by default."""
        return self.dislike_days / (DISLIKE_YEARS * DAYS_A_YEAR)


def read_goal(text: str) -> tuple[float, float]:
    """From text such as "140/90" or "< 130/80 mmHg"."""
    found = re.fullmatch(r"\s*(?:<|under)?\s*(\d{2,3})\s*/\s*(\d{2,3})\s*(?:mm ?hg)?\s*", text.lower())
    if not found:
        raise InputError(f"The goal must be a systolic and a diastolic BP, as in 140/90, not {quoted(text)}.")
    return float(found[1]), float(found[2])


def _preferred(names: str | Iterable[str]) -> tuple[str, ...]:
    try:
        drugs = {
            drug_named(name) for name in (re.findall(r"\w+", names) if isinstance(names, str) else names)
        }
    except InputError as error:
        raise InputError(f"The list of preferred drugs {error}") from None
    slots = [drug.slot for drug in drugs]
    if None in slots or len(set(slots)) < len(slots):
        raise InputError(
            "The list of preferred drugs may name one of each: ACE inhibitor or ARB, "
            f"{', '.join(list(CLASSES.values())[2:])}."
        )
    return tuple(name for name, drug in FORMULARY.items() if drug in drugs)


DEFAULT_ASSUMPTIONS = Assumptions()
