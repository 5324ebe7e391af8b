import math
from dataclasses import replace

import numpy as np
import pytest

from simsets_core import InputError, evaluate_policy
from simsets_core.hypertension import (
    PROFILES,
    Assumptions,
    Settings,
    build_model,
    extreme_plans,
    fewest_drugs,
    find_sets,
    harm_front,
    lightest_plan,
    optimum,
    plan_front,
    plan_of,
    review_plan,
)
from simsets_core.hypertension.models import EVIDENCE
from simsets_core.hypertension.models.published import life_table
from simsets_core.hypertension.plans.choosing import names_of
from simsets_core.hypertension.plans.outcomes import drawn_outcome, kept_throughout, outcome_of
from simsets_core.hypertension.report.plan import describe, option_rows, plan_cautions
from tests.hypertension.patients import any_patient
from tests.hypertension.toy import TOY

SMOKER, ONE_DRUG = PROFILES["smoker"].patient, PROFILES["one-drug"].patient


def lives(rng, people, age, mortality_ratio):
    """Each man's discounted years from `age` on, lived a year at a time."""
    chances = list(life_table(2024, "male")[0])
    alive, years = np.ones(people, bool), np.zeros(people)
    for later, now in enumerate(range(age, 110)):
        chance = chances[now] if now < 90 else min(1, chances[89] * 1.1 ** (now - 89))
        alive &= rng.random(people) < (1 - chance) ** mortality_ratio
        years += 0.97**later * alive
    return years


def test_a_plans_outcomes_match_a_simulation_of_whole_lives():
    patient = replace(ONE_DRUG, age=68, smoker=True, diabetes=True)
    # Each regimen's tablets, and its summed percent with symptoms.
    plan = [("none", 0, 0)] * 2 + [("lisinopril 20 + amlodipine 5", 2, 12.2)] * 3
    plan += [("lisinopril 20 + amlodipine 10 + indapamide 2.5", 3, 28.7)] * 5
    review = review_plan(
        find_sets(patient, Settings(assumptions=Assumptions(dislike_days=100))), [p[0] for p in plan]
    )
    model, rng, people = review.model, np.random.default_rng(0), 400_000
    healthy, worth, counts = np.ones(people, bool), np.zeros(people), dict.fromkeys(model.quantities, 0)
    for year, (_, tablets, symptoms) in enumerate(plan):
        age, chance = (
            68 + year,
            {name: amount[year, review.plan[year]] for name, amount in model.quantities.items()},
        )
        harmed = healthy & (rng.random(people) < chance.pop("harms"))
        fate = np.where(healthy, np.searchsorted(np.cumsum(list(chance.values())), rng.random(people)), -1)
        fatality = np.interp(age, [60, 70, 80], [0.191, 0.272, 0.378])
        for event, (fatal, quality, ratio) in enumerate(
            [(fatality, 0.88, 2), (0.15, 0.63, 2.3), (0.17, 0.68, 2.2)]
        ):
            survivors = (fate == event) & (rng.random(people) > fatal)
            worth[survivors] += 0.97**year * quality * lives(rng, survivors.sum(), age, ratio)
        for index, name in enumerate(chance):
            counts[name] += (fate == index).sum()
        counts["harms"] += harmed.sum()
        healthy = fate == len(chance)
        worth += 0.97**year * healthy * (1 - 100 / 3652.5 * tablets - 0.0002 * symptoms - 0.03 * harmed)
    worth[healthy] += 0.97**10 * lives(rng, healthy.sum(), 78, 1)
    exact = review.outcomes["This plan"]
    assert exact.healthy_years == pytest.approx(worth.mean(), abs=3 * worth.std() / people**0.5)
    for name, count in counts.items():
        assert exact.totals[name] == pytest.approx(count / people, abs=4 * math.sqrt(count) / people)


@pytest.mark.parametrize("evidence", ["2017", "2025", "toy"])
@pytest.mark.parametrize("discount", [0.8, 1])
def test_a_plans_healthy_years_are_its_value_as_a_policy(evidence, discount, monkeypatch):
    monkeypatch.setitem(EVIDENCE, "toy", TOY)
    model = build_model(
        PROFILES["diabetes"].patient, evidence, Assumptions(discount=discount, dislike_days=90)
    )
    for plan in np.random.default_rng(0).integers(len(model.names), size=(10, model.years)):
        policy = model.guideline.copy()
        policy[:, 0] = plan
        value = evaluate_policy(model.mdp, policy)[0, 0, plan[0]]
        assert outcome_of(model, plan).healthy_years == pytest.approx(value, rel=1e-12)
        assert outcome_of(model, names_of(model, plan)) == outcome_of(model, plan)
    kept = [outcome_of(model, [action] * model.years) for action in range(len(model.names))]
    np.testing.assert_allclose(
        kept_throughout(model), [[one.events for one in kept], [one.harms for one in kept]]
    )


def test_a_model_of_another_shape_goes_through_sets_plans_and_fronts(monkeypatch):
    monkeypatch.setitem(EVIDENCE, "toy", TOY)
    for kind in ("near-optimal", "budget", "similar"):
        result = find_sets(SMOKER, Settings(evidence="toy", kind=kind, batches=20))
        assert len(result.to_frame()) == 3 * 200
        assert result.members[range(3), fewest_drugs(result)].all()
    model = result.model
    assert (
        review_plan(result, "19 by day, 9 at night").by_year()["regimen"].tolist() == [model.names[199]] * 3
    )
    front = plan_front(model)
    assert front.plans[front.preferred(7.305)].tolist() == optimum(model).tolist()
    unminded = build_model(SMOKER, "toy", Assumptions(dislike_days=0))
    gain = outcome_of(unminded, front.plans[-1]).days_over(outcome_of(unminded, [0] * 3))
    assert front.healthy_days[-1] == pytest.approx(gain)
    harms = harm_front(model)
    assert harms.events[-1] == pytest.approx(outcome_of(model, harms.plans[-1]).events)


def test_a_review_compares_with_staying_as_now_and_marks_the_years_to_mind():
    review = review_plan(find_sets(ONE_DRUG), plan_of(["none"] * 2 + ["Lisinopril 40mg, felodipine 5"] * 8))
    plan, _, _, now = review.comparison().itertuples()
    assert plan.events == plan.heart_attacks + plan.strokes + plan.heart_failures
    assert 1 / plan.number_needed_to_treat == pytest.approx(now.events - plan.events)
    assert 1 / plan.number_needed_to_harm == pytest.approx(plan.harms - now.harms)
    assert (plan.years_on_0, plan.years_on_1, plan.years_on_2, now.years_on_1) == (2, 0, 8, 10)
    assert describe(review.model, review.plan) == "years 1–2: none; years 3–10: lisinopril 40 + felodipine 5"
    assert plan_cautions(review)[:2] == [
        "Not allowed, as it would leave BP over 140 systolic or 90 diastolic: years 1–2.",
        "Loses more than 1 healthy day a year against the guideline: years 3–10.",
    ]
    same_class = outcome_of(review.model, ["none"] * 2 + ["lisinopril 40 + amlodipine 5"] * 8)
    assert review.outcomes["This plan"] == same_class


@pytest.mark.parametrize(
    ("change", "regimen", "reason"),
    [
        ({"avoid": "gout"}, "lisinopril 20 + indapamide 2.5", "would hold a drug to be avoided"),
        (
            {"sex": "female", "age": 45},
            "lisinopril 40 + amlodipine 5",
            "would start or raise a drug that is not safe",
        ),
        (
            {"drugs": "verapamil 240"},
            "losartan 50 + amlodipine 5 + verapamil 240",
            "would start or raise a drug",
        ),
    ],
)
def test_a_plan_of_ones_own_is_held_to_the_same_rules(change, regimen, reason):
    review = review_plan(find_sets(replace(ONE_DRUG, **change)), regimen)
    assert plan_cautions(review)[0].startswith(f"Not allowed, as it {reason}")


@pytest.mark.parametrize(
    ("plan", "changes", "message"),
    [
        (["none"] * 3, (), "needs 10 regimens"),
        ([], (), "needs 10 regimens"),
        (["none"] * 9 + ["losartan"], (), "Year 10 of the plan has no dose for losartan"),
        ("atenolol 100", (), "changes atenolol"),
        ([99] * 10, (), r"plan\[0\] is 99"),
        ("none", ["stop-smoking"], "does not apply"),
        ("none", ["jogging"], "changes must be"),
    ],
)
def test_a_plan_that_cannot_be_priced_is_refused(plan, changes, message):
    with pytest.raises(InputError, match=message):
        review_plan(find_sets(replace(ONE_DRUG, drugs="atenolol 50"), Settings(kind="budget")), plan, changes)


def test_changes_act_as_published_and_on_the_plan_alone():
    result = find_sets(replace(SMOKER, sbp=160), Settings(kind="budget"))
    model, plain = result.model, review_plan(result, "none")
    reviews = {name: review_plan(result, "none", [name]) for name in ("stop-smoking", "statin", "lifestyle")}
    ratios = {"stop-smoking": [0.61] * 3, "statin": [0.75, 0.83, 1], "lifestyle": np.sqrt([0.83, 0.73, 0.72])}
    options = plain.options().set_index("option")
    for name, review in reviews.items():
        varied = model.varied(changes=review.changes)
        found = [
            varied.quantities[event][0, 0] / model.quantities[event][0, 0]
            for event in list(model.quantities)[:3]
        ]
        assert found == pytest.approx(ratios[name])
        assert varied.disliked[0] == (name == "statin")
        assert review.outcomes["As now"] == plain.outcomes["As now"]
        assert options.days[name] == pytest.approx(review.comparison().days_over_as_now[0])
    assert reviews["lifestyle"].by_year().loc[0, ["sbp", "dbp"]].tolist() == [155, 89]
    marked = [row[0] for row in option_rows(reviews["statin"]) if "in the plan" in row[0]]
    assert marked == ["Start a statin (in the plan)"]
    assert options.regimen["one-more-drug"] == "losartan 25"
    assert options.days["one-more-drug"] == pytest.approx(
        review_plan(result, "losartan 25").comparison().days_over_as_now[0]
    )


def test_ranges_and_sensitivity_come_from_the_draws():
    result = find_sets(ONE_DRUG, Settings(kind="budget"))
    review = review_plan(result, "lisinopril 40 + felodipine 10", ["statin"])
    model, exact = review.model.varied(changes=review.changes), review.outcomes["This plan"]
    central = drawn_outcome(model, model.drawn(np.zeros((1, 6))), review.plan)
    assert np.ravel([central.healthy_years, central.events, central.harms]) == pytest.approx(
        [exact.healthy_years, exact.events, exact.harms]
    )
    # Harms hang on one figure, whose 95% range is half to twice its value.
    assert review.ranges()["This plan"]["harms"] == pytest.approx((exact.harms / 2, exact.harms * 2), rel=0.1)
    figures = review.sensitivity().set_index("figure")
    for end, factor in (("low", 1 / 1.4), ("high", 1.4)):
        scaled = find_sets(ONE_DRUG, Settings(kind="budget", assumptions=Assumptions(baseline_risk=factor)))
        days = (
            review_plan(scaled, "lisinopril 40 + felodipine 10", ["statin"]).comparison().days_over_as_now[0]
        )
        assert figures[end]["risk_scale"] == pytest.approx(days)
    assert abs(figures.high - figures.low).is_monotonic_decreasing


def test_plans_inside_the_sets_lie_between_the_worst_and_the_best():
    result = find_sets(SMOKER, Settings(kind="budget", budget_days=14))
    worst, best = (outcome_of(result.model, plan) for plan in extreme_plans(result))
    assert -14 <= worst.days_over(outcome_of(result.model, result.guideline)) < 0
    assert best.healthy_years == pytest.approx(outcome_of(result.model, optimum(result.model)).healthy_years)
    rng = np.random.default_rng(0)
    for _ in range(50):
        plan = [rng.choice(np.flatnonzero(members)) for members in result.members]
        assert worst.healthy_years <= outcome_of(result.model, plan).healthy_years <= best.healthy_years


def test_the_fewest_drugs_never_means_as_many_at_a_higher_dose():
    rng = np.random.default_rng(1)
    for _ in range(60):
        result = find_sets(any_patient(rng), Settings(batches=10))
        model, guideline = result.model, result.guideline
        for plan in (fewest_drugs(result), lightest_plan(result)):
            fewer = model.drugs[plan] < model.drugs[guideline]
            assert (fewer | (model.total_dose[plan] <= model.total_dose[guideline])).all()
        assert np.array_equal(
            model.drugs[fewest_drugs(result)], np.where(result.members, model.drugs, 9).min(axis=1)
        )
        assert (model.exact_days[range(10), lightest_plan(result)] >= -1 - 1e-8).all()
