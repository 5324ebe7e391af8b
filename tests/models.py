"""Models that tests and benchmarks share."""

from importlib.metadata import distribution

import numpy as np
from scipy import sparse

from simsets_core import FiniteMDP, SimulatorMDP, evaluate_policy, from_quantecon, sbmcc, sbpe, solve

FOREST_P = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
FOREST_R = np.array([[0.0, 0], [0, 1], [4, 2]])


def random_arrays(seed, states=5, actions=6, horizon=12, awkward=False):
    """`awkward` adds skewed and negative rewards, a tie, a certain outcome, an absorbing state and a lone action."""
    rng = np.random.default_rng(seed)
    p = rng.dirichlet(np.full(states, 0.4), (horizon, states, actions))
    r = rng.normal(size=p.shape[:3])[..., None] + 0.1 * rng.normal(size=p.shape)
    allowed = np.ones(p.shape[:3], bool)
    if awkward:
        r = -np.exp(1.5 * rng.normal(size=p.shape)) + 1
        p[:, :, 1], r[:, :, 1] = p[:, :, 0], r[:, :, 0]
        p[:, 1, 2] = np.eye(states)[2]
        p[:, -1], r[:, -1] = np.eye(states)[-1], 0
        allowed[:, 2, 1:] = False
    policy = (rng.random(allowed.shape) * allowed).argmax(axis=-1)
    terminal = rng.normal(size=states) * (np.arange(states) < states - awkward)
    return {
        "transitions": p,
        "rewards": r,
        "horizon": horizon,
        "terminal": terminal,
        "allowed": allowed,
    }, policy


def random_mdp(seed, discount=1.0, **shape):
    arrays, policy = random_arrays(seed, **shape)
    return FiniteMDP(**arrays, discount=discount), policy


def as_simulator(arrays, discount=1.0):
    """The same model, drawn one transition at a time."""
    cumulative, rewards = arrays["transitions"].cumsum(axis=-1), arrays["rewards"]

    def step(t, state, action, omega):
        next_states = np.searchsorted(cumulative[t, state, action, :-1], omega, side="right")
        return next_states, rewards[t, state, action][next_states]

    horizon, states, actions = arrays["allowed"].shape
    return SimulatorMDP(step, states, actions, horizon, discount, arrays["terminal"], arrays["allowed"])


def rare_cost(chance, inherited=False):
    """One costly outcome. If `inherited`, it lies an epoch later, behind a choice that is certain."""
    p, r = np.zeros((2, 3, 2, 3))
    p[:, :, 2] = 1
    p[1, 0], r[1, 0, 0] = (chance, 0, 1 - chance), -1000
    p[0, 0] = (0, 1, 0)
    return FiniteMDP(p, r, 2 if inherited else 1), np.zeros(3, int)


def covered(mdp, policy, runs, simulated=None, alpha=0.05, quantile="calibrated", **size):
    """[runs, T, S]: whether all intervals held the exact differences; NaN without a comparison."""
    q = evaluate_policy(mdp, policy)
    exact = q - np.take_along_axis(q, np.broadcast_to(policy, q.shape[:2])[..., None], axis=-1)
    held = []
    for seed in range(runs):
        sets = sbmcc(sbpe(simulated or mdp, policy, rng=seed, **size), alpha, quantile)
        held.append(~(np.abs(sets.difference - exact) > sets.half_width + 1e-10).any(axis=-1))
    return np.where(mdp.allowed.sum(axis=-1) > 1, held, np.nan)


def icu_sepsis(admissible_only=True):
    """The model of the package icu-sepsis at horizon 20, its start distribution and the clinicians' policy."""
    folder = (
        next(file for file in distribution("icu-sepsis").files if file.name == "dynamics.npz").locate().parent
    )
    with np.load(folder / "dynamics.npz") as arrays:
        p, r, start, clinicians = (arrays[name] for name in ("tx_mat", "r_mat", "d_0", "expert_policy"))
    allowed = np.ones(p.shape[:2], bool)
    if admissible_only:
        allowed[:] = False
        for state, line in enumerate((folder / "admissible_actions.txt").read_text().splitlines()[1:]):
            allowed[state, list(map(int, line.split()))] = True
    return FiniteMDP(p, r, 20, allowed=allowed), start, clinicians.argmax(axis=-1)


def sparse_chain(states, horizon=5):
    """A walk with three neighbours and two actions, and its optimal policy."""
    rng = np.random.default_rng(0)
    state, action = np.divmod(np.arange(2 * states), 2)
    columns = (state[:, None] + [-1, 1, 7]) % states
    q = sparse.csr_array(
        (rng.dirichlet([2, 2, 2], state.size).ravel(), columns.ravel(), 3 * np.arange(state.size + 1))
    )
    mdp = from_quantecon(rng.normal(size=state.size), q, horizon, s_indices=state, a_indices=action)
    return mdp, solve(mdp).policy
