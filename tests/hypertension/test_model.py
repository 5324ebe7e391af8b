from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simsets_core import evaluate_policy
from simsets_core.hypertension import (
    PROFILES,
    REGIMENS,
    Assumptions,
    Patient,
    Settings,
    build_model,
    find_sets,
)
from simsets_core.hypertension.patient import FLAGS
from simsets_core.hypertension.risk import pooled_cohort, prevent
from tests.reference import reference_file

EXPECTED = pd.read_csv(
    Path(__file__).parents[1] / "fixtures/hypertension_expected.csv", dtype={"evidence": str}
)
MEASURED = ["age", "sex", "sbp", "dbp", "total_cholesterol", "hdl"]
SMOKER = PROFILES["smoker"].patient


@pytest.mark.parametrize(
    ("name", "evidence"), EXPECTED[["patient", "evidence"]].drop_duplicates().values.tolist()
)
def test_matches_an_independent_implementation(name, evidence):
    rows = EXPECTED[(EXPECTED.patient == name) & (EXPECTED.evidence == evidence)]
    first = rows.iloc[0]
    patient = Patient(
        **first[[*MEASURED, *FLAGS, "egfr"]], regimen=(first.regimen_standard, first.regimen_half)
    )
    model = build_model(patient, evidence=evidence)
    actions = model.guideline[:, 0]
    assert [list(REGIMENS[action]) for action in actions] == rows[
        ["guideline_standard", "guideline_half"]
    ].values.tolist()
    assert model.mdp.allowed[:, 0].sum(axis=1).tolist() == rows.allowed_count.tolist()
    assert model.batch_size == first.batch_size
    assert model.course.risks[model.evidence.threshold_outcome] == pytest.approx(
        rows.threshold_risk.values, abs=1e-8
    )
    values = evaluate_policy(model.mdp, model.guideline)[range(10), 0, actions]
    assert values == pytest.approx(rows.guideline_value.values, abs=1e-7)


# From the test suite of the R package PooledCohort.
@pytest.mark.parametrize(
    ("sex", "black", "diabetes", "smoker", "percent"),
    [
        ("female", 1, 0, 0, 1.8),
        ("female", 0, 0, 0, 1.2),
        ("male", 1, 0, 0, 3.5),
        ("male", 0, 0, 0, 3.3),
        ("female", 1, 0, 1, 4.3),
        ("male", 0, 0, 1, 7.8),
        ("female", 0, 1, 0, 3.0),
        ("male", 1, 1, 0, 7.3),
    ],
)
def test_pooled_cohort_gives_published_values(sex, black, diabetes, smoker, percent):
    values = {"age": 55, "total_cholesterol": 213, "hdl": 50, "sbp": 120, "treated": 0}
    risk = pooled_cohort(sex, values | {"black": black, "diabetes": diabetes, "smoker": smoker})
    assert round(100 * risk["ascvd"].item(), 1) == percent


# The first two are Khan et al.'s worked example; the rest come from preventr and pyprevent.
@pytest.mark.parametrize(
    ("sex", "values", "percents"),
    [
        ("female", (50, 200, 45, 160, 90, 1, 0, 1, 0), "14.68 9.20 4.41 5.40"),
        ("male", (50, 200, 45, 160, 90, 1, 0, 1, 0), "16.32 10.19 5.57 5.21"),
        ("female", (67, 200, 45, 160, 90, 1, 0, 1, 0), "23.0 14.0 7.3 7.9"),
        ("male", (59, 200, 45, 148, 90, 1, 0, 0, 0), "15.3 10.0 6.0 4.7"),
        ("female", (45, 200, 60, 120, 95, 1, 0, 0, 0), "3.3794 2.1020"),
        ("male", (75, 240, 90, 130, 105, 0, 0, 1, 1), "18.1663 10.5942"),
        ("male", (66, 188, 52, 148, 67, 1, 1, 0, 1), "22.4156 14.2050"),
        ("female", (62, 210, 55, 100, 40, 0, 0, 1, 0), "13.297 6.091"),
    ],
)
def test_prevent_gives_published_values(sex, values, percents):
    names = ("age", "total_cholesterol", "hdl", "sbp", "egfr", "diabetes", "smoker", "treated", "statin")
    risks = prevent(sex, dict(zip(names, values, strict=True)))
    for outcome, percent in zip(("cvd", "ascvd", "chd", "stroke"), percents.split(), strict=False):
        assert f"{100 * risks[outcome].item():.{len(percent.split('.')[1])}f}" == percent


@pytest.mark.parametrize("evidence", ["2017", "2025"])
def test_every_nhanes_adult_runs(evidence):
    people = pd.concat(pd.read_csv(reference_file(f"nhanes_{ages}.csv")) for ages in ("50_54", "70_74"))
    flags = ["black", "smoker", "diabetes"]
    people[flags] = people[flags] == "yes"
    assert len(people) == 1889
    for person in people[MEASURED + flags].to_dict("records"):
        result = find_sets(Patient(**person), Settings(evidence=evidence, batches=20))
        assert result.members[range(10), result.guideline].all()
        assert np.isfinite(result.sets.half_width[result.model.mdp.allowed]).all()


@pytest.mark.parametrize("evidence", ["2017", "2025"])
@pytest.mark.parametrize("dbp", [44, 70])
def test_a_treated_patient_measures_what_the_model_says(evidence, dbp):
    for action, regimen in enumerate(REGIMENS):
        course = build_model(replace(SMOKER, dbp=dbp, regimen=regimen), evidence).course
        assert (course.sbp[0, action], course.dbp[0, action]) == (SMOKER.sbp, dbp)


def test_a_standard_dose_has_the_effect_that_law_reports():
    course = build_model(replace(SMOKER, sbp=154, dbp=97)).course
    action = REGIMENS.index((1, 0))
    assert (154 - course.sbp[0, action], 97 - course.dbp[0, action]) == pytest.approx((9.1, 5.5))


def test_values_beyond_the_equations_are_scored_at_the_limit_and_reported():
    beyond, at_limit = (build_model(replace(SMOKER, age=75, egfr=egfr)) for egfr in (8, 15))
    assert beyond.course.beyond_equations == {"egfr": 1, "age": 6}
    assert np.array_equal(beyond.chances, at_limit.chances)


@pytest.mark.parametrize("evidence", ["2017", "2025"])
def test_extreme_patients_and_assumptions_still_give_probabilities(evidence):
    worst = Patient(
        age=79, sex="male", sbp=270, dbp=160, total_cholesterol=700, hdl=5, smoker=True, diabetes=True, egfr=1
    )
    for risk in (0, 1, 10):
        assumptions = Assumptions(baseline_risk=risk, dislike_days=730, drug_effect=10)
        result = find_sets(worst, Settings(evidence=evidence, batches=10, assumptions=assumptions))
        assert result.model.chances.min() >= 0
        assert result.model.chances.sum(axis=-1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sbp": 69}, "sbp must be from 70 to 270"),
        ({"sbp": 271}, "sbp must be from 70 to 270"),
        ({"sbp": 92}, r"dbp \(92\) must be below"),
        ({"hdl": float("nan")}, "hdl is missing"),
        ({"total_cholesterol": 5.2}, "looks like mmol/L"),
        ({"hdl": 1.3}, "looks like mmol/L"),
        ({"total_cholesterol": 60, "hdl": 60}, "below the total"),
        ({"sex": 1}, "sex must be female or male"),
        ({"age": 50.5}, "whole years"),
        ({"age": "50"}, "age must be a number"),
        ({"smoker": "no"}, "smoker must be True or False"),
        ({"regimen": (3, 3)}, "regimen must be"),
        ({"egfr": 0}, "egfr must be from 1"),
    ],
)
def test_impossible_patients_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        replace(SMOKER, **change)


@pytest.mark.parametrize(("evidence", "age"), [("2017", 39), ("2025", 29), ("2025", 80)])
def test_ages_outside_the_evidence_are_refused(evidence, age):
    with pytest.raises(ValueError, match=f"age must be from .* {evidence} evidence"):
        build_model(replace(SMOKER, age=age), evidence)


def test_cholesterol_in_mmol():
    fields = {"age": 50, "sex": "Female", "sbp": 140, "dbp": 80, "hdl": 1.5}
    assert Patient.in_units("mmol/L", total_cholesterol=5, **fields).total_cholesterol == pytest.approx(
        193.35
    )
    with pytest.raises(ValueError, match="looks like mg/dL"):
        Patient.in_units("mmol/L", total_cholesterol=200, **fields)
