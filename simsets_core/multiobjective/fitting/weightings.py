"""Q-learning for every weighting (1 - δ) r0 + δ r1 of two outcomes at once.

The coefficients are piecewise linear in δ, with knots wherever a later patient's best action changes. So
a regression at each knot, and interpolation between, is exact. Lizotte, Bowling and Murphy, JMLR 13 (2012).
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Floats, InputError
from simsets_core.multiobjective.convex import weight_range
from simsets_core.multiobjective.fitting.fits import blocks
from simsets_core.multiobjective.trials.arm import Arm
from simsets_core.multiobjective.trials.reading import Trial


@dataclass(frozen=True, eq=False)
class WeightedFit:
    """An arm's coefficients, [q, knots], at each knot in δ."""

    arm: Arm
    knots: Floats
    coefficients: Floats

    def at(self, weights: Floats) -> Floats:
        """The coefficients at other values of δ: [q, len(weights)]."""
        return np.array([np.interp(weights, self.knots, row) for row in self.coefficients])

    def values(self, states: Floats, weight: float) -> Floats:
        """Q at one δ, [n, K]. An outcome for which lower is better counts with its sign turned."""
        return self.arm.design(states) @ self.at(np.array([checks.number("weight", weight, 0, 1)]))[:, 0]

    def ranges(self, states: Floats) -> pd.DataFrame:
        """`best_ranges` at each state."""
        design = self.arm.design(states)
        parts = []
        for block in blocks(len(design), len(self.knots)):
            parts.append(best_ranges(design[block] @ self.coefficients, self.knots))
            parts[-1]["state"] += block.start
        return pd.concat(parts, ignore_index=True)


def best_ranges(values: Floats, knots: Floats) -> pd.DataFrame:
    """Which action is best from which δ to which, given [n, K, knots] values with straight lines between.

    Its columns are state, action, start and end. An action can be best over several ranges.
    """
    leads = values == values.max(axis=1, keepdims=True)
    # An action that leads at both ends of a segment leads throughout, so few segments need a look.
    changes = (leads[..., :-1] != leads[..., 1:]).any(axis=1)
    changes[:, 0] = True
    state, segment = changes.nonzero()
    ends = np.stack([values[state, :, segment], values[state, :, segment + 1]], axis=-1)
    low, high = weight_range(ends[:, None] - ends[:, :, None])
    at, action = (high > low).nonzero()
    start = knots[segment[at]] + low[at, action] * np.diff(knots)[segment[at]]
    pieces = pd.DataFrame({"state": state[at], "action": action, "start": start})
    pieces = pieces.sort_values(["state", "start"], kind="stable").drop_duplicates(["state", "start"])
    pieces = pieces[pieces[["state", "action"]].diff().ne(0).any(axis=1)].reset_index(drop=True)
    return pieces.assign(end=pieces.groupby("state")["start"].shift(-1, fill_value=1.0))


def every_weighting(trial: Trial) -> list[list[WeightedFit]]:
    """The fit of each arm of each stage."""
    if len(trial.outcomes) != 2:
        raise InputError(
            f"Every weighting at once needs two outcomes, and the mapping has {len(trial.outcomes)}."
        )
    stages: list[list[WeightedFit]] = [[]]
    for arms in reversed(trial.stages):
        later = stages[0]
        turns = [np.r_[fit.knots, fit.ranges(fit.arm.states)["start"]] for fit in later]
        knots = np.unique(np.concatenate([[0.0, 1.0], *turns]))
        futures = [(fit.arm.patients, fit.arm.design(fit.arm.states), fit.at(knots)) for fit in later]
        fits = [WeightedFit(arm, knots, np.empty((len(arm.regression), len(knots)))) for arm in arms]
        for block in blocks(len(knots), len(trial)):
            targets = trial.rewards @ np.array([1 - knots[block], knots[block]])
            for patients, design, coefficients in futures:
                targets[patients] = (design.transpose(1, 0, 2) @ coefficients[:, block]).max(axis=0)
            for fit in fits:
                fit.coefficients[:, block] = fit.arm.regression @ targets[fit.arm.patients]
        stages.insert(0, fits)
    return stages[:-1]
