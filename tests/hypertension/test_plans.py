import json
from dataclasses import replace

import numpy as np
import pytest

from simsets_core import evaluate_policy
from simsets_core.hypertension import (
    PROFILES,
    REGIMENS,
    Assumptions,
    Settings,
    build_model,
    extreme_plans,
    fewest_drugs,
    find_sets,
    optimum,
    plan_of,
    review_plan,
)
from simsets_core.hypertension.case import Case, read_case
from simsets_core.hypertension.evidence import life_table
from simsets_core.hypertension.note import plan_cautions
from simsets_core.hypertension.plans import describe, no_treatment, outcomes

SMOKER = PROFILES["smoker"].patient


@pytest.mark.parametrize("name", PROFILES)
def test_untreated_events_equal_the_prevent_risk(name):
    model = build_model(PROFILES[name].patient, "2025")
    assert outcomes(model, no_treatment()).events == pytest.approx(model.course.risks["ascvd"][0], abs=1e-11)


def test_outcomes_match_a_simulation_of_whole_lives():
    model = build_model(SMOKER, assumptions=Assumptions(dislike_days=200, discount=0.95))
    regimens = [(0, 0)] * 3 + [(1, 1)] * 4 + [(4, 0)] * 3
    rng, people = np.random.default_rng(0), 400_000
    state, worth = np.zeros(people, int), np.zeros(people)
    for year, (standard, half) in enumerate(regimens):
        fate = rng.choice(4, people, p=model.chances[year, REGIMENS.index((standard, half))])
        state = np.where(state == 0, fate, state)
        worth += 0.95**year * (state == 0) * (1 - 200 / 3652.5 * (standard + half / 2))
    worth += 0.95**10 * (state == 0) * life_table(2024, "male")[1][SMOKER.age + 10]
    exact = outcomes(model, plan_of(regimens))
    assert exact.healthy_years == pytest.approx(worth.mean(), abs=4 * worth.std() / people**0.5)
    assert exact[1:] == pytest.approx((np.bincount(state) / people)[1:], abs=0.0015)


def test_a_review_compares_with_no_treatment_and_marks_the_years_to_mind():
    review = review_plan(find_sets(SMOKER), plan_of([(0, 0)] * 2 + [(1, 0)] * 8))
    plan, _, untreated = review.comparison().itertuples()
    reduction = untreated.heart_attacks + untreated.strokes - plan.heart_attacks - plan.strokes
    assert (plan.risk_reduction, plan.number_needed_to_treat) == pytest.approx((reduction, 1 / reduction))
    assert (plan.years_on_0, plan.years_on_1, plan.years_on_2) == (2, 8, 0)
    assert describe(review.plan) == "years 1–2: no drugs; years 3–10: 1 drug at standard dose"
    assert plan_cautions(review)[:2] == [
        "Not allowed, as it would leave BP over 150 systolic or 90 diastolic: years 1–2.",
        "Outside the set: years 3–10.",
    ]


def test_plans_inside_the_sets_lie_between_the_worst_and_the_best():
    result = find_sets(SMOKER, Settings(kind="budget", budget_days=7))
    worst, best = (outcomes(result.model, plan) for plan in extreme_plans(result))
    assert -7 <= worst.days_over(outcomes(result.model, result.guideline)) < 0
    assert best.healthy_years == pytest.approx(outcomes(result.model, optimum(result.model)).healthy_years)
    rng, fewest = np.random.default_rng(0), fewest_drugs(result)
    assert result.members[range(10), fewest].all()
    for _ in range(50):
        plan = [rng.choice(np.flatnonzero(members)) for members in result.members]
        assert worst.healthy_years <= outcomes(result.model, plan).healthy_years <= best.healthy_years
        assert all(REGIMENS[a].drugs <= REGIMENS[b].drugs for a, b in zip(fewest, plan, strict=True))


# Version 1 of the format, as written. Every later release must open it.
VERSION_1 = """{"format": "simsets-case", "version": 1,
 "patient": {"age": 72, "sex": "female", "sbp": 138.0, "dbp": 68.0, "total_cholesterol": 201.084, "hdl": 54.138,
  "black": false, "smoker": false, "diabetes": true, "statin": false, "lifestyle_tried": false, "egfr": 52.0,
  "regimen": [1, 0]},
 "settings": {"evidence": "2025", "kind": "near-optimal", "budget_days": 7.0, "alpha": 0.07, "batches": 45,
  "batch_size": 1234, "seed": 9, "quantile": "calibrated",
  "assumptions": {"dislike_days": 30.0, "drug_effect": 0.5, "baseline_risk": 1.0, "discount": 0.97,
   "lowest_sbp": null, "lowest_dbp": 55.0, "highest_sbp": 150.0, "highest_dbp": 90.0}},
 "units": "mmol/L", "plan": [[1, 0], [1, 0], [1, 0], [1, 0], [1, 0], [2, 0], [2, 0], [2, 0], [2, 0], [2, 1]]}"""


def test_a_version_1_case_opens_whole():
    for content in (VERSION_1, VERSION_1.encode("utf-8-sig")):
        assert json.loads(read_case(content).to_json()) == json.loads(VERSION_1)


def test_a_saved_case_gives_the_same_numbers():
    case = Case(
        patient=replace(SMOKER, hdl=1.1 * 38.67),
        settings=Settings(seed=4, assumptions=Assumptions(lowest_sbp=115)),
    )
    opened = read_case(case.to_json())
    assert (
        find_sets(opened.patient, opened.settings)
        .to_frame()
        .equals(find_sets(case.patient, case.settings).to_frame())
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a SimSets case"),
        (VERSION_1[:200], "damaged"),
        (b"\xff\xfe\x00", "not a SimSets case"),
        ("[" * 50_000, "not a SimSets case"),
        (" " * 200_000, "over 100 kB"),
        (VERSION_1.replace('"version": 1', '"version": 2'), "version 2.*Upgrade"),
        (VERSION_1.replace('"diabetes"', '"diabetis"'), "patient.diabetis"),
        (VERSION_1.replace('"diabetes": true, ', ""), "patient.diabetes"),
        (VERSION_1.replace('"seed"', '"sead"'), "settings.sead"),
        (VERSION_1.replace("138.0", "38"), "sbp must be from"),
        (VERSION_1.replace('"age": 72', '"age": 85'), "age must be from 30 to 79"),
        (VERSION_1.replace("[2, 1]]", "[5, 1]]"), "Year 10 of the plan"),
    ],
    ids=range(12),
)
def test_a_damaged_or_newer_case_is_refused(content, message):
    with pytest.raises(ValueError, match=message):
        read_case(content)


@pytest.mark.parametrize("discount", [0.8, 1])
def test_a_plans_healthy_years_are_its_value_as_a_policy(discount):
    model = build_model(
        PROFILES["diabetes"].patient, assumptions=Assumptions(discount=discount, dislike_days=90)
    )
    for policy in np.random.default_rng(0).integers(21, size=(10, 10, 4)):
        value = evaluate_policy(model.mdp, policy)[0, 0, policy[0, 0]]
        assert outcomes(model, policy[:, 0]).healthy_years == pytest.approx(value, rel=1e-12)
