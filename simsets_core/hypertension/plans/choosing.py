"""Ways to come by a plan."""

from collections.abc import Sequence

import numpy as np

from simsets_core import checks
from simsets_core.checks import Flags, InputError, Ints
from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.drugs.counts import Counts, checked_counts
from simsets_core.hypertension.models.model import HEALTHY, NO_TREATMENT_ACTION, Model
from simsets_core.mdp.exact import best_action, solve

Plan = Ints
"""One of a model's actions for each year."""
WrittenPlan = tuple[str | Counts, ...]
"""Regimens by name or by counts, which any model can read: one for each year, or one for all."""
AnyPlan = Plan | Sequence[int] | Sequence[str | tuple[int, int]] | str
# Exact differences that are meant to be equal still differ by rounding.
ROUNDING_DAYS = 1e-8


def plan_of(regimens: Sequence[str | tuple[int, int]] | str) -> WrittenPlan:
    """A plan for `review_plan`, from a regimen for each year, or from one to keep throughout.

    regimens: each is text, such as "losartan 50 + amlodipine 5" or "none", or a pair that counts (standard, half)
        doses of unnamed drugs.
    """
    plan: list[str | Counts] = []
    for year, regimen in enumerate([regimens] if isinstance(regimens, str) else regimens, 1):
        try:
            plan.append(regimen.strip() if isinstance(regimen, str) else checked_counts(regimen))
        except InputError as error:
            raise InputError(f"Year {year} of the plan {error}") from None
    return tuple(plan)


def with_plan(model: Model, plan: AnyPlan) -> tuple[Model, Plan]:
    """The plan as actions, and a model that has them all: `model` itself, or one with more actions at the end."""
    if len(plan) and all(isinstance(action, int | np.number) for action in plan):
        actions = checks.index_array("plan", plan, len(model.regimens))
        checks.check_shape("plan", actions, T=(model.years,))
        return model, actions
    written = plan_of(plan)  # type: ignore[arg-type]
    if len(written) not in (1, model.years):
        raise InputError(f"A plan needs {model.years} regimens, or one for all years, not {len(written)}.")
    regimens = []
    for year, wanted in enumerate(written, 1):
        try:
            regimens.append(model.regimen_of(wanted))
        except InputError as error:
            raise InputError(f"Year {year} of the plan {error}") from None
    if extra := [regimen for regimen in dict.fromkeys(regimens) if regimen.name not in model.names]:
        model = model.varied(extra)
    return model, np.resize([model.names.index(regimen.name) for regimen in regimens], model.years)


def names_of(model: Model, plan: Plan) -> tuple[str, ...]:
    """The plan in a form that outlasts a change to the patient or the settings."""
    return tuple(model.names[action] for action in plan)


def no_treatment(model: Model) -> Plan:
    return np.full(model.years, NO_TREATMENT_ACTION)


def as_now(model: Model) -> Plan:
    return np.full(model.years, model.now)


def optimum(model: Model) -> Plan:
    """The plan of allowed regimens with the most healthy days in `model`, from `build_model`, as actions [T]."""
    return solve(model.mdp).policy[:, HEALTHY]


def fewest_drugs(result: PatientSets) -> Plan:
    """Each year, the action in the set with the fewest drugs; among those, the highest exact value.

    One that saves no drug against the guideline's choice is passed over if its total dose is larger.
    `result` is from `find_sets`. Returns actions [T].
    """
    model, guideline = result.model, result.guideline[:, None]
    heavier = (model.drugs >= model.drugs[guideline]) & (model.total_dose > model.total_dose[guideline])
    among = _least(model.drugs, _least(heavier, result.members))
    return best_action(result.sets.exact_value[:, HEALTHY], among)


def does_as_well(model: Model, margin_days: float) -> Flags:
    """[T, A]: allowed, and exactly known to lose no more than the margin against the guideline's choice."""
    return model.allowed & (model.exact_days >= -margin_days - ROUNDING_DAYS)


def lightest_plan(result: PatientSets) -> Plan:
    """Each year, the action with the fewest drugs, then the least dose, that loses no more than the margin.

    It rests on exact values, so no seed changes it. `result` is from `find_sets`. Returns actions [T].
    """
    model = result.model
    among = _least(model.total_dose, _least(model.drugs, does_as_well(model, result.settings.margin)))
    return best_action(model.exact_days, among)


def extreme_plans(result: PatientSets) -> tuple[Plan, Plan]:
    """The worst and the best plan that stay inside the sets of `result`, each as actions [T]."""
    worst, best = (solve(result.model.mdp, within=result.sets.members, worst=flag) for flag in (True, False))
    return worst.policy[:, HEALTHY], best.policy[:, HEALTHY]


def _least(amounts: np.ndarray, among: Flags) -> Flags:
    held = np.where(among, amounts, np.inf)
    return held == held.min(axis=1, keepdims=True)
