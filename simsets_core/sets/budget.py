"""Exact sets that bound the loss over the whole horizon (Fard and Pineau 2011; Tang et al. 2020)."""

from bisect import bisect_left

import numpy as np

from simsets_core import checks
from simsets_core.checks import Flags, Floats
from simsets_core.mdp.exact import backward_induction, evaluate_policy, require_finite, solve, tie_tolerance
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.policies import Control, MixedPolicy, Policy, action_chances, best_action, policy_mean
from simsets_core.sets.result import BUDGET, ActionSets


def budget_sets(mdp: FiniteMDP, policy: Policy, budget: float) -> ActionSets:
    """Sets such that any plan inside them loses at most `budget` against `policy`, from any epoch and state.

    mdp: a FiniteMDP, with or without a horizon.
    policy: the control, as in `evaluate_policy`.
    budget: the most that may be lost in all, in units of reward.

    With V the policy's value and W the worst value inside the sets, an allowed action stays if
    E[r + γ W(t + 1, s')] ≥ V(t, s) - budget × (T - t) / T. Without a horizon, it stays if it loses at most ε in one
    step, for the largest ε that keeps W ≥ V - budget; that ε is at least budget × (1 - γ).

    Returns ActionSets, with arrays [T, S, A].
    """
    budget = checks.number("budget", budget, 0)
    control = require_finite(mdp).checked_policy(policy, mdp.allowed)
    q = evaluate_policy(mdp, control)
    members = (_without_horizon if mdp.endless else _by_epoch)(mdp, control, q, budget)
    description = f"Sets within a loss budget of {budget:g} (exact)"
    return ActionSets.exact(mdp, BUDGET, description, control, value=q, members=members)


def _by_epoch(mdp: FiniteMDP, control: Control, q: Floats, budget: float) -> Flags:
    value, tolerance = policy_mean(q, control), tie_tolerance(mdp, q, control)
    surely_in = best_action(q, control.probabilities > 0) if isinstance(control, MixedPolicy) else control
    members, states = np.empty(mdp.shape, bool), np.arange(mdp.n_states)

    def worst_member(t: int, worst_case: Floats) -> Floats:
        least = value[t] - budget * (mdp.horizon - t) / mdp.horizon
        members[t] = mdp.allowed[t] & (worst_case >= least[:, None] - tolerance[t])
        members[t, states, surely_in[t]] = True
        return np.where(members[t], worst_case, np.inf).min(axis=-1)

    backward_induction(mdp, worst_member)
    return members


def _without_horizon(mdp: FiniteMDP, control: Control, q: Floats, budget: float) -> Flags:
    from simsets_core.mdp import endless  # slow to import

    value, tolerance = policy_mean(q, control), tie_tolerance(mdp, q, control)
    loss = np.where(mdp.allowed, value[..., None] - q - tolerance, np.inf)
    least = value - budget - 100 * policy_mean(tolerance, control)

    def loses_too_much(step_loss: float) -> bool:
        try:
            return bool((solve(mdp, within=loss <= step_loss, worst=True).values < least).any())
        except endless.NeverEnds:
            return True

    if mdp.discount == 1 and loses_too_much(0):
        # Steps that each lose nothing can form a loop that never collects the reward. Keep only the ways out.
        taken = _taken(control, mdp.n_actions) & (loss <= 0)
        way_out = _taken(solve(mdp, within=taken).policy, mdp.n_actions)
        loss[endless.looping_pairs(mdp, loss[0] <= 0) & ~mdp.ended[:, None] & ~way_out] = np.inf
    safe = budget * (1 - mdp.discount)
    steps = [safe, *np.unique(loss[(loss > safe) & (loss <= budget)]).tolist()]
    return loss <= steps[bisect_left(steps, True, lo=1, key=loses_too_much) - 1]


def _taken(control: Control, n_actions: int) -> Flags:
    return action_chances(control, n_actions) > 0
