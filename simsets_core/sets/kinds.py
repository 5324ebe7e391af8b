"""The three kinds of set, behind one call."""

from typing import Unpack

from simsets_core import checks
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.policies import Policy
from simsets_core.sets.budget import budget_sets
from simsets_core.sets.comparisons import DEFAULT_ALPHA, sbmcc
from simsets_core.sets.result import BUDGET, NEAR_OPTIMAL, SIMILAR, ActionSets
from simsets_core.sets.simulation import DEFAULT_BATCH_SIZE, DEFAULT_BATCHES, Options, Run, sbbi, sbpe

KINDS = (SIMILAR, NEAR_OPTIMAL, BUDGET)


def sets_of_kind(
    mdp: FiniteMDP,
    policy: Policy,
    kind: str = SIMILAR,
    *,
    budget: float = 0,
    alpha: float = DEFAULT_ALPHA,
    margin: float = 0,
    batches: int = DEFAULT_BATCHES,
    batch_size: int = DEFAULT_BATCH_SIZE,
    seed: int = 0,
    quantile: str = "calibrated",
    **options: Unpack[Options],
) -> tuple[ActionSets, Run | None]:
    """The sets, and the simulation behind them. Sets within a budget are exact, and have none."""
    checks.positive("alpha", alpha, 1)
    checks.number("margin", margin, 0)
    if checks.one_of("kind", kind, KINDS) == BUDGET:
        return budget_sets(mdp, policy, budget), None
    size = (batches, batch_size, seed)
    run = sbbi(mdp, *size, **options) if kind == NEAR_OPTIMAL else sbpe(mdp, policy, *size, **options)
    return sbmcc(run, alpha, quantile, margin=margin), run
