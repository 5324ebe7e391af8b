"""Episodes of known models, and how often plausible sets from them hold the truth."""

from math import inf

import numpy as np
import pandas as pd

from simsets_core import FiniteMDP, MixedPolicy, UncertainMDP, evaluate_policy, plausible_sets
from simsets_core.mdp.policies import policy_mean
from tests.mdp.published import icu_arrays


def episodes(p, r, behaviour, start, count, rng, *, ends=(), longest=10_000, noise=0.0):
    """A log of `count` episodes, each until one of the states `ends` or for `longest` steps."""
    moves, choices = p.cumsum(axis=-1), behaviour.cumsum(axis=-1)
    episode, state, steps = np.arange(count), rng.choice(len(start), count, p=start), []
    while episode.size and len(steps) < longest:
        action = (rng.random((state.size, 1)) > choices[state, :-1]).sum(axis=1)
        following = (rng.random((state.size, 1)) > moves[state, action, :-1]).sum(axis=1)
        reward = r[state, action, following] + noise * rng.standard_normal(state.size)
        steps.append(
            {"episode": episode, "state": state, "action": action, "reward": reward, "next_state": following}
        )
        going = ~np.isin(following, ends)
        episode, state = episode[going], following[going]
    return pd.DataFrame({name: np.concatenate([step[name] for step in steps]) for name in steps[0]})


def counted(log, shape):
    counts = np.zeros(shape)
    np.add.at(counts, (log.state, log.action, log.next_state), 1)
    return counts


def held(sets, truth):
    """For each epoch and state with an uncertain comparison, whether all its intervals hold the truth."""
    q = evaluate_policy(truth, sets.policy)
    missed = abs(q - policy_mean(q, sets.policy)[..., None] - sets.difference) > sets.half_width + 1e-9
    return ~missed.any(axis=-1)[(sets.half_width > 0).any(axis=-1)]


def random_model_coverage(source, count, seeds, *, horizon=8, draws=1000, states=8, actions=4):
    """From "counts", with known rewards and a fixed control; or from a "log", with noisy rewards and its behaviour.

    Without a horizon there is no discount, and the last state is an end.
    """
    results = []
    for seed in seeds:
        rng = np.random.default_rng([seed, count])
        p = rng.dirichlet(np.full(states, 0.4), (states, actions))
        r = rng.normal(size=(states, actions, 1)) + 0.5 * rng.normal(size=p.shape)
        ends = [states - 1] if horizon == inf else []
        p[ends], r[ends] = np.eye(states)[-1], 0
        behaviour, start = rng.dirichlet(np.full(actions, 2), states), np.eye(states)[0]
        frame = {"horizon": horizon, "discount": 1 if ends else 0.95}
        noise, longest = (1 if source == "log" else 0), (200 if ends else horizon)
        log = episodes(p, r, behaviour, start, count, rng, ends=ends, longest=longest, noise=noise)
        if source == "log":
            model, policy = (
                UncertainMDP.from_log(log, **frame, state_labels=range(states), action_labels=range(actions)),
                None,
            )
        else:
            model, policy = (
                UncertainMDP.from_counts(counted(log, p.shape), r, **frame),
                rng.integers(actions, size=states),
            )
        results.append(held(plausible_sets(model, policy, draws=draws, rng=seed), FiniteMDP(p, r, **frame)))
    return np.concatenate(results).mean()


def icu_from_a_log(count=20_000, seed=0):
    """The model that a log of the clinicians' policy gives, and the true one."""
    p, r, start, clinicians = icu_arrays()
    log = episodes(
        p,
        r,
        MixedPolicy(clinicians).probabilities,
        start,
        count,
        np.random.default_rng(seed),
        ends=[713, 714],
    )
    return UncertainMDP.from_log(log, inf, state_labels=range(716), action_labels=range(25)), FiniteMDP(
        p, r, inf
    )
