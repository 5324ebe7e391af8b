"""The patient in a tab, and all that belongs to them. Another patient gets another `Visit`."""

from dataclasses import MISSING, dataclass, field, fields
from enum import Enum, auto
from typing import Any

from simsets_core.hypertension.assumptions import ASSUMPTIONS
from simsets_core.hypertension.models.model import Change
from simsets_core.hypertension.patient import CHOLESTEROLS, LABELS, UNITS, Patient, PatientError
from simsets_core.hypertension.plans.choosing import WrittenPlan
from simsets_core.hypertension.profiles import DEFAULT_PROFILE, PROFILES
from simsets_core.ui.shell import link
from simsets_core.ui.shell.errors import MissingInput
from simsets_core.ui.shell.state import part, replace_part
from simsets_core.ui.shell.typed_numbers import Mistyped

OWN = "own"
PERSONAL = ("dislike_days", "goal_sbp", "goal_dbp")
"""The assumptions that belong to one patient."""
# A clinic that follows NICE or WHO sets this goal for everyone, so it alone passes to the next patient.
_CLINICS_GOAL = (140, 90)
_EMPTY_FORM = {each.name: None if each.default is MISSING else each.default for each in fields(Patient)} | {
    "drugs": ()
}
_NEEDED = ("age", "sex", "sbp", "dbp", *CHOLESTEROLS, "egfr")


def linked_assumption(name: str, prefix: str = "", private: bool = False) -> Any:
    """A field that is None at the assumption's default. A `private` one is in the address for an example only."""
    read = link.number(ASSUMPTIONS[name].low, ASSUMPTIONS[name].high)
    return link.linked(prefix + name, None, read, unless=lambda state: private and state.example == OWN)


class Start(Enum):
    AS_NOW = auto()
    GUIDELINE = auto()
    LIGHTEST = auto()
    OPTIMUM = auto()
    OWN = auto()


@dataclass
class PlanChoice:
    start: Start = Start.GUIDELINE
    own: dict[str, WrittenPlan] = field(default_factory=dict)
    """The user's own plan under each clinical model, as one's regimens mean nothing to another."""
    changes: tuple[Change, ...] = ()
    picked: tuple[Any, WrittenPlan] | None = None
    """The inputs of the fronts on Trade-offs, and the plan chosen on one."""
    year: int = field(default=1, compare=False)
    """The year last changed, or chosen to be."""
    onwards: bool = field(default=False, compare=False)

    def keep(self, evidence: str, plan: WrittenPlan) -> None:
        """Make `plan` the user's own."""
        self.start, self.own[evidence] = Start.OWN, plan


@dataclass
class Visit:
    example: str = link.linked("patient", DEFAULT_PROFILE, link.one_of([*PROFILES, OWN]))
    form: dict[str, Any] = field(default_factory=dict)
    """Patient's fields as typed, with cholesterol in `units` and a text for each drug."""
    units: str = "mg/dL"
    editing: bool = False
    dislike_days: float | None = linked_assumption("dislike_days", private=True)
    """The patient's preference. None until they are asked."""
    goal_sbp: float | None = linked_assumption("goal_sbp")
    goal_dbp: float | None = linked_assumption("goal_dbp")
    plan: PlanChoice = field(default_factory=PlanChoice)
    set_aside: tuple[PlanChoice, float | None] | None = None
    """The plan and preference from before the form was edited."""
    from_earlier_model: bool = False

    def __post_init__(self) -> None:
        self.form = _EMPTY_FORM | (
            self.form if self.example == OWN else form_of(PROFILES[self.example].patient)
        )

    def patient(self) -> Patient:
        if missing := [LABELS[name] for name in _NEEDED if self.form[name] is None]:
            raise MissingInput(f"Still to fill in: {', '.join(missing)}.")
        for name, value in self.form.items():
            if isinstance(value, Mistyped):
                raise PatientError(name, value.problem)
        return Patient.in_units(self.units, **self.form | {"drugs": "; ".join(self.form["drugs"])})

    def edited(self) -> None:
        """A correction cannot be told from another patient typed over this one, so the user is asked."""
        self.example, self.from_earlier_model = OWN, False
        if self.plan != PlanChoice() or self.dislike_days is not None:
            self.set_aside = (self.plan, self.dislike_days)
            self.plan, self.dislike_days = PlanChoice(), None

    def same_patient(self) -> None:
        if self.set_aside:
            (self.plan, self.dislike_days), self.set_aside = self.set_aside, None


@dataclass
class Waiting:
    own: Visit | None = None
    """The user's own patient, while an example is shown."""


def visit() -> Visit:
    return part(Visit)


def choose_example(name: str) -> None:
    """An example, or OWN to go back to the user's own patient."""
    before, waiting = visit(), part(Waiting)
    if before.example == OWN:
        waiting.own = before
    if name == OWN and waiting.own:
        replace_part(waiting.own)
    else:
        _begin(Visit(example=name, editing=name == OWN))


def new_patient() -> None:
    """An empty form. The laboratory's units stay."""
    _begin(Visit(example=OWN, units=visit().units, editing=True))


def _begin(new: Visit) -> None:
    if (visit().goal_sbp, visit().goal_dbp) == _CLINICS_GOAL:
        new.goal_sbp, new.goal_dbp = _CLINICS_GOAL
    replace_part(new)


def open_patient(patient: Patient, units: str = "mg/dL", dislike_days: float | None = None) -> Visit:
    """Put `patient` in the form, with cholesterol in `units`, and drop what belonged to the one before."""
    opened = Visit(example=OWN, form=form_of(patient, units), units=units, dislike_days=dislike_days)
    replace_part(opened)
    return opened


def form_of(patient: Patient, units: str = "mg/dL") -> dict[str, Any]:
    cholesterols = {name: round(getattr(patient, name) / UNITS[units], 10) for name in CHOLESTEROLS}
    return vars(patient) | cholesterols | {"drugs": tuple(map(str, patient.doses))}
