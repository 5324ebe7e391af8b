"""Models that tests and benchmarks share."""

import math
from importlib.metadata import distribution

import numpy as np
from scipy import sparse

from simsets_core import (
    FiniteMDP,
    MixedPolicy,
    SimulatorMDP,
    evaluate_policy,
    from_quantecon,
    sbbi,
    sbmcc,
    sbpe,
    solve,
)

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


def simulator_of(mdp):
    """Any FiniteMDP as a simulator."""
    row, next_state, probability, reward = mdp.outcomes

    def step(t, state, action, omega):
        flat = ((0 if mdp.stationary else t) * mdp.n_states + state) * mdp.n_actions + action
        low, high = np.searchsorted(row, [flat, flat + 1])
        drawn = low + np.searchsorted(probability[low : high - 1].cumsum(), omega, side="right")
        return next_state[drawn], reward[drawn]

    return SimulatorMDP(
        step, mdp.n_states, mdp.n_actions, mdp.horizon, mdp.discount, mdp.terminal, mdp.allowed
    )


def rare_cost(chance, inherited=False):
    """One costly outcome. If `inherited`, it lies an epoch later, behind a choice that is certain."""
    p, r = np.zeros((2, 3, 2, 3))
    p[:, :, 2] = 1
    p[1, 0], r[1, 0, 0] = (chance, 0, 1 - chance), -1000
    p[0, 0] = (0, 1, 0)
    return FiniteMDP(p, r, 2 if inherited else 1), np.zeros(3, int)


def near_ties(horizon=20, arms=20, lead=0.0005):
    """Exploring is best from the start, but only if the best of many arms, all nearly alike, is then played."""
    start, settled, exploring = range(3)
    rows = [
        (start, 0, settled, 1, 0),
        (start, 1, exploring, 1, 0),
        (settled, 0, settled, 1, 0.5 + 0.9 * lead),
    ]
    for arm in range(arms):
        wins = 0.5 + (lead if arm == 0 else 0)
        rows += [(exploring, arm, exploring, wins, 1), (exploring, arm, exploring, 1 - wins, 0)]
    return from_rows(rows, horizon)


def from_rows(rows, horizon, **more):
    """From (state, action, next state, probability, reward)."""
    names = ("state", "action", "next_state", "probability", "reward")
    columns = dict(zip(names, np.array(rows, float).T, strict=True))
    n_states, n_actions = (int(columns[name].max()) + 1 for name in names[:2])
    return FiniteMDP.from_outcomes(**columns, n_states=n_states, n_actions=n_actions, horizon=horizon, **more)


def endless_mdp(seed, discount, states=5, actions=4, leaving=0.05):
    """Without a horizon. At a discount of 1 the last state is an end, reached with about the chance `leaving`."""
    rng = np.random.default_rng(seed)
    p = rng.dirichlet(np.full(states, 0.4), (states, actions))
    r = rng.normal(size=p.shape[:2])[..., None] + rng.normal(size=p.shape)
    if discount == 1:
        p[..., -1] = 0
        p *= (1 - leaving * rng.uniform(0.2, 1.8, (states, actions, 1))) / p.sum(axis=-1, keepdims=True)
        p[..., -1] = 1 - p.sum(axis=-1)
        p[-1], r[-1] = np.eye(states)[-1], 0
    return FiniteMDP(p, r, math.inf, discount), rng.integers(actions, size=states)


def random_mixture(mdp, seed=0):
    """A MixedPolicy that leaves some allowed actions out, and is certain in some states."""
    weights = np.random.default_rng(seed).random(mdp.shape) * mdp.allowed
    weights *= weights > 0.5 * weights.max(axis=-1, keepdims=True)
    return MixedPolicy(weights / weights.sum(axis=-1, keepdims=True))


def one_decision(rewards, actions):
    """A simulator with one state and epoch, from rewards(action, omega)."""
    return SimulatorMDP(lambda t, s, a, omega: (np.zeros(omega.size, int), rewards(a, omega)), 1, actions, 1)


def covered(mdp, policy, runs, simulated=None, alpha=0.05, quantile="calibrated", **size):
    """[runs, T, S]: whether all intervals held the exact differences; NaN without a comparison."""
    q = evaluate_policy(mdp, policy)
    if isinstance(policy, MixedPolicy):
        exact = q - np.nansum(q * policy.probabilities, axis=-1, keepdims=True)
    else:
        exact = q - np.take_along_axis(q, np.broadcast_to(policy, q.shape[:2])[..., None], axis=-1)
    held = []
    for seed in range(runs):
        sets = sbmcc(sbpe(simulated or mdp, policy, rng=seed, **size), alpha, quantile)
        held.append(~(np.abs(sets.difference - exact) > sets.half_width + 1e-10).any(axis=-1))
    return np.where(mdp.allowed.sum(axis=-1) > 1, held, np.nan)


def decision_results(simulator, exact, runs, **size):
    """For `one_decision` with control 0: how often all intervals hold `exact`, and how often all are settled."""
    results = [sbmcc(sbpe(simulator, [0], rng=seed, **size)) for seed in range(runs)]
    held = [(np.abs(sets.difference - exact) <= sets.half_width + 1e-10).all() for sets in results]
    return np.mean(held), np.mean([sets.settled.all() for sets in results])


def pareto_losses(actions, certain_control=False):
    """Pareto(1.5) losses, whose mean is 3 and whose variance is infinite, and the exact differences."""

    def rewards(action, omega):
        return (
            np.full(omega.size, -3.0) if certain_control and action == 0 else action - (1 - omega) ** (-2 / 3)
        )

    return one_decision(rewards, actions), np.arange(actions)


def rare_losses(chances):
    """Each action loses 1,000 with its own chance, and the exact differences."""
    chances = np.array(chances)
    simulator = one_decision(lambda action, omega: -1000.0 * (omega < chances[action]), chances.size)
    return simulator, -1000 * (chances - chances[0])


def optimum_kept(mdp, runs, simulated=None, **size):
    """[T, S]: how often the truly best action is in the near-optimal set."""
    best = solve(mdp).policy[..., None]
    sets = (sbmcc(sbbi(simulated or mdp, rng=seed, **size)) for seed in range(runs))
    return np.mean([np.take_along_axis(found.members, best, -1)[..., 0] for found in sets], axis=0)


def icu_sepsis(admissible_only=True, horizon=20):
    """The model of the package icu-sepsis, its start distribution and the clinicians' likeliest actions."""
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
    return FiniteMDP(p, r, horizon, allowed=allowed), start, clinicians.argmax(axis=-1)


def sparse_chain(states, horizon=5, discount=1.0):
    """A walk with three neighbours and two actions, and its optimal policy."""
    rng = np.random.default_rng(0)
    state, action = np.divmod(np.arange(2 * states), 2)
    columns = (state[:, None] + [-1, 1, 7]) % states
    q = sparse.csr_array(
        (rng.dirichlet([2, 2, 2], state.size).ravel(), columns.ravel(), 3 * np.arange(state.size + 1))
    )
    mdp = from_quantecon(
        rng.normal(size=state.size), q, horizon, discount=discount, s_indices=state, a_indices=action
    )
    return mdp, solve(mdp).policy
