"""Healthy life against medication, exactly, without assuming how much the patient minds the medication."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Flags, Floats, Ints
from simsets_core.hypertension import wording
from simsets_core.hypertension.assumptions import DAYS_A_YEAR, YEARS
from simsets_core.hypertension.model import HEALTHY, Bar, Model
from simsets_core.hypertension.plans import Plan, checked_plan, no_treatment
from simsets_core.hypertension.regimens import CODES, DOSE, DRUGS, HALF, NAMES, STANDARD
from simsets_core.multiobjective.convex import hull
from simsets_core.multiobjective.domination import cloud_sets, pareto_front

BURDENS = {"dose": DOSE, "drugs": DRUGS}
"""What counts as medication: standard doses, with a half dose as a half; or drugs, whatever their dose."""
BURDEN_UNITS = {"dose": "dose-years", "drugs": "drug-years"}
# By dose, five half doses beat almost everything, and few patients would count that way.
DEFAULT_MEASURE = "drugs"
DAILY_UNITS = {"dose": "one standard dose", "drugs": "one tablet"}


class Point(NamedTuple):
    """Both are counted while healthy, and discounted alike."""

    healthy_days: float
    """Gained over no treatment, with nothing taken off for the dislike of medication."""
    burden: float


@dataclass(frozen=True, eq=False, repr=False)
class Front:
    """The plans that no other beats on both healthy life and medication, from the lightest up."""

    model: Model
    measure: str
    usable: Flags
    """[T, A]: the regimens that plans may use."""
    futures: list[Floats]
    """From each year on, and after the last: the undominated (-burden, healthy years)."""
    plans: Ints
    """[points, T]"""

    @cached_property
    def burden(self) -> Floats:
        return 0 - self.futures[0][::-1, 0]

    @cached_property
    def healthy_days(self) -> Floats:
        return (self.futures[0][::-1, 1] - self._follow(no_treatment())[1]) * DAYS_A_YEAR

    def _follow(self, plan: Plan) -> Floats:
        point = self.futures[-1]
        for t in reversed(range(YEARS)):
            point = _clouds(self.model, self.measure, t, plan[t : t + 1], point)[0]
        return point[0]

    def locate(self, plan: Plan) -> Point:
        """Where any plan lies."""
        burden, years = self._follow(checked_plan(plan))
        return Point(float(years - self._follow(no_treatment())[1]) * DAYS_A_YEAR, 0 - float(burden))

    def shortfall(self, plan: Plan) -> Point:
        """The healthy days to be had for no more medication, and the medication to be saved for no fewer days."""
        days, burden = self.locate(plan)
        gain = self.healthy_days[self.burden <= burden + 1e-9].max(initial=days) - days
        return Point(
            float(gain), float(burden - self.burden[self.healthy_days >= days - 1e-9].min(initial=burden))
        )

    def preferred(self, dislike_days: float) -> int:
        """The best point for someone who would give up `dislike_days` to avoid ten years on one tablet."""
        return int(
            np.argmax(
                self.healthy_days - checks.number("dislike_days", dislike_days, 0) / YEARS * self.burden
            )
        )

    @cached_property
    def _corners(self) -> Ints:
        """The points that some preference would choose, from the heaviest down."""
        return len(self.plans) - 1 - hull(self.futures[0])

    def matching(self, plan: Plan) -> int:
        """The highest point that some preference would choose with no more medication than `plan`, or the lightest."""
        corners = self._corners
        return int(corners[self.burden[corners] <= self.locate(plan).burden + 1e-9].max(initial=0))

    def to_frame(self) -> pd.DataFrame:
        """A row for each point. Regimens are written as in "2S 1H": two standard doses and one half dose."""
        years = {f"year_{t + 1}": np.array(CODES, object)[self.plans[:, t]] for t in range(YEARS)}
        return pd.DataFrame({"healthy_days": self.healthy_days, "burden": self.burden, **years})

    def preferences(self) -> pd.DataFrame:
        """Every weighting at once: the range of `dislike_days` over which each regimen is best in each year."""
        corners = self._corners
        switches = np.r_[
            0, YEARS * np.diff(self.healthy_days[corners]) / np.diff(self.burden[corners]), np.inf
        ]
        actions = self.plans[corners].T
        year, first = np.nonzero(np.diff(actions, prepend=-1))
        stop = np.where(np.r_[year[1:] == year[:-1], False], np.roll(first, -1), len(corners))
        return _regimen_table(
            year, actions[year, first], dislike_from=switches[first], dislike_to=switches[stop]
        )

    def undominated(self, *, days: float = 0, burden: float = 0) -> pd.DataFrame:
        """A row for each year and regimen: whether it is undominated with `some` and with `every` later plan.

        `days` and `burden` are the smallest differences that matter; a regimen goes only if another is no worse in
        both outcomes, and better by more than that in one. `some_practical` and `every_practical` also let the
        rival fall short by up to that much: a stricter test, which can leave nothing.
        """
        thresholds = (checks.number("burden", burden, 0), checks.number("days", days, 0) / DAYS_A_YEAR)
        flags = np.zeros((4, *self.usable.shape), bool)
        for t, usable in enumerate(self.usable):
            clouds = list(_clouds(self.model, self.measure, t, np.flatnonzero(usable), self.futures[t + 1]))
            strong = cloud_sets(clouds, "strong", thresholds)
            plain = cloud_sets(clouds, "practical", thresholds) if any(thresholds) else strong
            flags[:, t, usable] = strong.some, strong.every, plain.some, plain.every
        year, action = np.indices(self.usable.shape).reshape(2, -1)
        columns = dict(
            zip(("some", "every", "some_practical", "every_practical"), flags.reshape(4, -1), strict=True)
        )
        guideline, allowed = (
            action == self.model.guideline[year, HEALTHY],
            self.model.bars.ravel() == Bar.NONE,
        )
        return _regimen_table(year, action, guideline=guideline, allowed=allowed, **columns)

    def __repr__(self) -> str:
        return self.to_frame().to_string(max_rows=20, float_format="{:.2f}".format)


def plan_front(model: Model, measure: str = DEFAULT_MEASURE, *, allowed_only: bool = True) -> Front:
    """The exact front of all ten-year plans; of all 21^10 if not `allowed_only`.

    Only the healthy state has a future, so a future that is dominated from some year on can be dropped there.
    """
    checks.one_of("measure", measure, BURDENS)
    usable = model.mdp.allowed[:, HEALTHY] | (not allowed_only)
    futures = [np.array([[0, model.mdp.terminal[HEALTHY]]])]
    choices: list[tuple[Ints, Ints]] = []
    for t in reversed(range(YEARS)):
        actions = np.flatnonzero(usable[t])
        points = _clouds(model, measure, t, actions, futures[0]).reshape(-1, 2)
        kept = pareto_front(points)
        action, later = np.divmod(kept, len(futures[0]))
        choices.insert(0, (actions[action], later))
        futures.insert(0, points[kept])
    point, plans = np.arange(len(futures[0]))[::-1], []
    for action, later in choices:
        plans.append(action[point])
        point = later[point]
    return Front(model, measure, usable, futures, np.transpose(plans))


def _clouds(model: Model, measure: str, t: int, actions: Ints, future: Floats) -> Floats:
    """[actions, futures, 2]: (-burden, healthy years) of taking each action in year `t`, then each future."""
    healthy, later = model.chances[t, actions, HEALTHY, None], model.mdp.discount * future.T
    return np.stack(
        [healthy * (later[0] - BURDENS[measure][actions, None]), healthy * (later[1] + 1)], axis=-1
    )


def _regimen_table(year: Ints, action: Ints, **columns: np.ndarray) -> pd.DataFrame:
    names = np.array(NAMES, object)[action]
    return pd.DataFrame(
        {"year": year + 1, "standard": STANDARD[action], "half": HALF[action], "regimen": names, **columns}
    )


def guideline_verdict(front: Front) -> str:
    days, burden = front.shortfall(front.model.guideline[:, HEALTHY])
    if max(days, burden) < 1e-6:
        return (
            "The guideline's plan is on the front: no plan gives more healthy life without more medication."
        )
    return (
        f"The guideline's plan is off the front. In this model, another gives {wording.amount(days)} more healthy days "
        f"with no more medication, and another as many days with {burden:.2g} fewer {BURDEN_UNITS[front.measure]}."
    )
