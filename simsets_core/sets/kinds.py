"""Every kind of set, behind one call."""

from typing import Unpack

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.mdp.exact import require_finite
from simsets_core.mdp.model import MDP
from simsets_core.mdp.policies import Policy
from simsets_core.mdp.uncertain import UncertainMDP
from simsets_core.sets.budget import budget_sets
from simsets_core.sets.comparisons import DEFAULT_ALPHA, sbmcc
from simsets_core.sets.plausible import DEFAULT_DRAWS, plausible_sets
from simsets_core.sets.quantiles import QUANTILES
from simsets_core.sets.result import BUDGET, NEAR_OPTIMAL, PLAUSIBLE, SIMILAR, ActionSets
from simsets_core.sets.simulation import Options, Run, sbbi, sbpe

KINDS = (SIMILAR, NEAR_OPTIMAL, BUDGET, PLAUSIBLE)


def sets_of_kind(
    mdp: MDP,
    policy: Policy,
    kind: str = SIMILAR,
    *,
    budget: float = 0,
    alpha: float = DEFAULT_ALPHA,
    margin: float = 0,
    batches: int | None = None,
    batch_size: int | None = None,
    draws: int = DEFAULT_DRAWS,
    seed: int = 0,
    quantile: str = "calibrated",
    **options: Unpack[Options],
) -> tuple[ActionSets, Run | None]:
    """The sets of one of KINDS, and the run behind them; None for the kinds that have no batches.

    The parameters are those of `sbpe`, `sbbi`, `sbmcc`, `budget_sets` and `plausible_sets`, and each kind takes its
    own. Plausible sets need an UncertainMDP; the other kinds use its mean.
    """
    # Checked here too, so that a mistake does not wait for the end of a long run.
    checks.positive("alpha", alpha, 1)
    checks.number("margin", margin, 0)
    checks.one_of("quantile", quantile, QUANTILES)
    if checks.one_of("kind", kind, KINDS) == PLAUSIBLE:
        if not isinstance(mdp, UncertainMDP):
            raise InputError(
                "Plausible sets need an uncertain model: one from draws, counts or a log of episodes."
            )
        return plausible_sets(mdp, policy, alpha, margin, draws, seed, progress=options.get("progress")), None
    if isinstance(mdp, UncertainMDP):
        mdp = mdp.mean
    if kind == BUDGET:
        return budget_sets(require_finite(mdp), policy, budget), None
    size = (batches, batch_size, seed)
    run = sbbi(mdp, *size, **options) if kind == NEAR_OPTIMAL else sbpe(mdp, policy, *size, **options)
    return sbmcc(run, alpha, quantile, margin=margin), run
