"""Models with a cost and an effect, such as QALYs, in place of one reward."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError
from simsets_core.mdp.exact import evaluate_policy
from simsets_core.mdp.finite import SOLVED_ROUNDING, FiniteMDP, OutcomeList, every_epoch
from simsets_core.mdp.policies import Control, Policy, policy_mean
from simsets_core.mdp.uncertain import UncertainMDP
from simsets_core.mdp.uncertain.counts import Posterior
from simsets_core.mdp.uncertain.draws import GivenDraws

EFFICIENT, DOMINATED, EXTENDEDLY_DOMINATED = "efficient", "dominated", "extendedly dominated"
Model = TypeVar("Model", FiniteMDP, UncertainMDP)


class CostEffectModel(Generic[Model]):
    """A model with costs and effects, each with its own discount.

    costs, effects: two FiniteMDPs, or two UncertainMDPs, with the same transitions. The rewards and `terminal` of the
        first are costs (higher is worse), and those of the second are effects (higher is better).
    """

    def __init__(self, costs: Model, effects: Model) -> None:
        if type(costs) is not type(effects) or not isinstance(costs, FiniteMDP | UncertainMDP):
            raise InputError("costs and effects must be two FiniteMDPs, or two UncertainMDPs.")
        if differs := costs.first_difference(effects):
            raise InputError(f"costs and effects differ in their {differs}; make them alike.")
        self.costs: Model = costs
        self.effects: Model = effects
        timed = any(isinstance(part, FiniteMDP) and not part.stationary for part in (costs, effects))
        if not all(map(np.array_equal, _transitions(costs, timed), _transitions(effects, timed))):
            raise InputError("costs and effects differ in their transitions; build both from the same ones.")

    def __repr__(self) -> str:
        return f"CostEffectModel(costs discounted by {self.costs.discount:g}, effects={self.effects!r})"

    @cached_property
    def mean(self) -> "CostEffectModel[FiniteMDP]":
        """The costs and effects of the mean model; for FiniteMDPs, the same ones."""
        return CostEffectModel[FiniteMDP](_mean(self.costs), _mean(self.effects))

    def at(self, willingness: float) -> Model:
        """The model whose reward is `willingness` × effect - cost, of the same type as `costs`.

        With unequal discounts it takes the larger factor, and the other quantity's rewards shrink with the epoch to
        make up the difference. So a later epoch weighs costs against effects as the first epoch does, looking ahead.
        """
        on_costs, on_effects = self.weights()
        on_effects = on_effects * checks.number("willingness", willingness, 0, 1e15)
        net: Callable[..., Any] = _net_finite if isinstance(self.costs, FiniteMDP) else _net_uncertain
        return net(self.costs, self.effects, -on_costs, on_effects)

    def weights(self) -> tuple[Floats, Floats]:
        """What a cost and an effect count for in each epoch, [T + 1], under the larger of the two discount factors."""
        costs, effects = self.costs, self.effects
        epochs: np.ndarray = np.arange(costs.n_epochs + 1)
        if costs.discount == effects.discount:
            return np.ones(epochs.size), np.ones(epochs.size)
        costs.require_horizon("Weighing costs against effects that have another discount")
        larger = max(costs.discount, effects.discount)
        return (costs.discount / larger) ** epochs, (effects.discount / larger) ** epochs

    def checked_control(self, policy: Policy, among: Flags, fault: str = "is not allowed") -> Control:
        """As `MDP.checked_policy`. A state may be left out only if neither costs nor effects hang on its choice."""
        self.mean.effects.checked_policy(policy, among, fault)
        return self.mean.costs.checked_policy(policy, among, fault)

    def compare(self, policies: Mapping[str, Policy], start: Any = 0) -> pd.DataFrame:
        """Each policy's cost and effect, and its incremental ratio. For an uncertain model, those of `mean`.

        policies: {name: policy}, each as in `evaluate_policy`.
        start: a state's index or label, or the chance of each state.

        Returns a row for each policy, cheapest first: `policy`, `cost`, `effect`, `incremental_cost`,
        `incremental_effect`, `ratio`, `against` (the efficient policy before it) and `status` (efficient, dominated,
        or extendedly dominated: a mixture of two others does better). Only efficient policies have increments.
        """
        if not isinstance(policies, Mapping) or not policies:
            raise InputError("policies must give a name to each of one or more policies, as {name: policy}.")
        costs, effects = self.mean.costs, self.mean.effects
        chances: Floats = costs.checked_start(start)
        totals = []
        for name, policy in policies.items():
            try:
                control = self.checked_control(policy, costs.exists, "has no transitions")
            except InputError as error:
                raise InputError(f"Policy {name!r}: {error}") from error
            cost = policy_mean(evaluate_policy(costs, control), control)[0] @ chances
            effect = policy_mean(evaluate_policy(effects, control), control)[0] @ chances
            totals.append((name, cost, effect))
        return _with_increments(pd.DataFrame(totals, columns=["policy", "cost", "effect"]))


def _with_increments(table: pd.DataFrame) -> pd.DataFrame:
    table = table.sort_values(["cost", "effect"], ascending=[True, False], kind="stable", ignore_index=True)
    cost, effect = table["cost"].to_numpy(), table["effect"].to_numpy()
    status = np.full(len(table), DOMINATED, object)
    frontier: list[int] = []

    def ratio(cheaper: int, dearer: int) -> float:
        return (cost[dearer] - cost[cheaper]) / (effect[dearer] - effect[cheaper])

    twins = {}
    for row in range(len(table)):
        if frontier and effect[row] - effect[frontier[-1]] <= SOLVED_ROUNDING * abs(effect[row]):
            if np.allclose(
                (cost[row], effect[row]), (cost[frontier[-1]], effect[frontier[-1]]), SOLVED_ROUNDING, 0
            ):
                twins[row] = frontier[-1]
            continue
        while len(frontier) > 1 and ratio(*frontier[-2:]) > ratio(frontier[-1], row):
            status[frontier.pop()] = EXTENDEDLY_DOMINATED
        frontier.append(row)
    status[frontier] = EFFICIENT
    before = np.full(len(table), -1)
    before[frontier[1:]] = frontier[:-1]
    for row, twin in twins.items():
        status[row], before[row] = status[twin], before[twin]
    against = table.reindex(before).reset_index(drop=True)
    more_cost, more_effect = table["cost"] - against["cost"], table["effect"] - against["effect"]
    return table.assign(
        incremental_cost=more_cost,
        incremental_effect=more_effect,
        ratio=more_cost / more_effect,
        against=against["policy"],
        status=status.tolist(),
    )


def _mean(model: FiniteMDP | UncertainMDP) -> FiniteMDP:
    return model if isinstance(model, FiniteMDP) else model.mean


def _outcomes(mdp: FiniteMDP, timed: bool) -> OutcomeList:
    return every_epoch(mdp, mdp.outcomes) if timed and mdp.stationary else mdp.outcomes


def _transitions(model: FiniteMDP | UncertainMDP, timed: bool) -> tuple[np.ndarray, ...]:
    if isinstance(model, FiniteMDP):
        return _outcomes(model, timed)[:3]
    source = model.source
    return (
        source.steps[:3]
        if isinstance(source, Posterior)
        else (source.row, source.next_state, source.probability)
    )


def _net_finite(costs: FiniteMDP, effects: FiniteMDP, on_costs: Floats, on_effects: Floats) -> FiniteMDP:
    timed = costs.discount != effects.discount or not (costs.stationary and effects.stationary)
    (row, next_state, probability, cost), effect = _outcomes(costs, timed), _outcomes(effects, timed).reward
    epoch, state, action = np.unravel_index(row, costs.shape)
    return FiniteMDP.from_outcomes(
        epoch=epoch if timed else None,
        state=state,
        action=action,
        next_state=next_state,
        probability=probability,
        reward=on_costs[epoch] * cost + on_effects[epoch] * effect,
        terminal=on_costs[-1] * costs.terminal + on_effects[-1] * effects.terminal,
        **(costs if costs.discount > effects.discount else effects).frame,
    )


def _net_uncertain(
    costs: UncertainMDP, effects: UncertainMDP, on_costs: Floats, on_effects: Floats
) -> UncertainMDP:
    net = copy.copy(costs)
    for stale in ("mean", "policy"):
        vars(net).pop(stale, None)
    net.discount = max(costs.discount, effects.discount)
    cost, effect = costs.source, effects.source
    terminal = on_costs[-1] * cost.terminal + on_effects[-1] * effect.terminal

    def weighed(of_cost: Floats | None, of_effect: Floats | None) -> Any:
        parts = [
            weight * part
            for weight, part in ((on_costs[0], of_cost), (on_effects[0], of_effect))
            if part is not None
        ]
        return sum(parts) if parts else None

    if isinstance(cost, GivenDraws) and isinstance(effect, GivenDraws):
        reward, added = weighed(cost.reward, effect.reward), weighed(cost.epoch_rewards, effect.epoch_rewards)
        if costs.discount != effects.discount:
            checks.memory(
                "These draws", 24 * len(reward) * net.allowed.size, "Use fewer, or a shorter horizon."
            )
            added = on_costs[:-1, None, None] * cost.expected_rewards(costs)
            added += on_effects[:-1, None, None] * effect.expected_rewards(effects)
            reward = np.broadcast_to(0.0, reward.shape)
        net.source = replace(cost, reward=reward, epoch_rewards=added, terminal=terminal)
        return net
    if (
        not (isinstance(cost, Posterior) and isinstance(effect, Posterior))
        or costs.discount != effects.discount
    ):
        raise InputError("From counts or a log, costs and effects need the same discount. Give one for both.")
    steps = cost.steps._replace(reward=weighed(cost.steps.reward, effect.steps.reward))
    known, added = (
        weighed(cost.known_rewards, effect.known_rewards),
        weighed(cost.epoch_rewards, effect.epoch_rewards),
    )
    net.source = Posterior(net, steps, terminal, known, added)
    return net
