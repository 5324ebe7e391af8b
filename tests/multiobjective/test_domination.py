import numpy as np
import pytest
from scipy.optimize import linprog

from simsets_core.multiobjective.domination import RULES, cloud_sets, dominated, pareto_front, undominated


def plainly_dominated(u, rivals, rule, delta):
    slack = delta if rule == "practical" else 0
    margin = delta if rule in ("strong", "practical") else 0
    if any(all(v >= u - slack) and any(v > u + margin) for v in rivals):
        return True
    if rule != "convex" or not len(rivals):
        return False
    weighting = linprog(np.zeros(len(u)), rivals - u, np.zeros(len(rivals)), np.ones((1, len(u))), [1])
    return not weighting.success


@pytest.mark.parametrize(
    ("points", "rule", "kept"),
    [
        ([(1, 9), (9, 1), (4.9, 4.9), (4.6, 4.6)], "convex", [1, 1, 0, 0]),
        ([(1, 9), (9, 1), (4.9, 4.9), (4.6, 4.6)], "pareto", [1, 1, 1, 0]),
        ([(4.9, 4.9), (3, 5.2), (1.8, 5.6), (4.6, 4.6)], "practical", [1, 0, 0, 1]),
        ([(4.9, 4.9), (3, 5.2), (1.8, 5.6), (4.6, 4.6)], "strong", [1, 1, 1, 1]),
        # The two states in Lizotte and Laber's slides (RLDM 2015).
        ([(9, 9), (2, 2)], "pareto", [1, 0]),
        ([(8, 1), (1, 8)], "pareto", [1, 1]),
        # A tie for best stays, unless only a weight of zero hides a loss.
        ([(0.1, 0.9), (0.9, 0.1), (0.3, 0.7), (0.9, 0)], "convex", [1, 1, 1, 0]),
    ],
)
def test_worked_examples(points, rule, kept):
    assert undominated(points, rule, 0.5).tolist() == kept
    sets = cloud_sets([[point] for point in points], rule, 0.5)
    assert sets.some.tolist() == sets.every.tolist() == kept


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("outcomes", [1, 2, 3])
def test_clouds_with_ties_equal_plain_loops(rule, outcomes):
    rng = np.random.default_rng(outcomes)
    for _ in range(25 if rule == "convex" else 100):
        clouds = [rng.integers(0, 7, (size, outcomes)) * 1.0 for size in (3, *rng.integers(0, 5, 3))]
        delta = rng.integers(0, 3, outcomes)
        sets = cloud_sets(clouds, rule, delta)
        for action, cloud in enumerate(clouds):
            rivals = np.concatenate(clouds[:action] + clouds[action + 1 :])
            clear = [not plainly_dominated(point, rivals, rule, delta) for point in cloud]
            assert sets.clear[action].tolist() == clear == (~dominated(cloud, rivals, rule, delta)).tolist()
            assert (sets.some[action], sets.every[action]) == (any(clear), bool(clear) and all(clear))
        assert sets.some.any() or rule == "practical"


@pytest.mark.parametrize("outcomes", [2, 3])
def test_the_front_holds_each_undominated_point_once(outcomes):
    for points in np.random.default_rng(0).integers(0, 6, (30, 25, outcomes)) * 1.0:
        expected = {tuple(point) for point in points[undominated(points)]}
        assert sorted(map(tuple, points[pareto_front(points)])) == sorted(expected)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([[(1, 2)], [(1, np.nan)]],), r"nan at \[1, 1\]"),
        (([[(1, 2)], [(1, 2, 3)]],), "same outcomes"),
        (([[(1, 2)]], "best"), "rule must be"),
        (([[(1, 2)]], "strong", [1, -1]), "thresholds"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        cloud_sets(*arguments)
