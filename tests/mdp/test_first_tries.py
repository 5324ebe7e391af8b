"""What a newcomer writes first either works, or is told the mend."""

from math import inf

import numpy as np
import pytest
from scipy import sparse

from simsets_core import FiniteMDP, InputError, UncertainMDP, evaluate_policy, plausible_sets, solve
from simsets_core.mdp import linear

RNG = np.random.default_rng(0)
P, R = RNG.dirichlet(np.ones(4), (4, 2)), RNG.normal(size=(4, 2))
MDP = FiniteMDP(P, R, inf, 0.9)


def test_a_solution_goes_where_a_policy_goes():
    np.testing.assert_allclose(evaluate_policy(MDP, solve(MDP)), solve(MDP).action_values)


def test_lists_of_outcomes_tell_the_models_size():
    state, action, next_state = np.nonzero(P)
    lists = {"state": state, "action": action, "next_state": next_state, "reward": R[state, action]}
    lists |= {"horizon": inf, "discount": 0.9}
    listed = FiniteMDP.from_outcomes(**lists, probability=P.ravel())
    np.testing.assert_allclose(solve(listed).values, solve(MDP).values)
    assert UncertainMDP.from_outcomes(**lists, probability=[P.ravel()] * 2).shape == (1, 4, 2)
    assert UncertainMDP.from_outcome_counts(**lists, count=P.ravel(), action_labels="abc").shape == (1, 4, 3)


def test_an_array_that_is_alike_in_every_draw_needs_no_axis_of_draws():
    p, r = RNG.dirichlet(np.ones(4), (30, 4, 2)), RNG.normal(size=(30, 4, 2))
    for bare, full in [((P, r), (P[None], r)), ((p, R), (p, R[None]))]:
        found = (plausible_sets(UncertainMDP.from_draws(*arrays, 3)).half_width for arrays in (bare, full))
        np.testing.assert_array_equal(*found)


@pytest.mark.parametrize(
    ("call", "mend"),
    [
        (lambda: FiniteMDP(P, R, None), "math.inf"),
        (lambda: FiniteMDP(P.swapaxes(0, 1), R, 3), "swapaxes"),
        (lambda: evaluate_policy(MDP, np.full((4, 2), 0.5)), "MixedPolicy"),
    ],
)
def test_a_near_miss_is_told_its_mend(call, mend):
    with pytest.raises(InputError, match=mend):
        call()


@pytest.mark.parametrize("scattered", [False, True])
def test_a_long_queue_is_factored_once_for_all_batches_and_a_scattered_model_never(scattered):
    size = 8000
    state, name = np.arange(size).repeat(3), RNG.permutation(size)
    near = (state + np.tile([-1, 1, -size], size)).clip(0, size - 1)  # the third goes back to the start
    following = RNG.integers(size, size=state.size) if scattered else near
    matrix = sparse.csr_array((np.full(state.size, 0.33), (name[state], name[following])), (size, size))
    totals, rhs = linear.Totals(matrix), RNG.normal(size=(size, 2))
    found = totals(rhs)
    np.testing.assert_allclose(found, rhs + matrix @ found, atol=1e-10)
    assert ("_factors" in vars(totals)) != scattered
