"""Simulation-based multiple comparisons with a control (SBMCC), on a whole run or on its first batches."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Flags, Floats, Ints
from simsets_core.mdp.exact import rounding_allowance
from simsets_core.mdp.model import MDP, chosen
from simsets_core.mdp.simulator import SimulatorMDP
from simsets_core.sets.families import Families
from simsets_core.sets.quantiles import QUANTILES
from simsets_core.sets.result import NEAR_OPTIMAL, SIMILAR, ActionSets, action_weights, judge, verdicts
from simsets_core.sets.simulation import Run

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
    """
    comparison = _Comparison(run, np.ones(run.mdp.shape[:2], bool), alpha, quantile, margin)
    found = comparison.at(run.batches)
    margin_words = f", margin {margin:g}" if margin else ""
    return ActionSets(
        mdp=run.mdp,
        kind=comparison.kind,
        description=f"{_TITLES[comparison.kind]} (α = {alpha:g}{margin_words}, B = {run.batches:,}, "
        f"K = {run.batch_size:,}, {quantile} quantile)",
        policy=run.policy,
        value=run.value,
        difference=_cells(found.difference, run.mdp.allowed),
        half_width=_cells(found.half_width, run.mdp.allowed),
        members=_cells(found.members, run.mdp.allowed),
        settled=_cells(found.settled, run.mdp.allowed),
        margin=comparison.margin,
        critical_value=found.critical_value.reshape(run.mdp.shape[:2]),
        constant=_constant(run) if isinstance(run.mdp, SimulatorMDP) else None,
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
    state: int | None = 0,
    *,
    alpha: float = DEFAULT_ALPHA,
    quantile: str = "calibrated",
    margin: float = 0.0,
    batches: Iterable[int] | None = None,
) -> Stages:
    """`sbmcc(run.first(b), alpha, quantile, margin=margin)` for each b in `batches`, in rising order.

    state: the one state to compare, which is much quicker; or None for all.
    batches: by default, round numbers up to those drawn, and the run's own B.
    """
    mdp = run.mdp
    states = slice(None) if state is None else checks.whole_number("state", state, 0, mdp.n_states - 1)
    wanted = np.zeros(mdp.shape[:2], bool)
    wanted[:, states] = True
    comparison, counts = _Comparison(run, wanted, alpha, quantile, margin), _batch_counts(run, batches)
    found, allowed = [comparison.at(count) for count in counts], mdp.allowed[:, states]
    difference, half_width, members, settled = (
        np.array([_cells(stage[part], allowed) for stage in found]) for part in range(4)
    )
    is_control = _cells(comparison.families.weights == 1, allowed)
    has_choice = (allowed.sum(axis=-1) > 1).reshape(len(allowed), -1).any(axis=-1)
    largest = np.fmax.reduce(half_width[:, has_choice.argmax()].reshape(len(counts), -1), axis=-1)
    verdict = verdicts(difference, members, settled, is_control, allowed)
    return Stages(np.array(counts), largest, difference, half_width, members, settled, verdict)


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
    epoch = first_comparison(run.mdp, state)
    wanted = np.zeros(run.mdp.shape[:2], bool)
    wanted[epoch or 0, state] = True
    comparison, counts = _Comparison(run, wanted, alpha, quantile, 0), _batch_counts(run, batches)
    if epoch is None:
        return pd.DataFrame({"batches": np.empty(0, int), "half_width": np.empty(0)})
    return pd.DataFrame(
        {"batches": counts, "half_width": [comparison.at(b).half_width.max() for b in counts]}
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


class _Found(NamedTuple):
    """A number for each row, and a critical value for each family."""

    difference: Floats
    half_width: Floats
    members: Flags
    settled: Flags
    critical_value: Floats


class _Comparison:
    """SBMCC for the `wanted` epochs and states [T, S] of a run, at any number of its batches."""

    def __init__(self, run: Run, wanted: Flags, alpha: float, quantile: str, margin: float) -> None:
        self.alpha, self.margin = checks.positive("alpha", alpha, 1), checks.number("margin", margin, 0)
        self.method = QUANTILES[checks.one_of("quantile", quantile, QUANTILES)]
        self.run, self.kind = run, NEAR_OPTIMAL if run.optimised else SIMILAR
        allowed = run.mdp.allowed
        self.families = Families.of(allowed[wanted], action_weights(run.policy[wanted], run.mdp.n_actions))
        rows = np.flatnonzero(np.repeat(wanted.ravel(), allowed.sum(axis=-1).ravel()))
        self.samples = run.samples if wanted.all() else run.samples.take(rows)
        self.allowance = rounding_allowance(chosen(run.value, run.policy))

    def at(self, batches: int) -> _Found:
        run, samples = self.run, self.samples
        if batches != run.batches:
            samples = samples.rebased(run.batches, batches)
        critical_values, half_widths = zip(
            *(
                self.method(samples.take(rows, batches), families, run.batch_size, self.alpha, run.optimised)
                for rows, families in self.families.parts(batches)
            ),
            strict=True,
        )
        difference = 0 - self.families.below_control(samples.means(batches))
        half_width = np.concatenate(half_widths)
        members, settled = judge(difference, half_width, self.margin + self.allowance, self.kind)
        return _Found(difference, half_width, members, settled, np.concatenate(critical_values))


def _cells(rows: np.ndarray, allowed: Flags) -> np.ndarray:
    """A number or a flag for each allowed action, in the shape of `allowed`."""
    cells = np.zeros(allowed.shape, bool) if rows.dtype == bool else np.full(allowed.shape, np.nan)
    cells[allowed] = rows
    return cells


def _constant(run: Run) -> np.ndarray:
    samples = run.samples.take(slice(None), run.batches)
    return run.spread_out(samples.offsets.any(axis=1) | samples.variances.any(axis=1)) == 0
