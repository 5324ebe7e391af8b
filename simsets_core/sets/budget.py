"""Exact sets that bound the loss over the whole horizon (Fard and Pineau 2011; Tang et al. 2020)."""

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Floats
from simsets_core.mdp.exact import backward_induction, evaluate_policy, require_finite, tie_tolerance
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.policies import at_actions
from simsets_core.sets.result import BUDGET, ActionSets


def budget_sets(mdp: FiniteMDP, policy: ArrayLike, budget: float) -> ActionSets:
    """Sets such that any plan inside them loses at most `budget` against `policy`.

    With V the policy's value and W the worst value inside the sets, an allowed action stays if
    E[r + γ W(t + 1, s')] ≥ V(t, s) - budget × (T - t) / T.
    """
    budget = checks.number("budget", budget, 0)
    control = require_finite(mdp).checked_policy(policy, mdp.allowed)
    q = evaluate_policy(mdp, control)
    value = at_actions(q, control)
    allowance = tie_tolerance(mdp, q, control)
    members = np.empty(mdp.shape, bool)

    def worst_member(t: int, worst_case: Floats) -> Floats:
        least = value[t] - budget * (mdp.horizon - t) / mdp.horizon
        members[t] = mdp.allowed[t] & (worst_case >= least[:, None] - allowance[t])
        members[t, np.arange(mdp.n_states), control[t]] = True
        return np.where(members[t], worst_case, np.inf).min(axis=-1)

    backward_induction(mdp, worst_member)
    description = f"Sets within a loss budget of {budget:g} (exact)"
    return ActionSets.exact(mdp, BUDGET, description, control, value=q, members=members)
