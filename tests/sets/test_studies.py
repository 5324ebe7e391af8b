from dataclasses import replace

import numpy as np
import pytest

from simsets_core import Study, sbmcc, sbpe
from tests.models import covered, random_mdp, rare_losses


@pytest.fixture
def study():
    return Study(*random_mdp(8, states=3, actions=3, horizon=3), state=1, batches=50, batch_size=1000)


def test_sweeps_follow_the_square_root_law_and_match_single_runs(study):
    by_batches, by_size = study.by_batches([50, 400, 1600]), study.by_batch_size([1000, 10**5, 10**7])
    single = sbmcc(sbpe(study.mdp, study.policy, 50, 1000))
    for table in (by_batches, by_size, study.by_alpha([0.05])):
        assert table["half_width"][0] == single.half_width[0, 1].max()
        assert table["set_size"][0] == single.members[:, 1].sum() / 3
    # At B = 50 the quantile is the second largest of 50 statistics, too noisy to show the law.
    for table in (by_batches[1:], replace(study, batches=400).by_batch_size([1000, 10**5, 10**7])):
        assert table["half_width"].tolist() == pytest.approx(table["law"].tolist(), rel=0.15)


def test_the_coverage_study_equals_a_plain_count(study):
    for row in study.coverage(runs=30, alphas=[0.3]).itertuples():
        held = covered(
            study.mdp, study.policy, 30, alpha=0.3, quantile=row.quantile, batches=50, batch_size=1000
        )[:, :, 1]
        assert (row.coverage, row.error) == pytest.approx(
            (held.mean(), held.mean(axis=1).std(ddof=1) / 30**0.5)
        )


def test_membership_counts_seeds(study):
    members = [sbmcc(sbpe(study.mdp, study.policy, 50, 1000, seed)).members[:, 1] for seed in range(5)]
    assert study.membership(runs=5)["share"].tolist() == np.mean(members, axis=0).ravel().tolist()


@pytest.mark.parametrize("resolution", [0.05, 0.01, 3e-5, 2e-5])
def test_the_size_for_a_resolution_reaches_it_without_waste(study, resolution):
    size = study.size_for(resolution)
    width = sbmcc(sbpe(study.mdp, study.policy, size.batches, size.batch_size)).half_width[0, 1].max()
    assert 0.7 * resolution < width == size.half_width <= resolution


def test_an_unreachable_resolution_is_refused(study):
    with pytest.raises(ValueError, match="out of reach: B = 100 and K = 1,000"):
        study.size_for(1e-9, batches=(10, 100), batch_sizes=(100, 1000))


def test_a_size_too_small_to_draw_a_simulators_rare_loss_is_not_taken_as_enough():
    simulator, _ = rare_losses([0, 1e-4])
    for seed in range(5):
        assert Study(simulator, [0], batches=20, seed=seed).size_for(5).half_width > 0
