"""The patient in a tab, and all that belongs to them. Another patient gets another `Visit`."""

from dataclasses import dataclass, field
from typing import Any

from simsets_core.hypertension.assumptions import ASSUMPTIONS
from simsets_core.hypertension.patient import CHOLESTEROLS, UNITS, Patient
from simsets_core.hypertension.plans import GUIDELINE
from simsets_core.hypertension.profiles import PROFILES
from simsets_core.ui.shell import link
from simsets_core.ui.shell.link import linked
from simsets_core.ui.shell.state import part, replace_part

OWN = "own"
CUSTOM = "My own"
_DISLIKE = ASSUMPTIONS["dislike_days"]


@dataclass
class PlanChoice:
    start: str = GUIDELINE
    own: tuple[str, ...] | None = None
    """The user's own plan: a regimen's name for each year."""
    one_regimen: str | None = None
    year: int = 1
    """The year last changed, or chosen to be."""
    onwards: bool = False
    picked: tuple[Any, int] | None = None
    """The inputs of a front on Trade-offs, and the point clicked on it."""


@dataclass
class Visit:
    example: str = linked("patient", next(iter(PROFILES)), link.one_of([*PROFILES, OWN]))
    form: dict[str, Any] = field(default_factory=dict)
    """The user's own patient: Patient's fields as typed, with cholesterol in `units`."""
    units: str = "mg/dL"
    dislike_days: float | None = linked(
        "dislike_days",
        None,
        link.number(_DISLIKE.low, _DISLIKE.high),
        unless=lambda visit: visit.example == OWN,
    )
    """The patient's preference. None until they are asked."""
    plan: PlanChoice = field(default_factory=PlanChoice)
    set_aside: tuple[PlanChoice, float | None] | None = None
    """The plan and preference from before the form was edited."""

    def edited(self) -> None:
        """A correction cannot be told from another patient typed over this one, so the user is asked."""
        if self.plan != PlanChoice() or self.dislike_days is not None:
            self.set_aside = (self.plan, self.dislike_days)
            self.plan, self.dislike_days = PlanChoice(), None

    def same_patient(self) -> None:
        if self.set_aside:
            (self.plan, self.dislike_days), self.set_aside = self.set_aside, None

    def set_plan(self, names: tuple[str, ...]) -> None:
        self.plan.start, self.plan.own, self.set_aside = CUSTOM, names, None


def visit() -> Visit:
    return part(Visit)


@dataclass
class Waiting:
    own: Visit | None = None
    """The user's own patient, while an example is shown."""


def choose_example(name: str) -> None:
    """An example, or OWN to go back to the user's own patient."""
    before, waiting = visit(), part(Waiting)
    if before.example == OWN:
        waiting.own = before
    replace_part(waiting.own if name == OWN and waiting.own else Visit(example=name))


def new_patient() -> None:
    """An empty form. The laboratory's units stay."""
    replace_part(Visit(example=OWN, units=visit().units))


def open_patient(patient: Patient, units: str = "mg/dL", dislike_days: float | None = None) -> Visit:
    """Put `patient` in the form, with cholesterol in `units`, and drop what belonged to the one before."""
    form = vars(patient) | {name: round(getattr(patient, name) / UNITS[units], 10) for name in CHOLESTEROLS}
    replace_part(opened := Visit(example=OWN, form=form, units=units, dislike_days=dislike_days))
    return opened


def edit_example() -> None:
    """The same patient, now in the form."""
    before = visit()
    if before.example != OWN:
        open_patient(PROFILES[before.example].patient, dislike_days=before.dislike_days).plan = before.plan
