import tracemalloc
from math import inf

import numpy as np
import pytest

from simsets_core import (
    FiniteMDP,
    InputError,
    MixedPolicy,
    UncertainMDP,
    evaluate_policy,
    plausible_sets,
    sets_from_draws,
    solve,
)
from simsets_core.mdp.examples import uncertain_sick_sicker
from simsets_core.mdp.uncertain import evaluation

S, A, T = 4, 3, 5


def drawn(draws=60, timed=False, axes="sa", seed=0):
    """Some outcomes are missing from some draws, one action from all, and the last state is an end."""
    rng = np.random.default_rng(seed)
    p = rng.random((draws, T, S, A, S)) * (rng.random((draws, T, S, A, S)) < 0.7)
    p[..., -1] += 0.1
    p[:, :, -1, :, :-1] = 0
    p /= p.sum(axis=-1, keepdims=True)
    p[:, :, 1, 2] = 0
    r = rng.normal(size=(1, *p.shape[1:])) + 0.3 * rng.normal(size=p.shape)
    r[:, :, -1] = 0
    return p if timed else p[:, 0], r[:, *(slice(None) if axis in axes else 0 for axis in "tsan")]


def by_plain_loops(models, chances, alpha, margin):
    q = np.array([evaluate_policy(model, MixedPolicy(chances)) for model in models])
    expected = np.full((5, *q.shape[1:]), np.nan)
    for t, s in np.ndindex(q.shape[1:3]):
        actions = np.flatnonzero(models[0].allowed[t, s])
        values = q[:, t, s, actions]
        gain = values - (values @ chances[s, actions])[:, None]
        mean, sd = gain.mean(axis=0), gain.std(axis=0, ddof=1)
        largest = sorted(max((abs(row - mean)[sd > 0] / sd[sd > 0]), default=0) for row in gain)
        half_width = largest[int(np.ceil((1 - alpha) * (len(q) + 1))) - 1] * sd
        best = values == values.max(axis=1, keepdims=True)
        loss = (values.max(axis=1, keepdims=True) - values).mean(axis=0)
        chance = (best / best.sum(axis=1, keepdims=True)).mean(axis=0)
        expected[:, t, s, actions] = mean, half_width, chance, loss, abs(mean) <= half_width + margin
    return q, expected


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize(
    ("timed", "axes", "horizon", "discount"),
    [
        *((timed, axes, T, 0.9) for timed in (False, True) for axes in ("sa", "san", "tsa", "tsan")),
        (False, "sa", inf, 0.9999),
        (False, "san", inf, 1),
    ],
)
def test_every_form_of_draws_equals_plain_loops(timed, axes, horizon, discount, mixed, monkeypatch):
    monkeypatch.setattr(evaluation, "_NUMBERS_AT_ONCE", 2_000)
    p, r = drawn(timed=timed, axes=axes)
    terminal = np.random.default_rng(1).normal(size=(len(p), S)) * (horizon < inf)
    models = [FiniteMDP(p[d], r[d], horizon, discount, terminal[d]) for d in range(len(p))]
    chances = (
        np.array([[0.2, 0.3, 0.5], [0.5, 0.5, 0], [0, 1, 0], [1, 0, 0]]) if mixed else np.eye(A)[[2, 0, 1, 0]]
    )
    policy = MixedPolicy(chances) if mixed else chances.argmax(axis=1)
    q, expected = by_plain_loops(models, chances, 0.1, 0.2)
    from_draws = UncertainMDP.from_draws(p, r, horizon, discount, terminal)
    for sets in (
        plausible_sets(from_draws, policy, alpha=0.1, margin=0.2),
        plausible_sets(UncertainMDP.from_models(models), policy, alpha=0.1, margin=0.2, draws=5),
        sets_from_draws(models[0], policy, q, alpha=0.1, margin=0.2),
    ):
        found = [sets.difference, sets.half_width, sets.chance_best, sets.expected_loss]
        np.testing.assert_allclose(found, expected[:4], atol=1e-7)
        np.testing.assert_array_equal(sets.members, expected[4] == 1)
        np.testing.assert_allclose(sets.value, q.mean(axis=0), atol=1e-7)
    mean_rewards = np.mean([model.expected_rewards for model in models], axis=0)
    np.testing.assert_allclose(from_draws.mean.expected_rewards, mean_rewards, atol=1e-12)


def test_lists_of_outcomes_equal_arrays():
    p, r = drawn(axes="san")
    state, action, next_state = (index[::-1] for index in np.indices(p.shape[1:]).reshape(3, -1))
    added = np.random.default_rng(0).normal(size=(T, S, A))
    listed = UncertainMDP.from_outcomes(
        state=state,
        action=action,
        next_state=next_state,
        probability=p[:, state, action, next_state],
        reward=r[0, state, action, next_state],
        epoch_rewards=added,
        n_states=S,
        n_actions=A,
        horizon=T,
    )
    arrays = UncertainMDP.from_draws(p, r[:1, None] + added[..., None], T)
    np.testing.assert_allclose(plausible_sets(listed).half_width, plausible_sets(arrays).half_width)
    np.testing.assert_array_equal(listed.policy, solve(arrays.mean).policy)


def test_sick_sicker_leaves_both_treatments_plausible():
    """The reference's 1,000 draws gave 43% and -480 ± 5,500; the bounds are three of their standard errors."""
    sets = plausible_sets(uncertain_sick_sicker(4000).at(55_000))
    table = sets.to_frame("sick").query("epoch == 1").set_index("action")
    assert table.index[table.control].tolist() == ["B"]
    assert table.index[table.in_set].tolist() == ["B", "A and B"]
    assert table.chance_best["A and B"] == pytest.approx(0.43, abs=0.047)
    assert table.difference["A and B"] == pytest.approx(-480, abs=240)
    assert table.half_width["A and B"] == pytest.approx(5_500, abs=500)


def normal_rewards(draws, seed=0):
    rewards = np.zeros((draws, 1, 2))
    rewards[:, 0, 1] = np.random.default_rng(seed).standard_normal(draws)
    return UncertainMDP.from_draws(np.ones((1, 1, 2, 1)), rewards, 1)


def test_more_draws_do_not_shrink_the_half_width():
    for draws in (2_000, 100_000):
        assert plausible_sets(normal_rewards(draws), [0]).half_width[0, 0, 1] == pytest.approx(1.96, rel=0.05)


def test_a_handful_of_draws_still_covers_the_next_one():
    following = np.random.default_rng(1).standard_normal(300)
    sets = [plausible_sets(normal_rewards(4, seed), [0]) for seed in range(300)]
    assert (
        np.mean(
            [each.low[0, 0, 1] <= x <= each.high[0, 0, 1] for each, x in zip(sets, following, strict=True)]
        )
        > 0.92
    )


def test_draws_that_agree_give_exact_sets_and_share_a_tie():
    model = UncertainMDP.from_draws(np.ones((30, 1, 3, 1)), [[[0.3, 0.1 + 0.2, 0.2]]], 3)
    sets = plausible_sets(model, [0])
    assert (sets.half_width == 0).all()
    assert (sets.members == [True, True, False]).all()
    assert sets.chance_best[0, 0].tolist() == pytest.approx([0.5, 0.5, 0])


def test_memory_follows_the_compared_actions_and_progress_ends_at_one():
    counts = np.random.default_rng(0).poisson(1, (150, 2, 150))
    model, fractions = UncertainMDP.from_counts(counts, np.ones((150, 2)), 2), []
    tracemalloc.start()
    plausible_sets(model, draws=500, progress=fractions.append)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * counts.size * 8 / 3
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def altered(array, at, value):
    array = array.copy()
    array[at] = value
    return array


P, R = drawn(draws=3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: UncertainMDP.from_draws(P[0, 0], R[0], T), r"must be \[D, S, A, S\]"),
        (lambda: UncertainMDP.from_draws(P, R[0, 0], T), "first axis of draws"),
        (lambda: UncertainMDP.from_draws(P, R[:2], T), "rewards has 2 draws"),
        (lambda: UncertainMDP.from_draws(P[:1], R[:1], T), "at least 2 draws"),
        (
            lambda: UncertainMDP.from_draws(altered(P, (2, 0, 1), 0), R, T),
            "draw 3, state 0, action 1.* sums to 0",
        ),
        (lambda: UncertainMDP.from_draws(altered(P, (1, 0, 1, 0), np.nan), R, T), "draw 2.* holds nan"),
        (lambda: UncertainMDP.from_draws(P, altered(R, (1, 0, 1), inf), T), "rewards.*draw 2.* holds inf"),
        (lambda: UncertainMDP.from_draws(0 * P, R, T), "leaves no action"),
        (lambda: UncertainMDP.from_draws(P, R, inf, terminal=np.ones(S)), "terminal needs a horizon"),
        (lambda: plausible_sets(UncertainMDP.from_draws(P, R + 1, inf), [0] * S), "state 3 is not finite"),
        (
            lambda: UncertainMDP.from_models([FiniteMDP(P[0], R[0], T, d) for d in (1, 0.9)]),
            r"models\[1\].*discount",
        ),
        (lambda: UncertainMDP.from_models([]), "list of FiniteMDPs"),
        (lambda: plausible_sets(FiniteMDP(P[0], R[0], T)), "must be an UncertainMDP"),
        (lambda: evaluate_policy(UncertainMDP.from_draws(P, R, T), [0] * S), "plausible_sets"),
        (lambda: plausible_sets(normal_rewards(5), alpha=5), "alpha"),
        (lambda: plausible_sets(normal_rewards(5), margin=-1), "margin"),
        (
            lambda: plausible_sets(UncertainMDP.from_counts(100 * P[0], R[0], 1000), draws=10**6),
            "GB of memory",
        ),
        (lambda: sets_from_draws(normal_rewards(5), [0], np.full((5, 1, 1, 2), np.nan)), "must be finite"),
    ],
)
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()
