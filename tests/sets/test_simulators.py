import numpy as np
import pytest

from simsets_core import InputError, SimulatorMDP, Study, evaluate_policy, sbbi, sbmcc, sbpe
from tests.models import (
    covered,
    decision_results,
    from_rows,
    one_decision,
    pareto_losses,
    random_mdp,
    random_mixture,
    rare_losses,
    simulator_of,
)

SIZE = {"batches": 50, "batch_size": 200}


@pytest.mark.parametrize(("actions", "certain_control"), [(2, True), (2, False), (5, False)])
def test_losses_with_a_heavy_tail_are_covered_and_not_settled(actions, certain_control):
    coverage, settled = decision_results(*pareto_losses(actions, certain_control), 150, **SIZE)
    assert coverage >= 0.93
    assert settled <= 0.02


@pytest.mark.parametrize("common_draws", [False, True])
@pytest.mark.parametrize("expected", [[3] * 10, [0, 2, 5], [30, 3], [100, 130], [1000, 1002]])
def test_rare_losses_and_rare_differences_are_covered(expected, common_draws):
    losses = rare_losses(np.array(expected) / 10_000)
    assert decision_results(*losses, 100, common_draws=common_draws, **SIZE)[0] >= 0.93


def test_a_result_says_where_a_few_draws_carry_the_variance():
    simulator = one_decision(lambda a, omega: omega - 5 * a - 1000 * (omega < 5e-4) * (a == 2), 3)
    sets = sbmcc(sbpe(simulator, [0], **SIZE))
    assert sets.to_frame()[["status", "settled", "fragile"]].values.tolist() == [
        ["control", True, False],
        ["lower", True, False],
        ["lower", False, True],
    ]
    assert "Not settled, since a few draws carry their variance: 1 of" in repr(sets)
    assert sbmcc(sbpe(simulator, [0], 50, 20_000)).settled.all()


def test_a_heavy_tail_in_a_later_epoch_is_covered_and_not_settled():
    def terminal(state, omega):
        return 3 - (1 - omega) ** (-2 / 3) if state else omega - 0.5

    simulator = SimulatorMDP(
        lambda t, s, a, omega: (np.full(omega.size, a), 0 * omega), 2, 2, 1, terminal=terminal
    )
    results = [sbmcc(sbpe(simulator, [0, 0], rng=seed, **SIZE), margin=100) for seed in range(150)]
    assert np.mean([sets.low[0, 0, 1] <= 0 <= sets.high[0, 0, 1] for sets in results]) >= 0.93
    assert np.mean([sets.settled[0, 0, 1] for sets in results]) <= 0.02


def test_well_behaved_draws_pay_little_for_that_care():
    sets = sbmcc(sbpe(one_decision(lambda a, omega: omega, 2), [0], 1000, 100), margin=0.01)
    assert sets.half_width[0, 0, 1] == pytest.approx(
        sets.critical_value.item() * (2 / 12 / 10**5) ** 0.5, rel=0.01
    )
    assert sets.settled.all()


OWN = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("rewards", "message"),
    [
        (lambda a, omega: OWN.random(omega.size), "different results for the same omega"),
        (lambda a, omega: omega - (OWN.random(omega.size) < 0.003), "different results for the same omega"),
        (lambda a, omega: np.random.default_rng(1).random(omega.size), "every batch would be alike"),
    ],
)
def test_a_simulator_with_randomness_of_its_own_is_refused(rewards, message):
    with pytest.raises(InputError, match=rf"step\(t=0, state=0, action=0\) gave .*{message}"):
        sbpe(one_decision(rewards, 1), [0])


def test_a_simulator_may_seed_from_omega_overwrite_it_or_need_none():
    def seeded(action, omega):
        return np.random.default_rng(int(omega[0] * 2**53)).random(omega.size)

    for rewards in (
        seeded,
        lambda a, omega: np.subtract(1, omega, out=omega),
        lambda a, omega: 0 * omega + 0.5,
    ):
        run = sbpe(one_decision(rewards, 2), [0], common_draws=True, **SIZE)
        assert run.value[0, 0, 0] == run.value[0, 0, 1] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("mixed", [False, True])
def test_coverage_holds_in_every_epoch_with_common_draws(mixed):
    mdp, policy = random_mdp(1, states=4, actions=3, horizon=3, awkward=True)
    control = random_mixture(mdp) if mixed else policy
    held = covered(mdp, control, 60, simulator_of(mdp), common_draws=True, **SIZE)
    assert np.nanmean(held, axis=(0, 2)).min() >= 0.93


def test_common_draws_give_the_variance_of_the_difference():
    simulator = one_decision(lambda a, omega: (10 + a) * omega, 2)
    for run in (
        sbpe(simulator, [0], 2000, 500, common_draws=True),
        sbbi(simulator, 2000, 500, common_draws=True),
    ):
        sets = sbmcc(run)
        normal = 1.645 if run.optimised else 1.96
        assert sets.half_width.max() == pytest.approx(normal * (1 / 12 / 10**6) ** 0.5, rel=0.07)
        assert "common draws" in sets.description


def test_common_draws_depend_on_neither_workers_nor_further_batches():
    mdp, _ = random_mdp(3, states=3, actions=3, horizon=2)
    plain, *others = (
        sbmcc(sbpe(simulator_of(mdp), random_mixture(mdp), 33, 50, common_draws=True, **options))
        for options in ({}, {"workers": 2}, {"curve_batches": 777})
    )
    for other in others:
        assert other.half_width == pytest.approx(plain.half_width, rel=1e-12)
        assert other.value == pytest.approx(plain.value, rel=1e-12)


def test_a_difference_that_varies_only_by_rounding_is_settled():
    simulator = one_decision(
        lambda a, omega: np.where(omega < 0.001, 0.3 + 0.1 * a, omega // 0.5 + 0.1 * a), 2
    )
    run = sbpe(simulator, [0], common_draws=True, **SIZE)
    assert run.samples.variances[1].any()
    assert sbmcc(run, margin=0.2).settled.all()


def test_common_draws_are_refused_for_a_known_model_and_the_published_quantile():
    with pytest.raises(InputError, match="published quantile assumes independent draws"):
        sbmcc(
            sbpe(one_decision(lambda a, omega: omega, 2), [0], 2, 2, common_draws=True), quantile="published"
        )
    with pytest.raises(InputError, match="common_draws is for a SimulatorMDP"):
        sbpe(*random_mdp(0), common_draws=True)


def machine(state, action, rng):
    wears = rng.random() < (0.3 if action == "run" else 0.1) or (state, action) == ("worn", "run")
    return "worn" if wears else "new", rng.normal(10 if state == "new" else 5) - (action == "service")


def test_a_plain_step_is_drawn_one_transition_at_a_time_in_its_own_labels():
    rows = [(0, 0, 1, 0.3, 10), (0, 0, 0, 0.7, 10), (1, 0, 1, 1, 5)]
    rows += [(s, 1, after, chance, 9 - 5 * s) for s in (0, 1) for after, chance in ((0, 0.9), (1, 0.1))]
    exact = evaluate_policy(from_rows(rows, 2), [0, 1])
    simulator = SimulatorMDP.from_step(machine, ["new", "worn"], ["run", "service"], horizon=2)
    policy = {"new": "run", "worn": "service"}
    apart, common = (sbmcc(sbpe(simulator, policy, 40, 100, common_draws=how)) for how in (False, True))
    for sets in (apart, common):
        assert sets.value == pytest.approx(exact, abs=0.15)
    assert common.difference[1, 0, 1] == pytest.approx(-1)
    assert common.half_width[1, 0, 1] < apart.half_width[1, 0, 1] / 3
    assert common.summary("new")["control"].tolist() == ["run", "run"]
    assert np.array_equal(sbpe(simulator, policy, 40, 100, workers=2).value, apart.value)


def test_a_plain_steps_draws_are_uniform_and_independent():
    drawn = []

    def step(state, action, rng):
        drawn.append(rng.random(3))
        return 0, 0

    sbpe(SimulatorMDP.from_step(step, 1, 1, 1), [0], 2, 10_000)
    assert np.mean(drawn, axis=0) == pytest.approx([0.5] * 3, abs=0.01)
    assert np.cov(np.transpose(drawn)) == pytest.approx(np.eye(3) / 12, abs=0.003)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda s, a, rng: ("wron", 1), r"step\('new', 0, rng\) returned \('wron', 1\).*'new', 'worn'"),
        (lambda s, a, rng: "new", "Return a pair"),
        (lambda s, a, rng: ("new", None), "and a number"),
        (lambda s, a, rng: ("new", np.nan), "reward nan"),
        (lambda s, a, rng: ("new", OWN.random()), "Take all randomness from rng"),
        (None, "step must be a function"),
    ],
)
def test_a_plain_steps_faults_are_named(step, message):
    with pytest.raises(InputError, match=message):
        sbpe(SimulatorMDP.from_step(step, ["new", "worn"], 1, 1), [0, 0], 2, 2)


def test_a_simulators_size_is_found_from_small_runs_and_common_draws_shrink_it():
    calls = []

    def rewards(action, omega):
        calls.append(omega.size)
        return (10 + action) * omega - action / 2

    apart, common = (
        Study(one_decision(rewards, 2), [0], batches=50, common_draws=how).size_for(margin=0.1)
        for how in (False, True)
    )
    assert common.batches * common.batch_size < apart.batches * apart.batch_size / 10
    assert sum(calls) < 2 * 50 * 10_000


@pytest.mark.parametrize("common_draws", [False, True])
def test_one_actions_common_huge_penalty_widens_no_other_interval(common_draws):
    simulator = one_decision(lambda a, omega: [100 + omega, 10 + omega, -1e12 * (omega < 0.3)][a], 3)
    sets = sbmcc(sbpe(simulator, [0], common_draws=common_draws, **SIZE))
    assert sets.members[0, 0].tolist() == [True, False, False]
    assert sets.half_width[0, 0, 1] < 0.02


def test_a_plain_step_is_called_thousands_of_times_by_default_and_not_millions():
    plain = SimulatorMDP.from_step(lambda state, action, rng: (0, rng.random()), 1, 2, 1)
    for sized in (sbpe(plain, [0]), Study(plain, [0])):
        assert (sized.batches, sized.batch_size) == (30, 100)
    assert sbpe(plain, [0], 5).batch_size == 100


def test_size_for_looks_further_when_a_small_run_of_a_plain_step_saw_nothing_random():
    rare = SimulatorMDP.from_step(
        lambda state, action, rng: (0, action and -float(rng.random() < 2e-5)), 1, 2, 1
    )
    assert not sbmcc(sbpe(rare, [0])).half_width.any()
    assert Study(rare, [0]).size_for(1e-4).half_width > 0
