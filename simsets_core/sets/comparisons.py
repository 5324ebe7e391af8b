"""Simulation-based multiple comparisons with a control (SBMCC), on a whole run or on its first batches."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Flags, Floats, Ints
from simsets_core.mdp.model import MDP
from simsets_core.mdp.simulator import SimulatorMDP
from simsets_core.sets.intervals import Comparison, Intervals
from simsets_core.sets.result import NEAR_OPTIMAL, SIMILAR, ActionSets, verdicts
from simsets_core.sets.simulation import Run, as_cells

DEFAULT_ALPHA = 0.05
# The paper judges convergence against the half-width at this many batches.
REFERENCE_BATCHES = 500
_TITLES = {SIMILAR: "Sets similar to the policy", NEAR_OPTIMAL: "Near-optimal sets"}


def sbmcc(
    run: Run, alpha: float = DEFAULT_ALPHA, quantile: str = "calibrated", *, margin: float = 0.0
) -> ActionSets:
    """The actions that are not shown to differ from the control by more than `margin`.

    run: from `sbpe`, for a two-sided comparison; or from `sbbi`, for a one-sided one, in which an action
        stays unless it is worse.
    alpha: the chance that some interval of an epoch and state misses its true difference.
    quantile: "calibrated", or "published": the paper to the letter, which can cover too seldom.
    margin: the largest difference that does not matter, in units of reward.

    Returns ActionSets, whose `members`, `settled`, `difference` and `half_width` are [T, S, A].
    """
    comparison = Comparison(run, np.s_[:, :], alpha, quantile, margin)
    found = comparison.at(run.batches)
    settings = [f"α = {alpha:g}", f"B = {run.batches:,}", f"K = {run.batch_size:,}", f"{quantile} quantile"]
    if margin:
        settings.append(f"margin {margin:g}")
    if run.common_draws:
        settings.append("common draws")
    simulated = isinstance(run.mdp, SimulatorMDP)
    return ActionSets(
        mdp=run.mdp,
        kind=comparison.kind,
        description=f"{_TITLES[comparison.kind]} ({', '.join(settings)})",
        policy=run.policy,
        value=run.value,
        difference=found.difference,
        half_width=found.half_width,
        members=found.members,
        settled=found.settled,
        margin=comparison.margin,
        critical_value=found.critical_value,
        constant=as_cells(run.samples.constant, run.mdp.allowed) if simulated else None,
        fragile=found.fragile if simulated else None,
    )


class Stages(NamedTuple):
    """The sets as batches are added. Arrays are [N, T, A] for one state, or [N, T, S, A], as in `ActionSets`."""

    batches: Ints
    largest_half_width: Floats
    """[N], in the first epoch with a choice."""
    difference: Floats
    half_width: Floats
    members: Flags
    settled: Flags
    verdict: Ints

    def curve(self) -> pd.DataFrame:
        """The table of `half_width_curve`."""
        return pd.DataFrame({"batches": self.batches, "half_width": self.largest_half_width})


def sets_by_batches(
    run: Run,
    state: Any = 0,
    *,
    alpha: float = DEFAULT_ALPHA,
    quantile: str = "calibrated",
    margin: float = 0.0,
    batches: Iterable[int] | None = None,
) -> Stages:
    """`sbmcc(run.first(b), alpha, quantile, margin=margin)` for each b in `batches`, in rising order.

    state: the one state to compare, by index or label, which is much quicker; or None for all.
    batches: by default, round numbers up to those drawn, and the run's own B.

    Returns Stages, whose arrays have a first axis for the batch counts.
    """
    states = slice(None) if state is None else run.mdp.state_index(state)
    comparison = Comparison(run, np.s_[:, states], alpha, quantile, margin)
    counts = _batch_counts(run, batches)
    found = Intervals._make(map(np.array, zip(*map(comparison.at, counts), strict=True)))
    allowed = run.mdp.allowed[:, states]
    epoch = checks.first_index(allowed.sum(axis=-1) > 1)[0]
    largest = np.nanmax(found.half_width[:, epoch].reshape(len(counts), -1), axis=-1)
    verdict = verdicts(found.difference, found.members, found.settled, comparison.is_control, allowed)
    return Stages(
        np.array(counts), largest, found.difference, found.half_width, found.members, found.settled, verdict
    )


def first_comparison(mdp: MDP, state: Any) -> int | None:
    """The first epoch in which `state`, an index or a label, has a choice, if there is one."""
    has_choice = mdp.allowed[:, mdp.state_index(state)].sum(axis=-1) > 1
    return int(has_choice.argmax()) if has_choice.any() else None


def half_width_curve(
    run: Run,
    state: Any = 0,
    *,
    alpha: float = DEFAULT_ALPHA,
    quantile: str = "calibrated",
    batches: Iterable[int] | None = None,
) -> pd.DataFrame:
    """The largest half-width in the first epoch where `state` has a choice, from the run's first b batches.

    state: an index or a label.
    alpha, quantile, batches: as in `sets_by_batches`.

    Columns: `batches`, `half_width`. The point at the run's own B is the half-width that `sbmcc` reports.
    For points beyond it, make the run with `curve_batches`. Without any choice the table is empty.
    """
    epoch = first_comparison(run.mdp, state)
    comparison = Comparison(run, np.s_[epoch or 0, run.mdp.state_index(state)], alpha, quantile, 0)
    counts = _batch_counts(run, batches)
    if epoch is None:
        return pd.DataFrame({"batches": np.empty(0, int), "half_width": np.empty(0)})
    return pd.DataFrame(
        {"batches": counts, "half_width": [np.nanmax(comparison.at(b).half_width) for b in counts]}
    )


def _batch_counts(run: Run, batches: Iterable[int] | None) -> list[int]:
    drawn = run.samples.offsets.shape[1]
    if batches is None:
        steps = (step * 10**power for power in range(5) for step in (10, 15, 20, 30, 50, 70))
        batches = {min(count, drawn) for count in (*steps, run.batches, REFERENCE_BATCHES)}
    counts = sorted(checks.whole_number("batches", count, 2, drawn) for count in batches)
    if not counts:
        raise checks.InputError("batches must hold at least one number of batches.")
    return counts
