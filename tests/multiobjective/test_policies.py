import numpy as np
import pytest

from simsets_core.multiobjective import TooManyPolicies, feature_consistent_policies
from simsets_core.multiobjective.policies.cone_search import many_action_cells
from simsets_core.multiobjective.policies.listing import list_policies
from simsets_core.multiobjective.policies.walk import greedy_labels
from tests.policies import as_set, by_brute_force, by_integer_program, random_problem


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(
    ("patients", "actions", "terms", "screened"),
    [
        (12, 2, 2, 0),
        (12, 2, 3, 0.3),
        (9, 2, 6, 0.5),
        (12, 3, 1, 0.2),
        (10, 3, 2, 0.5),
        (12, 4, 2, 0.7),
        (5, 4, 1, 0),
    ],
)
def test_the_search_equals_brute_force(patients, actions, terms, screened, tied):
    for seed in range(2):
        features, allowed = random_problem(seed, patients, actions, terms, tied, screened)
        found = feature_consistent_policies(features, allowed)
        assert as_set(found) == by_brute_force(features, allowed)
        assert len(found) == len(as_set(found))


@pytest.mark.parametrize("terms", [2, 3, 4])
def test_both_searches_agree_on_many_tied_problems(terms):
    for seed in range(25):
        features, allowed = random_problem(seed, 16, terms=terms, tied=True, screened=0.3)
        by_solver = greedy_labels(features, np.array(list(many_action_cells(features, allowed))))
        assert as_set(feature_consistent_policies(features, allowed)) == as_set(by_solver)


@pytest.mark.parametrize(("patients", "columns", "count"), [(12, 3, 134), (100, 3, 9_902), (40, 4, 19_840)])
def test_covers_counts(patients, columns, count):
    assert len(as_set(feature_consistent_policies(*random_problem(0, patients, terms=columns - 1)))) == count


@pytest.mark.parametrize(("patients", "actions", "screened"), [(25, 2, 0.4), (10, 3, 0.6)])
def test_the_search_equals_the_integer_program(patients, actions, screened):
    features, allowed = random_problem(1, patients, actions, screened=screened)
    found = as_set(feature_consistent_policies(features, allowed))
    assert len(found) >= 10
    assert found == set(by_integer_program(features, allowed))


@pytest.mark.parametrize("actions", [2, 3])
def test_units_and_repeated_columns_change_nothing(actions):
    features, allowed = random_problem(2, 14, actions, screened=0.4)
    awkward = np.c_[features * [1, 1e6, 1e-6] + [0, 3e8, 1e-3], features[:, 1]]
    assert as_set(feature_consistent_policies(awkward, allowed)) == as_set(
        feature_consistent_policies(features, allowed)
    )


def test_no_policy_may_be_consistent():
    alternating = np.eye(2, dtype=bool)[[0, 1, 0]]
    assert feature_consistent_policies([[1, 0], [1, 1], [1, 2]], alternating).shape == (0, 3)


@pytest.mark.parametrize("actions", [2, 3])
def test_past_the_budget_it_refuses_or_samples_real_policies(actions):
    features, allowed = random_problem(3, 14, actions, screened=0.1)
    every = as_set(feature_consistent_policies(features, allowed))
    assert len(feature_consistent_policies(features, allowed, budget=len(every))) == len(every)
    with pytest.raises(TooManyPolicies, match="raise budget"):
        feature_consistent_policies(features, allowed, budget=len(every) - 1)
    rng = np.random.default_rng(0)
    sample, complete = list_policies(features, allowed, 10, rng, starts=rng.normal(size=(200, actions, 3)))
    assert not complete
    assert as_set(sample) <= every


@pytest.mark.parametrize(
    ("features", "allowed", "words"),
    [
        ([1, 2], [[1, 1]], "features has shape"),
        ([[1, np.nan]], [[1, 1]], r"features\[0, 1\]"),
        ([[1, 2]], [[1, 1], [1, 1]], "allowed has shape"),
        ([[1, 2], [1, 3]], [[1, 1], [0, 0]], r"allowed\[1\] has no action"),
    ],
)
def test_bad_input_is_named(features, allowed, words):
    with pytest.raises(ValueError, match=words):
        feature_consistent_policies(features, allowed)
