"""A patient's ten years as a Markov decision process."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from simsets_core import checks
from simsets_core.checks import Flags, Floats, Ints
from simsets_core.hypertension.assumptions import DEFAULT_ASSUMPTIONS, YEARS, Assumptions
from simsets_core.hypertension.course import GOAL, Course, project
from simsets_core.hypertension.evidence import DEFAULT_EVIDENCE, EVIDENCE, OLDEST, Evidence, life_table
from simsets_core.hypertension.guideline import GuidelineYear, follow_guideline
from simsets_core.hypertension.patient import Patient, PatientError
from simsets_core.hypertension.regimens import ACTION_OF, DOSE, DRUGS, NAMES, REGIMENS
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.sets.sizing import hoeffding_size, value_range

STATES = ("healthy", "heart attack", "stroke", "other death")
HEALTHY = 0


class Bar(IntEnum):
    """Why a regimen is not allowed."""

    NONE = 0
    NO_DRUG_NEEDED = 1
    TOO_LOW = 2
    TOO_HIGH = 3


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    patient: Patient
    evidence: Evidence
    assumptions: Assumptions
    course: Course
    lowest: tuple[float, float]
    """The lower limits on systolic and diastolic pressure."""
    too_low: Flags
    """[T, A]: a regimen with drugs that leaves BP under a lower limit."""
    guideline_years: list[GuidelineYear]
    bars: Ints
    """[T, A], as `Bar`."""
    chances: Floats
    """[T, A, S]: where a healthy patient is at the end of the year."""
    mdp: FiniteMDP
    guideline: Ints
    """The policy, [T, S]."""

    @property
    def batch_size(self) -> int:
        """The paper's K: the Hoeffding size for β = 0.01 and δ = 0.5."""
        return hoeffding_size(value_range(self.mdp))

    def __repr__(self) -> str:
        return f"Hypertension model with the {self.evidence.name} evidence: {self.mdp!r}"


def build_model(
    patient: Patient, evidence: str = DEFAULT_EVIDENCE, assumptions: Assumptions = DEFAULT_ASSUMPTIONS
) -> Model:
    """Ten yearly choices among 21 regimens. State 0 is healthy; the others end healthy life."""
    facts = EVIDENCE[checks.one_of("evidence", evidence, EVIDENCE)]
    if not facts.youngest <= patient.age <= OLDEST:
        raise PatientError(
            "age",
            f"must be from {facts.youngest} to {OLDEST} with the {evidence} evidence, not {patient.age}.",
        )
    course = project(patient, facts)
    lowest = (assumptions.lowest_sbp or facts.lowest_sbp, assumptions.lowest_dbp)
    too_low = ((course.sbp < lowest[0]) | (course.dbp < lowest[1])) & (DRUGS > 0)
    years = follow_guideline(patient, facts, course, too_low)
    guideline = np.zeros((YEARS, len(STATES)), np.intp)
    guideline[:, HEALTHY] = [ACTION_OF[year.reached] for year in years]
    bars = _bars(facts, assumptions, course, too_low, guideline[:, HEALTHY])
    mortality, expectancy = life_table(facts.life_table, patient.sex)
    chances = _chances(facts, assumptions, course, mortality[course.ages])
    life_after = float(expectancy[patient.age + YEARS])
    return Model(
        patient,
        facts,
        assumptions,
        course,
        lowest,
        too_low,
        years,
        bars,
        chances,
        _mdp(chances, bars, assumptions, life_after),
        guideline,
    )


def year_worth(assumptions: Assumptions) -> Floats:
    """The reward for a year that ends healthy, on each regimen."""
    return 1 - assumptions.disutility * DOSE


def _bars(
    evidence: Evidence, assumptions: Assumptions, course: Course, too_low: Flags, guideline: Ints
) -> Ints:
    guideline_sbp = course.sbp[np.arange(YEARS), guideline, None]
    too_high = (course.sbp > assumptions.highest_sbp) | (course.dbp > assumptions.highest_dbp)
    bars = np.zeros(course.sbp.shape, np.intp)
    bars[too_high & (course.sbp > guideline_sbp)] = Bar.TOO_HIGH
    bars[too_low & (course.sbp < guideline_sbp)] = Bar.TOO_LOW
    if evidence.withholds_drugs_at_goal:
        bars[(guideline == 0) & ~course.reaches(GOAL)[:, 0], 1:] = Bar.NO_DRUG_NEEDED
    return bars


def _chances(evidence: Evidence, assumptions: Assumptions, course: Course, mortality: Floats) -> Floats:
    ascvd = course.risks["ascvd"]
    fraction = evidence.yearly_fraction or _calibrated_fraction(ascvd.tolist(), mortality.tolist())
    untreated = assumptions.baseline_risk * fraction * ascvd
    chd_share = evidence.chd_share(course.risks)
    chd_effect, stroke_effect = evidence.relative_risks(course.sbp[:, :1] - course.sbp)
    chd = (untreated * chd_share)[:, None] * chd_effect**assumptions.drug_effect
    stroke = (untreated * (1 - chd_share))[:, None] * stroke_effect**assumptions.drug_effect
    death = np.broadcast_to(mortality[:, None], chd.shape)
    # A large multiple of a high risk could pass certainty.
    fits = (1 - death) / np.maximum(chd + stroke, 1 - death)
    return np.stack([np.maximum(1 - chd - stroke - death, 0), chd * fits, stroke * fits, death], axis=-1)


def _calibrated_fraction(risks: list[float], mortality: list[float]) -> float:
    """The fraction at which the model's own ten-year chance of an event is the first year's ten-year risk."""
    fraction = 1 / YEARS
    for _ in range(200):
        healthy, events = 1.0, 0.0
        for risk, death in zip(risks, mortality, strict=True):
            events += healthy * fraction * risk
            healthy *= max(0, 1 - fraction * risk - death)
        # Events grow nearly in proportion to the fraction, so rescaling converges quickly.
        fraction *= risks[0] / events
        if abs(risks[0] / events - 1) < 1e-13:
            break
    return fraction


def _mdp(chances: Floats, bars: Ints, assumptions: Assumptions, life_after: float) -> FiniteMDP:
    transitions, rewards = np.zeros((2, YEARS, len(STATES), len(REGIMENS), len(STATES)))
    transitions[:] = np.eye(len(STATES))[:, None]
    transitions[:, HEALTHY] = chances
    rewards[:, HEALTHY, :, HEALTHY] = year_worth(assumptions)
    allowed = np.zeros(transitions.shape[:3], bool)
    allowed[:, :, 0] = True
    allowed[:, HEALTHY] = bars == Bar.NONE
    terminal = [life_after, 0, 0, 0]
    return FiniteMDP(
        transitions,
        rewards,
        YEARS,
        assumptions.discount,
        terminal,
        allowed,
        state_labels=STATES,
        action_labels=NAMES,
    )
