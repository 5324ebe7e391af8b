"""What a doctor should know about a patient, as facts. report/ words them."""

from enum import Enum, IntEnum, auto
from typing import NamedTuple

from simsets_core.hypertension.drugs.formulary import (
    ACE,
    ARB,
    BETA_BLOCKER,
    DANGEROUS_REASONS,
    FIRST_LINE,
    FORMULARY,
    KIDNEY_SLOT,
    MRA,
    POTASSIUM_SPARING,
    RATE_LIMITING,
    REASONS,
    THIAZIDE,
    UNSAFE_IN_PREGNANCY,
    Dose,
    Doses,
    classes_of,
)
from simsets_core.hypertension.models.model import (
    DANGEROUSLY_LOW_SBP,
    SEVERE_KIDNEY_DISEASE_EGFR,
    STAGE_1,
    STAGE_2,
    Hold,
    Model,
    Regimen,
    reaches,
)
from simsets_core.hypertension.patient import Patient

URGENT_ABOVE = (180, 120)
# A reading under 40 is a slip, or in cmHg.
URGENTLY_LOW = (40, 90)
YOUNG_ONSET_AGE = 40
_ELEVATED_SBP = 120


class Stage(Enum):
    NORMAL = "normal"
    ELEVATED = "elevated"
    STAGE_1 = "stage 1"
    STAGE_2 = "stage 2"
    AT_GOAL = "at goal"
    NOT_AT_GOAL = "not at goal"


class Severity(IntEnum):
    ROUTINE = auto()
    CAUTION = auto()
    URGENT = auto()


class Alert(Enum):
    """In the order in which they are told."""

    VERY_HIGH = auto()
    VERY_LOW = auto()
    LOW_ON_DRUGS = auto()
    TAKES_AVOIDED = auto()
    SLOW_HEART = auto()
    RAISES_POTASSIUM = auto()
    UNSAFE_IN_PREGNANCY = auto()
    PREGNANCY_UNANSWERED = auto()
    KIDNEY_SPECIALIST = auto()
    RESISTANT = auto()
    NO_DRUG_LEFT = auto()
    LOW_DIASTOLIC = auto()
    KIDNEYS_UNPROTECTED = auto()
    YOUNG_ONSET = auto()
    PREGNANCY_POSSIBLE = auto()
    UNSAFE_IF_PLANS_CHANGE = auto()
    CONFIRM_DIAGNOSIS = auto()
    BLOOD_TEST = auto()


class Finding(NamedTuple):
    alert: Alert
    severity: Severity
    drugs: tuple[str, ...] = ()
    """Those that it is about."""


class DoseChange(NamedTuple):
    """A dose of 0 is none."""

    name: str
    before: float
    after: float


def urgency(sbp: float | None, dbp: float | None) -> Alert | None:
    """For pressures that are not yet checked. A blank one, or a reversed pair, raises no alarm."""
    if sbp and dbp and dbp >= sbp:
        return None
    if (sbp or 0) > URGENT_ABOVE[0] or (dbp or 0) > URGENT_ABOVE[1]:
        return Alert.VERY_HIGH
    return Alert.VERY_LOW if sbp and URGENTLY_LOW[0] <= sbp < URGENTLY_LOW[1] else None


def stage_of(model: Model) -> Stage:
    """The stages of the untreated are the AHA/ACC's, whatever the goal."""
    patient = model.patient
    if patient.treated:
        return Stage.NOT_AT_GOAL if model.over_goal[0, model.now] else Stage.AT_GOAL
    if reaches(patient.sbp, patient.dbp, STAGE_2):
        return Stage.STAGE_2
    if reaches(patient.sbp, patient.dbp, STAGE_1):
        return Stage.STAGE_1
    return Stage.ELEVATED if patient.sbp >= _ELEVATED_SBP else Stage.NORMAL


def dose_changes(before: Regimen, after: Regimen) -> list[DoseChange]:
    """Between two regimens of named drugs."""
    old, new = dict(before.amounts), dict(after.amounts)
    changes = (DoseChange(name, old.get(name, 0), new.get(name, 0)) for name in old | new)
    return [change for change in changes if change.before != change.after]


def nothing_left(model: Model) -> bool:
    """After today's step, BP is still over the goal and no drug can be added or raised."""
    last = model.regimens[model.guideline_plan[0]] == model.course.first_step
    return last and model.course.hold is Hold.NO_DRUG_LEFT


def waits_on_pregnancy(model: Model) -> bool:
    """The guideline stops short, and might go on if the question of pregnancy were answered."""
    stopped = model.evidence.names_drugs and model.course.hold is Hold.NO_DRUG_LEFT
    return stopped and model.patient.pregnancy_unanswered and not {ACE, ARB} <= set(model.avoided)


def low_on_drugs(model: Model) -> bool:
    """Now, on any BP drug, kept ones too."""
    patient = model.patient
    return bool(model.too_low[0, model.now]) or (patient.treated and patient.sbp < model.lowest[0])


def reasons_against(patient: Patient, drugs: tuple[str, ...]) -> list[str]:
    """Those of the patient's `avoid` that rule out any of these drugs."""
    classes = {FORMULARY[name].drug_class for name in drugs}
    return [reason for reason in patient.avoid if classes & set(REASONS[reason].classes)]


def findings(model: Model, planned: Regimen | None = None) -> list[Finding]:
    """All that apply, the most pressing first. `planned` is year 1's regimen, by default the guideline's."""
    patient, taken = model.patient, model.taken or model.patient.doses
    planned = planned or model.regimens[model.guideline_plan[0]]
    named, over_goal = model.evidence.names_drugs, bool(model.over_goal[0, model.now])
    to_take = tuple(Dose(*amount) for amount in planned.amounts) if named else ()
    rising = tuple(dose for dose in to_take if dose.mg > dict(taken).get(dose.name, 0))
    slots, urgent = {dose.drug.slot for dose in taken}, urgency(patient.sbp, patient.dbp)
    unsafe = patient.asked_about_pregnancy and _of(taken + to_take, *UNSAFE_IN_PREGNANCY)
    avoided = _of(taken, *patient.classes_to_avoid, *model.avoided)
    dangerous = bool(set(reasons_against(patient, avoided)) & set(DANGEROUS_REASONS))
    reached_dbp = (
        model.dbp[0, model.names.index(planned.name)] if planned.name in model.names else patient.dbp
    )
    # Each holds if it is true, or if it names some drugs.
    tests: dict[Alert, tuple[Severity, bool | tuple[str, ...]]] = {
        Alert.VERY_HIGH: (Severity.URGENT, urgent is Alert.VERY_HIGH),
        Alert.VERY_LOW: (Severity.URGENT, urgent is Alert.VERY_LOW),
        Alert.LOW_ON_DRUGS: (Severity.URGENT, patient.treated and patient.sbp < DANGEROUSLY_LOW_SBP),
        Alert.TAKES_AVOIDED: (Severity.URGENT if dangerous else Severity.CAUTION, avoided),
        Alert.SLOW_HEART: (
            Severity.CAUTION,
            {RATE_LIMITING, BETA_BLOCKER} <= classes_of(taken) and _of(taken, RATE_LIMITING, BETA_BLOCKER),
        ),
        Alert.RAISES_POTASSIUM: (
            Severity.CAUTION,
            POTASSIUM_SPARING in classes_of(taken)
            and bool(classes_of(to_take) & {ACE, ARB, MRA})
            and _of(taken + to_take, POTASSIUM_SPARING, ACE, ARB, MRA),
        ),
        Alert.UNSAFE_IN_PREGNANCY: (Severity.CAUTION, patient.pregnancy_unanswered and unsafe),
        Alert.PREGNANCY_UNANSWERED: (Severity.CAUTION, named and patient.pregnancy_unanswered),
        Alert.KIDNEY_SPECIALIST: (Severity.CAUTION, patient.egfr < SEVERE_KIDNEY_DISEASE_EGFR),
        Alert.RESISTANT: (Severity.CAUTION, over_goal and slots >= set(FIRST_LINE)),
        Alert.NO_DRUG_LEFT: (Severity.CAUTION, nothing_left(model) and not waits_on_pregnancy(model)),
        Alert.LOW_DIASTOLIC: (Severity.CAUTION, bool(rising and reached_dbp < model.lowest[1])),
        Alert.KIDNEYS_UNPROTECTED: (Severity.CAUTION, patient.albuminuria and KIDNEY_SLOT not in slots),
        Alert.YOUNG_ONSET: (
            Severity.CAUTION,
            patient.age < YOUNG_ONSET_AGE and reaches(patient.sbp, patient.dbp, STAGE_2),
        ),
        Alert.PREGNANCY_POSSIBLE: (Severity.ROUTINE, named and bool(patient.may_become_pregnant)),
        Alert.UNSAFE_IF_PLANS_CHANGE: (Severity.ROUTINE, patient.may_become_pregnant is False and unsafe),
        Alert.CONFIRM_DIAGNOSIS: (Severity.ROUTINE, over_goal and not patient.treated and not urgent),
        Alert.BLOOD_TEST: (Severity.ROUTINE, _of(rising, *UNSAFE_IN_PREGNANCY, THIAZIDE)),
    }
    return [
        Finding(alert, severity, holds if isinstance(holds, tuple) else ())
        for alert, (severity, holds) in tests.items()
        if holds
    ]


def _of(doses: Doses, *classes: str) -> tuple[str, ...]:
    return tuple(name for name in dict(doses) if FORMULARY[name].drug_class in classes)
