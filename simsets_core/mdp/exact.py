"""Exact values by backward induction."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.model import MDP, chosen


class Solution(NamedTuple):
    """A policy [T, S], and the value [T, S, A] of taking an action and following the policy afterwards."""

    policy: Ints
    action_values: Floats

    @property
    def values(self) -> Floats:
        """The policy's own value, [T, S]."""
        return chosen(self.action_values, self.policy)


def known(mdp: MDP) -> FiniteMDP:
    if not isinstance(mdp, FiniteMDP):
        raise InputError("mdp must be a FiniteMDP: exact values need known transitions. Use sbpe or sbbi.")
    return mdp


def backward_induction(mdp: FiniteMDP, choose: Callable[[int, Floats], Ints]) -> Solution:
    """Q(t, s, a) = E[r + γ Q(t + 1, s', π(t + 1, s'))], where π(t) = choose(t, Q(t))."""
    policy, q = np.empty(mdp.shape[:2], np.intp), np.empty(mdp.shape)
    states, value = np.arange(mdp.n_states), mdp.terminal
    for t in reversed(range(mdp.horizon)):
        q[t] = mdp.backup(t, value)
        policy[t] = choose(t, q[t])
        value = q[t, states, policy[t]]
    return Solution(policy, q)


def evaluate_policy(mdp: FiniteMDP, policy: ArrayLike) -> Floats:
    """The exact value [T, S, A] of each action, with `policy` ([S] or [T, S]) followed afterwards.

    It ignores `allowed`, so that any plan can be priced. An action with no transitions is NaN.
    """
    actions = mdp.checked_policy(policy, known(mdp).exists, "has no transitions")
    return backward_induction(mdp, lambda t, _: actions[t]).action_values


def solve(mdp: FiniteMDP, *, within: ArrayLike | None = None, worst: bool = False) -> Solution:
    """The best, or the worst, policy that keeps `within` some sets (by default the allowed actions).

    Ties go to the first action.
    """
    among = known(mdp).allowed
    if within is not None:
        among = mdp.checked_actions("within", mdp.checked_actions("within", within) & mdp.exists)
    return backward_induction(mdp, lambda t, q: best_action(-q if worst else q, among[t]))


def best_action(values: Floats, among: Flags) -> Ints:
    return np.where(among, values, -np.inf).argmax(axis=-1)


def rounding_allowance(values: Floats) -> float:
    """How far two equal values of this size can drift apart in floating point."""
    return 1e-12 * float(np.abs(values).max())
