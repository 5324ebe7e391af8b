from dataclasses import replace

import pytest

from simsets_core import InputError
from simsets_core.hypertension import PROFILES, Assumptions, Patient, build_model

SMOKER = PROFILES["smoker"].patient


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
        ({"regimen": (1, 0), "drugs": "ramipril 5"}, "drugs cannot go with `regimen`"),
        ({"drugs": "ramipril"}, "drugs has no dose for ramipril"),
        ({"avoid": "gout, statins"}, "avoid has 'statins'"),
        ({"avoid": 3}, "avoid must be a list"),
        ({"may_become_pregnant": "no"}, "may_become_pregnant must be True or False"),
        ({"egfr": 0}, "egfr must be from 1"),
    ],
)
def test_impossible_patients_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        replace(SMOKER, **change)


@pytest.mark.parametrize(("evidence", "age"), [("2017", 39), ("2025", 29), ("2025", 80)])
def test_ages_outside_the_evidence_are_refused(evidence, age):
    with pytest.raises(InputError, match=f"age must be from .* {evidence} evidence"):
        build_model(replace(SMOKER, age=age), evidence)


def test_cholesterol_in_mmol():
    fields = {"age": 50, "sex": "Female", "sbp": 140, "dbp": 80, "hdl": 1.5}
    assert Patient.in_units("mmol/L", total_cholesterol=5, **fields).total_cholesterol == pytest.approx(
        193.35
    )
    with pytest.raises(InputError, match="looks like mg/dL"):
        Patient.in_units("mmol/L", total_cholesterol=200, **fields)


@pytest.mark.parametrize(
    ("avoid", "classes"),
    [
        (("thiazide",), {"thiazide"}),
        ("ACE inhibitors; Gout", {"ace", "thiazide"}),
        ("Cough on an ACE inhibitor", {"ace"}),
        (["angioedema"], {"ace", "arb"}),
        ("high potassium and ankle_swelling", {"ace", "arb", "mra", "ccb"}),
        ("none", set()),
    ],
)
def test_reasons_to_avoid_give_their_classes(avoid, classes):
    patient = replace(SMOKER, avoid=avoid)
    assert patient.classes_to_avoid == classes
    assert replace(patient) == patient


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"prefer": ("ramipril", "valsartan")}, "one of each"),
        ({"prefer": "atenolol"}, "one of each"),
        ({"prefer": "ramapril"}, "Did you mean ramipril"),
        ({"goal_sbp": 110, "goal_dbp": 110}, "diastolic goal"),
        ({"harms": None}, "harms must be a number"),
    ],
)
def test_impossible_assumptions_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        Assumptions(**given)
