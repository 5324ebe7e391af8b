"""From a run's batch moments to intervals and membership, for some of its cells at some of its batches."""

from typing import NamedTuple

import numpy as np

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError
from simsets_core.mdp.policies import action_chances
from simsets_core.sets.families import Families
from simsets_core.sets.quantiles import QUANTILES, calibrated
from simsets_core.sets.result import NEAR_OPTIMAL, SIMILAR, judge
from simsets_core.sets.shortfall import hidden_lead
from simsets_core.sets.simulation import Run, as_cells


class Intervals(NamedTuple):
    """Arrays as in `ActionSets`, for the epochs and states that were wanted."""

    difference: Floats
    half_width: Floats
    members: Flags
    settled: Flags
    fragile: Flags
    critical_value: Floats


class Comparison:
    """SBMCC for some of a run's epochs and states, at any number of its batches. `wanted` indexes [T, S]."""

    def __init__(
        self, run: Run, wanted: tuple[int | slice, int | slice], alpha: float, quantile: str, margin: float
    ) -> None:
        if not isinstance(run, Run):
            raise InputError(f"run must be the result of sbpe or sbbi, not {type(run).__name__}.")
        self.alpha, self.margin = checks.positive("alpha", alpha, 1), checks.number("margin", margin, 0)
        self.method = QUANTILES[checks.one_of("quantile", quantile, QUANTILES)]
        if run.common_draws and self.method is not calibrated:
            raise InputError(
                "The published quantile assumes independent draws. With common draws, use calibrated."
            )
        self.run, self.kind = run, NEAR_OPTIMAL if run.optimised else SIMILAR
        self.looks_ahead = run.optimised and self.method is calibrated
        # Any later state's shortfall can bear on a near-optimal set, so then all are compared.
        compared = np.s_[:, :] if self.looks_ahead else wanted
        self.kept = wanted if self.looks_ahead else ...
        self.allowed = run.mdp.allowed[compared]
        chances = action_chances(run.policy, run.mdp.n_actions)
        self.is_control = chances[wanted] == 1
        self.families = Families.of(self.allowed, chances[compared], run.common_draws)
        self.samples = run.samples
        if self.allowed.shape != run.mdp.shape:
            row = np.cumsum(run.mdp.allowed).reshape(run.mdp.shape) - 1
            self.samples = run.samples.take(row[compared][self.allowed])
        self.reach = self.margin + run.tolerance[compared]
        self.fragile = as_cells(self.families.involving(self.samples.fragile), self.allowed)

    def at(self, batches: int) -> Intervals:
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
        # Not the plain negative, which would give the control -0.
        difference = as_cells(0 - self.families.below_control(samples.means(batches)), self.allowed)
        half_width = as_cells(np.concatenate(half_widths), self.allowed)
        if self.looks_ahead:
            half_width += hidden_lead(
                difference + half_width, np.asarray(run.policy), run.moves, run.mdp.discount
            )
        members, settled = judge(difference, half_width, self.reach, self.kind)
        critical_value = np.concatenate(critical_values).reshape(self.allowed.shape[:-1])
        found = difference, half_width, members, settled & ~self.fragile, self.fragile, critical_value
        return Intervals._make(array[self.kept] for array in found)
