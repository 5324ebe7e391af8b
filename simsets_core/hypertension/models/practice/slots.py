"""Which drug fills each of a patient's four slots, and the steps up and down between regimens.

The order of steps is that of WHO HEARTS' single-pill protocol, one drug at a time.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from simsets_core.checks import InputError
from simsets_core.hypertension.drugs.counts import Counts
from simsets_core.hypertension.drugs.formulary import (
    CCB_SLOT,
    FIRST_LINE,
    FORMULARY,
    KIDNEY_SLOT,
    LOOP,
    MRA,
    MRA_SLOT,
    POTASSIUM_SPARING,
    RATE_LIMITING,
    SLOTS,
    THIAZIDE_SLOT,
    Dose,
    Doses,
    Drug,
    classes_of,
    in_order,
)
from simsets_core.hypertension.models.model import SEVERE_KIDNEY_DISEASE_EGFR
from simsets_core.hypertension.patient import Patient, PatientError

_HIGH_POTASSIUM_EGFR = 45
_USUAL = ("losartan", "lisinopril", "amlodipine", "chlorthalidone", "spironolactone")
_ASSUMED = (
    *("losartan", "amlodipine", "chlorthalidone", "spironolactone"),
    *("bisoprolol", "doxazosin", "hydralazine", "clonidine"),
)
Mgs = tuple[float, ...]
"""A daily dose for each slot's drug; 0 for none."""
NOTHING: Mgs = (0.0,) * len(SLOTS)


@dataclass(frozen=True, eq=False)
class Slots:
    taken: Doses
    avoided: frozenset[str]
    closed: frozenset[int]
    """These keep what the patient takes, but get no new drug and no higher dose."""
    drugs: tuple[Drug | None, ...]
    albuminuria: bool

    @cached_property
    def kept(self) -> Doses:
        return tuple(dose for dose in self.taken if dose.drug.slot is None)

    @cached_property
    def current(self) -> Doses:
        return tuple(dose for dose in self.taken if dose.drug.slot is not None)

    @lru_cache(maxsize=4096)  # noqa: B019 (it is bounded, and slots are shared anyway)
    def doses(self, mgs: Mgs) -> Doses:
        return tuple(Dose(drug.name, mg) for drug, mg in zip(self.drugs, mgs, strict=True) if drug and mg)

    def without_avoided(self) -> Mgs:
        """The current regimen, with each drug to be avoided stopped or changed for its slot's on the same rung."""
        mgs = NOTHING
        for dose in self.current:
            slot = dose.drug.slot
            assert slot is not None
            if (drug := self.drugs[slot]) == dose.drug:
                mgs = _with(mgs, slot, dose.mg)
            elif drug:
                mgs = _with(mgs, slot, drug.steps_mg[: max(dose.drug.rung(dose.mg), 1)][-1])
        return mgs

    def raised(self, mgs: Mgs, slot: int) -> Mgs | None:
        """With that slot's drug added at its first step or raised to its next, if it can be."""
        drug = self.drugs[slot]
        step = drug.step_above(mgs[slot]) if drug and slot not in self.closed else None
        return None if step is None else _with(mgs, slot, step)

    def lowered(self, mgs: Mgs, slot: int) -> Mgs:
        drug = self.drugs[slot]
        return _with(mgs, slot, drug.step_below(mgs[slot]) if drug else 0.0)

    def added(self, mgs: Mgs) -> Mgs | None:
        """With the first missing first-line drug."""
        return self._first_raised(mgs, [slot for slot in FIRST_LINE if not mgs[slot]])

    @lru_cache(maxsize=4096)  # noqa: B019
    def up(self, mgs: Mgs) -> Mgs | None:
        rungs = {
            slot: drug.rung(mgs[slot]) for slot in FIRST_LINE if (drug := self.drugs[slot]) and mgs[slot]
        }
        missing = [slot for slot in FIRST_LINE if slot not in rungs]
        order = []
        if self.albuminuria and KIDNEY_SLOT in missing:
            order.append(KIDNEY_SLOT)
        if len(rungs) < 2:
            order += [slot for slot, rung in rungs.items() if rung < 2] + missing
        return self._first_raised(mgs, [*order, *sorted(rungs, key=rungs.__getitem__), *missing, MRA_SLOT])

    def down(self, mgs: Mgs) -> Mgs | None:
        return next((self.lowered(mgs, slot) for slot in reversed(SLOTS) if mgs[slot]), None)

    def around(self, mgs: Mgs) -> Iterator[Mgs]:
        """All that repeated steps up or down reach, and every change of one drug."""
        moves: tuple[Callable[[Mgs], Mgs | None], ...] = (self.up, self.down)
        for move in moves:
            reached = move(mgs)
            while reached is not None:
                yield reached
                reached = move(reached)
        for slot in SLOTS:
            if mgs[slot]:
                yield from (self.lowered(mgs, slot), _with(mgs, slot, 0.0))
            if (mgs[slot] or slot in FIRST_LINE) and (raised := self.raised(mgs, slot)):
                yield raised

    def _first_raised(self, mgs: Mgs, slots: list[int]) -> Mgs | None:
        return next(filter(None, (self.raised(mgs, slot) for slot in slots)), None)


def slots_of(patient: Patient, prefer: tuple[str, ...]) -> Slots:
    avoided = patient.classes_to_avoid | ({MRA} if patient.egfr < SEVERE_KIDNEY_DISEASE_EGFR else set())
    taken = patient.doses
    if not taken:
        try:
            taken = assumed_doses(Counts(*patient.regimen), avoided, _closed(patient, (), avoided))
        except InputError as error:
            raise PatientError("regimen", str(error)) from None
    closed = frozenset(_closed(patient, taken, avoided))
    return _slots(taken, frozenset(avoided), closed, prefer, patient.albuminuria)


@lru_cache(maxsize=256)
def _slots(
    taken: Doses, avoided: frozenset[str], closed: frozenset[int], prefer: tuple[str, ...], albuminuria: bool
) -> Slots:
    """Most of a cohort shares a few, and so all that is worked out from them."""
    candidates = [FORMULARY[name] for name in (*(dose.name for dose in taken), *prefer, *_USUAL)]
    drugs = tuple(
        next((drug for drug in candidates if drug.slot == slot and drug.drug_class not in avoided), None)
        for slot in SLOTS
    )
    return Slots(taken, avoided, closed, drugs, albuminuria)


def assumed_doses(counts: Counts, avoided: Collection[str], closed: Collection[int]) -> Doses:
    """Named drugs to stand for unnamed ones, standard doses first."""
    drugs = [drug for name in _ASSUMED if (drug := FORMULARY[name]).drug_class not in avoided]
    drugs = [drug for drug in drugs if drug.slot not in closed]
    if counts.drugs > len(drugs):
        raise InputError(f"counts {counts.drugs} drugs, but too many classes are ruled out. Name the drugs.")
    shares = [1.0] * counts.standard + [0.5] * counts.half
    return in_order(
        Dose(drug.name, drug.standard_mg * share) for drug, share in zip(drugs, shares, strict=False)
    )


def _closed(patient: Patient, taken: Doses, avoided: set[str]) -> set[int]:
    classes, weak_kidneys = classes_of(taken), patient.egfr < _HIGH_POTASSIUM_EGFR
    spares_potassium = POTASSIUM_SPARING in classes
    closed = {
        KIDNEY_SLOT: patient.pregnancy_unanswered
        or (weak_kidneys and (spares_potassium or MRA in classes - avoided)),
        CCB_SLOT: RATE_LIMITING in classes,
        THIAZIDE_SLOT: patient.egfr < SEVERE_KIDNEY_DISEASE_EGFR or LOOP in classes,
        MRA_SLOT: patient.pregnancy_unanswered or weak_kidneys or spares_potassium,
    }
    return {slot for slot, is_closed in closed.items() if is_closed}


def _with(mgs: Mgs, slot: int, mg: float) -> Mgs:
    return (*mgs[:slot], mg, *mgs[slot + 1 :])
