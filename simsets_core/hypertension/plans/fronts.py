"""Exact fronts of plans: healthy life against medication, and events against serious harms."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.hypertension.analysis import model_provenance, regimen_columns
from simsets_core.hypertension.assumptions import DAYS_A_YEAR, DISLIKE_YEARS
from simsets_core.hypertension.models.model import EVENTS, HARMS, HEALTHY, Model
from simsets_core.hypertension.plans.choosing import AnyPlan, no_treatment, with_plan
from simsets_core.multiobjective.convex import hull
from simsets_core.multiobjective.domination import cloud_sets, pareto_front

BURDEN_UNITS = {"dose": "dose-years", "drugs": "drug-years"}
MEASURES = tuple(BURDEN_UNITS)
"""What counts as medication: standard doses in all; or drugs, whatever their dose."""
# By dose, many small doses beat almost everything, and few patients would count that way.
DEFAULT_MEASURE = "drugs"


class Point(NamedTuple):
    """Both are counted while healthy, and discounted alike."""

    healthy_days: float
    """Gained over no treatment, with nothing taken off for the dislike of medication."""
    burden: float


class Steps(NamedTuple):
    """Two outcomes, both larger for better: a year's own [T, A, 2], plus `carried` [T, A] × those after it."""

    own: Floats
    carried: Floats
    terminal: Floats

    def clouds(self, t: int, actions: Ints, futures: Floats) -> Floats:
        """[actions, futures, 2]: taking each action in year `t`, and then each future."""
        return self.own[t, actions, None] + self.carried[t, actions, None, None] * futures

    def follow(self, plan: Ints) -> Floats:
        point = self.terminal
        for t in reversed(range(len(plan))):
            point = self.own[t, plan[t]] + self.carried[t, plan[t]] * point
        return point


@dataclass(frozen=True, eq=False, repr=False)
class _Front:
    model: Model
    usable: Flags
    """[T, A]: the regimens that plans may use."""
    steps: Steps
    futures: list[Floats]
    """From each year on, and after the last: the undominated outcomes."""
    plans: Ints
    """[points, T], from the lightest up."""

    @classmethod
    def _found(cls, model: Model, steps: Steps, allowed_only: bool, **fields: Any) -> Self:
        """Only the healthy state has a choice, so a future that is dominated from some year on is dropped there."""
        usable = model.allowed | (not allowed_only)
        futures = [steps.terminal[None]]
        choices: list[tuple[Ints, Ints]] = []
        for t in reversed(range(model.years)):
            actions = np.flatnonzero(usable[t])
            points = steps.clouds(t, actions, futures[0]).reshape(-1, 2)
            kept = pareto_front(points)
            action, later = np.divmod(kept, len(futures[0]))
            choices.insert(0, (actions[action], later))
            futures.insert(0, points[kept])
        point, plans = np.arange(len(futures[0]))[::-1], []
        for action, later in choices:
            plans.append(action[point])
            point = later[point]
        return cls(model, usable, steps, futures, np.transpose(plans), **fields)

    def _years(self) -> dict[str, np.ndarray]:
        names = np.array([regimen.short_name for regimen in self.model.regimens], object)
        return {f"year_{t + 1}": names[actions] for t, actions in enumerate(self.plans.T)}

    def with_settings(self, table: pd.DataFrame, **settings: Any) -> pd.DataFrame:
        """One of this front's tables, with the patient and the settings as columns, to repeat the result."""
        all_regimens = bool((self.usable != self.model.allowed).any())
        about = model_provenance(self.model, all_regimens=all_regimens, **settings)
        # `harms` is both a result and an assumption.
        return table.assign(**{f"assumed_{name}" if name in table else name: about[name] for name in about})

    def to_frame(self) -> pd.DataFrame:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.to_frame().to_string(max_rows=20, float_format="{:.3g}".format)


@dataclass(frozen=True, eq=False, repr=False)
class Front(_Front):
    """The plans that no other beats on both healthy life and medication."""

    measure: str

    @cached_property
    def burden(self) -> Floats:
        return 0 - self.futures[0][::-1, 0]

    @cached_property
    def healthy_days(self) -> Floats:
        return (self.futures[0][::-1, 1] - self._untreated_years) * DAYS_A_YEAR

    @cached_property
    def _untreated_years(self) -> float:
        return float(self.steps.follow(no_treatment(self.model))[1])

    def locate(self, plan: AnyPlan) -> Point:
        """Where any plan lies."""
        model, actions = with_plan(self.model, plan)
        steps = self.steps if model is self.model else _medication_steps(model, self.measure)
        burden, years = steps.follow(actions).tolist()
        return Point((years - self._untreated_years) * DAYS_A_YEAR, 0 - burden)

    def shortfall(self, plan: AnyPlan) -> Point:
        """The healthy days to be had for no more medication, and the medication to be saved for no fewer days."""
        days, burden = self.locate(plan)
        gain = self.healthy_days[self.burden <= burden + 1e-9].max(initial=days) - days
        return Point(
            float(gain), float(burden - self.burden[self.healthy_days >= days - 1e-9].min(initial=burden))
        )

    def preferred(self, dislike_days: float) -> int:
        """The best point for someone who would give up `dislike_days` to avoid ten years on one tablet."""
        price = checks.number("dislike_days", dislike_days, 0) / DISLIKE_YEARS
        return int(np.argmax(self.healthy_days - price * self.burden))

    @cached_property
    def _corners(self) -> Ints:
        """The points that some preference would choose, from the heaviest down."""
        return len(self.plans) - 1 - hull(self.futures[0])

    def to_frame(self) -> pd.DataFrame:
        """A row for each point, with its plan. The paper's regimens are written as in "2S 1H"."""
        return pd.DataFrame({"healthy_days": self.healthy_days, "burden": self.burden, **self._years()})

    def with_settings(self, table: pd.DataFrame, **settings: Any) -> pd.DataFrame:
        return super().with_settings(
            table, measure=self.measure, burden_unit=BURDEN_UNITS[self.measure], **settings
        )

    def preferences(self) -> pd.DataFrame:
        """Every weighting at once: the range of `dislike_days` over which each regimen is best in each year."""
        corners = self._corners
        slopes = np.diff(self.healthy_days[corners]) / np.diff(self.burden[corners])
        switches = np.r_[0, DISLIKE_YEARS * slopes, np.inf]
        actions = self.plans[corners].T
        year, first = np.nonzero(np.diff(actions, prepend=-1))
        stop = np.where(np.r_[year[1:] == year[:-1], False], np.roll(first, -1), len(corners))
        return self._table(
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
            clouds = list(self.steps.clouds(t, np.flatnonzero(usable), self.futures[t + 1]))
            strong = cloud_sets(clouds, "strong", thresholds)
            plain = cloud_sets(clouds, "practical", thresholds) if any(thresholds) else strong
            flags[:, t, usable] = strong.some, strong.every, plain.some, plain.every
        year, action = np.indices(self.usable.shape).reshape(2, -1)
        columns = dict(
            zip(("some", "every", "some_practical", "every_practical"), flags.reshape(4, -1), strict=True)
        )
        guideline = action == self.model.guideline_plan[year]
        return self._table(year, action, guideline=guideline, allowed=self.model.allowed.ravel(), **columns)

    def _table(self, year: Ints, action: Ints, **columns: np.ndarray) -> pd.DataFrame:
        cells = regimen_columns(self.model)
        named = {name: cells[name][year, action] for name in ("year", "standard", "half", "regimen")}
        return pd.DataFrame(named | columns)


@dataclass(frozen=True, eq=False, repr=False)
class HarmFront(_Front):
    """The plans that no other beats on both events and serious harms, each for one person over the model's years."""

    @cached_property
    def harms(self) -> Floats:
        return 0 - self.futures[0][::-1, 0]

    @cached_property
    def events(self) -> Floats:
        return 0 - self.futures[0][::-1, 1]

    def to_frame(self) -> pd.DataFrame:
        """A row for each point, with its plan."""
        return pd.DataFrame({"events": self.events, "harms": self.harms, **self._years()})


def plan_front(model: Model, measure: str = DEFAULT_MEASURE, *, allowed_only: bool = True) -> Front:
    """The exact front of healthy days against medication, over every plan of the model's regimens.

    measure: count medication as "drugs" or as "dose".
    allowed_only: keep to the regimens that are allowed in each year.

    Returns a Front: `healthy_days` and `burden` [points], and `plans` [points, T].
    """
    steps = _medication_steps(model, checks.one_of("measure", measure, MEASURES))
    return Front._found(model, steps, allowed_only, measure=measure)


def harm_front(model: Model, *, allowed_only: bool = True) -> HarmFront:
    """The exact front of events against serious harms, over every plan of the model's regimens.

    allowed_only: keep to the regimens that are allowed in each year.

    Returns a HarmFront: `events` and `harms` [points], and `plans` [points, T].
    """
    if not model.counts_harms:
        raise InputError(f"The {model.evidence.name} model counts no serious harms. Choose another model.")
    events = np.sum([amount for name, amount in model.quantities.items() if name in EVENTS], axis=0)
    own = -np.stack([model.quantities[HARMS], events], axis=-1)
    return HarmFront._found(model, Steps(own, model.stays_healthy, np.zeros(2)), allowed_only)


def _medication_steps(model: Model, measure: str) -> Steps:
    stays, values, at_end = model.stays_healthy, model.guideline_values, model.mdp.terminal[HEALTHY]
    carried = model.mdp.discount * stays
    next_value = np.append(values[np.arange(1, model.years), model.guideline_plan[1:]], at_end)
    # What is left of an action's value without its healthy future: this year's reward, and life after an event.
    life = values - carried * next_value[:, None] + stays * model.assumptions.disutility * model.disliked
    burden = stays * (model.total_dose if measure == "dose" else model.drugs)
    return Steps(np.stack([-burden, life], axis=-1), carried, np.array([0, at_end]))
