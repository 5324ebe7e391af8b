"""Exact values, optimal policies and state occupancy."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.mdp.finite import SOLVED_ROUNDING, FiniteMDP
from simsets_core.mdp.model import MDP
from simsets_core.mdp.policies import (
    Control,
    MixedPolicy,
    Policy,
    action_chances,
    at_actions,
    best_action,
    policy_mean,
)

# Equal values drift apart by about this share of the sizes that were added up to give them.
_ROUNDING = 64 * np.finfo(float).eps


class Solution(NamedTuple):
    """A policy [T, S], and the value [T, S, A] of taking an action and following the policy afterwards."""

    policy: Ints
    action_values: Floats

    @property
    def values(self) -> Floats:
        """The policy's own value, [T, S]."""
        return at_actions(self.action_values, self.policy)


def require_finite(mdp: MDP) -> FiniteMDP:
    """`mdp`, provided that its transitions are known."""
    if not isinstance(mdp, FiniteMDP):
        raise InputError(
            "mdp must be a FiniteMDP: exact values need known transitions. Use sbpe or sbbi for a simulator, "
            "plausible_sets or .mean for an UncertainMDP, and .at(willingness) for a CostEffectModel."
        )
    return mdp


def backward_induction(mdp: FiniteMDP, state_values: Callable[[int, Floats], Floats]) -> Floats:
    """Q(t, s, a) = E[r + γ V(t + 1, s')] as [T, S, A], where V(t) = state_values(t, Q(t))."""
    q, value = np.empty(mdp.shape), mdp.terminal
    for t in reversed(range(mdp.n_epochs)):
        q[t] = mdp.backup(t, value)
        value = state_values(t, q[t])
    return q


def evaluate_policy(mdp: FiniteMDP, policy: Policy) -> Floats:
    """The exact value of each action, with `policy` followed afterwards.

    mdp: a FiniteMDP, with or without a horizon.
    policy: actions [S] or [T, S], by index or label; {state: action}; or a MixedPolicy.

    Returns [T, S, A], NaN for an action with no transitions. It ignores `allowed`, so that any plan can be priced.
    """
    control = _any_plan(mdp, policy)
    if mdp.endless:
        from simsets_core.mdp import endless  # slow to import

        return endless.action_values(mdp, endless.Chain(mdp, control).values())[None]
    if isinstance(control, MixedPolicy):
        return backward_induction(mdp, lambda t, q: policy_mean(q, control, t))
    states = np.arange(mdp.n_states)
    return backward_induction(mdp, lambda t, q: q[states, control[t]])


def solve(mdp: FiniteMDP, *, within: ArrayLike | None = None, worst: bool = False) -> Solution:
    """The best policy and its exact values.

    mdp: a FiniteMDP, with or without a horizon.
    within: bool [S, A] or [T, S, A], the actions to choose from. By default, the allowed ones.
    worst: find the worst policy instead.

    Returns a Solution: `policy` [T, S], `values` [T, S] and `action_values` [T, S, A]. With a horizon, ties go to
    the first action.
    """
    among = require_finite(mdp).allowed
    if within is not None:
        among = mdp.checked_actions("within", mdp.checked_actions("within", within) & mdp.exists)
    if mdp.endless:
        return _solve_endless(mdp, among[0], worst)
    policy, states = np.empty(mdp.shape[:2], np.intp), np.arange(mdp.n_states)

    def best_values(t: int, q: Floats) -> Floats:
        policy[t] = best_action(-q if worst else q, among[t])
        return q[states, policy[t]]

    return Solution(policy, backward_induction(mdp, best_values))


def _solve_endless(mdp: FiniteMDP, among: Flags, worst: bool) -> Solution:
    from simsets_core.mdp import endless  # slow to import

    if worst:
        policy, losses = endless.policy_iteration(
            mdp.with_rewards(-mdp.outcomes.reward), among, "the worst policy"
        )
        values = 0 - losses
    else:
        policy, values = endless.policy_iteration(mdp, among)
    return Solution(policy[None], endless.action_values(mdp, values)[None])


def occupancy(mdp: FiniteMDP, policy: Policy, start: Any) -> Floats:
    """The chance of being in each state at the start of each epoch, undiscounted.

    mdp: a FiniteMDP with a horizon.
    policy: as in `evaluate_policy`; it need not be allowed.
    start: a state's index or label, the chance of each state [S], or {state: chance}.

    Returns [T + 1, S]; the last row is after the last epoch.
    """
    taken = action_chances(_any_plan(mdp, policy), mdp.n_actions)
    mdp.require_horizon("occupancy")
    chances = np.empty((mdp.n_epochs + 1, mdp.n_states))
    chances[0] = mdp.checked_start(start)
    for t in range(mdp.n_epochs):
        chances[t + 1] = mdp.advance(t, chances[t, :, None] * taken[t])
    return chances


def _any_plan(mdp: FiniteMDP, policy: Policy) -> Control:
    return require_finite(mdp).checked_policy(policy, mdp.exists, "has no transitions")


def tie_tolerance(mdp: MDP, values: Floats, control: Control) -> Floats:
    """How far each action's value can lie from the control's by rounding alone, [T, S, A].

    `values` [T, S, A] are the actions' values under `control`. Only what an action or the control can lead to
    counts, so a huge reward elsewhere in the model widens nothing.
    """
    size = np.abs(values)
    if isinstance(mdp, FiniteMDP):
        reward, terminal = mdp.outcomes.reward, mdp.terminal
        if min(reward.min(), terminal.min()) < 0 < max(reward.max(), terminal.max()):
            # Gains and losses may cancel, and leave their rounding behind.
            size = evaluate_policy(mdp.with_rewards(abs(reward), abs(terminal)), control)
    size += policy_mean(size, control)[..., None]
    return np.multiply(size, SOLVED_ROUNDING if mdp.endless else _ROUNDING, out=size)
