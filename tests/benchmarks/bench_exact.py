"""Exact solutions without a horizon, beside QuantEcon."""

from math import inf

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

from simsets_core import from_quantecon, solve
from tests.benchmarks.bench_mdp import peak_megabytes
from tests.benchmarks.measure import Row, ratio, side_by_side

STATES = 20_000


def sparse_model(scattered):
    """A ring with two actions and three neighbours, or five actions with five next states anywhere."""
    rng = np.random.default_rng(0)
    state, action = np.divmod(np.arange((5 if scattered else 2) * STATES), 5 if scattered else 2)
    columns = (
        rng.integers(STATES, size=(state.size, 5)) if scattered else (state[:, None] + [-1, 1, 7]) % STATES
    )
    width = columns.shape[1]
    chances = rng.dirichlet(np.full(width, 2), state.size).ravel()
    q = sparse.csr_matrix((chances, columns.ravel(), width * np.arange(state.size + 1)), (state.size, STATES))
    return rng.normal(size=state.size), q, state, action


def compared(name, scattered, discount):
    rewards, q, state, action = sparse_model(scattered)
    mdp = from_quantecon(rewards, q, inf, s_indices=state, a_indices=action, discount=discount)
    peer = DiscreteDP(rewards, q, discount, state, action)
    # Policy iteration's factors fill in on the scattered model, and take minutes.
    methods = ["mpi", "vi"] if scattered else ["mpi", "vi", "pi"]
    calls = [lambda method=method: peer.solve(method, epsilon=1e-9, max_iter=10_000) for method in methods]
    assert np.abs(solve(mdp).values[0] - calls[0]().v).max() < 1e-8
    fastest = calls[np.argmin(side_by_side(*calls, repeats=3))]
    ours, exact, rough = side_by_side(lambda: solve(mdp), fastest, lambda: peer.solve("mpi"), repeats=9)
    title = f"No horizon, {name} of 20,000 states, discount {discount}"
    yield ratio(f"{title} / QuantEcon's fastest method, to 1e-9", ours, exact, at_most=1)
    yield ratio(f"{title} / QuantEcon's fastest method, to its default 1e-3", ours, rough)
    if scattered:
        detail = "one dense transition matrix would be 3,200 MB"
        yield Row(
            f"{title}, peak memory", peak_megabytes(lambda: solve(mdp)), "MB", at_most=100, detail=detail
        )


def rows():
    yield from compared("a ring", False, 0.95)
    yield from compared("a ring", False, 0.99)
    yield from compared("a scattered model", True, 0.95)
