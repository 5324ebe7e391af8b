from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simsets_core import evaluate_policy
from simsets_core.hypertension import (
    PROFILES,
    Assumptions,
    Patient,
    Settings,
    build_model,
    find_sets,
    review_plan,
)
from simsets_core.hypertension.drugs.formulary import FORMULARY
from simsets_core.hypertension.models.published import sourced_figures
from simsets_core.hypertension.plans.choosing import as_now, optimum
from simsets_core.hypertension.plans.outcomes import kept_throughout, outcome_of
from simsets_core.hypertension.report import advice, note, plan, sets
from tests.hypertension import trials
from tests.hypertension.patients import any_assumptions, any_patient, nhanes_adults

EXPECTED = pd.read_csv(Path(__file__).parents[1] / "fixtures/practice_expected.csv", keep_default_na=False)
SMOKER = PROFILES["smoker"].patient


@pytest.mark.parametrize(
    "rows", [rows for _, rows in EXPECTED.groupby("patient")], ids=EXPECTED.patient.unique().tolist()
)
def test_matches_two_independent_implementations(rows):
    first = rows.iloc[0]
    goal = (
        dict(zip(("goal_sbp", "goal_dbp"), map(float, first.goal.split("/")), strict=True))
        if first.goal
        else {}
    )
    model = build_model(Patient(**first["age":"avoid"]), assumptions=Assumptions(**goal))
    values, now = evaluate_policy(model.mdp, model.guideline)[:, 0], outcome_of(model, as_now(model))
    for row in rows.itertuples():
        cell = row.year - 1, model.guideline[row.year - 1, 0]
        assert (model.names[cell[1]], len(model.names), model.mdp.allowed[cell[0], 0].sum()) == (
            row.guideline,
            row.actions,
            row.allowed,
        )
        assert (
            model.sbp[cell],
            model.dbp[cell],
            values[cell],
            model.risk.total[0],
            now.events,
            now.harms,
        ) == (
            pytest.approx(
                (row.treated_sbp, row.treated_dbp, row.value, row.risk, row.events_as_now, row.harms_as_now),
                abs=1e-6,
            )
        )


@pytest.mark.parametrize("seed", range(8))
def test_any_accepted_patient_gets_safe_regimens_and_true_chances(seed):
    rng = np.random.default_rng(seed)
    for _ in range(150):
        patient = any_patient(rng)
        model = build_model(patient, assumptions=any_assumptions(rng))
        avoided = patient.classes_to_avoid | ({"mra"} if patient.egfr < 30 else set())
        for action in np.flatnonzero(model.allowed.any(axis=0)):
            doses = model.regimens[action].amounts
            assert not {FORMULARY[name].drug_class for name, _ in doses} & avoided, patient
            if patient.pregnancy_unanswered and not patient.avoid:
                unsafe = [dose for dose in doses if dose.drug.drug_class in ("ace", "arb", "mra")]
                assert all(mg <= dict(patient.doses).get(name, 0) for name, mg in unsafe), patient
        chances = np.array([model.stays_healthy, *model.quantities.values()])
        assert ((chances >= 0) & (chances <= 1)).all(), patient
        assert chances[:-1].sum(axis=0) == pytest.approx(1)
        assert model.allowed[range(10), model.guideline_plan].all()
        assert (model.sbp[0, model.now], model.dbp[0, model.now]) == pytest.approx((patient.sbp, patient.dbp))
        assert np.isfinite([model.exact_days, model.sbp, model.dbp]).all(), patient


@pytest.mark.parametrize("kind", ["similar", "near-optimal", "budget", "plausible"])
def test_no_nan_reaches_the_words_for_any_accepted_patient(kind):
    rng = np.random.default_rng(len(kind))
    for _ in range(40):
        patient = any_patient(rng)
        result = find_sets(patient, Settings(kind=kind, batches=10, assumptions=any_assumptions(rng)))
        model = result.model
        review = review_plan(result, rng.integers(len(model.names), size=10), model.changes_offered[:1])
        shown = [advice.tiles(result), sets.resolution(result), sets.range_of_plans(result), repr(result)]
        shown += [note.record_note(review), plan.comparison_rows(review), plan.option_rows(review)]
        assert not {"nan", "inf", "None"} & set(str(shown).replace("'", " ").split()), patient
        assert "e+" not in str(shown)
        assert np.isfinite(result.sets.half_width[model.mdp.allowed]).all(), patient
        assert np.isfinite(kept_throughout(model)).all()
        assert np.isfinite(review.sensitivity()[["low", "high"]].to_numpy()).all()


@pytest.mark.parametrize("name", [name for name in PROFILES if name != "frail"])
def test_without_harms_events_as_now_equal_the_calculators_risk(name):
    model = build_model(PROFILES[name].patient, assumptions=Assumptions(harms=0))
    assert outcome_of(model, as_now(model)).events == pytest.approx(model.risk.total[0], abs=1e-11)


def test_a_higher_dose_lowers_bp_further():
    patient = replace(SMOKER, sbp=154, dbp=97)
    model = review_plan(find_sets(patient), ["amlodipine 5"] * 5 + ["amlodipine 10"] * 5).model
    falls = [154 - model.sbp[0, model.names.index(name)] for name in ("amlodipine 5", "amlodipine 10")]
    assert falls == pytest.approx([8.8, 11.7])


def test_a_frail_woman_at_118_62_is_offered_no_more_drugs():
    model = build_model(PROFILES["frail"].patient)
    assert model.total_dose[model.allowed[0]].max() < model.total_dose[model.now]


def test_a_preferred_drug_fills_its_slot_unless_the_patient_takes_or_avoids_one():
    prefer = Assumptions(prefer=("ramipril", "indapamide"))
    assert build_model(SMOKER, assumptions=prefer).dose_headings[:3] == (
        "ramipril",
        "amlodipine",
        "indapamide",
    )
    for change, first in (({"avoid": "cough"}, "losartan"), ({"drugs": "valsartan 80"}, "valsartan")):
        assert build_model(replace(SMOKER, **change), assumptions=prefer).dose_headings[0] == first


@pytest.mark.parametrize(
    ("change", "assumed"),
    [
        ({"regimen": (1, 1)}, "losartan 50, amlodipine 2.5"),
        (
            {"regimen": (4, 1)},
            "losartan 50, amlodipine 5, chlorthalidone 25, spironolactone 50, bisoprolol 5",
        ),
        ({"regimen": (2, 0), "avoid": "ccb"}, "losartan 50, chlorthalidone 25"),
        ({"regimen": (2, 1), "sex": "female", "age": 45}, "amlodipine 5, chlorthalidone 25, bisoprolol 5"),
    ],
)
def test_counts_stand_for_assumed_drugs(change, assumed):
    counted = replace(SMOKER, **change)
    first, second = (
        find_sets(patient) for patient in (counted, replace(counted, regimen=(0, 0), drugs=assumed))
    )
    assert first.to_frame().equals(second.to_frame())
    assert "these are assumed" in note.record_note(review_plan(first, first.guideline))


def test_no_nhanes_adult_has_an_optimum_of_four_drugs_that_the_guideline_would_not_give():
    for patient in nhanes_adults()[0][::5]:
        model = build_model(patient)
        assert model.drugs[optimum(model)[0]] <= max(3, model.drugs[model.guideline_plan[0]])


def test_every_figure_has_its_source():
    assert all(
        figure["source"]
        for name in ("practice", "paper", "drift")
        for figure in sourced_figures(name).values()
    )


def test_the_doc_page_holds_todays_comparison_with_trials():
    assert trials.table() in (Path(__file__).parents[2] / "docs/clinical-model.md").read_text(
        encoding="utf-8"
    )
