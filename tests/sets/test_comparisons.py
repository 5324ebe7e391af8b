import math
import statistics

import numpy as np
import pytest

from simsets_core import FiniteMDP, half_width_curve, sbbi, sbmcc, sbpe, solve
from tests.models import as_simulator, covered, random_arrays, random_mdp, rare_cost


def paper_by_hand(means, variances, control, batch_size, alpha, one_sided):
    """Section 4 of Marrero (2022), for one epoch and state."""
    actions, batches = range(len(means)), range(len(means[0]))
    grand = [statistics.mean(means[a]) for a in actions]
    largest = []
    for b in batches:
        roots = [
            (means[control][b] - means[a][b] - (grand[control] - grand[a]))
            / math.sqrt((variances[control][b] + variances[a][b]) / batch_size)
            for a in actions
        ]
        largest.append(max(roots if one_sided else map(abs, roots)))
    d = next(x for i, x in enumerate(sorted(largest), 1) if i / len(batches) >= 1 - alpha - 1e-12)
    zeta = [statistics.variance(means[a]) for a in actions]
    widths = [d * math.sqrt((zeta[control] + zeta[a]) / len(batches)) * (a != control) for a in actions]
    gaps = [grand[control] - grand[a] for a in actions]
    return (
        d,
        widths,
        [(gap if one_sided else abs(gap)) <= width for gap, width in zip(gaps, widths, strict=True)],
    )


@pytest.mark.parametrize("one_sided", [False, True])
@pytest.mark.parametrize(("batches", "alpha"), [(20, 0.05), (37, 0.1), (10, 0.001), (50, 0.5)])
def test_published_equals_a_plain_reading_of_the_paper(batches, alpha, one_sided):
    mdp, policy = random_mdp(4, states=6, actions=4, horizon=2)
    run = sbbi(mdp, batches, 400) if one_sided else sbpe(mdp, policy, batches, 400)
    sets = sbmcc(run, alpha, quantile="published")
    means = (run.samples.origin[:, None] + run.samples.offsets).reshape(2, 6, 4, -1)
    variances = run.samples.variances.reshape(means.shape)
    for cell in np.ndindex(2, 6):
        d, widths, members = paper_by_hand(
            means[cell].tolist(), variances[cell].tolist(), run.policy[cell], 400, alpha, one_sided
        )
        assert sets.critical_value[cell] == pytest.approx(d)
        assert sets.half_width[cell] == pytest.approx(widths)
        assert sets.members[cell].tolist() == members


def test_published_reports_an_infinite_width_as_such():
    run = sbpe(*rare_cost(0.002), batches=300, batch_size=100)
    assert sbmcc(run, quantile="published").half_width[0, 1, 1] == np.inf
    assert np.isfinite(sbmcc(run).half_width).all()


# Dunnett's tables (1955, 1964) at infinite degrees of freedom and α = 0.05.
@pytest.mark.parametrize("quantile", ["published", "calibrated"])
@pytest.mark.parametrize(
    ("others", "two_sided", "one_sided"), [(1, 1.96, 1.64), (3, 2.35, 2.06), (9, 2.69, 2.42)]
)
def test_the_quantile_approaches_dunnetts(quantile, others, two_sided, one_sided):
    shape = (2, others + 1, 2)
    mdp = FiniteMDP(np.full(shape, 0.5), np.broadcast_to([0.0, 1.0], shape), horizon=1)
    for run, expected in (
        (sbpe(mdp, [0, 0], 40_000, 10**6), two_sided),
        (sbbi(mdp, 40_000, 10**6), one_sided),
    ):
        assert sbmcc(run, quantile=quantile).critical_value.mean() == pytest.approx(expected, abs=0.025)


@pytest.mark.parametrize("awkward", [False, True])
@pytest.mark.parametrize(("batches", "batch_size"), [(10, 100), (20, 5000), (100, 100)])
def test_coverage_holds_in_every_epoch_of_random_models(awkward, batches, batch_size):
    models = [random_mdp(seed, horizon=6, awkward=awkward) for seed in range(3)]
    held = np.concatenate(
        [covered(*model, runs=80, batches=batches, batch_size=batch_size) for model in models]
    )
    assert np.nanmean(held, axis=(0, 2)).min() >= 0.93


def test_the_published_intervals_miss_the_inherited_error():
    held = covered(*random_mdp(0), runs=30, quantile="published", batches=100, batch_size=1000)
    assert held[:, :4].mean() < 0.9


def test_coverage_holds_for_a_simulator():
    arrays, policy = random_arrays(5, states=4, actions=3, horizon=3, awkward=True)
    held = covered(FiniteMDP(**arrays), policy, 200, as_simulator(arrays), batches=20, batch_size=200)
    assert np.nanmean(held, axis=(0, 2)).min() >= 0.93


@pytest.mark.parametrize("inherited", [False, True])
@pytest.mark.parametrize(
    ("chance", "batches", "batch_size"),
    [(0.01, 5, 5), (0.005, 20, 10), (0.03, 20, 10), (2e-4, 1000, 100), (0.004, 1000, 100)],
)
def test_coverage_holds_for_a_rare_costly_outcome(inherited, chance, batches, batch_size):
    held = covered(*rare_cost(chance, inherited), runs=400, batches=batches, batch_size=batch_size)
    assert held[:, 0, 0 if inherited else 1].mean() >= 0.93


@pytest.mark.parametrize("quantile", ["published", "calibrated"])
@pytest.mark.parametrize("batches", [2, 10, 19, 120])
def test_a_smaller_alpha_never_narrows_an_interval(quantile, batches):
    mdp, policy = random_mdp(batches, horizon=3, awkward=True)
    for run in (sbpe(mdp, policy, batches, 50), sbbi(mdp, batches, 50)):
        widths = np.array(
            [sbmcc(run, alpha, quantile).half_width[mdp.allowed] for alpha in np.geomspace(0.9, 1e-4, 40)]
        )
        assert (widths[1:] >= widths[:-1] * (1 - 1e-9)).all()


def test_certain_actions_are_decided_by_their_difference_allowing_for_rounding():
    mdp = FiniteMDP(np.ones((1, 4, 1)), [[0.3, 0.1 + 0.2, 0.3001, 0.2999]], horizon=1)
    for quantile in ("published", "calibrated"):
        table = sbmcc(sbpe(mdp, [0], 10, 10), quantile=quantile).to_frame()
        assert table["status"].tolist() == ["control", "in set", "higher", "lower"]
        assert (table["half_width"] == 0).all()


@pytest.mark.parametrize("batches", [20, 100])
def test_the_best_action_is_in_the_near_optimal_set(batches):
    arrays, _ = random_arrays(6, horizon=5)
    arrays["rewards"] = arrays["rewards"] * 0.02 + np.linspace(-1, 1, 5) * 0.3
    mdp = FiniteMDP(**arrays)
    best = solve(mdp).policy[..., None]
    held = [
        np.take_along_axis(sbmcc(sbbi(mdp, batches, 10, rng=seed)).members, best, -1) for seed in range(80)
    ]
    assert np.mean(held, axis=(0, 2, 3)).min() >= 0.93


@pytest.mark.parametrize("batches", [10, 333, 700])
def test_the_curve_passes_through_the_reported_half_width(batches):
    mdp, policy = random_mdp(7, horizon=3)
    run = sbpe(mdp, policy, batches, 500, curve_batches=500)
    curve = half_width_curve(run, state=1, alpha=0.1).set_index("batches")["half_width"]
    assert curve[batches] == pytest.approx(sbmcc(run, 0.1).half_width[0, 1].max(), rel=1e-12)
    assert curve[500] < curve[50] < curve[10]


def test_results_use_the_users_labels():
    mdp = FiniteMDP(np.ones((1, 2, 1)), [[1, 1]], 2, state_labels=["open"], action_labels=["wait", "go"])
    sets = sbmcc(sbpe(mdp, [1], 2, 2))
    assert sets.to_frame()[["epoch", "state", "action", "control"]].values.tolist()[:2] == [
        [1, "open", "wait", False],
        [1, "open", "go", True],
    ]
    assert "wait, go" in repr(sets)
