"""How far a trial's estimates may be off, as an allowance for each action at any state.

An action is then out only if it is dominated with its own outcomes raised by its allowance, and each rival's
lowered by theirs. Two allowances add up to at least the half-width of the two actions' difference.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from simsets_core.checks import Floats
from simsets_core.multiobjective.fitting.fits import blocks
from simsets_core.multiobjective.trials.arm import Arm
from simsets_core.multiobjective.trials.reading import Trial

# A later action within this many standard errors of the best may be tied with it.
_NEAR_TIE = 2.0


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """covariances: [variants, D, q, q], of an arm's coefficients; the widest variant counts.

    optimism: [q, D], what they may have gained because later actions were picked for looking best.
    critical: the number of standard errors in a half-width.
    """

    covariances: Floats
    optimism: Floats
    critical: float

    def half_widths(self, design: Floats) -> Floats:
        """[n, K, q] -> [n, K, K, D]: of the difference between each two actions."""
        bias = design @ self.optimism
        return self.critical * _standard_errors(design, self.covariances) + np.abs(
            bias[:, None] - bias[:, :, None]
        )

    def allowances(self, design: Floats) -> Floats:
        """[n, K, q] -> [n, K, D]. Comparison intervals, fitted to the half-widths by least squares."""
        widths, count = self.half_widths(design), design.shape[1]
        sums = widths.sum(axis=2)
        if count == 2:
            return sums / 2
        shares = (sums - sums.sum(axis=1, keepdims=True) / (2 * count - 2)).clip(0) / (count - 2)
        # With more than three actions the fit is not exact, and no pair may be left short.
        return shares + (widths - shares[:, None] - shares[:, :, None]).max(axis=2).clip(0) / 2


def uncertainties(trial: Trial, alpha: float) -> dict[Arm, Uncertainty]:
    """Each arm's, such that at any one state an action is wrongly out with a chance of at most `alpha`."""
    outcomes = range(trial.rewards.shape[1])
    passes = [_q_learning(trial, guide) for guide in outcomes]
    found = {}
    for arm in passes[0]:
        pairs, freedom = len(arm.actions) * (len(arm.actions) - 1), _freedom(arm)
        found[arm] = Uncertainty(
            np.concatenate([each[arm][0] for each in passes]),
            np.stack([each[arm][1] for each in passes], axis=1),
            -float(stdtrit(max(freedom, 1), alpha / pairs)),
        )
    return found


def _q_learning(trial: Trial, guide: int) -> dict[Arm, tuple[Floats, Floats]]:
    """Every outcome's fit when later actions are the best for outcome `guide`, and how its errors pass back.

    For each arm: the coefficients' covariances [2, D, q, q], and their optimism in that outcome, [q].
    """
    found = {}
    outcomes = trial.rewards.shape[1]
    targets, gained = trial.rewards.copy(), np.zeros(len(trial))
    # The next stage's coefficients, of all its arms together, and each patient's φ for the action picked there.
    later, picked = np.zeros((2, outcomes, 0, 0)), np.zeros((len(trial), 0))
    for arms in reversed(trial.stages):
        carried = np.vstack([arm.regression @ picked[arm.patients] for arm in arms])
        later = carried @ later @ carried.T
        picked = np.zeros((len(trial), len(carried)))
        ends = np.cumsum([len(arm.regression) for arm in arms])
        for arm, end in zip(arms, ends, strict=True):
            span, design = slice(end - len(arm.regression), end), arm.design(arm.states)
            later[..., span, span] += _own_covariances(arm, targets[arm.patients])
            found[arm] = later[..., span, span], arm.regression @ gained[arm.patients]
            if arm.stage:
                values = design @ (arm.regression @ targets[arm.patients])
                best = np.arange(len(values)), values[..., guide].argmax(axis=1)
                targets[arm.patients], picked[arm.patients, span] = values[best], design[best]
                errors = _standard_errors(design, later[:, [guide], span, span])[best][..., 0]
                gained[arm.patients] = design[best] @ found[arm][1] + _optimism(values[..., guide], errors)
    return found


def _own_covariances(arm: Arm, targets: Floats) -> Floats:
    """[2, D, q, q]: with one variance for all patients, and with each one's own (HC3).

    The second allows for unequal variances. The first holds where few patients, or equal outcomes, hide theirs.
    """
    observed, regression = arm.observed, arm.regression
    squares = (targets - observed @ (regression @ targets)) ** 2
    pooled = squares.sum(axis=0) / _freedom(arm) if _freedom(arm) else targets.var(axis=0)
    room = 1 - np.einsum("mq,qm->m", observed, regression)[:, None]
    own = np.where(room > 1e-6, squares / room.clip(1e-6) ** 2, pooled)
    return np.array(
        [
            [(regression * column) @ regression.T for column in variances.T]
            for variances in (np.broadcast_to(pooled, own.shape), own)
        ]
    )


def _freedom(arm: Arm) -> int:
    return len(arm.patients) - len(arm.regression)


def _standard_errors(design: Floats, covariances: Floats) -> Floats:
    """[n, K, q], [variants, D, q, q] -> [n, K, K, D]: of each difference, under the widest variant."""
    count = design.shape[1]
    variances = np.zeros((len(design), count, count, covariances.shape[1]))
    for block in blocks(len(design), design[0].size):
        # Without what all actions share, large terms cannot swamp the differences.
        rows = design[block] - design[block, :1]
        for variant, outcome in np.ndindex(covariances.shape[:2]):
            products = np.tensordot(rows, covariances[variant, outcome], 1) @ rows.transpose(0, 2, 1)
            own = np.einsum("nkk->nk", products)
            kept = variances[block, ..., outcome]
            np.maximum(kept, own[:, None] + own[:, :, None] - 2 * products, out=kept)
    return np.sqrt(variances)


def _optimism(values: Floats, errors: Floats) -> Floats:
    """[n, K] values and the errors of their differences from the best -> [n]: the best's expected excess,
    if those near it are in truth tied with it."""
    near = values.max(axis=1, keepdims=True) - values <= _NEAR_TIE * errors
    count = near.sum(axis=1)
    spread = (errors * near).sum(axis=1) / np.maximum(count - 1, 1) / np.sqrt(2)
    # Blom's approximation to the expected greatest of `count` standard normals.
    return spread * ndtri((count - 0.375) / (count + 0.25))
