"""How much better an action may be than it looks, because the controls found for later epochs may not be best.

With π the policy that `sbbi` found and Δ = V* - Vπ ≥ 0, an action's true lead over the control is its lead under π
plus γ Σ (p(s' | action) - p(s' | control)) Δ(t + 1, s'). So a bound on Δ matters only where the action leads more
often than the control does.
"""

from collections.abc import Sequence

import numpy as np

from simsets_core.checks import Floats, Ints
from simsets_core.sets.samplers.samples import Moves


def hidden_lead(high: Floats, control: Ints, moves: Sequence[Moves], discount: float) -> Floats:
    """What to add to each upper limit `high` [T, S, A] of action minus `control` [T, S]."""
    n_epochs, n_states, n_actions = high.shape
    lead, shortfall = np.zeros((n_epochs, n_states * n_actions)), np.zeros(n_states)
    for t in reversed(range(n_epochs)):
        pair, next_state, probability = moves[t]
        matters = shortfall[next_state] > 0
        pair, next_state, probability = pair[matters], next_state[matters], probability[matters]
        later = discount * shortfall[next_state]
        state = pair // n_actions
        keys, of_control = (
            row * n_states + next_state for row in (pair, state * n_actions + control[t, state])
        )
        at = np.searchsorted(keys, of_control)
        shared = np.where(keys.take(at, mode="clip") == of_control, probability.take(at, mode="clip"), 0)
        lead[t] = np.bincount(pair, np.maximum(probability - shared, 0) * later, lead.shape[1])
        carried = np.bincount(pair, probability * later, lead.shape[1]).reshape(n_states, n_actions)
        shortfall = np.fmax.reduce(high[t] + carried, axis=-1)
    return lead.reshape(high.shape)
