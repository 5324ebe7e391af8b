"""The patient in a tab, and all that belongs to them. Another patient gets another `Visit`."""

from dataclasses import MISSING, dataclass, field, fields
from typing import Any

from simsets_core.hypertension.assumptions import ASSUMPTIONS
from simsets_core.hypertension.patient import CHOLESTEROLS, LABELS, UNITS, Patient, PatientError
from simsets_core.hypertension.plans import GUIDELINE
from simsets_core.hypertension.profiles import PROFILES
from simsets_core.ui.shell import link
from simsets_core.ui.shell.errors import MissingInput
from simsets_core.ui.shell.link import linked
from simsets_core.ui.shell.state import part, replace_part
from simsets_core.ui.shell.typed_numbers import Mistyped

OWN = "own"
CUSTOM = "My own"
_DISLIKE = ASSUMPTIONS["dislike_days"]
_EMPTY_FORM = {each.name: None if each.default is MISSING else each.default for each in fields(Patient)}
_NEEDED = ("age", "sex", "sbp", "dbp", *CHOLESTEROLS, "egfr")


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
    """Patient's fields as typed, with cholesterol in `units`."""
    units: str = "mg/dL"
    editing: bool = False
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
        return Patient.in_units(self.units, **self.form)

    def edited(self) -> None:
        """A correction cannot be told from another patient typed over this one, so the user is asked."""
        self.example = OWN
        if (self.plan.start, self.plan.own, self.plan.picked) != (
            GUIDELINE,
            None,
            None,
        ) or self.dislike_days is not None:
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
    replace_part(Visit(example=OWN, units=visit().units, editing=True))


def open_patient(patient: Patient, units: str = "mg/dL", dislike_days: float | None = None) -> Visit:
    """Put `patient` in the form, with cholesterol in `units`, and drop what belonged to the one before."""
    opened = Visit(example=OWN, form=form_of(patient, units), units=units, dislike_days=dislike_days)
    replace_part(opened)
    return opened


def form_of(patient: Patient, units: str = "mg/dL") -> dict[str, Any]:
    return vars(patient) | {name: round(getattr(patient, name) / UNITS[units], 10) for name in CHOLESTEROLS}
