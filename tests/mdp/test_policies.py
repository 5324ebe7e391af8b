import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from simsets_core import (
    FiniteMDP,
    InputError,
    MixedPolicy,
    UncertainMDP,
    budget_sets,
    evaluate_policy,
    from_mdptoolbox,
    occupancy,
    solve,
)
from tests.models import FOREST_P, FOREST_R, random_arrays

MACHINE = FiniteMDP(
    [[[0.7, 0.3, 0], [1, 0, 0]], [[0, 0.8, 0.2], [0.6, 0.4, 0]], [[0, 0, 1], [0, 0, 0]]],
    [[10, 7], [5, 2], [0, 0]],
    horizon=4,
    state_labels=["good", "worn", "scrapped"],
    action_labels=["run", "service"],
)


@pytest.mark.parametrize("seed", range(4))
def test_a_mixed_policy_and_its_occupancy_equal_plain_loops(seed):
    arrays, _ = random_arrays(seed, states=4, actions=3, horizon=5)
    p, r = arrays["transitions"], arrays["rewards"]
    rng = np.random.default_rng(seed)
    chances, start = rng.dirichlet(np.ones(3), (5, 4)), rng.dirichlet(np.ones(4))
    mdp = FiniteMDP(**arrays, discount=0.9)
    q, value = evaluate_policy(mdp, MixedPolicy(chances)), arrays["terminal"]
    for t in reversed(range(5)):
        assert q[t] == pytest.approx((p[t] * (r[t] + 0.9 * value)).sum(axis=-1))
        value = (chances[t] * q[t]).sum(axis=-1)
    expected = np.zeros((6, 4))
    expected[0] = start
    for t, s, a in np.ndindex(5, 4, 3):
        expected[t + 1] += expected[t, s] * chances[t, s, a] * p[t, s, a]
    there = occupancy(mdp, MixedPolicy(chances), start)
    assert there == pytest.approx(expected)
    earned = np.einsum("t,ts,tsa,tsa", 0.9 ** np.arange(5), there[:-1], chances, mdp.expected_rewards)
    assert earned + 0.9**5 * there[-1] @ mdp.terminal == pytest.approx(start @ value)


@pytest.mark.parametrize("seed", range(6))
def test_a_budget_holds_against_a_mixed_policy(seed):
    mdp = FiniteMDP(**random_arrays(seed, states=3, actions=3, horizon=4)[0])
    chances = np.random.default_rng(seed).dirichlet(np.ones(3), 3)
    value = (evaluate_policy(mdp, MixedPolicy(chances)) * chances).sum(axis=-1)
    members = budget_sets(mdp, MixedPolicy(chances), seed / 4).members
    assert (solve(mdp, within=members, worst=True).values >= value - seed / 4 - 1e-10).all()


@pytest.mark.parametrize(
    "policy",
    [
        ["run", "service", "run"],
        np.array([["run", "service", "run"]] * 4),
        {"worn": "service", "good": "run"},
        {1: 1, 0: 0},
        pd.Series({"worn": "service", "good": "run"}),
        pd.Series([0, 1, 0]),
        {"good": {"run": 1.0}, "worn": "service"},
        MixedPolicy([[1, 0], [0, 1], [0, 0]]),
    ],
)
def test_a_policy_in_every_form(policy):
    np.testing.assert_allclose(evaluate_policy(MACHINE, policy), evaluate_policy(MACHINE, [0, 1, 0]))


def test_one_label_is_that_action_wherever_there_is_a_choice():
    np.testing.assert_array_equal(evaluate_policy(MACHINE, "service"), evaluate_policy(MACHINE, [1, 1, 0]))


@pytest.mark.parametrize("start", ["worn", 1, np.int64(1), [0, 1, 0], {"worn": 1}])
def test_a_start_in_every_form(start):
    assert occupancy(MACHINE, "run", start)[:2].tolist() == [[0, 1, 0], [0, 0.8, 0.2]]


def test_terminal_values_by_label():
    options = {"horizon": 1, "terminal": {"b": 7}, "state_labels": ["a", "b"]}
    p, r = np.full((2, 2, 1, 2), 0.5), np.zeros((2, 2, 1))
    for mdp in (FiniteMDP(p[0], r[0], **options), UncertainMDP.from_draws(p, r, **options).mean):
        assert mdp.terminal.tolist() == [0, 7]


def test_numbers_are_indices_in_an_array_and_labels_in_a_mapping():
    mdp = FiniteMDP(np.ones((1, 2, 1)), [[3, 5]], 2, state_labels=[7], action_labels=[1, 0])
    assert [evaluate_policy(mdp, policy)[0, 0, 0] for policy in ([0], {7: 0}, ["0"])] == [6, 8, 8]
    assert (mdp.state_index("7"), mdp.action_index(1)) == (0, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: evaluate_policy(MACHINE, {"good": "run", "wron": "run"}),
            "no state 'wron'. Did you mean 'worn'",
        ),
        (lambda: evaluate_policy(MACHINE, "sell"), "no action 'sell'. Use 'run', 'service'"),
        (lambda: evaluate_policy(MACHINE, {"good": "run"}), "no action for state 'worn'"),
        (
            lambda: evaluate_policy(MACHINE, {"good": {"run": 0.5}, "worn": "run"}),
            r"policy\['good'\] sums to 0.5",
        ),
        (lambda: evaluate_policy(MACHINE, MixedPolicy(np.full((3, 2), 0.5))), "'scrapped', action 'service'"),
        (
            lambda: evaluate_policy(MACHINE, MixedPolicy([[1, 0], [0, 0], [1, 0]])),
            "no action a chance .state 'worn'",
        ),
        (lambda: evaluate_policy(MACHINE, MixedPolicy([[1, 0]])), "probabilities has shape"),
        (lambda: evaluate_policy(MACHINE, None), "policy"),
        (lambda: MixedPolicy([[0.5, 0.6]]), r"probabilities\[0\] sums to 1.1"),
        (lambda: MixedPolicy([[1.5, -0.5]]), r"probabilities\[0, 1\] is -0.5"),
        (lambda: occupancy(MACHINE, "run", [0.5, 0, 0]), "start sums to 0.5"),
        (lambda: occupancy(MACHINE, "run", 3), "state must be a whole number from 0 to 2"),
    ],
)
def test_bad_policies_and_starts_are_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("timed", "axes"), list(itertools.product([False, True], ["sa", "san", "tsa", "tsan"]))
)
def test_rewards_and_transitions_each_may_change_with_the_epoch(timed, axes):
    arrays, policy = random_arrays(0, states=4, actions=3, horizon=5)
    p = arrays["transitions"] if timed else arrays["transitions"][0]
    r = arrays["rewards"][tuple(slice(None) if axis in axes else slice(1) for axis in "tsan")]
    whole = FiniteMDP(np.broadcast_to(p, (5, 4, 3, 4)), np.broadcast_to(r, (5, 4, 3, 4)), 5)
    np.testing.assert_array_equal(
        evaluate_policy(FiniteMDP(p, r.squeeze(), 5), policy), evaluate_policy(whole, policy)
    )


def test_a_list_of_outcomes_takes_rewards_by_epoch():
    lists = {"state": [0], "action": [0], "next_state": [0], "probability": [1], "reward": [10]}
    mdp = FiniteMDP.from_outcomes(
        **lists, n_states=1, n_actions=1, horizon=3, epoch_rewards=[[[1]], [[2]], [[4]]]
    )
    assert solve(mdp).values.ravel().tolist() == [37, 26, 14]


def test_allowed_actions_that_change_do_not_multiply_the_outcomes():
    allowed = np.random.default_rng(0).random((520, 100, 2)) < [1, 0.5]
    tracemalloc.start()
    budget_sets(
        FiniteMDP(np.full((100, 2, 100), 0.01), np.ones((100, 2)), 520, allowed=allowed), [0] * 100, 1
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * allowed.size


def test_too_many_outcomes_are_refused_before_they_are_listed():
    with pytest.raises(InputError, match="93,600,000 outcomes"):
        FiniteMDP(np.full((300, 2, 300), 1 / 300), np.ones((520, 300, 2)), 520)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_pymdptoolbox_rewards_as_a_numpy_matrix():
    matrices = [np.matrix(matrix) for matrix in FOREST_P]
    mdp = from_mdptoolbox(matrices, np.matrix(FOREST_R), 3, discount=0.9)
    assert solve(mdp).values[0] == pytest.approx([2.6973, 5.9373, 9.9373])
    assert solve(from_mdptoolbox(matrices, np.matrix([1, 2, 3]), 1)).values.tolist() == [[1, 2, 3]]


@pytest.mark.parametrize(("horizon", "discount"), [(3, 1), (np.inf, 0.9)])
def test_a_huge_penalty_elsewhere_lets_no_worse_action_into_a_budget_set(horizon, discount):
    """Careful, sloppy, and a step into an infeasible state."""
    p = np.zeros((2, 3, 2))
    p[0, :2, 0] = p[0, 2, 1] = p[1, 0, 1] = 1
    mdp = FiniteMDP(p, [[100, 10, 0], [-1e15, 0, 0]], horizon, discount)
    assert (budget_sets(mdp, [0, 0], 0).members[:, 0] == [True, False, False]).all()


def test_a_tie_that_rounding_breaks_stays_a_tie():
    p = np.zeros((4, 2, 4))
    p[0, 0, 1] = p[0, 1, 3] = p[1, 0, 2] = p[2, 0, 3] = p[3, 0, 3] = 1
    mdp = FiniteMDP(p, [[-0.3, 0], [0.1, 0], [0.2, 0], [0, 0]], 3)
    assert evaluate_policy(mdp, [0] * 4)[0, 0, 0] > 0
    assert budget_sets(mdp, [0] * 4, 0).members[0, 0].all()
