"""How much to simulate."""

import math

import numpy as np

from simsets_core import checks
from simsets_core.mdp.exact import known
from simsets_core.mdp.finite import FiniteMDP


def value_range(mdp: FiniteMDP) -> float:
    """Hoeffding's κ: the width of the range that a discounted total reward can fall in."""
    weights = known(mdp).discount ** np.arange(mdp.horizon + 1)
    return float(weights[:-1].sum() * np.ptp(mdp.outcomes.reward) + weights[-1] * np.ptp(mdp.terminal))


def hoeffding_size(kappa: float, *, beta: float = 0.01, delta: float = 0.5) -> int:
    """Draws that put a mean within `delta` of the truth with probability 1 - `beta`: κ² ln(2/β) / (2δ²)."""
    ratio = checks.number("kappa", kappa, 0) / checks.positive("delta", delta)
    checks.number("kappa / delta", ratio, 0, 1e100)
    return math.ceil(ratio**2 * (math.log(2) - math.log(checks.positive("beta", beta, 1))) / 2)
