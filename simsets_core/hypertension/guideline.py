"""Our reading of the guideline, as a policy. The thresholds are the societies'; the steps are ours."""

from typing import NamedTuple

from simsets_core.checks import Flags
from simsets_core.hypertension.course import GOAL, STAGE_2, Course
from simsets_core.hypertension.evidence import Evidence
from simsets_core.hypertension.patient import Patient
from simsets_core.hypertension.regimens import ACTION_OF, MAX_DRUGS, NO_DRUGS, Regimen

MAX_STEPS_A_YEAR = 4
KIDNEY_DISEASE_EGFR = 60


class GuidelineYear(NamedTuple):
    first: Regimen
    """What the year begins with, after any start."""
    reached: Regimen
    started_for: str
    """Why treatment starts in this year; empty if it does not."""


def follow_guideline(
    patient: Patient, evidence: Evidence, course: Course, too_low: Flags
) -> list[GuidelineYear]:
    """`too_low` [T, A] marks the regimens that break a lower limit."""
    above_goal, stage_2 = course.reaches(GOAL).tolist(), course.reaches(STAGE_2)[:, 0]
    regimen, years = Regimen(*patient.regimen), []
    for t, low in enumerate(too_low.tolist()):
        reason = ""
        if regimen == NO_DRUGS and stage_2[t]:
            regimen, reason = Regimen(0, 2), "stage 2"
        elif regimen == NO_DRUGS and above_goal[t][0]:
            lasting = above_goal[t - 1][0] if t else patient.lifestyle_tried
            if reason := _reason_to_treat_stage_1(patient, evidence, course, t, lasting):
                regimen = Regimen(0, 1)
        first, regimen = regimen, _adjusted(regimen, above_goal[t], low)
        years.append(GuidelineYear(first, regimen, reason))
    return years


def _reason_to_treat_stage_1(
    patient: Patient, evidence: Evidence, course: Course, t: int, lasting: bool
) -> str:
    reasons = {
        f"a risk of {evidence.threshold:.1%} or more": course.risks[evidence.threshold_outcome][t]
        >= evidence.threshold,
        "diabetes": patient.diabetes,
        "kidney disease": patient.egfr < KIDNEY_DISEASE_EGFR,
        "age": course.ages[t] >= evidence.treats_from_age and course.sbp[t, 0] >= GOAL[0],
        "BP that stays up despite lifestyle change": evidence.treats_lasting_stage1 and lasting,
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def _adjusted(regimen: Regimen, above_goal: list[bool], too_low: list[bool]) -> Regimen:
    """Step up towards the goal, then down from a lower limit."""
    for _ in range(MAX_STEPS_A_YEAR):
        if regimen == NO_DRUGS or not above_goal[ACTION_OF[regimen]] or regimen.standard == MAX_DRUGS:
            break
        if too_low[ACTION_OF[regimen.stronger()]]:
            break
        regimen = regimen.stronger()
    while (
        regimen != NO_DRUGS and too_low[ACTION_OF[regimen]] and not above_goal[ACTION_OF[regimen.lighter()]]
    ):
        regimen = regimen.lighter()
    return regimen
