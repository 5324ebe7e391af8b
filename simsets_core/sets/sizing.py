"""How much to simulate."""

import math

import numpy as np

from simsets_core import checks
from simsets_core.mdp.exact import require_finite
from simsets_core.mdp.finite import FiniteMDP


def value_range(mdp: FiniteMDP) -> float:
    """Hoeffding's κ: the width of the range that a discounted total reward can fall in.

    mdp: a FiniteMDP. Without a horizon it needs a discount under 1.
    """
    step_range = np.ptp(require_finite(mdp).outcomes.reward)
    if mdp.endless and mdp.discount < 1:
        return float(step_range / (1 - mdp.discount))
    mdp.require_horizon("At a discount of 1, Hoeffding's bound")
    weights = mdp.discount ** np.arange(mdp.n_epochs + 1)
    return float(weights[:-1].sum() * step_range + weights[-1] * np.ptp(mdp.terminal))


def hoeffding_size(kappa: float, *, beta: float = 0.01, delta: float = 0.5) -> int:
    """Draws that put a mean within `delta` of the truth with probability 1 - `beta`: κ² ln(2/β) / (2δ²).

    kappa: the width of the range that one draw can fall in, as from `value_range`.
    """
    ratio = checks.number("kappa", kappa, 0) / checks.positive("delta", delta)
    checks.number("kappa / delta", ratio, 0, 1e100)
    return math.ceil(ratio**2 * (math.log(2) - math.log(checks.positive("beta", beta, 1))) / 2)
