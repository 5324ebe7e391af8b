from dataclasses import replace
from pathlib import Path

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

EXPECTED = pd.read_csv(
    Path(__file__).parents[1] / "fixtures/hypertension_expected.csv", dtype={"evidence": str}
)
MEASURED = ["age", "sex", "sbp", "dbp", "total_cholesterol", "hdl"]
FLAGS = ["black", "smoker", "diabetes", "statin", "lifestyle_tried"]
SMOKER = PROFILES["smoker"].patient


@pytest.mark.parametrize("name", EXPECTED.patient.unique())
def test_matches_an_independent_implementation(name):
    rows = EXPECTED[EXPECTED.patient == name]
    first = rows.iloc[0]
    patient = Patient(
        **first[[*MEASURED, *FLAGS, "egfr"]], regimen=(first.regimen_standard, first.regimen_half)
    )
    model = build_model(patient, evidence="2017")
    actions = model.guideline[:, 0]
    assert [list(REGIMENS[action]) for action in actions] == rows[
        ["guideline_standard", "guideline_half"]
    ].values.tolist()
    assert model.mdp.allowed[:, 0].sum(axis=1).tolist() == rows.allowed_count.tolist()
    assert model.batch_size == first.batch_size
    assert model.risk.total == pytest.approx(rows.threshold_risk.values, abs=1e-8)
    values = evaluate_policy(model.mdp, model.guideline)[range(10), 0, actions]
    assert values == pytest.approx(rows.guideline_value.values, abs=1e-7)


@pytest.mark.parametrize("dbp", [44, 70])
def test_a_treated_patient_measures_what_the_model_says(dbp):
    for action, regimen in enumerate(REGIMENS):
        model = build_model(replace(SMOKER, dbp=dbp, regimen=regimen), "2017")
        assert (model.now, model.sbp[0, action], model.dbp[0, action]) == (action, SMOKER.sbp, dbp)


def test_named_drugs_count_as_standard_or_half_doses():
    named = replace(SMOKER, drugs="amlodipine 10, losartan 25, atenolol 50")
    first, second = (
        find_sets(patient, Settings(evidence="2017", batches=10)).to_frame()
        for patient in (named, replace(SMOKER, regimen=(2, 1)))
    )
    assert first.equals(second)


def test_the_extremes_still_give_probabilities():
    worst = replace(SMOKER, age=79, sbp=270, dbp=160, total_cholesterol=700, hdl=5, diabetes=True, egfr=1)
    for risk in (0, 1, 10):
        model = build_model(worst, "2017", Assumptions(baseline_risk=risk, dislike_days=730, drug_effect=10))
        assert model.stays_healthy + sum(model.quantities.values()) == pytest.approx(1)
        assert min(chance.min() for chance in model.quantities.values()) >= 0
