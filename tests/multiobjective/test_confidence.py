"""The default screening: an action is out only if it is dominated with confidence."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simsets_core import InputError
from simsets_core.multiobjective import SYNTHETIC_MAPPING, fit_trial, read_trial, synthetic_trial
from simsets_core.multiobjective.domination import dominated_by_any
from tests.multiobjective.test_fitted_q import small_trial
from tests.reference import reference_file

HIGHER_Y = [{"column": "y", "better": "higher"}]


def share_with_every_action(result):
    return [arm.sets.some.members.all(axis=1).mean() for arm in result.arms]


def test_with_two_actions_and_no_terms_it_is_the_t_test():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 30)) + np.array([[0], [0.7]])
    frame = pd.DataFrame({"a": np.repeat(["A", "B"], 30), "y": np.r_[first, second]})
    trial = read_trial(frame, {"outcomes": HIGHER_Y, "stages": [{"action": "a"}]})
    test = stats.ttest_ind(second, first)
    # With equal groups, HC3 is the usual variance times n / (n - 1).
    half_width = np.diff(test.confidence_interval())[0] / 2 * np.sqrt(30 / 29)
    assert fit_trial(trial).arms[0].sets.allowances[0].sum() == pytest.approx(half_width)
    assert fit_trial(trial, alpha=2 * test.pvalue).arms[0].sets.some.members[0].tolist() == [False, True]
    assert fit_trial(trial, alpha=test.pvalue / 2).arms[0].sets.some.members.all()


def test_two_allowances_never_fall_short_of_their_half_width():
    for result in fit_trial(read_trial(synthetic_trial(200), SYNTHETIC_MAPPING), budget=20).arms:
        widths = result.fitted.uncertainty.half_widths(result.arm.design(result.arm.states))
        for first, second in itertools.combinations(range(len(result.arm.actions)), 2):
            ratio = result.sets.allowances[:, [first, second]].sum(axis=1) / widths[:, first, second]
            assert ratio.min() > 1 - 1e-9
            assert np.median(ratio) < 1.15


def test_a_first_stage_error_includes_what_the_second_stage_passes_back():
    """The first action's lasting effect is estimated at stage 2 alone, so stage 1's residuals do not show its error."""
    estimates, half_widths = [], []
    mapping = {"outcomes": HIGHER_Y, "stages": [{"action": "a"}, {"action": "b"}]}
    for seed in range(150):
        rng = np.random.default_rng(seed)
        a, b = rng.integers(2, size=(2, 120))
        frame = pd.DataFrame({"a": a, "b": b, "y": a + 3 * b + rng.normal(size=120)})
        sets = fit_trial(read_trial(frame, mapping)).arms[0].sets
        estimates.append(np.diff(sets.bounds[0, 0, :, 0])[0])
        half_widths.append(sets.allowances[0].sum())
    assert np.mean(half_widths) / 1.98 == pytest.approx(np.std(estimates), rel=0.15)
    assert np.mean(np.abs(np.array(estimates) - 1) < half_widths) >= 0.93


@pytest.mark.parametrize("rule", ["pareto", "strong", "convex"])
def test_sets_equal_a_plain_loop_and_hold_the_published_ones(rule):
    frame, mapping = small_trial(4, 40, arms={"one": "ab"})
    frame["y0"] += 4 * (frame.a0 == "a")
    frame["y1"] -= 4 * (frame.a0 == "a")
    trial = read_trial(frame, mapping | {"earlier_actions": True})
    result, published = fit_trial(trial, rule, alpha=0.6), fit_trial(trial, rule, alpha=None)
    for ours, theirs in zip(result.arms, published.arms, strict=True):
        clouds = np.einsum("nkq,fqd->nkfd", ours.arm.design(ours.arm.states), ours.fitted.fits.all())
        shift = ours.sets.allowances[:, :, None]
        for patient, action in np.ndindex(clouds.shape[:2]):
            rivals = np.delete((clouds - shift)[patient], action, axis=0).reshape(-1, 2)
            own = (clouds + shift)[patient, action]
            clear = ~dominated_by_any(own, rivals, rule, 0.1)
            assert ours.sets.some.members[patient, action] == clear.any()
        assert (ours.sets.some.members >= theirs.sets.some.members).all()
    assert 0 < result.arms[0].sets.some.members.mean() < 1


@pytest.mark.parametrize(
    ("name", "outcome", "stages"),
    [
        (
            "bmi_smart.csv",
            "month12_BMI",
            {"A1": ["gender", "parent_BMI"], "A2": ["parent_BMI", "month4_BMI"]},
        ),
        ("ctn0030_smart.csv", "y_abstinence", {"a1": ["age", "base_withdrawal"], "a2": ["p1_comfort"]}),
    ],
)
def test_with_a_real_trials_outcome_shuffled_nine_decisions_in_ten_keep_every_action(name, outcome, stages):
    frame, rng = pd.read_csv(reference_file(name)), np.random.default_rng(0)
    mapping = {
        "outcomes": [{"column": outcome, "better": "higher"}],
        "stages": [{"action": action, "tailoring_terms": terms} for action, terms in stages.items()],
    }
    trials = [
        read_trial(frame.assign(**{outcome: rng.permutation(frame[outcome])}), mapping) for _ in range(40)
    ]
    assert np.mean([share_with_every_action(fit_trial(trial)) for trial in trials], axis=0).min() >= 0.9
    assert share_with_every_action(fit_trial(trials[0], alpha=None)) == [0, 0]


@pytest.mark.parametrize("rule", ["pareto", "convex"])
def test_so_do_those_of_the_synthetic_trial(rule):
    frame, shares = synthetic_trial(300), []
    for seed in range(5):
        frame[["symptom_score", "weight_score"]] = np.random.default_rng(seed).permutation(frame.iloc[:, -2:])
        shares.append(
            share_with_every_action(fit_trial(read_trial(frame, SYNTHETIC_MAPPING), rule, budget=20))
        )
    assert np.mean(shares, axis=0).min() >= 0.9


def test_an_action_gains_nothing_by_leading_to_a_choice_among_equals():
    """The best of four equal second actions looks better than it is, and only one first action leads to them."""
    mapping = {
        "outcomes": HIGHER_Y,
        "stages": [{"action": "a"}, {"action": "b", "tailoring_terms": ["u", "v"]}],
    }
    shares = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(200, 3)), columns=["u", "v", "y"]).assign(
            a=np.resize([0, 1], 200)
        )
        frame["b"] = np.where(frame.a, rng.integers(4, size=200), np.nan)
        shares.append(share_with_every_action(fit_trial(read_trial(frame, mapping)))[0])
    assert np.mean(shares) >= 0.93


@pytest.mark.parametrize(
    "rows", [{"a": ["A", "B"], "y": [0, 1]}, {"a": [*"AAAAAB"], "y": [0, 2, 1, 0, 2, 3]}]
)
def test_one_patient_rules_nothing_out(rows):
    trial = read_trial(pd.DataFrame(rows), {"outcomes": HIGHER_Y, "stages": [{"action": "a"}]})
    assert fit_trial(trial).to_frame().in_set.all()


@pytest.mark.parametrize("alpha", [0, 1, -0.1, "none", float("nan")])
def test_an_impossible_alpha_is_refused(alpha):
    with pytest.raises(InputError, match="alpha"):
        fit_trial(read_trial(*small_trial(0, stages=1)), alpha=alpha)
