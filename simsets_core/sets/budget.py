"""Exact sets that bound the loss over the whole horizon (Fard and Pineau 2011; Tang et al. 2020)."""

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Floats, Ints
from simsets_core.mdp.exact import backward_induction, best_action, evaluate_policy, known, rounding_allowance
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.model import chosen
from simsets_core.sets.result import BUDGET, ActionSets


def budget_sets(mdp: FiniteMDP, policy: ArrayLike, budget: float) -> ActionSets:
    """Sets such that any plan inside them loses at most `budget` against `policy`.

    With V the policy's value and W the worst value inside the sets, an allowed action stays if
    E[r + γ W(t + 1, s')] ≥ V(t, s) - budget × (T - t) / T.
    """
    budget = checks.number("budget", budget, 0)
    control = known(mdp).checked_policy(policy, mdp.allowed)
    q = evaluate_policy(mdp, control)
    value = chosen(q, control)
    allowance = rounding_allowance(value)
    members = np.empty(mdp.shape, bool)

    def worst_member(t: int, worst_case: Floats) -> Ints:
        least = value[t] - budget * (mdp.horizon - t) / mdp.horizon - allowance
        members[t] = mdp.allowed[t] & (worst_case >= least[:, None])
        members[t, np.arange(mdp.n_states), control[t]] = True
        return best_action(-worst_case, members[t])

    backward_induction(mdp, worst_member)
    description = f"Sets within a loss budget of {budget:g} (exact)"
    return ActionSets.exact(mdp, BUDGET, description, control, value=q, members=members)
