from dataclasses import replace

import numpy as np
import pytest

from simsets_core.hypertension import PROFILES, build_model
from simsets_core.hypertension.models.risk import pooled_cohort, prevent
from simsets_core.hypertension.report.patient import risk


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


def test_todays_risk_is_the_calculators_for_a_treated_patient():
    # Khan et al.'s worked example.
    values = {"age": 50, "sex": "female", "sbp": 160, "diabetes": True, "drugs": "amlodipine 5"}
    model = build_model(replace(PROFILES["one-drug"].patient, total_cholesterol=200, hdl=45, **values))
    assert model.risk.total[0] == pytest.approx(0.1468, abs=5e-5)


def test_values_beyond_the_equations_are_scored_at_the_limit_and_reported_beside_the_risk():
    beyond, at_limit = (
        build_model(replace(PROFILES["smoker"].patient, age=75, egfr=egfr)) for egfr in (8, 15)
    )
    assert beyond.risk.beyond_equations == {"egfr": 1, "age": 6}
    assert np.array_equal(beyond.risk.total, at_limit.risk.total)
    assert risk(beyond).endswith("scored at its nearest limit: age (from year 6) and eGFR.")
