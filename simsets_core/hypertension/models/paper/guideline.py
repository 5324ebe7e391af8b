"""Our reading of the 2017 guideline, as a policy. The thresholds are the societies'; the steps are ours."""

from typing import NamedTuple

from simsets_core.checks import Flags
from simsets_core.hypertension.drugs.counts import MAX_DRUGS, NO_DRUGS, REGIMENS, Counts
from simsets_core.hypertension.models.model import Hold, Indication

MAX_STEPS_A_YEAR = 4
ACTION_OF = {counts: action for action, counts in enumerate(REGIMENS)}


class GuidelineYear(NamedTuple):
    steps: list[Counts]
    """Each regimen on the way, beginning with last year's."""
    started_for: Indication | None
    hold: Hold | None


def follow_guideline(
    taking: Counts, indications: list[Indication | None], over_goal: Flags, too_low: Flags
) -> list[GuidelineYear]:
    """`indications` [T] say why drugs would be started in someone on none. The flags are [T, A]."""
    years = []
    for indication, over, low in zip(indications, over_goal.tolist(), too_low.tolist(), strict=True):
        steps, started_for = [taking], indication if taking == NO_DRUGS else None
        if started_for:
            steps.append(Counts(0, 2 if started_for is Indication.STAGE_2 else 1))
        hold = _step_up(steps, over, low)
        while low[ACTION_OF[steps[-1]]] and not over[ACTION_OF[_lighter(steps[-1])]]:
            steps.append(_lighter(steps[-1]))
        years.append(GuidelineYear(steps, started_for, hold))
        taking = steps[-1]
    return years


def _step_up(steps: list[Counts], over_goal: list[bool], too_low: list[bool]) -> Hold | None:
    for taken in range(MAX_STEPS_A_YEAR + 1):
        counts = steps[-1]
        if counts == NO_DRUGS or not over_goal[ACTION_OF[counts]]:
            return None
        if counts.standard == MAX_DRUGS:
            return Hold.NO_DRUG_LEFT
        if too_low[ACTION_OF[_stronger(counts)]]:
            return Hold.TOO_LOW
        if taken < MAX_STEPS_A_YEAR:
            steps.append(_stronger(counts))
    return Hold.STEPS_USED


def _stronger(counts: Counts) -> Counts:
    """Raise a half dose to standard or, if there is none, add a drug at half dose."""
    return Counts(counts.standard + 1, counts.half - 1) if counts.half else Counts(counts.standard, 1)


def _lighter(counts: Counts) -> Counts:
    """Drop a half dose or, if there is none, halve a standard dose."""
    return Counts(counts.standard, counts.half - 1) if counts.half else Counts(counts.standard - 1, 1)
