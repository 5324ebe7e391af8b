import math

import numpy as np
import pytest

from simsets_core import (
    FiniteMDP,
    InputError,
    MixedPolicy,
    SimulatorMDP,
    Study,
    evaluate_policy,
    from_mdptoolbox,
    half_width_curve,
    sbbi,
    sbmcc,
    sbpe,
    value_range,
)
from simsets_core.sets.comparisons import sets_by_batches
from simsets_core.sets.result import MIXED
from tests.models import (
    FOREST_P,
    FOREST_R,
    covered,
    endless_mdp,
    from_rows,
    random_mdp,
    random_mixture,
    simulator_of,
    sparse_chain,
)


def test_the_forests_estimates_approach_its_published_values():
    run = sbpe(from_mdptoolbox(FOREST_P, FOREST_R, math.inf, discount=0.9), [0, 0, 0], 100, 10**9)
    assert run.value[0, :, 0] == pytest.approx([26.244, 29.484, 33.484], abs=1e-3)


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize(
    ("discount", "batches", "batch_size"), [(0.9, 10, 100), (0.9999, 100, 1000), (1, 30, 100)]
)
def test_coverage_holds_without_a_horizon(discount, batches, batch_size, mixed):
    held = []
    for seed in range(3):
        mdp, policy = endless_mdp(seed, discount)
        control = random_mixture(mdp, seed) if mixed else policy
        held.append(covered(mdp, control, 40, batches=batches, batch_size=batch_size))
    assert 0.93 <= np.nanmean(held) <= 0.995


@pytest.mark.parametrize(("discount", "chance"), [(1, 0.0005), (0.9999, 0.003), (0.9999, 0.03)])
def test_coverage_holds_when_a_state_is_seldom_left(discount, chance):
    # Waiting earns nothing until a rare prize, which some runs never draw.
    rows = [(0, 0, 0, 1 - chance, 0), (0, 0, 1, chance, 100), (0, 1, 1, 1, 50), (1, 0, 1, 1, 0)]
    held = covered(from_rows(rows, math.inf, discount=discount), [0, 0], 400, batches=20, batch_size=50)
    assert np.nanmean(held) >= 0.93


def test_the_controls_estimate_is_a_fixed_point_of_its_own_draws():
    # V = 1 + 0.9 f V, where f is the share of draws that stayed: a whole number of the 150.
    mdp = from_rows([(0, 0, 0, 0.5, 1), (0, 0, 1, 0.5, 1), (1, 0, 1, 1, 0)], math.inf, discount=0.9)
    value = sbpe(mdp, [0, 0], 30, 5, curve_batches=90).value[0, 0, 0]
    stayed = 150 * (value - 1) / (0.9 * value)
    assert stayed == pytest.approx(round(stayed), abs=1e-9)
    assert stayed != pytest.approx(75)


def test_without_a_horizon_results_depend_on_neither_workers_nor_further_batches():
    mdp, policy = endless_mdp(1, 0.99, states=40)
    plain = sbmcc(sbpe(mdp, policy, 33, 50))
    for options in ({"workers": 2}, {"curve_batches": 200}):
        other = sbmcc(sbpe(mdp, policy, 33, 50, **options))
        assert other.value == pytest.approx(plain.value, rel=1e-12)
        assert other.half_width == pytest.approx(plain.half_width, rel=1e-9)


def test_a_large_sparse_model_is_simulated_without_a_horizon():
    mdp, policy = sparse_chain(3000, math.inf, discount=0.95)
    assert np.nanmean(covered(mdp, policy, 1, batches=10, batch_size=1000)) >= 0.93


def test_what_needs_a_horizon_is_refused_by_name():
    mdp, _ = endless_mdp(0, 1)
    for call, name in (
        (lambda: sbbi(mdp), "sbbi"),
        (lambda: SimulatorMDP(print, 2, 2, math.inf), "SimulatorMDP"),
        (lambda: value_range(mdp), "Hoeffding"),
    ):
        with pytest.raises(InputError, match=f"{name}.* needs a horizon"):
            call()
    assert value_range(from_mdptoolbox(FOREST_P, FOREST_R, math.inf, discount=0.9)) == pytest.approx(40)


def test_a_policy_that_never_ends_or_is_never_seen_to_is_refused():
    with pytest.raises(InputError, match="not finite"):
        sbpe(from_rows([(0, 0, 0, 1, 1)], math.inf), [0])
    seldom = from_rows([(0, 0, 0, 1 - 1e-7, 1), (0, 0, 1, 1e-7, 1), (1, 0, 1, 1, 0)], math.inf)
    with pytest.raises(InputError, match=r"never seen to end.*Raise batch_size"):
        sbpe(seldom, [0, 0], 10, 10)


@pytest.mark.parametrize("awkward", [False, True])
@pytest.mark.parametrize(("batches", "batch_size"), [(10, 100), (100, 1000)])
def test_coverage_holds_in_every_epoch_with_a_mixed_control(awkward, batches, batch_size):
    models = [random_mdp(seed, horizon=4, awkward=awkward)[0] for seed in range(3)]
    held = [covered(mdp, random_mixture(mdp), 50, batches=batches, batch_size=batch_size) for mdp in models]
    assert np.nanmean(np.concatenate(held), axis=(0, 2)).min() >= 0.93


def test_a_mixed_controls_half_width_follows_the_variance_of_each_contrast():
    shape, spread, weights = (2, 3, 2), np.array([1.0, 2, 4]), np.array([0.7, 0.3, 0])
    mdp = FiniteMDP(np.full(shape, 0.5), np.broadcast_to(spread[:, None] * [-1, 1], shape), horizon=1)
    sets = sbmcc(sbpe(mdp, MixedPolicy([weights] * 2), 100, 10**6))
    deviation = np.sqrt((np.eye(3) - weights) ** 2 @ spread**2 / 10**8)
    assert sets.half_width[0, 0] == pytest.approx(sets.critical_value[0, 0] * deviation, rel=1e-3)


@pytest.mark.parametrize("simulated", [False, True])
def test_a_mixture_that_is_certain_equals_the_plain_policy(simulated):
    mdp, policy = random_mdp(2, horizon=3, awkward=True)
    model = simulator_of(mdp) if simulated else mdp
    plain, mixed = (sbmcc(sbpe(model, how, 20, 50)) for how in (policy, MixedPolicy(np.eye(6)[policy])))
    assert plain.to_frame().equals(mixed.to_frame())


def test_with_a_mixed_control_a_set_can_be_empty():
    mdp = FiniteMDP(np.ones((1, 2, 1)), [[0, 1]], 1, state_labels=["ward"], action_labels=["wait", "treat"])
    sets = sbmcc(sbpe(mdp, {"ward": {"wait": 0.25, "treat": 0.75}}, 2, 2))
    table = sets.to_frame("ward")
    assert table["difference"].tolist() == table["exact_difference"].tolist() == [-0.75, 0.25]
    assert table["status"].tolist() == ["lower", "higher"]
    assert not table["control"].any()
    assert sets.control.tolist() == [[MIXED]]
    assert sets.summary("ward")[["control", "set"]].values.tolist() == [["mixed", ""]]


def test_curves_stages_and_studies_take_labels_no_horizon_and_a_mixture():
    labels = {"state_labels": ["young", "middle", "old"], "action_labels": ["wait", "cut"]}
    mdp = FiniteMDP(FOREST_P.swapaxes(0, 1), FOREST_R, math.inf, 0.9, **labels)
    policy = MixedPolicy([[0.5, 0.5], [0.8, 0.2], [1, 0]])
    run = sbpe(mdp, policy, 50, 1000)
    sets, study = sbmcc(run, margin=3), Study(mdp, policy, "middle", margin=3, batches=50, batch_size=1000)
    assert sets.exact_value == pytest.approx(evaluate_policy(mdp, policy))
    width = pytest.approx(sets.half_width[0, 1].max())
    assert half_width_curve(run, "middle")["half_width"].iloc[-1] == width
    assert sets_by_batches(run, "middle").largest_half_width[-1] == width
    assert study.by_batches([50])["half_width"][0] == width
    assert study.by_alpha([0.05])["set_size"][0] == sets.members[0, 1].sum() == 1
    assert study.membership(5)["share"].tolist() == [1, 0]
    assert study.coverage(60)["coverage"][0] >= 0.9
    with pytest.raises(InputError, match=r"no state .midle.*Did you mean .middle"):
        sets.to_frame("midle")
