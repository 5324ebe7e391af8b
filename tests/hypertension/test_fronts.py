import itertools
from dataclasses import replace

import numpy as np
import pytest

from simsets_core.hypertension import (
    PROFILES,
    Assumptions,
    build_model,
    harm_front,
    optimum,
    plan_front,
)
from simsets_core.hypertension.models import EVIDENCE
from simsets_core.hypertension.plans.choosing import no_treatment
from simsets_core.hypertension.plans.outcomes import outcome_of

PATIENT = PROFILES["diabetes"].patient


def by_hand(model, plan, measure, first_year=0):
    """Healthy years with no dislike of medication, and burden, summed forwards over the model's outcomes."""
    healthy, life, burden = 1.0, 0.0, 0.0
    for t, action in enumerate(plan):
        regimen, stays = model.regimens[action], model.stays_healthy[first_year + t, action]
        reward = model.mdp.expected_rewards[first_year + t, 0, action]
        life += 0.97**t * healthy * (reward + stays * 0.002 * model.disliked[action])
        healthy *= stays
        burden += 0.97**t * healthy * (regimen.dose if measure == "dose" else regimen.drugs)
    return life + 0.97 ** len(plan) * healthy * model.mdp.terminal[0], burden


def every_plan(model, allowed_only):
    return list(
        itertools.product(*(np.flatnonzero(allowed | (not allowed_only)) for allowed in model.allowed))
    )


def beats(rivals, point, slack=(0, 0), margin=(0, 0)):
    gain = (rivals - point) * [1, -1]
    return ((gain >= -np.array(slack)).all(axis=1) & (gain > margin).any(axis=1)).any()


@pytest.mark.parametrize("measure", ["dose", "drugs"])
@pytest.mark.parametrize(("evidence", "allowed_only"), [("2017", True), ("2025", False)])
def test_the_front_equals_brute_force_over_three_years(measure, evidence, allowed_only, monkeypatch):
    monkeypatch.setitem(EVIDENCE, evidence, replace(EVIDENCE[evidence], years=3))
    model = build_model(PATIENT, evidence)
    front, plans = plan_front(model, measure, allowed_only=allowed_only), every_plan(model, allowed_only)
    points = np.array([by_hand(model, plan, measure) for plan in plans])
    assert set(map(tuple, front.plans)) == {
        plan for plan, point in zip(plans, points, strict=True) if not beats(points, point)
    }


@pytest.mark.parametrize(("days", "burden"), [(0, 0), (1, 0.3)])
def test_undominated_regimens_equal_a_pairwise_reading(days, burden):
    model = build_model(PATIENT)
    table = plan_front(model, "dose").undominated(days=days, burden=burden).query("year == 9").reset_index()
    last = np.array([by_hand(model, [action], "dose", 9) for action in range(len(model.regimens))])
    usable = [np.flatnonzero(model.mdp.allowed[t, 0]) for t in (8, 9)]
    futures = [action for action in usable[1] if not beats(last[usable[1]], last[action])]
    clouds = {
        action: np.array([by_hand(model, [action, later], "dose", 8) for later in futures])
        for action in usable[0]
    }
    margin = (days / 365.25, burden)
    for action, cloud in clouds.items():
        rivals = np.concatenate([points for other, points in clouds.items() if other != action])
        for suffix, slack in (("", (0, 0)), ("_practical", margin)):
            clear = [not beats(rivals, point, slack, margin) for point in cloud]
            assert (table[f"some{suffix}"][action], table[f"every{suffix}"][action]) == (
                any(clear),
                all(clear),
            )


@pytest.mark.parametrize(("evidence", "measure"), [("2017", "dose"), ("2025", "drugs")])
@pytest.mark.parametrize("dislike_days", [0, 7.305, 16, 90, 730])
def test_a_preference_picks_the_optimum_of_the_model_with_that_dislike(dislike_days, evidence, measure):
    front = plan_front(build_model(PATIENT, evidence), measure)
    best = optimum(build_model(PATIENT, evidence, Assumptions(dislike_days=dislike_days)))
    assert front.plans[front.preferred(dislike_days)].tolist() == best.tolist()
    ranges = front.preferences().query("dislike_from <= @dislike_days < dislike_to")
    assert ranges["regimen"].tolist() == [front.model.names[action] for action in best]


def test_the_front_agrees_with_the_plan_page_and_bounds_other_plans():
    model = build_model(PATIENT, assumptions=Assumptions(dislike_days=0))
    front = plan_front(model)
    for point in (0, len(front.plans) // 2, -1):
        gained = outcome_of(model, front.plans[point]).days_over(outcome_of(model, no_treatment(model)))
        assert front.locate(front.plans[point]) == pytest.approx((gained, front.burden[point]))
        assert front.shortfall(front.plans[point]) == pytest.approx((0, 0), abs=1e-9)
    assert min(front.shortfall(model.guideline[::-1, 0])) > 0


def test_the_front_of_events_and_harms_equals_brute_force_over_three_years(monkeypatch):
    monkeypatch.setitem(EVIDENCE, "2025", replace(EVIDENCE["2025"], years=3))
    model = build_model(PATIENT)
    front, plans = harm_front(model), every_plan(model, True)
    points = np.array(
        [(-outcome.events, outcome.harms) for plan in plans for outcome in [outcome_of(model, plan)]]
    )
    best = {plan: point for plan, point in zip(plans, points, strict=True) if not beats(points, point)}
    assert set(map(tuple, front.plans)) == set(best)
    assert len(best) > 20
    np.testing.assert_allclose(np.c_[-front.events, front.harms], [best[tuple(plan)] for plan in front.plans])
