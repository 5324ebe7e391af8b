import itertools
import tracemalloc
from math import inf

import numpy as np
import pytest
from scipy import sparse

from simsets_core import (
    FiniteMDP,
    InputError,
    MixedPolicy,
    budget_sets,
    evaluate_policy,
    from_gymnasium,
    from_mdptoolbox,
    from_quantecon,
    occupancy,
    solve,
)
from simsets_core.mdp.endless import Chain
from tests.mdp.published import icu_arrays, toy_text
from tests.models import FOREST_P, FOREST_R


def test_the_forest_equals_pymdptoolbox():
    solution = solve(from_mdptoolbox(FOREST_P, FOREST_R, inf, discount=0.9))
    assert solution.action_values.shape == (1, 3, 2)
    assert solution.values[0] == pytest.approx([26.244, 29.484, 33.484], abs=1e-10)


def test_icu_sepsis_equals_its_paper():
    p, r, start, clinicians = icu_arrays()
    mdp = FiniteMDP(p, r, inf)
    q = evaluate_policy(mdp, MixedPolicy(clinicians))
    assert (q[0] * clinicians).sum(axis=-1) @ start == pytest.approx(0.7818, abs=5e-5)
    assert solve(mdp).values[0] @ start == pytest.approx(0.8751, abs=5e-5)


@pytest.mark.parametrize(("name", "value"), [("FrozenLake", 14 / 17), ("Taxi", 7.93), ("CliffWalking", -13)])
def test_episodes_that_end_need_no_discount(name, value):
    environment = toy_text(name)
    mdp = from_gymnasium(environment.P, inf)
    solution = solve(mdp)
    assert solution.values[0, :-1] @ environment.initial_state_distrib == pytest.approx(value, abs=1e-9)
    assert evaluate_policy(mdp, solution.policy) == pytest.approx(solution.action_values, nan_ok=True)
    for budget in (0, 0.05, 3):
        members = budget_sets(mdp, solution.policy, budget).members
        assert (solve(mdp, within=members, worst=True).values >= solution.values - budget - 1e-9).all()


def small_model(seed, discount):
    """Three live states with few outcomes each, so that loops, free ones too, are common."""
    rng = np.random.default_rng(seed)
    p = np.zeros((4, 3, 4))
    for s, a in np.ndindex(3, 3):
        np.add.at(p[s, a], rng.integers(4, size=rng.integers(1, 3)), 1)
    p[:3, 0, 3] += 1
    p[3, :, 3] = 1
    p /= p.sum(axis=-1, keepdims=True)
    r = -rng.integers(0, 3, (4, 3, 1)) * (rng.random((4, 3, 1)) < 0.5) * np.ones(4)
    r[:3, :, 3] = rng.integers(-4, 5, (3, 3))
    r[3] = 0
    return FiniteMDP(p, r, inf, discount), p, (p * r).sum(axis=-1)


def summed(p, r, discount, chances):
    """The first 2^22 epochs' rewards, by doubling."""
    moves, total = discount * np.einsum("sa,san->sn", chances, p), (chances * r).sum(axis=-1)
    for _ in range(22):
        total, moves = total + moves @ total, moves @ moves
    return total


@pytest.mark.parametrize("discount", [0, 0.9, 0.9999, 1])
@pytest.mark.parametrize("seed", range(25))
def test_small_models_equal_a_search_of_every_policy(seed, discount):
    mdp, p, r = small_model(seed, discount)
    plans = np.array([(*plan, 0) for plan in itertools.product(range(3), repeat=3)])
    values = np.array([summed(p, r, discount, np.eye(3)[plan]) for plan in plans])
    best = solve(mdp)
    assert best.values[0] == pytest.approx(values.max(axis=0), abs=1e-7)
    assert summed(p, r, discount, np.eye(3)[best.policy[0]]) == pytest.approx(best.values[0], abs=1e-7)
    chances = np.random.default_rng(seed).dirichlet(np.ones(3), 4)
    for policy, value in (
        (best.policy, best.values[0]),
        (MixedPolicy(chances), summed(p, r, discount, chances)),
    ):
        narrower = np.zeros((4, 3), bool)
        for budget in (0, 0.7, 5):
            members = budget_sets(mdp, policy, budget).members[0]
            inside = members[range(4), plans].all(axis=1)
            assert inside.any()
            assert (values[inside] >= value - budget - 1e-7).all()
            assert (members >= narrower).all()
            narrower = members


def test_a_budget_goes_further_than_its_share_of_each_step():
    """The loss can be suffered once only."""
    p = np.zeros((2, 3, 2))
    p[..., 1] = 1
    mdp = FiniteMDP(p, [[0, -1, -3], [0, 0, 0]], inf, 0.99)
    assert budget_sets(mdp, [0, 0], 2).members[0, 0].tolist() == [True, True, False]


def large_model(kind, states, discount, penalty=None):
    rng = np.random.default_rng(0)
    state, action = np.divmod(np.arange(2 * states), 2)
    nearby = (state[:, None] + [-1, 1, 7]) % states
    columns = nearby if kind == "ring" else rng.integers(states, size=nearby.shape)
    rewards = rng.normal(size=state.size)
    if penalty:
        columns[columns == 0], columns[:2], rewards[:2] = 1, 0, penalty
    q = sparse.csr_array(
        (rng.dirichlet([2, 2, 2], state.size).ravel(), columns.ravel(), 3 * np.arange(state.size + 1)),
        (state.size, states),
    )
    return from_quantecon(rewards, q, inf, s_indices=state, a_indices=action, discount=discount), q, rewards


@pytest.mark.parametrize("discount", [0.95, 0.9999])
@pytest.mark.parametrize("kind", ["ring", "scattered"])
def test_a_large_model_meets_bellmans_equation_and_stays_sparse(kind, discount):
    mdp, q, rewards = large_model(kind, 20_000, discount)
    tracemalloc.start()
    values = solve(mdp).values[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    backed_up = (rewards + discount * (q @ values)).reshape(-1, 2).max(axis=1)
    assert np.abs(backed_up - values).max() < 1e-11 * np.abs(values).max()


@pytest.mark.parametrize(("kind", "states"), [("ring", 100), ("ring", 600), ("scattered", 600)])
def test_a_huge_penalty_in_one_state_costs_the_others_no_precision(kind, states):
    huge, plain = (solve(large_model(kind, states, 0.99, penalty)[0]).values[0] for penalty in (-1e15, -1))
    assert huge[1:] == pytest.approx(plain[1:], rel=1e-9)


@pytest.mark.parametrize("states", [30, 2_100])
def test_a_chain_totals_many_columns_at_once(states):
    mdp, q, _ = large_model("scattered", states, 0.99)
    rhs = np.random.default_rng(1).normal(size=(states, 3))
    total = Chain(mdp, np.zeros((1, states), int)).total(rhs)
    assert total - 0.99 * (q[::2] @ total) == pytest.approx(rhs, abs=1e-9)


LOOP = np.array([[[1, 0], [0, 1]], [[0, 1], [0, 1]]])
NAMES = {"state_labels": ["working", "retired"]}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: evaluate_policy(FiniteMDP(LOOP, [[1, 5], [0, 0]], inf, **NAMES), [0, 0]),
            "'working' is not finite",
        ),
        (
            lambda: solve(FiniteMDP(LOOP, [[1, -5], [0, 0]], inf, **NAMES)),
            "'working' is not finite.*the best policy",
        ),
        (lambda: solve(FiniteMDP(LOOP, [[-1, 5], [0, 0]], inf), worst=True), "the worst policy"),
        (
            lambda: solve(FiniteMDP(LOOP, [[0, 5], [-1, -1]], inf, **NAMES)),
            "'retired' is not finite.*every policy",
        ),
        (lambda: FiniteMDP(LOOP, np.zeros((2, 2)), inf, terminal=[1, 0]), "terminal needs a horizon"),
        (lambda: FiniteMDP([LOOP, LOOP], np.zeros((2, 2)), inf), "changes with the epoch needs a horizon"),
        (lambda: occupancy(FiniteMDP(LOOP, np.zeros((2, 2)), inf), [0, 0], 0), "occupancy needs a horizon"),
        (lambda: FiniteMDP(LOOP, np.zeros((2, 2)), -inf), "horizon must be"),
    ],
)
def test_what_needs_a_horizon_is_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()
