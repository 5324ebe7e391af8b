"""Two small models from outside medicine."""

import math

import numpy as np

from simsets_core.mdp.finite import FiniteMDP


def ticket_pricing(horizon: int = 12, discount: float = 1.0) -> FiniteMDP:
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


def shop_stock(horizon: int = 8, discount: float = 1.0) -> FiniteMDP:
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
