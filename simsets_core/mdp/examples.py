"""Small models to try: two from outside medicine, and one from health economics."""

import math
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Floats
from simsets_core.mdp.cost_effect import CostEffectModel
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.uncertain import UncertainMDP


def ticket_pricing(horizon: float = 12, discount: float = 1.0) -> FiniteMDP:
    """Six seats to sell, and a price to set each day. The day's one customer buys less often at a higher price."""
    seats, prices = np.arange(6, -1, -1), np.arange(82, 117, 2)
    buys = 1 / (1 + np.exp((prices - 105) / 35))
    transitions, rewards = np.zeros((2, seats.size, prices.size, seats.size))
    for state in range(seats.size - 1):
        transitions[state, :, state], transitions[state, :, state + 1] = 1 - buys, buys
        rewards[state, :, state + 1] = prices
    transitions[-1, 0, -1] = 1
    return FiniteMDP(
        transitions,
        rewards,
        horizon,
        discount,
        state_labels=[f"{count} left" if count else "sold out" for count in seats],
        action_labels=[f"price {price}" for price in prices],
    )


def shop_stock(horizon: float = 8, discount: float = 1.0) -> FiniteMDP:
    """A weekly order for a shelf of ten. Demand is binomial; an item sells for 8, costs 4, and 0.1 to keep."""
    shelf, customers = 10, 5
    outcomes = [
        (
            stock,
            order,
            left,
            math.comb(customers, demand) / 2**customers,
            8 * (stock + order - left) - 4 * order - 0.1 * left,
        )
        for stock in range(shelf + 1)
        for order in range(shelf + 1 - stock)
        for demand in range(customers + 1)
        for left in [max(stock + order - demand, 0)]
    ]
    state, action, next_state, probability, reward = np.array(outcomes).T
    return FiniteMDP.from_outcomes(
        state=state,
        action=action,
        next_state=next_state,
        probability=probability,
        reward=reward,
        n_states=shelf + 1,
        n_actions=shelf + 1,
        horizon=horizon,
        discount=discount,
        state_labels=[f"{stock} in stock" for stock in range(shelf + 1)],
        action_labels=[f"order {order}" for order in range(shelf + 1)],
    )


class _Figure(NamedTuple):
    """A parameter's published value, and the two numbers of the distribution that its draws come from."""

    value: float
    distribution: str
    first: float
    second: float


# From Alarid-Escudero et al., Medical Decision Making 2023;43:3. Gammas are (shape, scale); rates are yearly.
_SICK_SICKER = {
    "death_rate": _Figure(0.002, "gamma", 20, 1 / 10_000),
    "sickening_rate": _Figure(0.15, "gamma", 30, 1 / 200),
    "recovery_rate": _Figure(0.5, "gamma", 60, 1 / 120),
    "worsening_rate": _Figure(0.105, "gamma", 84, 1 / 800),
    "death_ratio_sick": _Figure(3, "lognormal", math.log(3), 0.01),
    "death_ratio_sicker": _Figure(10, "lognormal", math.log(10), 0.02),
    "worsening_ratio_on_b": _Figure(0.6, "lognormal", math.log(0.6), 0.02),
    "cost_healthy": _Figure(2_000, "gamma", 100, 20),
    "cost_sick": _Figure(4_000, "gamma", 177.8, 22.5),
    "cost_sicker": _Figure(15_000, "gamma", 225, 66.7),
    "cost_a": _Figure(12_000, "gamma", 73.5, 163.3),
    "cost_b": _Figure(13_000, "gamma", 86.2, 150.8),
    "quality_healthy": _Figure(1, "beta", 200, 3),
    "quality_sick": _Figure(0.75, "beta", 130, 45),
    "quality_sicker": _Figure(0.5, "beta", 230, 230),
    "quality_sick_on_a": _Figure(0.95, "beta", 300, 15),
}
_SICK_SICKER_LABELS: dict[str, Any] = {
    "state_labels": ("healthy", "sick", "sicker", "dead"),
    "action_labels": ("usual care", "A", "B", "A and B"),
}


def sick_sicker(
    horizon: float = 75, discount: float = 1 / 1.03, *, weights: ArrayLike | None = None
) -> CostEffectModel[FiniteMDP]:
    """The Sick-Sicker model of Alarid-Escudero et al. (2023), in dollars and QALYs, a year an epoch.

    Treatment A raises the quality of life when sick, and B slows worsening. Each is paid for when sick or sicker.
    `weights` [T] multiplies each epoch's costs and QALYs: the published totals use Simpson's rule over 76 epochs.
    """
    p, *parts = sick_sicker_arrays({name: np.array([figure.value]) for name, figure in _SICK_SICKER.items()})
    # With the axis of next states, no horizon makes the rewards' shape ambiguous.
    scale = 1 if weights is None else checks.float_array("weights", weights).reshape(-1, 1, 1, 1)
    rewards = (scale * np.broadcast_to(part[0, ..., None], p.shape[1:]) for part in parts)
    costs, effects = (FiniteMDP(p[0], each, horizon, discount, **_SICK_SICKER_LABELS) for each in rewards)
    return CostEffectModel(costs, effects)


def uncertain_sick_sicker(
    draws: int = 1000, rng: Any = 0, horizon: float = 75, discount: float = 1 / 1.03
) -> CostEffectModel[UncertainMDP]:
    """`sick_sicker` as that many `draws` of its published parameter distributions, from the seed `rng`."""
    p, *parts = sick_sicker_arrays(sick_sicker_draws(draws, rng))
    costs, effects = (
        UncertainMDP.from_draws(p, each, horizon, discount, **_SICK_SICKER_LABELS) for each in parts
    )
    return CostEffectModel(costs, effects)


def sick_sicker_draws(draws: int = 1000, rng: Any = 0) -> dict[str, Floats]:
    """Each parameter's draws, [D], by name."""
    draws, generator = (
        checks.whole_number("draws", draws, 2, 1_000_000),
        np.random.default_rng(checks.seed(rng)),
    )
    return {
        name: getattr(generator, figure.distribution)(figure.first, figure.second, draws)
        for name, figure in _SICK_SICKER.items()
    }


def sick_sicker_arrays(figures: dict[str, Floats]) -> tuple[Floats, Floats, Floats]:
    """Transitions [D, S, A, S], costs [D, S, A] and QALYs [D, S, A], from each parameter's D values."""
    f = SimpleNamespace(**{name: values[:, None] for name, values in figures.items()})
    healthy, sick, sicker, dead = range(4)
    on_a, on_b = np.array([[False, True, False, True], [False, False, True, True]])

    def chance(rate: Floats) -> Floats:
        return -np.expm1(-rate)

    p = np.zeros((len(f.death_rate), 4, 4, 4))
    p[:, healthy, :, sick] = chance(f.sickening_rate)
    p[:, sick, :, healthy] = chance(f.recovery_rate)
    p[:, sick, :, sicker] = chance(f.worsening_rate * np.where(on_b, f.worsening_ratio_on_b, 1))
    # Death comes first, and the other moves apply to survivors.
    for state, ratio in ((healthy, 1), (sick, f.death_ratio_sick), (sicker, f.death_ratio_sicker)):
        p[:, state, :, state] = 1 - p[:, state].sum(axis=-1)
        dies = chance(f.death_rate * ratio)
        p[:, state] *= 1 - dies[..., None]
        p[:, state, :, dead] = dies
    p[:, dead, :, dead] = 1
    p[:, [healthy, dead], 1:] = 0
    cost, quality = np.zeros((2, *p.shape[:3]))
    treatment = np.where(on_a, f.cost_a, 0) + np.where(on_b, f.cost_b, 0)
    cost[:, healthy], cost[:, sick], cost[:, sicker] = (
        f.cost_healthy,
        f.cost_sick + treatment,
        f.cost_sicker + treatment,
    )
    quality[:, healthy], quality[:, sicker] = f.quality_healthy, f.quality_sicker
    quality[:, sick] = np.where(on_a, f.quality_sick_on_a, f.quality_sick)
    return p, cost, quality
