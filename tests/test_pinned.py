"""Seeded outputs of commit 9e72593, which reshaping the code must not change."""

from pathlib import Path

import pandas as pd
import pytest

from simsets_core import budget_sets, sbbi, sbmcc, sbpe, solve
from simsets_core.hypertension import PROFILES, Settings, find_sets, plan_front, plan_of, review_plan
from simsets_core.mdp.examples import shop_stock
from simsets_core.multiobjective import SYNTHETIC_MAPPING, fit_trial, read_trial, synthetic_trial

PINNED = Path(__file__).parent / "fixtures" / "pinned"
NUMBERS = ["in_set", "value", "difference", "half_width"]


def paper(profile, kind):
    return find_sets(PROFILES[profile].patient, Settings(evidence="2017", kind=kind, batches=50, seed=3))


def front():
    found = plan_front(paper("stage2", "budget").model)
    return pd.DataFrame({"healthy_days": found.healthy_days, "burden": found.burden})


def own_model(find):
    mdp = shop_stock(horizon=3)
    return find(mdp, solve(mdp).policy).to_frame(allowed_only=True)


def trial():
    return fit_trial(read_trial(synthetic_trial(150), SYNTHETIC_MAPPING), "pareto", alpha=None, budget=500)


OUTPUTS = {
    "paper_similar": lambda: paper("stage2-age60", "similar").to_frame()[["regimen", *NUMBERS, "sbp"]],
    "paper_budget": lambda: paper("kidney-treated", "budget").to_frame()[NUMBERS],
    "paper_near_optimal": lambda: paper("stage2", "near-optimal").to_frame()[["control", "value"]],
    "paper_plan": lambda: review_plan(paper("smoker", "budget"), plan_of([(1, 1)])).comparison().head(3),
    "paper_front": front,
    "model_similar": lambda: own_model(lambda mdp, policy: sbmcc(sbpe(mdp, policy, 40, 500, 7)))[NUMBERS],
    "model_budget": lambda: own_model(lambda mdp, policy: budget_sets(mdp, policy, 2))[NUMBERS],
    "model_near_optimal": lambda: own_model(lambda mdp, _: sbmcc(sbbi(mdp, 40, 500, 7)))[
        ["control", "value"]
    ],
    "trial_sets": lambda: trial().to_frame(),
    "trial_coefficients": lambda: trial().coefficients(),
}


@pytest.mark.parametrize("name", OUTPUTS)
def test_seeded_output_is_unchanged(name, tmp_path):
    OUTPUTS[name]().to_csv(tmp_path / "now.csv", index=False)
    pinned, now = pd.read_csv(PINNED / f"{name}.csv"), pd.read_csv(tmp_path / "now.csv")
    pd.testing.assert_frame_equal(now[pinned.columns], pinned, check_dtype=False, rtol=1e-8, atol=1e-10)
