from dataclasses import replace

import numpy as np
import pytest

from simsets_core import InputError, UncertainMDP, plausible_sets, solve
from simsets_core.hypertension import (
    PROFILES,
    Assumptions,
    Settings,
    build_model,
    find_sets,
    robustness,
)
from simsets_core.hypertension.analysis import evidence_normals
from simsets_core.hypertension.models.practice import build
from simsets_core.hypertension.models.practice.figures import FIGURES, UNCERTAIN
from tests.models import covered

SMOKER = PROFILES["smoker"].patient


@pytest.mark.parametrize(
    ("name", "evidence"), [("elevated", "2017"), ("smoker", "2017"), ("one-drug", "2025")]
)
@pytest.mark.parametrize(
    ("batches", "batch_size"), [(10, 100), (10, 10**7), (40, 1000), (300, 100), (300, None)]
)
def test_coverage(name, evidence, batches, batch_size):
    model = build_model(PROFILES[name].patient, evidence)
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


@pytest.mark.parametrize("kind", ["similar", "near-optimal", "budget", "plausible"])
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


def test_robustness_counts_eight_separate_runs_with_one_guideline():
    patient, settings = replace(SMOKER, sbp=135, dbp=78, age=50), Settings(batches=30)
    base = find_sets(patient, settings)
    changes = [{"dislike_days": 7.305 * factor} for factor in (0.5, 2)]
    changes += [{name: factor} for name in ("drug_effect", "baseline_risk", "harms") for factor in (0.5, 2)]
    runs = [find_sets(patient, replace(settings, assumptions=Assumptions(**change))) for change in changes]
    assert all(np.array_equal(run.guideline, base.guideline) for run in runs)
    assert (
        robustness(base)["scenarios"].tolist()
        == sum(run.members.ravel().astype(int) for run in runs).tolist()
    )


def test_another_margin_reuses_the_simulation():
    result = find_sets(SMOKER)
    assert result.at_margin(3).run is result.run
    assert result.at_margin(3).to_frame().equals(find_sets(SMOKER, Settings(margin_days=3)).to_frame())


def test_with_many_draws_the_sets_are_the_regimens_within_the_margin():
    result = find_sets(PROFILES["one-drug"].patient, Settings(batches=100, batch_size=10**9))
    within = result.model.allowed & (abs(result.model.exact_days) <= 1)
    settled = result.sets.settled[:, 0]
    assert settled.sum() >= 0.95 * result.model.allowed.sum()
    assert np.array_equal(result.members[settled], within[settled])
    assert within.sum() > 20


@pytest.mark.parametrize("name", ["one-drug", "frail"])
def test_sets_given_the_evidence_equal_those_of_a_model_built_for_each_draw(name, monkeypatch):
    monkeypatch.setattr("simsets_core.hypertension.analysis.EVIDENCE_DRAWS", 60)
    patient = PROFILES[name].patient
    result = find_sets(patient, Settings(kind="plausible", seed=5))
    # From the table of factors, in its order.
    factors = {
        "relative_risks": np.array([1.06, 1.06, 1.08]),
        "partial_weight": 2.2,
        "risk_scale": 1.4,
        "harm_rate": 2,
        "harm_fatality": 3,
        "symptom_cost": 3,
    }
    models = []
    for normals in evidence_normals(result.model, 5):
        drawn = {
            figure: getattr(FIGURES, figure) * factors[figure] ** (z / 1.96)
            for figure, z in zip(UNCERTAIN, normals, strict=True)
        }
        drawn["partial_weight"] = min(drawn["partial_weight"], 1)
        models.append(build.build(build.PRACTICE, patient, Assumptions(), replace(FIGURES, **drawn)).mdp)
    plain = plausible_sets(UncertainMDP.from_models(models), result.model.guideline, margin=1 / 365.25)
    for field in ("difference", "half_width", "chance_best", "expected_loss"):
        np.testing.assert_allclose(getattr(result.sets, field)[:, 0], getattr(plain, field)[:, 0], atol=1e-11)
    assert np.array_equal(result.members, plain.members[:, 0])


def test_the_papers_model_says_that_it_has_no_draws():
    with pytest.raises(InputError, match="2017 model gives no ranges"):
        find_sets(SMOKER, Settings(evidence="2017", kind="plausible"))
