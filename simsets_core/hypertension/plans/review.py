"""A plan beside the guideline and staying as now."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Floats, InputError
from simsets_core.hypertension.analysis import (
    PatientSets,
    evidence_normals,
    pressure_columns,
    regimen_columns,
)
from simsets_core.hypertension.drugs.counts import MAX_DRUGS
from simsets_core.hypertension.models.model import Z_OF_95_PERCENT, Change, Model
from simsets_core.hypertension.plans.choosing import AnyPlan, Plan, as_now, no_treatment, with_plan
from simsets_core.hypertension.plans.outcomes import PlanOutcome, drawn_outcome, outcome_of

THIS_PLAN, GUIDELINE, NO_TREATMENT, AS_NOW = "This plan", "Guideline", "No treatment", "As now"
SHOWN = (AS_NOW, GUIDELINE, THIS_PLAN)
"""The plans that a page sets side by side."""
ONE_MORE_DRUG = "one-more-drug"


@dataclass(frozen=True, eq=False, repr=False)
class PlanReview:
    """`plans` and `outcomes` are keyed by THIS_PLAN, GUIDELINE, NO_TREATMENT and AS_NOW."""

    result: PatientSets
    model: Model
    """The result's, with any regimens that only the plan holds."""
    plans: dict[str, Plan]
    changes: tuple[Change, ...]
    """Made with this plan alone."""

    @property
    def plan(self) -> Plan:
        return self.plans[THIS_PLAN]

    @cached_property
    def _models(self) -> dict[str, Model]:
        changed = self.model.varied(changes=self.changes) if self.changes else self.model
        return {name: changed if name == THIS_PLAN else self.model for name in self.plans}

    @cached_property
    def outcomes(self) -> dict[str, PlanOutcome]:
        return {name: outcome_of(self._models[name], plan) for name, plan in self.plans.items()}

    def comparison(self) -> pd.DataFrame:
        """A row for each plan. Risk reduction and the numbers needed to treat and to harm are against AS_NOW."""
        rows, most_drugs = [], max(MAX_DRUGS, self.model.drugs.max())
        for name, outcome in self.outcomes.items():
            against = _against(outcome, self.outcomes)
            years_on = np.bincount(self.model.drugs[self.plans[name]], minlength=most_drugs + 1)
            rows.append(
                {
                    "plan": name,
                    "healthy_years": outcome.healthy_years,
                    **outcome.totals,
                    **against,
                    "number_needed_to_treat": _number_needed(against["risk_reduction"]),
                    "number_needed_to_harm": _number_needed(against["added_harms"]),
                    **{f"years_on_{drugs}": years for drugs, years in enumerate(years_on)},
                }
            )
        return pd.DataFrame(rows)

    def by_year(self) -> pd.DataFrame:
        """A row for each year of the plan. `exact_days` is that year's gain over the guideline's choice."""
        model = self._models[THIS_PLAN]
        columns = regimen_columns(model) | {"allowed": model.allowed, "exact_days": model.exact_days}
        columns |= pressure_columns(model)
        return pd.DataFrame(
            {name: column[np.arange(model.years), self.plan] for name, column in columns.items()}
        )

    def pressures(self) -> pd.DataFrame:
        """The BP of each SHOWN plan in each year, and the goal."""
        years = np.arange(self.model.years)
        paths = {
            "systolic": [self._models[name].sbp[years, self.plans[name]] for name in SHOWN],
            "diastolic": [self._models[name].dbp[years, self.plans[name]] for name in SHOWN],
        }
        return pd.DataFrame(
            {
                "plan": np.repeat(SHOWN, years.size),
                "year": np.tile(years + 1, len(SHOWN)),
                **{name: np.concatenate(path) for name, path in paths.items()},
                "systolic_goal": self.model.goal[0],
                "diastolic_goal": self.model.goal[1],
            }
        )

    def options(self) -> pd.DataFrame:
        """What each further step would add to the plan's drugs alone, if kept up in all years.

        A row for ONE_MORE_DRUG, where one is left, and for each Change on offer, by its value: `days`,
        `events_avoided`, `added_harms`, `allowed`, and for the drug its `regimen` in year 1.
        """
        model, base = self.model, outcome_of(self.model, self.plan)
        taken = [model.regimens[action] for action in self.plan]
        stronger = [(model.one_more_drug(regimen) or regimen).name for regimen in taken]
        steps = {
            change.value: (model.varied(changes=[change]), self.plan) for change in model.changes_offered
        }
        if stronger != [regimen.name for regimen in taken]:
            steps = {ONE_MORE_DRUG: with_plan(model, stronger)} | steps
        rows = []
        for option, (varied, plan) in steps.items():
            outcome, is_drug = outcome_of(varied, plan), option == ONE_MORE_DRUG
            allowed = not is_drug or bool(varied.allowed[np.arange(model.years), plan].all())
            gains = (outcome.days_over(base), base.events - outcome.events, outcome.harms - base.harms)
            rows.append((option, *gains, allowed, stronger[0] if is_drug else ""))
        return pd.DataFrame(
            rows, columns=["option", "days", "events_avoided", "added_harms", "allowed", "regimen"]
        )

    def ranges(self) -> dict[str, dict[str, tuple[float, float]]]:
        """For each plan, the 95% range over the evidence of `harms` and of the comparison's gains and `events`.

        Empty for a model whose figures have no ranges. The draws are always the same, so no seed changes them.
        """
        if not self.model.evidence.uncertain:
            return {}
        drawn = self._drawn(evidence_normals(self.model))
        ranges = {}
        for name, outcome in drawn.items():
            figures = _against(outcome, drawn) | {"harms": outcome.harms}
            ends = np.quantile(list(figures.values()), [0.025, 0.975], axis=1).T.tolist()
            ranges[name] = dict(zip(figures, map(tuple, ends), strict=True))
        return ranges

    def sensitivity(self) -> pd.DataFrame:
        """Which figure the plan's gain over AS_NOW hangs on, the most telling first.

        A row for each uncertain `figure`: the gain in `days`, and with that figure alone at the `low` and at the
        `high` end of its 95% range. Empty for a model whose figures have no ranges.
        """
        names = self.model.evidence.uncertain
        if not names:
            return pd.DataFrame(columns=["figure", "days", "low", "high"])
        drawn = self._drawn(Z_OF_95_PERCENT * np.vstack([-np.eye(len(names)), np.eye(len(names))]))
        low, high = drawn[THIS_PLAN].days_over(drawn[AS_NOW]).reshape(2, -1)
        days = self.outcomes[THIS_PLAN].days_over(self.outcomes[AS_NOW])
        table = pd.DataFrame({"figure": names, "days": days, "low": low, "high": high})
        return table.iloc[np.argsort(-abs(high - low), kind="stable")].reset_index(drop=True)

    def _drawn(self, normals: Floats) -> dict[str, PlanOutcome]:
        draws = {model: model.drawn(normals) for model in set(self._models.values())}
        return {
            name: drawn_outcome(model, draws[model], self.plans[name]) for name, model in self._models.items()
        }

    def __repr__(self) -> str:
        return self.comparison().set_index("plan").T.to_string(float_format="{:.4g}".format)


def review_plan(result: PatientSets, plan: AnyPlan, changes: Collection[Change | str] = ()) -> PlanReview:
    """A plan priced exactly, beside the guideline, no treatment and staying as now.

    result: from `find_sets`.
    plan: from `plan_of`, or an action for each year.
    changes: any of "stop-smoking", "statin" and "lifestyle", kept up in all years with this plan alone.

    Returns a PlanReview, whose `comparison()` has a row for each plan.
    """
    model, actions = with_plan(result.model, plan)
    values = [change.value for change in Change]
    wanted = {
        Change(checks.one_of("changes", getattr(change, "value", change), values)) for change in changes
    }
    if absent := wanted - set(model.changes_offered):
        raise InputError(
            f"The change {min(change.value for change in absent)!r} does not apply to this patient under the "
            f"{model.evidence.name} model."
        )
    plans = {
        THIS_PLAN: actions,
        GUIDELINE: model.guideline_plan,
        NO_TREATMENT: no_treatment(model),
        AS_NOW: as_now(model),
    }
    return PlanReview(result, model, plans, tuple(change for change in Change if change in wanted))


def _against(outcome: PlanOutcome, others: dict[str, PlanOutcome]) -> dict[str, Any]:
    return {
        "events": outcome.events,
        "days_over_as_now": outcome.days_over(others[AS_NOW]),
        "days_over_guideline": outcome.days_over(others[GUIDELINE]),
        "days_over_no_treatment": outcome.days_over(others[NO_TREATMENT]),
        "risk_reduction": others[AS_NOW].events - outcome.events,
        "added_harms": outcome.harms - others[AS_NOW].harms,
    }


def _number_needed(difference: float) -> float:
    return 1 / difference if difference > 1e-12 else np.nan
