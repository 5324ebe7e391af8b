import tracemalloc

import numpy as np
import pytest
from scipy import stats

from simsets_core import FiniteMDP, SimulatorMDP, evaluate_policy, hoeffding_size, sbbi, sbmcc, sbpe
from simsets_core.sets.samplers.rare import RareCounts
from tests.models import as_simulator, random_arrays, random_mdp


@pytest.mark.parametrize("states", [2, 4])
def test_multinomial_and_one_at_a_time_agree_in_distribution(states):
    arrays, policy = random_arrays(1, states=states, actions=2, horizon=1)
    fast, slow = (
        sbpe(mdp, policy, 4000, 12, rng=3).samples for mdp in (FiniteMDP(**arrays), as_simulator(arrays))
    )
    for row in range(2 * states):
        means = [(samples.origin[row] + samples.offsets[row]).round(9) for samples in (fast, slow)]
        assert stats.ks_2samp(*means, method="asymp").pvalue > 1e-3
        assert (
            stats.ks_2samp(fast.variances[row].round(9), slow.variances[row].round(9), method="asymp").pvalue
            > 1e-3
        )


def test_a_simulator_and_its_finite_model_agree_over_several_epochs():
    arrays, policy = random_arrays(2, states=3, actions=2, horizon=3)
    models = FiniteMDP(**arrays, discount=0.9), as_simulator(arrays, 0.9)
    fast, slow = ([sbmcc(sbpe(mdp, policy, 10, 200, rng=seed)) for seed in range(200)] for mdp in models)
    for measure in (lambda sets: sets.value[0, 0, 0], lambda sets: sets.half_width[0, 0].max()):
        assert stats.ks_2samp(list(map(measure, fast)), list(map(measure, slow))).pvalue > 1e-3


@pytest.mark.parametrize("states", [4, 40])
def test_estimates_approach_the_exact_values(states):
    mdp, policy = random_mdp(0, discount=0.9, states=states, actions=3, horizon=4, awkward=True)
    run = sbpe(mdp, policy, batches=10, batch_size=10**9)
    assert run.value[mdp.allowed] == pytest.approx(evaluate_policy(mdp, policy)[mdp.allowed], abs=2e-3)
    assert np.isnan(run.value[~mdp.allowed]).all()


@pytest.mark.parametrize("simulated", [False, True])
@pytest.mark.parametrize("states", [2, 6])
def test_results_depend_on_neither_workers_nor_further_batches(simulated, states):
    arrays, policy = random_arrays(3, states=states, actions=3, horizon=2)
    mdp = as_simulator(arrays) if simulated else FiniteMDP(**arrays)
    for method in (
        lambda **how: sbpe(mdp, policy, 33, 50, 5, **how),
        lambda **how: sbbi(mdp, 33, 50, 5, **how),
    ):
        plain = sbmcc(method(workers=1))
        for options in ({"workers": 2}, {"curve_batches": 777}):
            other = sbmcc(method(**options))
            assert np.array_equal(plain.members, other.members)
            assert other.value == pytest.approx(plain.value, rel=1e-13)
            assert other.half_width == pytest.approx(plain.half_width, rel=1e-12)


def test_batches_longer_than_a_chunk_have_the_right_moments():
    mdp = SimulatorMDP(lambda t, s, a, omega: (np.zeros(omega.size, int), 1e9 + omega), 1, 1, 1)
    run = sbpe(mdp, [0], batches=3, batch_size=100_001)
    assert run.value.item() - 1e9 == pytest.approx(0.5, abs=0.003)
    assert run.samples.variances[0] == pytest.approx([1 / 12] * 3, rel=0.02)


def test_a_simulators_memory_is_flat_in_k():
    mdp = SimulatorMDP(lambda t, s, a, omega: (np.zeros(omega.size, int), omega), 1, 2, 1)
    peaks = []
    for batch_size in (100_000, 1_000_000):
        tracemalloc.start()
        sbpe(mdp, [0], batches=2, batch_size=batch_size)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


def test_a_random_terminal_reward_is_estimated_and_its_error_carried():
    def step(t, state, action, omega):
        return np.full(omega.size, action), np.zeros(omega.size)

    mdp = SimulatorMDP(step, 2, 2, 1, terminal=lambda state, omega: state - np.log1p(-omega))
    results = [sbmcc(sbpe(mdp, [0, 0], 30, 100, rng=seed)) for seed in range(300)]
    assert np.mean([sets.value[0, 0] for sets in results], axis=0) == pytest.approx([1, 2], abs=0.005)
    assert (
        np.mean([abs(sets.difference[0, 0, 1] - 1) <= sets.half_width[0, 0, 1] for sets in results]) >= 0.93
    )
    assert results[0].constant.all()
    assert "Taken as certain" in repr(results[0])


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (lambda n: (np.zeros(n - 1, int), np.zeros(n)), "next states of shape"),
        (lambda n: (np.zeros(n, int), 1.0), r"rewards of shape \(\)"),
        (lambda n: np.zeros(n), "must return a pair"),
        (lambda n: (np.zeros(n, int), np.where(np.arange(n) == 5, np.nan, 7)), "reward nan"),
        (lambda n: (np.zeros(n, int), np.full(n, -np.inf)), "reward -inf"),
        (lambda n: (np.full(n, 2), np.zeros(n)), "next state 2, out of range"),
        (lambda n: (np.full(n, -1), np.zeros(n)), "next state -1, out of range"),
        (lambda n: (np.full(n, 0.5), np.zeros(n)), "bad state"),
        (lambda n: (np.full(n, np.nan), np.zeros(n)), "bad state"),
    ],
)
def test_a_simulators_bad_output_is_named(output, message):
    mdp = SimulatorMDP(lambda t, s, a, omega: output(omega.size), 2, 2, 3)
    with pytest.raises(ValueError, match=rf"step\(t=2, state=0, action=0\).*{message}"):
        sbpe(mdp, [0, 0], 2, 10)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"batches": 1}, "batches .* from 2 to 100,000"),
        ({"batches": 100_001}, "batches .* from 2 to 100,000"),
        ({"batch_size": 1}, "batch_size .* from 2 to 1,000,000,000"),
        ({"batch_size": 10**9 + 1}, "batch_size .* from 2 to 1,000,000,000"),
        ({"batches": 100_000}, "GB of memory"),
        ({"rng": -1}, "rng must be"),
        ({"workers": 0}, "workers must be"),
        ({"policy": [0] * 9}, "policy has shape"),
        ({"policy": [0] * 9 + [6]}, r"policy\[9\] is 6"),
        ({"policy": [1] * 10}, r"policy\[2\] chooses an action that is not allowed"),
    ],
)
def test_bad_runs_are_refused_by_name(change, message):
    mdp, policy = random_mdp(0, states=10, horizon=40, awkward=True)
    with pytest.raises(ValueError, match=message):
        sbpe(mdp, **{"policy": policy} | change)


@pytest.mark.parametrize(("batches", "batch_size"), [(2, 2), (100_000, 2), (2, 10**9)])
def test_the_limits_themselves_are_accepted(batches, batch_size):
    mdp, policy = random_mdp(0, states=2, actions=2, horizon=2)
    for run in (sbpe(mdp, policy, batches, batch_size), sbbi(mdp, batches, batch_size)):
        for alpha in (1e-9, 0.5, 0.999):
            assert np.isfinite(sbmcc(run, alpha).half_width).all()


def test_hoeffding_size():
    # ln(2 / 0.05) / (2 × 0.01²) = 18,444.4
    assert hoeffding_size(1, beta=0.05, delta=0.01) == 18_445


@pytest.mark.parametrize(("size", "chances"), [(3, [0.1, 0.2, 0.7]), (12, [0, 0.05, 0.25, 0.7])])
def test_counts_of_rare_outcomes_are_exactly_multinomial(size, chances):
    """At sizes so small that Poisson counts alone would be far off."""
    counts = RareCounts(np.random.default_rng(0), np.array([chances]), size)(200_000)[:, 0].astype(int)
    seen, times = np.unique(counts, axis=0, return_counts=True)
    expected = 200_000 * stats.multinomial.pmf(np.c_[seen, size - seen.sum(axis=1)], size, chances)
    assert expected.min() > 0
    common = expected > 5
    assert stats.chi2.sf(((times - expected) ** 2 / expected)[common].sum(), common.sum()) > 0.001


@pytest.mark.parametrize("size", [10**5, 10**9])
def test_large_batches_of_rare_outcomes_have_the_exact_variance_for_any_number_of_batches(size):
    mdp = FiniteMDP(np.broadcast_to([0.05, 0.2, 0.75], (3, 1, 3)), np.broadcast_to([1, 1.1, 0], (3, 1, 3)), 1)
    many, few = (sbpe(mdp, [0] * 3, batches, size).samples.offsets for batches in (40_000, 30))
    np.testing.assert_allclose(many[:, :30], few, rtol=1e-12)
    assert many.var() * size == pytest.approx(0.05 + 0.2 * 1.21 - 0.27**2, rel=0.015)
