import itertools
import tracemalloc

import gymnasium
import numpy as np
import pytest
from scipy import sparse

from simsets_core import (
    FiniteMDP,
    budget_sets,
    evaluate_policy,
    from_gymnasium,
    from_mdptoolbox,
    from_quantecon,
    sbmcc,
    sbpe,
    solve,
)
from tests.models import FOREST_P, FOREST_R, icu_sepsis, random_arrays, random_mdp, sparse_chain

# Values in this file come from pymdptoolbox and QuantEcon.
FOREST_VALUES = [2.6973, 5.9373, 9.9373]
BY_STATE = FOREST_P.transpose(1, 0, 2)
BY_TRANSITION = np.repeat(FOREST_R.T[:, :, None], 3, axis=2)
PAIRS = {"s_indices": [0, 0, 1, 1, 2, 2], "a_indices": [0, 1] * 3}


@pytest.mark.parametrize(
    "build",
    [
        lambda **how: FiniteMDP(BY_STATE, FOREST_R, **how),
        lambda **how: FiniteMDP(BY_STATE.astype("float32"), FOREST_R.tolist(), **how),
        lambda **how: from_mdptoolbox(FOREST_P, FOREST_R, **how),
        lambda **how: from_mdptoolbox(FOREST_P, BY_TRANSITION, **how),
        lambda **how: from_mdptoolbox(
            list(map(sparse.csr_matrix, FOREST_P)), sparse.csr_matrix(FOREST_R), **how
        ),
        lambda **how: from_mdptoolbox(
            *([sparse.csr_matrix(m) for m in part] for part in (FOREST_P, BY_TRANSITION)), **how
        ),
        lambda **how: from_quantecon(FOREST_R, BY_STATE, **how),
        lambda **how: from_quantecon(FOREST_R.ravel(), BY_STATE.reshape(6, 3), **PAIRS, **how),
        lambda **how: from_quantecon(
            FOREST_R.ravel(), sparse.lil_matrix(BY_STATE.reshape(6, 3)), **PAIRS, **how
        ),
    ],
)
def test_the_forest_in_every_form(build):
    assert solve(build(horizon=3, discount=0.9)).values[0] == pytest.approx(FOREST_VALUES)


def test_unavailable_actions_in_other_packages_forms():
    p, r = FOREST_P.copy(), FOREST_R.copy()
    p[1, 0], r[0, 1] = 0, -np.inf
    for mdp in (from_mdptoolbox(p, [1, 2, 3], 2), from_quantecon(r, BY_STATE, 2)):
        assert mdp.allowed[0].tolist() == [[True, False], [True, True], [True, True]]
        assert np.isnan(evaluate_policy(mdp, [0, 0, 0])[:, 0, 1]).all()
        with pytest.raises(ValueError, match=r"policy\[0\] chooses an action that has no transitions"):
            evaluate_policy(mdp, [1, 0, 0])


@pytest.mark.parametrize(
    ("name", "value"), [("FrozenLake", 0.1991327008), ("Taxi", 7.93), ("CliffWalking", -13)]
)
def test_gymnasium(name, value):
    environment = gymnasium.make(
        max(key for key in gymnasium.registry if key.startswith(f"{name}-v"))
    ).unwrapped
    values = solve(from_gymnasium(environment.P, horizon=20)).values
    assert values[0, :-1] @ environment.initial_state_distrib == pytest.approx(value, abs=1e-9)


def test_icu_sepsis():
    mdp, start, clinicians = icu_sepsis()
    assert solve(mdp).values[0] @ start == pytest.approx(0.7922164101, abs=1e-9)
    assert evaluate_policy(mdp, clinicians)[0, range(716), clinicians] @ start == pytest.approx(
        0.7055648983, abs=1e-9
    )


def test_a_sparse_model_is_never_made_dense():
    tracemalloc.start()
    mdp, policy = sparse_chain(20_000, horizon=2)
    sets = sbmcc(sbpe(mdp, policy, batches=10, batch_size=100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sets.members.any(axis=-1).all()
    assert peak < 20_000**2 / 4


@pytest.mark.parametrize("seed", range(4))
def test_evaluation_equals_a_plain_loop(seed):
    arrays, policy = random_arrays(seed, states=4, actions=3, horizon=5, awkward=True)
    q = evaluate_policy(FiniteMDP(**arrays, discount=0.9), policy)
    value = arrays["terminal"]
    for t in reversed(range(5)):
        for s, a in itertools.product(range(4), range(3)):
            p, r = arrays["transitions"][t, s, a], arrays["rewards"][t, s, a]
            assert q[t, s, a] == pytest.approx(sum(p[n] * (r[n] + 0.9 * value[n]) for n in range(4)))
        value = q[t, range(4), policy[t]]


@pytest.mark.parametrize("seed", range(12))
def test_no_plan_inside_the_budget_sets_loses_more_than_the_budget(seed):
    mdp, policy = random_mdp(seed, discount=(1, 0.8)[seed % 2], states=2, actions=3, horizon=3)
    budget = (0, 0.5, 2)[seed % 3]
    members = budget_sets(mdp, policy, budget=budget).members
    assert np.take_along_axis(members, policy[..., None], axis=-1).all()

    def start_value(plan):
        return evaluate_policy(mdp, plan)[0, range(2), plan[0]]

    plans = itertools.product(*map(np.flatnonzero, members.reshape(6, 3)))
    values = np.array([start_value(np.reshape(plan, (3, 2))) for plan in plans])
    assert (values >= start_value(policy) - budget - 1e-10).all()
    assert solve(mdp, within=members, worst=True).values[0] == pytest.approx(values.min(axis=0))
    assert solve(mdp, within=members).values[0] == pytest.approx(values.max(axis=0))


def test_the_budget_is_shared_out_over_the_epochs():
    mdp = FiniteMDP(np.ones((1, 3, 1)), [[0, -1, -1.5]], horizon=2)
    assert budget_sets(mdp, [0], budget=2).members[:, 0].tolist() == [[True, True, False]] * 2


def altered(array, at, value):
    array = np.array(array, float)
    array[at] = value
    return array


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transitions": altered(BY_STATE, (1, 0, 2), 0.8)}, r"transitions\[1, 0\] .* sums to 0.9"),
        ({"transitions": altered(BY_STATE, (2, 1), [1.5, -0.5, 0])}, r"transitions\[2, 1\] .* holds -0.5"),
        ({"transitions": altered(BY_STATE, (0, 1, 1), np.nan)}, r"transitions\[0, 1\] .* holds nan"),
        ({"transitions": altered(BY_STATE, 1, 0)}, r"transitions\[1\] leaves no action"),
        ({"transitions": FOREST_P}, r"transitions has shape \(2, 3, 3\)"),
        ({"transitions": "text"}, "transitions must be"),
        ({"rewards": altered(FOREST_R, (2, 0), np.inf)}, r"rewards\[2, 0\] .* holds inf"),
        ({"rewards": [1, 2, 3]}, "rewards has shape"),
        ({"horizon": 0}, "horizon must be a whole number"),
        ({"horizon": 2.5}, "horizon must be a whole number"),
        ({"discount": 1.1}, "discount must be a number from 0 to 1"),
        ({"terminal": [0, np.nan, 0]}, r"terminal\[1\] is nan"),
        ({"allowed": [[1, 1], [0, 0], [1, 1]]}, r"allowed\[1\] leaves no action"),
        (
            {"transitions": altered(BY_STATE, (1, 1), 0), "allowed": np.ones((3, 2), bool)},
            r"transitions\[1, 1\] .* sums to 0",
        ),
        ({"state_labels": ["a", "a", "b"]}, "state_labels must hold 3 different"),
    ],
)
def test_bad_models_are_refused_by_name(change, message):
    with pytest.raises(ValueError, match=message):
        FiniteMDP(**{"transitions": BY_STATE, "rewards": FOREST_R, "horizon": 3} | change)
