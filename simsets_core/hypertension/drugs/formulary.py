"""The drugs that SimSets knows, their classes, and reasons to avoid a class."""

import csv
from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple

ACE, ARB, CCB, THIAZIDE, MRA = "ace", "arb", "ccb", "thiazide", "mra"
RATE_LIMITING, BETA_BLOCKER, LOOP, POTASSIUM_SPARING = (
    "rate-limiting ccb",
    "beta blocker",
    "loop",
    "potassium-sparing",
)
CLASSES = {
    ACE: "ACE inhibitor",
    ARB: "ARB",
    CCB: "calcium-channel blocker",
    THIAZIDE: "thiazide",
    MRA: "mineralocorticoid antagonist",
}
"""The classes that a regimen may change. Drugs of any other are kept as they are."""
SLOT_OF = {ACE: 0, ARB: 0, CCB: 1, THIAZIDE: 2, MRA: 3}
"""A regimen holds one drug for each slot. The first three are first-line."""
KIDNEY_SLOT, CCB_SLOT, THIAZIDE_SLOT, MRA_SLOT = SLOTS = range(4)
FIRST_LINE = SLOTS[:MRA_SLOT]
UNSAFE_IN_PREGNANCY = (ACE, ARB, MRA)


COMBINATIONS = {
    "hyzaar": "losartan/hydrochlorothiazide",
    "avalide": "irbesartan/hydrochlorothiazide",
    "zestoretic": "lisinopril/hydrochlorothiazide",
    "exforge": "amlodipine/valsartan",
    "azor": "amlodipine/olmesartan",
    "lotrel": "amlodipine/benazepril",
    "tenoretic": "atenolol/chlorthalidone",
    "co-tenidone": "atenolol/chlorthalidone",
}
"""Combined tablets, with their drugs in the order that the label gives the strengths."""


class Reason(NamedTuple):
    label: str
    classes: tuple[str, ...]


REASONS = {
    "cough": Reason("Cough on an ACE inhibitor", (ACE,)),
    "angioedema": Reason("Angioedema", (ACE, ARB)),
    "ankle-swelling": Reason("Ankle swelling", (CCB,)),
    "gout": Reason("Gout", (THIAZIDE,)),
    "low-sodium": Reason("Low sodium", (THIAZIDE,)),
    "high-potassium": Reason("High potassium", (ACE, ARB, MRA)),
    **{name: Reason(f"No {label}", (name,)) for name, label in CLASSES.items()},
}
"""What `Patient.avoid` may hold: a reason, or a class itself."""
DANGEROUS_REASONS = ("angioedema", "low-sodium", "high-potassium")


class Drug(NamedTuple):
    name: str
    drug_class: str
    standard_mg: float
    steps_mg: tuple[float, ...]
    most_mg: float
    other_names: tuple[str, ...]

    @property
    def slot(self) -> int | None:
        return SLOT_OF.get(self.drug_class)

    def rung(self, mg: float) -> int:
        return sum(step <= mg for step in self.steps_mg)

    def step_above(self, mg: float) -> float | None:
        return next((step for step in self.steps_mg if step > mg), None)

    def step_below(self, mg: float) -> float:
        """0 stops the drug."""
        return max((step for step in self.steps_mg if step < mg), default=0.0)


def _read_formulary() -> dict[str, Drug]:
    lines = (files(__package__) / "formulary.csv").read_text(encoding="utf-8").splitlines()
    return {
        row["drug"]: Drug(
            row["drug"],
            row["class"],
            float(row["standard_mg"]),
            tuple(map(float, row["steps_mg"].split())),
            float(row["most_mg"]),
            tuple(row["other_names"].split(";")),
        )
        for row in csv.DictReader(line for line in lines if not line.startswith("#"))
    }


FORMULARY = _read_formulary()
"""By name, in slot order, with the kept drugs last."""
_PLACE = {name: place for place, name in enumerate(FORMULARY)}


class Dose(NamedTuple):
    """A drug's name in FORMULARY, and its daily dose."""

    name: str
    mg: float

    @property
    def drug(self) -> Drug:
        return FORMULARY[self.name]

    def __str__(self) -> str:
        return f"{self.name} {self.mg:g}"


Doses = tuple[Dose, ...]


def formulary_order(name: str) -> int:
    return _PLACE[name]


def in_order(doses: Iterable[Dose]) -> Doses:
    return tuple(sorted(doses, key=lambda dose: _PLACE[dose.name]))


def name_of(doses: Doses) -> str:
    """As in "losartan 50 + amlodipine 5"; empty for no drugs."""
    return " + ".join(map(str, doses))


def classes_of(doses: Doses) -> set[str]:
    return {dose.drug.drug_class for dose in doses}
