"""Ten-year plans, and exactly what they lead to. A plan is an action for each year of healthy life."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import InputError, Ints
from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.assumptions import DAYS_A_YEAR, YEARS
from simsets_core.hypertension.course import GOAL
from simsets_core.hypertension.model import HEALTHY, Model, year_worth
from simsets_core.hypertension.regimens import ACTION_OF, DRUGS, MAX_DRUGS, NAMES, REGIMENS, checked_regimen
from simsets_core.mdp.exact import best_action, solve

Plan = Ints
GUIDELINE, NO_TREATMENT, THIS_PLAN = "Guideline", "No treatment", "This plan"
_YEAR = np.arange(YEARS)


def plan_of(regimens: Sequence[tuple[int, int]]) -> Plan:
    """From ten (standard, half) pairs, or one to keep throughout."""
    if len(regimens) not in (1, YEARS):
        raise InputError(f"A plan needs {YEARS} regimens, or one for all years, not {len(regimens)}.")
    plan = np.empty(len(regimens), np.intp)
    for year, regimen in enumerate(regimens):
        try:
            plan[year] = ACTION_OF[checked_regimen(regimen)]
        except ValueError as error:
            raise InputError(f"Year {year + 1} of the plan {error}") from None
    return np.resize(plan, YEARS)


def checked_plan(plan: Plan) -> Plan:
    plan = checks.index_array("plan", plan, len(REGIMENS))
    checks.check_shape("plan", plan, T=(YEARS,))
    return plan


def no_treatment() -> Plan:
    return np.zeros(YEARS, np.intp)


def optimum(model: Model) -> Plan:
    """The plan of allowed regimens with the most healthy days."""
    return solve(model.mdp).policy[:, HEALTHY]


def fewest_drugs(result: PatientSets) -> Plan:
    """Each year, the fewest drugs in the set; among those, the highest exact value."""
    drugs = np.where(result.members, DRUGS, MAX_DRUGS + 1)
    return best_action(result.sets.exact_value[:, HEALTHY], drugs == drugs.min(axis=1, keepdims=True))


def extreme_plans(result: PatientSets) -> tuple[Plan, Plan]:
    """The worst and the best plan that stay inside the sets."""
    worst, best = (solve(result.model.mdp, within=result.sets.members, worst=flag) for flag in (True, False))
    return worst.policy[:, HEALTHY], best.policy[:, HEALTHY]


class Outcomes(NamedTuple):
    healthy_years: float
    """Discounted, over the rest of life, less the dislike of medication."""
    heart_attacks: float
    """The chance within ten years, as for the next two."""
    strokes: float
    other_deaths: float

    @property
    def events(self) -> float:
        return self.heart_attacks + self.strokes

    def days_over(self, other: "Outcomes") -> float:
        return (self.healthy_years - other.healthy_years) * DAYS_A_YEAR


def outcomes(model: Model, plan: Plan) -> Outcomes:
    plan = checked_plan(plan)
    chances = model.chances[_YEAR, plan]
    healthy = np.cumprod([1, *chances[:, HEALTHY]])
    worth = year_worth(model.assumptions)[plan]
    worth[-1] += model.mdp.discount * model.mdp.terminal[HEALTHY]
    value = (model.mdp.discount**_YEAR * healthy[1:]) @ worth
    return Outcomes(float(value), *(healthy[:-1] @ chances[:, 1:]).tolist())


def describe(plan: Plan) -> str:
    """As in "years 1–3: no drugs; years 4–10: 1 drug at half dose"."""
    starts = np.flatnonzero(np.diff(plan, prepend=-1)).tolist()
    if len(starts) == 1:
        return f"{NAMES[plan[0]]} throughout"
    spans = zip(starts, [*starts[1:], YEARS], strict=True)
    return "; ".join(
        f"{years_in_words(range(start + 1, stop + 1))}: {NAMES[plan[start]]}" for start, stop in spans
    )


def years_in_words(years: Sequence[int] | Ints) -> str:
    """As in "years 1–3, 7"."""
    runs = np.split(np.asarray(years), np.flatnonzero(np.diff(years) > 1) + 1)
    spans = ", ".join(f"{run[0]}–{run[-1]}" if run.size > 1 else str(run[0]) for run in runs)
    return f"{'years' if len(years) > 1 else 'year'} {spans}"


@dataclass(frozen=True, eq=False, repr=False)
class PlanReview:
    """A plan beside the guideline and no treatment. Both dictionaries are keyed by those three names."""

    result: PatientSets
    plans: dict[str, Plan]
    outcomes: dict[str, Outcomes]

    @property
    def plan(self) -> Plan:
        return self.plans[THIS_PLAN]

    def comparison(self) -> pd.DataFrame:
        """A row for each of the three. Risk reduction and number needed to treat are against no treatment."""
        guideline, untreated = self.outcomes[GUIDELINE], self.outcomes[NO_TREATMENT]
        rows = []
        for name, outcome in self.outcomes.items():
            reduction = untreated.events - outcome.events
            years_on = np.bincount(DRUGS[self.plans[name]], minlength=MAX_DRUGS + 1)
            rows.append(
                {
                    "plan": name,
                    **outcome._asdict(),
                    "days_over_guideline": outcome.days_over(guideline),
                    "days_over_no_treatment": outcome.days_over(untreated),
                    "risk_reduction": reduction,
                    "number_needed_to_treat": 1 / reduction if reduction > 1e-12 else np.nan,
                    **{f"years_on_{drugs}": years for drugs, years in enumerate(years_on)},
                }
            )
        return pd.DataFrame(rows)

    def by_year(self) -> pd.DataFrame:
        """The plan's own rows of the patient's table."""
        return pd.DataFrame({name: column[_YEAR, self.plan] for name, column in self.result.columns.items()})

    def pressures(self) -> pd.DataFrame:
        """Each plan's BP in each year, and the goal."""
        course, plans = self.result.model.course, np.array(list(self.plans.values()))
        return pd.DataFrame(
            {
                "plan": np.repeat(list(self.plans), YEARS),
                "year": np.tile(_YEAR + 1, len(plans)),
                "systolic": course.sbp[_YEAR, plans].ravel(),
                "diastolic": course.dbp[_YEAR, plans].ravel(),
                "systolic_goal": GOAL[0],
                "diastolic_goal": GOAL[1],
            }
        )

    def __repr__(self) -> str:
        return f"{describe(self.plan)}\n{self.comparison().set_index('plan').T.to_string(float_format='{:.4g}'.format)}"


def review_plan(result: PatientSets, plan: Plan) -> PlanReview:
    plans = {THIS_PLAN: checked_plan(plan), GUIDELINE: result.guideline, NO_TREATMENT: no_treatment()}
    return PlanReview(
        result, plans, {name: outcomes(result.model, actions) for name, actions in plans.items()}
    )
