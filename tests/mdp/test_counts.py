from math import inf

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simsets_core import InputError, MixedPolicy, UncertainMDP, plausible_sets
from simsets_core.mdp.uncertain import CAUSAL_CAVEAT, evaluation
from tests.mdp.logged import held, icu_from_a_log, random_model_coverage


def log_of(*kinds):
    """Each kind is (state, action, reward, next state, how often)."""
    rows = [kind[:4] for kind in kinds for _ in range(kind[4])]
    return pd.DataFrame(rows, columns=["state", "action", "reward", "next_state"]).assign(
        episode=range(len(rows))
    )


CLINIC = log_of(
    ("ill", "wait", 1, "well", 600),
    ("ill", "wait", 0, "dead", 400),
    ("ill", "treat", 1, "well", 1600),
    ("ill", "treat", 0, "dead", 400),
    ("ill", "operate", 1, "well", 9),
)


@pytest.mark.parametrize("horizon", [1, inf])
def test_two_proportions_get_the_textbook_interval(horizon):
    sets = plausible_sets(UncertainMDP.from_log(CLINIC, horizon), "wait", draws=20_000)
    table = sets.to_frame("ill").set_index("action")
    assert table.difference["treat"] == pytest.approx(0.2, abs=0.002)
    assert table.half_width["treat"] == pytest.approx(1.96 * np.sqrt(0.24 / 1000 + 0.16 / 2000), rel=0.03)
    assert table.status.tolist() == ["control", "higher", "too few data"]
    assert table.loc["operate", ["difference", "half_width", "chance_best", "expected_loss"]].isna().all()
    assert not table.in_set["operate"]
    assert CAUSAL_CAVEAT in repr(sets)


def test_the_default_control_is_the_logged_behaviour():
    model = UncertainMDP.from_log(CLINIC, inf)
    assert model.ended.tolist() == [False, True, True]
    assert model.policy.probabilities[0, 0] == pytest.approx(np.array([1000, 2000, 9]) / 3009)
    shares = MixedPolicy([np.array([1000, 2000, 9]) / 3009, [0, 0, 0], [1 / 3] * 3])
    np.testing.assert_allclose(plausible_sets(model).difference, plausible_sets(model, shares).difference)


def test_nothing_is_compared_with_a_control_that_has_too_few_data():
    model = UncertainMDP.from_log(CLINIC, inf, action_labels=["wait", "treat", "operate", "pray"])
    for policy in ("operate", "pray"):
        assert set(plausible_sets(model, policy).to_frame("ill").status) == {"too few data"}


def test_rewards_that_vary_get_students_interval():
    rewards = np.random.default_rng(0).normal(0, 3, 40)
    log = pd.concat(
        [log_of(("s", "sure", 0, None, 1000)), log_of(*(("s", "risky", r, None, 1) for r in rewards))]
    )
    model = UncertainMDP.from_log(log, inf)
    assert model.state_labels == ("s", "end")
    sets = plausible_sets(model, "sure", draws=20_000)
    assert sets.difference[0, 0, 1] == pytest.approx(rewards.mean(), abs=0.02)
    assert sets.half_width[0, 0, 1] == pytest.approx(stats.t.ppf(0.975, 39) * stats.sem(rewards), rel=0.05)


def test_a_loss_that_one_action_never_showed_is_still_allowed_for():
    log = log_of(("s", "a", 0, "home", 30), ("s", "b", 0, "home", 2700), ("s", "b", -100, "crash", 300))
    sets = plausible_sets(UncertainMDP.from_log(log, inf), "b")
    # Thirty safe trips are common enough at a risk of 4%, where a is better by 6.
    assert sets.low[0, 0, 0] < 6


def test_rewards_for_acting_are_not_borrowed_from_another_action():
    log = log_of(("s", "a", 5, "s", 20), ("s", "b", -7, "s", 10), ("s", "b", -7, "gone", 10))
    sets = plausible_sets(UncertainMDP.from_log(log, 1), "a")
    assert (sets.difference[0, 0, 1], sets.half_width[0, 0, 1]) == pytest.approx((-12, 0), abs=1e-8)


def test_the_mean_model_is_the_mean_of_the_draws():
    counts = np.zeros((3, 2, 3))
    counts[0], counts[1, 0] = [[300, 100, 0], [10, 0, 2]], [5, 5, 5]
    model = UncertainMDP.from_counts(counts, np.broadcast_to([0, 1, 10.0], counts.shape), 1)
    assert plausible_sets(model, draws=20_000).value[0, 0] == pytest.approx(
        model.mean.expected_rewards[0, 0], rel=0.02
    )


def test_the_seed_decides_and_the_size_of_a_chunk_does_not(monkeypatch):
    model = UncertainMDP.from_log(CLINIC.assign(reward=np.random.default_rng(0).random(len(CLINIC))), 3)
    whole, other = (plausible_sets(model, draws=50, rng=seed).half_width for seed in (1, 2))
    monkeypatch.setattr(evaluation, "_NUMBERS_AT_ONCE", 100)
    np.testing.assert_allclose(plausible_sets(model, draws=50, rng=1).half_width, whole)
    assert other[0, 0, 0] != whole[0, 0, 0]


def test_a_state_is_the_same_as_a_number_and_as_text_and_an_empty_text_ends():
    """As pandas reads a file whose next states include a word."""
    model = UncertainMDP.from_log(
        log_of((0, "a", 1, "1", 2), (1, "a", 1, "done", 10), (1, "a", 0, "", 1)), 2, last_step="ends"
    )
    assert list(map(str, model.state_labels)) == ["0", "1", "done", "end"]
    assert model.ended.tolist() == [False, False, True, True]


def test_numbered_states_keep_their_order_whatever_the_rows():
    model = UncertainMDP.from_log(log_of((2, 1, 0.5, 0, 3), (0, 0, 1, 1, 2), (1, 0, 1, None, 1)), 2)
    assert (model.state_labels, model.action_labels) == ((0, 1, 2, "end"), (0, 1))
    assert model.counts.tolist() == [[2, 0], [1, 0], [0, 3], [0, 0]]


@pytest.mark.parametrize("horizon", [8, inf])
@pytest.mark.parametrize("source", ["counts", "log"])
def test_coverage_on_random_models(source, horizon):
    assert (
        np.mean(
            [random_model_coverage(source, n, range(120), horizon=horizon, draws=300) for n in (50, 1000)]
        )
        >= 0.93
    )


def test_icu_sepsis_from_the_clinicians_episodes():
    model, truth = icu_from_a_log()
    sets = plausible_sets(model, draws=100)
    assert held(sets, truth).mean() >= 0.93
    assert sets.half_width[sets.half_width > 0].mean() <= 0.07


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: UncertainMDP.from_log(CLINIC.drop(columns="reward"), 3), "one column named 'reward'"),
        (lambda: UncertainMDP.from_log("log.csv", 3), "must be a DataFrame"),
        (lambda: UncertainMDP.from_log(CLINIC[:0], 3), "no rows"),
        (
            lambda: UncertainMDP.from_log(log_of(("s", "a", 1, "s", 2), ("s", "a", "?", "s", 1)), 3),
            "Row 3 .* reward",
        ),
        (lambda: UncertainMDP.from_log(log_of(("s", None, 1, "s", 2)), 3), "Row 1 .* action"),
        (lambda: UncertainMDP.from_log(log_of(("Ill", "a", 1, "ill ", 2)), 3), "only in case or spaces"),
        (lambda: UncertainMDP.from_log(CLINIC, 3, state_labels=["ill", "well"]), "the state 'dead'"),
        (
            lambda: plausible_sets(UncertainMDP.from_log(log_of(("s", "a", 1, "s", 20)), inf)),
            "'s' is not finite",
        ),
        (lambda: UncertainMDP.from_counts(np.ones((2, 3, 3)), np.ones((2, 3)), 3), r"must be \[S, A, S\]"),
        (lambda: UncertainMDP.from_counts([[[-1]]], [[0]], 3), r"counts\[0, 0, 0\] is -1"),
        (lambda: UncertainMDP.from_counts([[[0]]], [[0]], 3), "holds no steps"),
        (lambda: plausible_sets(UncertainMDP.from_log(CLINIC, 3), draws=1), "draws must be"),
        (lambda: plausible_sets(UncertainMDP.from_log(CLINIC, 3), rng=-1), "rng must be"),
    ],
)
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("discount", [0.9, 0.9999])
def test_solving_each_draw_only_to_a_share_of_its_noise_moves_no_interval(discount, monkeypatch):
    rng = np.random.default_rng(0)
    counts = rng.poisson(30 * (rng.random((300, 2, 300)) < 0.02)) + np.eye(300)[:, None]
    model = UncertainMDP.from_counts(counts, rng.normal(size=(300, 2)), inf, discount)
    monkeypatch.setattr(evaluation, "_NUMBERS_AT_ONCE", 50_000)
    quick = plausible_sets(model, draws=100)
    monkeypatch.setattr(evaluation, "_SHARE_OF_NOISE", 0)
    exact = plausible_sets(model, draws=100)
    for end in ("low", "high"):
        assert np.nanmax(abs(getattr(quick, end) - getattr(exact, end)) / exact.half_width) < 2e-3


def test_pseudo_steps_go_where_the_state_led_in_proportion():
    counts = np.zeros((4, 1, 4))
    counts[0, 0], counts[1, 0, 0] = [1, 90, 2, 7], 5
    source = UncertainMDP.from_counts(counts, np.zeros((4, 1)), 1).source
    uniforms = np.broadcast_to((np.arange(1000)[:, None, None] + 0.5) / 1000, (1000, 2, 1))
    onward, ending = source._destinations(np.zeros((2, 1), int), uniforms)[..., 0].T
    assert np.bincount(onward).tolist() == [10, 900, 20, 70]
    assert np.bincount(ending).tolist() == [0, 0, 500, 500]


def test_the_same_draws_give_the_sets_for_another_alpha_and_margin():
    model = UncertainMDP.from_log(CLINIC, 3)
    first = plausible_sets(model)
    for alpha, margin in [(0.2, 0.1), (0.0001, 0), (0.05, 0)]:
        again, anew = first.at(alpha, margin), plausible_sets(model, None, alpha, margin)
        pd.testing.assert_frame_equal(again.to_frame(), anew.to_frame())
        assert repr(again) == repr(anew)
