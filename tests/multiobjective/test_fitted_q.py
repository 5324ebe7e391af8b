import itertools

import numpy as np
import pandas as pd
import pytest

from simsets_core.multiobjective import (
    SYNTHETIC_MAPPING,
    TooManyPolicies,
    feature_consistent_policies,
    fit_trial,
    read_trial,
    synthetic_trial,
    undominated,
)
from simsets_core.multiobjective.domination import dominated_by_any
from simsets_core.multiobjective.fitting.weightings import best_ranges
from simsets_core.multiobjective.policies import listing
from simsets_core.multiobjective.trials import synthetic
from tests.reference import reference_file

ARMS = {"left": "ab", "right": "abc"}


def small_trial(seed, patients=45, outcomes=2, stages=2, arms=ARMS):
    """Some patients stop before each later stage, and its arms have their own actions."""
    rng = np.random.default_rng(seed)
    frame, going_on = pd.DataFrame(index=range(patients)), np.ones(patients, bool)
    for stage in range(stages):
        own = arms if stage else {"all": "abc"}
        frame[f"x{stage}"] = rng.normal(size=patients)
        frame[f"arm{stage}"] = rng.permutation(np.resize(list(own), patients))
        for name, actions in own.items():
            within = going_on & (frame[f"arm{stage}"] == name)
            frame.loc[within, f"a{stage}"] = np.resize(list(actions), within.sum())
        going_on &= rng.random(patients) < 0.8
    frame[[f"y{d}" for d in range(outcomes)]] = rng.normal(size=(patients, outcomes))
    mapping = {
        "alpha": None,
        "earlier_actions": False,
        "outcomes": [
            {"column": f"y{d}", "better": "lower" if d == 1 else "higher", "threshold": 0.1}
            for d in range(outcomes)
        ],
        "stages": [
            {"action": f"a{t}", "arm": f"arm{t}", "tailoring_terms": [f"x{t}"]} for t in range(stages)
        ],
    }
    return frame, mapping


def rewards_of(frame):
    rewards = frame.filter(like="y").to_numpy().copy()
    rewards[:, 1] *= -1
    return rewards


def plain_q(frame, stage, arm, targets):
    """With one term, the model is a straight line for each action. Returns the rows, and [rows, K, D]."""
    rows = frame[(frame[f"arm{stage}"] == arm) & frame[f"a{stage}"].notna()]
    lines = [np.polyfit(got[f"x{stage}"], targets[got.index], 1) for _, got in rows.groupby(f"a{stage}")]
    return rows.index, np.array([[slope * x + level for slope, level in lines] for x in rows[f"x{stage}"]])


def plain_sets(clouds, rule):
    """clouds: [futures, patients, K, D]."""
    some, every = np.zeros((2, *clouds.shape[1:3]), bool)
    for patient, action in np.ndindex(some.shape):
        rivals = np.delete(clouds[:, patient], action, axis=1).reshape(-1, clouds.shape[-1])
        clear = ~dominated_by_any(clouds[:, patient, action], rivals, rule, 0.1)
        some[patient, action], every[patient, action] = clear.any(), clear.all()
    return some, every


def plain_first_stage(frame, stages, rule):
    futures = [rewards_of(frame)]
    for stage in reversed(range(1, stages)):
        arms = []
        for arm in sorted(set(frame[f"arm{stage}"])):
            rows, _ = plain_q(frame, stage, arm, futures[0])
            clouds = np.array([plain_q(frame, stage, arm, targets)[1] for targets in futures])
            features = np.c_[np.ones(len(rows)), frame[f"x{stage}"][rows]]
            arms.append((rows, clouds, feature_consistent_policies(features, plain_sets(clouds, rule)[0])))
        earlier = []
        for future, *labels in itertools.product(range(len(futures)), *(listed for *_, listed in arms)):
            earlier.append(rewards_of(frame))
            for (rows, clouds, _), chosen in zip(arms, labels, strict=True):
                earlier[-1][rows] = clouds[future, range(len(rows)), chosen]
        futures = earlier
    return len(futures), *plain_sets(
        np.array([plain_q(frame, 0, "all", targets)[1] for targets in futures]), rule
    )


@pytest.mark.parametrize("rule", ["pareto", "strong", "convex"])
@pytest.mark.parametrize(
    ("seed", "stages", "arms"), [(0, 1, ARMS), (1, 2, ARMS), (4, 2, ARMS), (2, 3, {"one": "ab"})]
)
def test_sets_equal_a_regression_for_every_future(rule, seed, stages, arms):
    frame, mapping = small_trial(seed, 30, stages=stages, arms=arms)
    first = fit_trial(read_trial(frame, mapping), rule).stages[0][0]
    count, some, every = plain_first_stage(frame, stages, rule)
    assert first.fitted.fits.count == count
    assert first.sets.some.certain.all()
    assert (first.sets.some.members == some).all()
    assert (first.sets.every.members == every).all()


@pytest.mark.parametrize("outcomes", [2, 3])
def test_sets_stay_exact_with_more_futures_than_are_sampled(outcomes):
    frame, mapping = small_trial(3, 30, outcomes)
    first = fit_trial(read_trial(frame, mapping), "strong").stages[0][0]
    count, some, every = plain_first_stage(frame, 2, "strong")
    assert count > len(first.fitted.sample)
    assert (first.sets.some.members == some).all()
    assert (first.sets.every.members == every).all()


@pytest.mark.parametrize(("rule", "outcomes"), [("pareto", 2), ("strong", 2), ("convex", 2), ("pareto", 3)])
def test_the_fallbacks_in_and_out_are_never_wrong(rule, outcomes):
    seen = set()
    for seed in range(8 if outcomes == 2 else 3):
        trial = read_trial(*small_trial(seed, outcomes=outcomes))
        exact, sampled = fit_trial(trial, rule), fit_trial(trial, rule, budget=3, rng=seed)
        assert exact.exact
        for name in ("some", "every"):
            truth, verdicts = (getattr(result.stages[0][0].sets, name) for result in (exact, sampled))
            assert (verdicts.members == truth.members)[verdicts.certain].all()
            seen |= set() if sampled.exact else set(verdicts.status.ravel())
    assert seen == {"in", "out", "undetermined"}


@pytest.mark.parametrize("second_stage", [{}, {"arm": "first"}, {"state_terms": ["coded"]}])
def test_a_lasting_effect_of_the_first_action_is_kept_by_default(second_stage):
    rng = np.random.default_rng(0)
    coded, second = rng.integers(2, size=(2, 600))
    frame = pd.DataFrame({"first": np.array(["A", "B"])[coded], "coded": coded, "second": second})
    frame[["pain", "cost"]] = 2 * coded[:, None] + rng.normal(size=(600, 2))
    mapping = {
        "outcomes": [{"column": name, "better": "lower"} for name in ("pain", "cost")],
        "stages": [{"action": "first"}, {"action": "second"} | second_stage],
    }
    sets = fit_trial(read_trial(frame, mapping)).arms[0].sets
    assert (sets.some.members == [True, False]).all()
    assert sets.bounds[:, 0, 1] - sets.bounds[:, 0, 0] == pytest.approx(np.full((2, 2), 2), abs=0.3)


def test_a_budget_that_would_not_fit_in_memory_is_lowered(monkeypatch):
    monkeypatch.setattr(listing, "MAX_POLICY_BYTES", 500_000)
    result = fit_trial(read_trial(synthetic_trial(500), SYNTHETIC_MAPPING), budget=1_000_000)
    held = [arm.policies.labels for arm in result.arms[1:]]
    held += [share.coefficients for share in result.arms[0].fitted.fits.shares]
    assert not result.exact
    assert 300_000 < sum(array.nbytes for array in held) < 500_000


def test_three_stages_past_the_budget_are_refused():
    with pytest.raises(TooManyPolicies, match="more than two stages"):
        fit_trial(read_trial(*small_trial(0, 90, stages=3)), budget=5)


def test_practical_warnings_mark_what_the_plain_form_removes():
    frame, mapping = small_trial(5, 200, stages=1)
    sets = fit_trial(read_trial(frame, mapping), "strong").arms[0].sets
    values = plain_q(frame, 0, "all", rewards_of(frame))[1]
    assert sets.warned.any()
    assert (sets.warned == undominated(values, "strong", 0.1) & ~undominated(values, "practical", 0.1)).all()


def test_the_worked_example_of_knots():
    ends = np.array([[(0.8, 0.2), (0.5, 0.6), (0.2, 0.7), (0.3, 0.4)]])
    ranges = best_ranges(ends, np.array([0.0, 1.0]))
    assert ranges["action"].tolist() == [0, 1, 2]
    assert [*ranges["start"], ranges["end"].iloc[-1]] == pytest.approx([0, 3 / 7, 0.75, 1])


@pytest.mark.parametrize("weight", [0, 0.137, 0.5, 0.81, 1])
def test_any_one_weighting_is_ordinary_q_learning(weight):
    frame, mapping = small_trial(6, 80)
    targets = rewards_of(frame) @ [[1 - weight], [weight]]
    for rows, values in [plain_q(frame, 1, arm, targets) for arm in ARMS]:
        targets[rows] = values.max(axis=1)
    expected = plain_q(frame, 0, "all", targets)[1][..., 0]
    result = fit_trial(read_trial(frame, mapping))
    assert result.weighted[0].values(result.arms[0].arm.states, weight) == pytest.approx(expected)
    best = result.weightings().query("stage == 1 and weight_from <= @weight <= weight_to")
    assert best["action"].tolist() == ["abc"[action] for action in expected.argmax(axis=1)]


def test_the_published_coefficients_of_the_bmi_trial():
    """From the vignette of the R package iqLearn, which codes MR as +1 and CD as -1."""
    frame = pd.read_csv(reference_file("bmi_smart.csv"))
    frame["y"] = -100 * (frame.month12_BMI - frame.baseline_BMI) / frame.baseline_BMI
    stages = [
        ("A1", ["gender", "race", "parent_BMI", "baseline_BMI"], ["gender", "parent_BMI"]),
        ("A2", ["gender", "parent_BMI", "month4_BMI"], ["parent_BMI", "month4_BMI"]),
    ]
    published = [
        [38.83160227, -0.70842181, 0.01415719, -0.26714110, -0.57425620, 4.5484118, 0.3189128, -0.1501112],
        [41.2884512, -0.6489144, -0.1550899, -0.8206701, -7.38708909, 0.20223376, 0.02815973],
    ]
    mapping = {
        "earlier_actions": False,
        "outcomes": [{"column": "y", "better": "higher"}],
        "stages": [
            dict(zip(("action", "state_terms", "tailoring_terms"), stage, strict=True)) for stage in stages
        ],
    }
    table = fit_trial(read_trial(frame, mapping)).coefficients()
    for (_, terms, tailoring), expected, (_, rows) in zip(
        stages, published, table.groupby("stage"), strict=True
    ):
        ours = rows.set_index("term")["low"]
        half = {term: ours[f"MR × {term}"] / 2 for term in tailoring}
        half = {"intercept": ours["MR"] / 2} | half
        main = [ours[term] + half.get(term, 0) for term in ("intercept", *terms)]
        assert [*main, *half.values()] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("rule", "counts"), [("pareto", [23, 16, 867, 867]), ("strong", [159, 63, 922, 896])]
)
def test_the_counts_of_the_ctn0030_trial(rule, counts):
    """An independent prototype's results. It used complete cases, even in terms that a patient never needed."""
    terms = [["age", "base_withdrawal"], ["p1_abstinence", "p1_comfort"]]
    frame = pd.read_csv(reference_file("ctn0030_smart.csv")).dropna(subset=terms[1])
    mapping = {
        "outcomes": [
            {"column": y, "better": "higher", "threshold": 2.5} for y in ("y_abstinence", "y_comfort")
        ],
        "stages": [{"action": f"a{t + 1}", "tailoring_terms": terms[t]} for t in range(2)],
        "earlier_actions": False,
    }
    first, second = fit_trial(read_trial(frame, mapping), rule, alpha=None).arms
    assert (len(first.arm.patients), len(second.arm.patients)) == (617, 353)
    assert second.compatible_policies == 2 ** counts[0]
    assert [
        len(second.policies.labels),
        first.sets.some.members.sum(),
        first.sets.every.members.sum(),
    ] == counts[1:]


def true_first_stage(states, rng):
    """The generator's own expected scores of each first drug, under a fan of greedy second-phase policies."""
    clouds = []
    for scores in synthetic.true_scores(synthetic.INTAKE, states).values():
        repeated = scores.repeat(400, axis=0)
        between = synthetic.next_states(repeated, rng)
        later = {
            arm: np.array(list(synthetic.true_scores(arm, between).values())) for arm in synthetic.SWITCHING
        }
        cloud = []
        for weight in np.linspace(0, 1, 21):
            final = repeated * (1 - sum(synthetic.SWITCHING.values()))
            for arm, values in later.items():
                best = (values @ [1 - weight, weight]).argmax(axis=0)
                final += synthetic.SWITCHING[arm] * values[best, np.arange(len(best))]
            cloud.append(final.reshape(len(states), -1, 2).mean(axis=1))
        clouds.append(cloud)
    return plain_sets(np.transpose(clouds, (1, 2, 0, 3)), "pareto")[0]


@pytest.mark.parametrize(("alpha", "least"), [(None, 0.97), (0.05, 0.9)])
def test_sets_approach_the_generators_as_the_trial_grows(alpha, least):
    states = synthetic_trial(200, rng=99)[["intake_panss", "intake_bmi"]].to_numpy()
    first = true_first_stage(states, np.random.default_rng(0))
    agreement = []
    for patients in (400, 10_000):
        shares = []
        trial = read_trial(synthetic_trial(patients), SYNTHETIC_MAPPING)
        for result in fit_trial(trial, alpha=alpha, budget=300).arms:
            scores = synthetic.true_scores(result.arm.name, states)
            truth = undominated(np.stack(list(scores.values()), axis=1)) if result.arm.stage else first
            order = [list(scores).index(action) for action in result.arm.actions]
            padded = np.pad(states, ((0, 0), (0, len(result.arm.terms) - 2)))
            shares.append((result.fitted.sets_at(padded).some.members == truth[:, order]).mean())
        agreement.append(np.array(shares))
    assert (agreement[1] > agreement[0]).all()
    assert agreement[1].min() > least
