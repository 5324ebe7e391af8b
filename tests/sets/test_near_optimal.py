import numpy as np
import pytest

from simsets_core import FiniteMDP, evaluate_policy, sbbi, sbmcc, solve
from simsets_core.hypertension import PROFILES, Settings, find_sets
from simsets_core.sets import intervals
from simsets_core.sets.shortfall import hidden_lead
from tests.models import near_ties, optimum_kept, random_arrays, simulator_of


@pytest.mark.parametrize(("horizon", "batches"), [(20, 300), (60, 20)])
def test_the_best_action_stays_though_later_pilots_choose_among_near_ties(horizon, batches):
    mdp = near_ties(horizon)
    assert solve(mdp).policy[0, 0] == 1
    kept = optimum_kept(mdp, 30, batches=batches)
    assert min(kept[0, 0], *kept.mean(axis=0)) >= 0.93


def test_the_published_quantile_drops_it():
    kept = [sbmcc(sbbi(near_ties(), rng=seed), quantile="published").members[0, 0, 1] for seed in range(20)]
    assert np.mean(kept) < 0.5


def test_the_best_action_stays_in_a_simulator():
    mdp = near_ties(12, arms=6, lead=0.03)
    assert optimum_kept(mdp, 15, simulator_of(mdp), batches=10, batch_size=50)[0, 0] >= 0.93


def test_the_hidden_lead_equals_plain_loops_and_bounds_the_true_one():
    arrays, _ = random_arrays(3, states=4, actions=3, horizon=4, awkward=True)
    mdp, p = FiniteMDP(**arrays, discount=0.9), arrays["transitions"]
    run = sbbi(mdp, 2, 2)
    control = run.policy[..., None]
    q, best = (
        np.where(mdp.allowed, x, np.nan) for x in (evaluate_policy(mdp, run.policy), solve(mdp).action_values)
    )
    high = q - np.take_along_axis(q, control, -1)
    expected, shortfall = np.zeros(mdp.shape), np.zeros(4)
    for t in reversed(range(4)):
        for s, a in np.ndindex(4, 3):
            expected[t, s, a] = 0.9 * np.maximum(p[t, s, a] - p[t, s, run.policy[t, s]], 0) @ shortfall
        shortfall = np.nanmax(high[t] + 0.9 * p[t] @ shortfall, axis=-1)
    lead = hidden_lead(high, run.policy, run.moves, 0.9)
    assert expected.max() > 0.001
    assert lead == pytest.approx(expected)
    assert not (best - np.take_along_axis(best, control, -1) > high + lead + 1e-12).any()


@pytest.mark.parametrize("evidence", ["2017", "2025"])
def test_a_patients_sets_grow_by_at_most_a_tenth(evidence, monkeypatch):
    settings = Settings(evidence=evidence, kind="near-optimal")
    runs = [find_sets(each.patient, settings).run for each in PROFILES.values() if each.patient.age >= 40]

    def sizes():
        return np.array([sbmcc(run).members[run.mdp.allowed.sum(axis=-1) > 1].sum() for run in runs])

    widened = sizes()
    monkeypatch.setattr(intervals, "hidden_lead", lambda *_: 0)
    assert (widened <= 1.1 * sizes()).all()
