"""Simulation-based multiple comparisons with a control (SBMCC)."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Ints
from simsets_core.mdp.exact import rounding_allowance
from simsets_core.mdp.model import MDP, chosen
from simsets_core.mdp.simulator import SimulatorMDP
from simsets_core.sets.quantiles import QUANTILES, Families
from simsets_core.sets.result import ActionSets, minus_control
from simsets_core.sets.simulation import Run

DEFAULT_ALPHA = 0.05
# The paper judges convergence against the half-width at this many batches.
REFERENCE_BATCHES = 500
# Working arrays of this size stay in the cache, and the allocator reuses them instead of asking for new pages.
_NUMBERS_AT_ONCE = 40_000


def sbmcc(run: Run, alpha: float = DEFAULT_ALPHA, quantile: str = "calibrated") -> ActionSets:
    """The actions that cannot be told from the control, at level `alpha` for each epoch and state.

    After `sbpe` the comparison is two-sided. After `sbbi` it is one-sided: an action stays unless it is
    significantly worse. `quantile="published"` is the paper to the letter, and can cover too seldom.
    """
    alpha = checks.positive("alpha", alpha, 1)
    method = QUANTILES[checks.one_of("quantile", quantile, QUANTILES)]
    mdp, rows = run.mdp, _Rows(run)
    cuts = np.flatnonzero(np.diff(rows.bounds[:-1] * run.batches // _NUMBERS_AT_ONCE, prepend=-1))
    critical_values, half_widths = zip(
        *(
            method(rows.families(first, stop, run.batches), alpha, run.optimised)
            for first, stop in pairwise([*cuts, rows.sizes.size])
        ),
        strict=True,
    )
    half_width = run.spread_out(np.concatenate(half_widths))
    np.put_along_axis(half_width, run.policy[..., None], 0, axis=-1)
    difference = minus_control(run.value, run.policy)
    distance = -difference if run.optimised else np.abs(difference)
    kind = "Near-optimal sets" if run.optimised else "Sets similar to the policy"
    return ActionSets(
        mdp,
        f"{kind} (α = {alpha:g}, B = {run.batches:,}, K = {run.batch_size:,}, {quantile} quantile)",
        run.policy,
        members=distance <= half_width + rounding_allowance(chosen(run.value, run.policy)),
        value=run.value,
        half_width=half_width,
        critical_value=np.concatenate(critical_values).reshape(mdp.shape[:2]),
        constant=_constant(run) if isinstance(mdp, SimulatorMDP) else None,
        one_sided=run.optimised,
    )


def first_comparison(mdp: MDP, state: int) -> int | None:
    """The first epoch in which `state` has a choice, if there is one."""
    state = checks.whole_number("state", state, 0, mdp.n_states - 1)
    has_choice = mdp.allowed[:, state].sum(axis=-1) > 1
    return int(has_choice.argmax()) if has_choice.any() else None


def half_width_curve(
    run: Run,
    state: int = 0,
    *,
    alpha: float = DEFAULT_ALPHA,
    quantile: str = "calibrated",
    batches: Iterable[int] | None = None,
) -> pd.DataFrame:
    """The largest half-width in the first epoch where `state` has a choice, from the run's first b batches.

    Columns: `batches`, `half_width`. The point at the run's own B is the half-width that `sbmcc` reports.
    For points beyond it, make the run with `curve_batches`. Without any choice the table is empty.
    """
    alpha = checks.positive("alpha", alpha, 1)
    method = QUANTILES[checks.one_of("quantile", quantile, QUANTILES)]
    drawn = run.samples.offsets.shape[1]
    if batches is None:
        batches = {*_round_steps(drawn), run.batches, min(REFERENCE_BATCHES, drawn), drawn}
    counts = sorted(checks.whole_number("batches", count, 2, drawn) for count in batches)
    epoch = first_comparison(run.mdp, state)
    if epoch is None:
        return pd.DataFrame({"batches": np.empty(0, int), "half_width": np.empty(0)})
    rows, family = _Rows(run), epoch * run.mdp.n_states + state
    widths = []
    for count in counts:
        families = rows.families(family, family + 1, count)
        _, half_width = method(families, alpha, run.optimised)
        half_width[families.control] = 0
        widths.append(half_width.max())
    return pd.DataFrame({"batches": counts, "half_width": widths})


def _round_steps(limit: int) -> list[int]:
    return [
        step * 10**power
        for power in range(5)
        for step in (10, 15, 20, 30, 50, 70)
        if step * 10**power < limit
    ]


class _Rows:
    """Where each (epoch, state), counted flat, and its control lie among a run's rows."""

    def __init__(self, run: Run) -> None:
        self.run = run
        row = np.cumsum(run.mdp.allowed).reshape(-1, run.mdp.n_actions)
        self.bounds: Ints = np.concatenate([[0], row[:, -1]])
        self.sizes = np.diff(self.bounds)
        self.control = chosen(row, run.policy.ravel()) - 1

    def families(self, first: int, stop: int, batches: int) -> Families:
        low, sizes = self.bounds[first], self.sizes[first:stop]
        samples = self.run.samples.take(slice(low, self.bounds[stop]), batches)
        return Families(samples, self.run.batch_size, sizes, np.repeat(self.control[first:stop] - low, sizes))


def _constant(run: Run) -> np.ndarray:
    samples = run.samples.take(slice(None), run.batches)
    return run.spread_out(samples.offsets.any(axis=1) | samples.variances.any(axis=1)) == 0
