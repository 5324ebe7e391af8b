import itertools

import numpy as np
import pytest

from simsets_core.hypertension import (
    PROFILES,
    REGIMENS,
    Assumptions,
    build_model,
    optimum,
    plan_front,
    tradeoffs,
)
from simsets_core.hypertension.plans import no_treatment, outcomes

PATIENT = PROFILES["diabetes"].patient


def by_hand(model, plan, measure, first_year=0):
    """Healthy years and burden, summed forwards."""
    healthy, life, burden = 1.0, 0.0, 0.0
    for t, action in enumerate(plan):
        standard, half = REGIMENS[action]
        healthy *= model.chances[first_year + t, action, 0]
        life += 0.97**t * healthy
        burden += 0.97**t * healthy * (standard + half * (0.5 if measure == "dose" else 1))
    return life + 0.97 ** len(plan) * healthy * model.mdp.terminal[0], burden


def beats(rivals, point, slack=(0, 0), margin=(0, 0)):
    gain = (rivals - point) * [1, -1]
    return ((gain >= -np.array(slack)).all(axis=1) & (gain > margin).any(axis=1)).any()


@pytest.mark.parametrize("measure", ["dose", "drugs"])
@pytest.mark.parametrize(("evidence", "allowed_only"), [("2017", True), ("2025", False)])
def test_the_front_equals_brute_force_over_three_years(measure, evidence, allowed_only, monkeypatch):
    model = build_model(PATIENT, evidence)
    monkeypatch.setattr(tradeoffs, "YEARS", 3)
    front = plan_front(model, measure, allowed_only=allowed_only)
    plans = list(
        itertools.product(*(np.flatnonzero(model.mdp.allowed[t, 0] | (not allowed_only)) for t in range(3)))
    )
    points = np.array([by_hand(model, plan, measure) for plan in plans])
    assert set(map(tuple, front.plans)) == {
        plan for plan, point in zip(plans, points, strict=True) if not beats(points, point)
    }


@pytest.mark.parametrize(("days", "burden"), [(0, 0), (1, 0.3)])
def test_undominated_regimens_equal_a_pairwise_reading(days, burden):
    model = build_model(PATIENT)
    table = plan_front(model, "dose").undominated(days=days, burden=burden).query("year == 9").reset_index()
    last = np.array([by_hand(model, [action], "dose", 9) for action in range(21)])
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


@pytest.mark.parametrize("dislike_days", [0, 7.305, 16, 90, 730])
def test_a_preference_picks_the_optimum_of_the_model_with_that_dislike(dislike_days):
    front = plan_front(build_model(PATIENT), "dose")
    best = optimum(build_model(PATIENT, assumptions=Assumptions(dislike_days=dislike_days)))
    assert front.plans[front.preferred(dislike_days)].tolist() == best.tolist()
    ranges = front.preferences().query("dislike_from <= @dislike_days < dislike_to")
    assert ranges["regimen"].tolist() == [REGIMENS[action].name for action in best]


def test_the_front_agrees_with_the_plan_page_and_bounds_the_guideline():
    model = build_model(PATIENT, assumptions=Assumptions(dislike_days=0))
    front = plan_front(model)
    for point in (0, 500, -1):
        gained = outcomes(model, front.plans[point]).days_over(outcomes(model, no_treatment()))
        assert front.locate(front.plans[point]) == pytest.approx((gained, front.burden[point]))
        assert front.shortfall(front.plans[point]) == pytest.approx((0, 0), abs=1e-9)
    assert min(front.shortfall(model.guideline[:, 0])) > 0
