from dataclasses import replace

import numpy as np
import pytest

from simsets_core import solve
from simsets_core.hypertension import (
    PROFILES,
    Assumptions,
    Patient,
    Settings,
    build_model,
    find_sets,
    robustness,
    wording,
)
from tests.models import covered

SMOKER = PROFILES["smoker"].patient
LIPIDS = {"total_cholesterol": 200, "hdl": 50}


@pytest.mark.parametrize("name", ["elevated", "smoker"])
@pytest.mark.parametrize(
    ("batches", "batch_size"), [(10, 100), (10, 10**7), (40, 1000), (300, 100), (300, None)]
)
def test_coverage(name, batches, batch_size):
    model = build_model(PROFILES[name].patient, "2017")
    held = np.nanmean(
        covered(model.mdp, model.guideline, 120, batches=batches, batch_size=batch_size or model.batch_size)
    )
    assert 0.93 <= held <= (1 if batch_size else 0.975)


def test_the_optimum_is_in_the_near_optimal_set():
    patient = PROFILES["stage2"].patient
    best = solve(build_model(patient).mdp).policy[:, 0]
    results = [
        find_sets(patient, Settings(kind="near-optimal", batches=20, seed=seed)) for seed in range(100)
    ]
    assert np.mean([result.members[range(10), best] for result in results]) >= 0.93


@pytest.mark.parametrize("kind", ["similar", "near-optimal", "budget"])
def test_a_regimen_that_is_not_allowed_is_in_no_set_but_has_its_reason_and_value(kind):
    table = find_sets(PROFILES["stage1"].patient, Settings(kind=kind, batches=10, batch_size=100)).to_frame()
    barred = table[~table.allowed]
    assert len(barred) > 0
    assert not barred.in_set.any()
    assert barred.difference.isna().all()
    assert barred.exact_difference.notna().all()
    assert (barred.not_allowed_because != "").all()


def test_another_alpha_reuses_the_simulation():
    result = find_sets(SMOKER)
    assert result.at_alpha(0.2).run is result.run
    assert result.at_alpha(0.2).to_frame().equals(find_sets(SMOKER, Settings(alpha=0.2)).to_frame())


def test_budget_sets_are_free_of_the_seed():
    first, second = (find_sets(SMOKER, Settings(kind="budget", seed=seed)).to_frame() for seed in (1, 2))
    assert first.equals(second)


def test_robustness_counts_six_separate_runs_with_one_guideline():
    patient, settings = replace(SMOKER, sbp=135, dbp=78, age=50), Settings(batches=30)
    base = find_sets(patient, settings)
    changes = [{"dislike_days": 7.305 * factor} for factor in (0.5, 2)]
    changes += [{name: factor} for name in ("drug_effect", "baseline_risk") for factor in (0.5, 2)]
    runs = [find_sets(patient, replace(settings, assumptions=Assumptions(**change))) for change in changes]
    assert all(np.array_equal(run.guideline, base.guideline) for run in runs)
    assert (
        robustness(base)["scenarios"].tolist()
        == sum(run.members.ravel().astype(int) for run in runs).tolist()
    )


@pytest.mark.parametrize(
    ("patient", "phrases"),
    [
        (
            Patient(age=58, sex="male", sbp=148, dbp=88, smoker=True, **LIPIDS),
            ["stage 2", "start with 2 drugs at half dose, stepping up to"],
        ),
        (
            Patient(age=72, sex="female", sbp=138, dbp=68, regimen=(1, 0), diabetes=True, egfr=52, **LIPIDS),
            ["not at goal", "step up from 1 drug"],
        ),
        (
            Patient(age=35, sex="male", sbp=134, dbp=84, **LIPIDS),
            ["stage 1", "no drugs this year", "in year 2"],
        ),
        (
            Patient(age=78, sex="female", sbp=98, dbp=54, regimen=(3, 0), **LIPIDS),
            ["BP is low", "step down gradually from 3 drugs"],
        ),
        (
            Patient(age=40, sex="female", sbp=110, dbp=70, **LIPIDS),
            ["normal BP", "no other regimen is allowed this year: BP is under 130/80"],
        ),
        (
            Patient(age=79, sex="male", sbp=165, dbp=45, **LIPIDS),
            ["still above goal, but a further step would take BP under"],
        ),
    ],
)
def test_the_answer_in_words(patient, phrases):
    result = find_sets(patient, Settings(batches=20))
    text = " ".join([wording.headline(result.model), *wording.answer(result).values()])
    assert [phrase for phrase in phrases if phrase not in text] == []
