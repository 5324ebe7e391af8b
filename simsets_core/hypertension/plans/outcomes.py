"""Exactly what a plan leads to."""

from typing import Any, NamedTuple

import numpy as np

from simsets_core.checks import Floats
from simsets_core.hypertension.assumptions import DAYS_A_YEAR
from simsets_core.hypertension.models.model import EVENTS, HARMS, HEALTHY, Drawn, Model
from simsets_core.hypertension.plans.choosing import AnyPlan, Plan, with_plan
from simsets_core.mdp.exact import occupancy
from simsets_core.mdp.policies import at_actions


class PlanOutcome(NamedTuple):
    """Each is a number, or an array with one for each draw of the evidence."""

    healthy_years: Any
    """Discounted, over the rest of life, less the drugs' burden."""
    totals: dict[str, Any]
    """Each of the model's quantities, for one person over its years."""

    @property
    def events(self) -> Any:
        return sum(self.totals.get(name, 0.0) for name in EVENTS)

    @property
    def harms(self) -> Any:
        """One person can have several."""
        return self.totals.get(HARMS, 0.0)

    def days_over(self, other: "PlanOutcome") -> Any:
        return (self.healthy_years - other.healthy_years) * DAYS_A_YEAR


def outcome_of(model: Model, plan: AnyPlan) -> PlanOutcome:
    """After an event, the guideline's policy is followed."""
    model, actions = with_plan(model, plan)
    mdp, policy = model.mdp, model.guideline.copy()
    policy[:, HEALTHY] = actions
    chances = occupancy(mdp, policy, HEALTHY)
    rewards = np.vstack([at_actions(mdp.expected_rewards, policy), mdp.terminal])
    value = mdp.discount ** np.arange(model.years + 1) @ np.vecdot(chances, rewards)
    healthy, years = chances[:-1, HEALTHY], np.arange(model.years)
    totals = {name: float(healthy @ amount[years, actions]) for name, amount in model.quantities.items()}
    return PlanOutcome(float(value), totals)


def drawn_outcome(model: Model, drawn: Drawn, plan: Plan) -> PlanOutcome:
    """`outcome_of` in every draw at once."""
    years = np.arange(model.years)
    healthy = np.cumprod(np.insert(drawn.stays_healthy[:, years, plan], 0, 1, axis=1), axis=1)
    rewards = np.insert(drawn.reward[:, years, plan], model.years, model.mdp.terminal[HEALTHY], axis=1)
    value = (healthy * rewards) @ model.mdp.discount ** np.arange(model.years + 1)
    totals = {
        name: np.vecdot(healthy[:, :-1], amount[:, years, plan]) for name, amount in drawn.quantities.items()
    }
    return PlanOutcome(value, totals)


def kept_throughout(model: Model) -> tuple[Floats, Floats]:
    """The events and the serious harms [A] of one person who stays on each regimen in all years."""
    healthy = np.cumprod(np.insert(model.stays_healthy[:-1], 0, 1, axis=0), axis=0)
    outcome = PlanOutcome(
        None, {name: (healthy * amount).sum(axis=0) for name, amount in model.quantities.items()}
    )
    return outcome.events, outcome.harms + np.zeros(len(model.regimens))
