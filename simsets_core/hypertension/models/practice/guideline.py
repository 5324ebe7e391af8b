"""Our reading of the 2025 guideline, as a policy, and the regimens that it rules out."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from simsets_core.checks import Floats, Ints
from simsets_core.hypertension.drugs.formulary import KIDNEY_SLOT, MRA_SLOT
from simsets_core.hypertension.models.model import (
    DANGEROUSLY_LOW_SBP,
    KIDNEY_DISEASE_EGFR,
    STAGE_2,
    Exclusion,
    Hold,
    Indication,
    Pressure,
    reaches,
)
from simsets_core.hypertension.models.practice.effects import shares_left, treated
from simsets_core.hypertension.models.practice.figures import Figures
from simsets_core.hypertension.models.practice.menu import Menu
from simsets_core.hypertension.models.practice.slots import NOTHING, Mgs, Slots
from simsets_core.hypertension.patient import Patient

MAX_STEPS_A_YEAR = 6
_TO_ADD_A_DRUG, _FAR_OVER = (0, 5), (10, 10)


class Limits(NamedTuple):
    goal: Pressure
    lowest: Pressure
    highest: Pressure

    def over_goal(self, sbp: Any, dbp: Any, by: Pressure = (0, 0)) -> Any:
        """For one pressure, or for arrays of them."""
        return (sbp >= self.goal[0] + by[0]) | (dbp >= self.goal[1] + by[1])

    def too_low(self, sbp: Any, dbp: Any) -> Any:
        """A low diastolic pressure is no reason to leave stage 2 untreated."""
        return (sbp < self.lowest[0]) | ((dbp < self.lowest[1]) & (sbp < STAGE_2[0]))


class GuidelineYear(NamedTuple):
    steps: list[Mgs]
    """Each regimen on the way, beginning with last year's."""
    started_for: Indication | None
    hold: Hold | None


@dataclass(frozen=True)
class Guideline:
    patient: Patient
    slots: Slots
    limits: Limits
    figures: Figures
    untreated: Floats
    """[2, T]: systolic and diastolic."""
    _pressures: dict[Mgs, list[list[float]]] = field(default_factory=dict)

    def follow(self, risks: Floats) -> list[GuidelineYear]:
        years, taking = [], self.slots.without_avoided()
        for t, risk in enumerate(risks.tolist()):
            steps, started_for = [taking], None
            if taking == NOTHING and (indication := self._indication(t, risk)):
                if first := self._first_regimen(t):
                    steps.append(first)
                    started_for = indication
                hold = self._step_up(t, steps) if first else self._why_no_start()
            else:
                hold = self._step_up(t, steps)
            self._step_down(t, steps)
            years.append(GuidelineYear(steps, started_for, hold))
            taking = steps[-1]
        return years

    def _pressure(self, t: int, mgs: Mgs) -> list[float]:
        if mgs not in self._pressures:
            left = np.array(shares_left(self.slots.doses(mgs) + self.slots.kept, self.figures))
            self._pressures[mgs] = treated(self.untreated.T, left, self.figures.floor_bp).tolist()
        return self._pressures[mgs][t]

    def _over_goal(self, t: int, mgs: Mgs, by: Pressure = (0, 0)) -> bool:
        sbp, dbp = self._pressure(t, mgs)
        return self.limits.over_goal(sbp, dbp, by)

    def _too_low(self, t: int, mgs: Mgs) -> bool:
        return mgs != NOTHING and self.limits.too_low(*self._pressure(t, mgs))

    def _indication(self, t: int, risk: float) -> Indication | None:
        if not self._over_goal(t, NOTHING):
            return None
        patient, (sbp, dbp) = self.patient, self._pressure(t, NOTHING)
        holds = {
            Indication.ALREADY_TREATED: patient.treated,
            Indication.STAGE_2: reaches(sbp, dbp, STAGE_2),
            Indication.RISK: risk >= self.figures.treat_from_risk,
            Indication.DIABETES: patient.diabetes,
            Indication.KIDNEY_DISEASE: patient.egfr < KIDNEY_DISEASE_EGFR or patient.albuminuria,
            Indication.LASTING: self._over_goal(t - 1, NOTHING) if t else patient.lifestyle_tried,
        }
        return next((indication for indication, true in holds.items() if true), None)

    def _first_regimen(self, t: int) -> Mgs | None:
        one = self.slots.added(NOTHING)
        start_two = self._over_goal(t, NOTHING, _FAR_OVER) and not (
            self.patient.frail or self.patient.treated
        )
        two = self.slots.added(one) if one and start_two else None
        return next((mgs for mgs in (two, one) if mgs and not self._too_low(t, mgs)), None)

    def _why_no_start(self) -> Hold:
        return Hold.TOO_LOW if self.slots.added(NOTHING) else Hold.NO_DRUG_LEFT

    def _step_up(self, t: int, steps: list[Mgs]) -> Hold | None:
        for taken in range(MAX_STEPS_A_YEAR + 1):
            mgs = steps[-1]
            if mgs == NOTHING or not self._over_goal(t, mgs):
                return None
            if (stronger := self.slots.up(mgs)) is None:
                return Hold.NO_DRUG_LEFT
            if self._too_low(t, stronger):
                return Hold.TOO_LOW
            if stronger.count(0) < mgs.count(0) and not self._over_goal(t, mgs, self._to_add(mgs, stronger)):
                return Hold.NEAR_GOAL
            if taken < MAX_STEPS_A_YEAR:
                steps.append(stronger)
        return Hold.STEPS_USED

    def _to_add(self, mgs: Mgs, stronger: Mgs) -> Pressure:
        """How far over the goal BP must be for this further drug."""
        frail_and_third = self.patient.frail and len(mgs) - mgs.count(0) >= 2
        return _FAR_OVER if frail_and_third or stronger[MRA_SLOT] > mgs[MRA_SLOT] else _TO_ADD_A_DRUG

    def _step_down(self, t: int, steps: list[Mgs]) -> None:
        while self._too_low(t, mgs := steps[-1]) and (lighter := self.slots.down(mgs)):
            unprotected = self.patient.albuminuria and mgs[KIDNEY_SLOT] and not lighter[KIDNEY_SLOT]
            if self._pressure(t, mgs)[0] >= DANGEROUSLY_LOW_SBP and (
                self._over_goal(t, lighter) or unprotected
            ):
                return
            steps.append(lighter)


def exclusions_of(menu: Menu, plan: Ints, sbp: Floats, dbp: Floats, slots: Slots, limits: Limits) -> Ints:
    """[T, A], as `Exclusion`. `plan` is the guideline's, and the first regimen is none."""
    years = np.arange(len(plan))
    drugs, has_mra, protects_kidneys = menu.drugs, menu.has_mra, menu.protects_kidneys
    came_on_mra = any(dose.drug.slot == MRA_SLOT for dose in slots.current)
    over_goal, guideline_sbp, choice = limits.over_goal(sbp, dbp), sbp[years, plan, None], plan[:, None]
    at_goal = ~over_goal[years, plan, None]
    too_high = (sbp > limits.highest[0]) | (dbp > limits.highest[1])
    # Where several hold, the last is the one given.
    rules = {
        Exclusion.KIDNEYS_UNPROTECTED: slots.albuminuria & protects_kidneys[choice] & ~protects_kidneys,
        Exclusion.NEW_MRA: has_mra & ~has_mra[choice] & (not came_on_mra),
        Exclusion.TOO_MANY_DRUGS: at_goal & (drugs >= drugs[choice] + 2),
        Exclusion.TOO_FEW_DRUGS: over_goal & (drugs <= drugs[choice] - 2),
        Exclusion.TOO_HIGH: too_high & (sbp > guideline_sbp),
        Exclusion.TOO_LOW: limits.too_low(sbp, dbp) & (drugs > 0) & (sbp < guideline_sbp),
        Exclusion.NO_DRUG_NEEDED: at_goal & (drugs[choice] == 0) & (drugs > 0),
        Exclusion.CLOSED_CLASS: menu.raises_closed,
        Exclusion.AVOIDED_CLASS: menu.holds_avoided,
    }
    exclusions = np.zeros(sbp.shape, np.intp)
    for exclusion, holds in rules.items():
        np.copyto(exclusions, exclusion, where=holds)
    exclusions[years, plan] = Exclusion.NONE
    return exclusions
