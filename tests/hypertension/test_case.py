import json
from dataclasses import replace

import pytest

from simsets_core import InputError
from simsets_core.hypertension import PROFILES, REGIMENS, Assumptions, Settings, find_sets, review_plan
from simsets_core.hypertension.case import Case, read_case
from simsets_core.hypertension.models.model import Change
from simsets_core.hypertension.report.plan import describe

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


def holds(new, old):
    if isinstance(old, dict):
        return all(holds(new[name], value) for name, value in old.items())
    return new == old


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_version_1_case_opens_whole_and_says_that_the_model_has_changed(encoding):
    case, old = read_case(VERSION_1.encode(encoding)), json.loads(VERSION_1)
    old["version"], old["settings"]["assumptions"]["highest_sbp"] = 2, None
    assert holds(json.loads(case.to_json()), old)
    assert case.model_changed
    assert not read_case(case.to_json()).model_changed
    review = review_plan(find_sets(case.patient, case.settings), case.plan)
    assert describe(review.model, review.plan) == (
        "years 1–5: losartan 50; years 6–9: losartan 50 + amlodipine 5; "
        "year 10: losartan 50 + amlodipine 5 + chlorthalidone 12.5"
    )


def test_a_version_1_case_of_the_papers_model_keeps_its_numbers():
    case = read_case(VERSION_1.replace('"2025"', '"2017"'))
    assert not case.model_changed
    assert find_sets(case.patient, case.settings).model.highest == (150, 90)
    assert read_case(VERSION_1.replace("150.0", "145.0")).settings.assumptions.highest_sbp == 145


@pytest.mark.parametrize("counts", REGIMENS)
def test_every_version_1_regimen_opens_as_patient_and_as_plan(counts):
    record = json.loads(VERSION_1)
    record["patient"] |= {"regimen": list(counts), "egfr": 20.0, "age": 45}
    record["plan"] = [list(counts)] * 10
    case = read_case(json.dumps(record))
    review = review_plan(find_sets(case.patient, case.settings), case.plan)
    assert len(review.model.taken) == sum(counts)
    assert review.plan.tolist() == [review.model.now] * 10


def test_a_saved_case_gives_the_same_numbers():
    case = Case(
        patient=replace(
            PROFILES["one-drug"].patient, hdl=1.1 * 38.67, avoid="gout", may_become_pregnant=False
        ),
        plan=["lisinopril 40 + felodipine 5"] * 10,
        changes=(Change.STATIN,),
        settings=Settings(seed=4, assumptions=Assumptions(lowest_sbp=115, goal_sbp=135, prefer="felodipine")),
    )
    opened = read_case(case.to_json())
    assert opened == case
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
        (VERSION_1.replace('"version": 1', '"version": 3'), "version 3.*Upgrade"),
        (VERSION_1.replace('"diabetes"', '"diabetis"'), "patient.diabetis"),
        (VERSION_1.replace('"diabetes": true, ', ""), "patient.diabetes"),
        (VERSION_1.replace('"seed"', '"sead"'), "settings.sead"),
        (VERSION_1.replace("138.0", "38"), "sbp must be from"),
        (VERSION_1.replace('"age": 72', '"age": 85'), "age must be from 30 to 79"),
        (VERSION_1.replace("[2, 1]]", "[5, 1]]"), "Year 10 of the plan"),
        (VERSION_1.replace(", [2, 1]]", "]"), "needs 10 regimens"),
        (VERSION_1.replace('"version": 1', '"version": 2'), "is missing"),
        ('{"format": "simsets-case", "version": 1, "patient": 3, "settings": []}', "damaged"),
    ],
    ids=range(15),
)
def test_a_damaged_or_newer_case_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read_case(content)
