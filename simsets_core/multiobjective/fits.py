"""An arm's fitted Q-functions, one for each future policy, and the clouds of outcomes that they give."""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np

from simsets_core.mdp.checks import Floats, Ints
from simsets_core.multiobjective.domination import pareto_front

_VALUES_AT_ONCE = 500_000


def blocks(count: int, width: int) -> list[slice]:
    """`count` rows of `width` values each, in slices that stay small."""
    step = max(1, _VALUES_AT_ONCE // max(1, width))
    return [slice(start, start + step) for start in range(0, count, step)]


@dataclass(frozen=True, eq=False)
class Share:
    """What one later arm adds to the coefficients under each of its policies: [P, q, D].

    If the policies are only a sample, `regression` [q, m] and `rewards` [2, m, D] hold the arm's columns
    of H, and each patient's least and greatest reward over the actions in their set.
    """

    coefficients: Floats
    regression: Floats | None = None
    rewards: Floats | None = None

    def bounds(self, design: Floats) -> Floats:
        """[rows, q] -> [2, rows, D], below and above what any of the arm's policies adds."""
        bounds = np.empty((2, len(design), self.coefficients.shape[2]))
        if self.regression is None or self.rewards is None:
            by_outcome = self.coefficients.T.copy()
            for block in blocks(len(design), len(self.coefficients)):
                values = design[block] @ by_outcome
                bounds[:, block] = values.min(axis=2).T, values.max(axis=2).T
            return bounds
        half_range = np.ptp(self.rewards, axis=0) / 2
        bounds[:] = design @ (self.regression @ self.rewards.mean(axis=0))
        varies = half_range.any(axis=1)
        regression, half_range = self.regression[:, varies], half_range[varies]
        for block in blocks(len(design), len(half_range)):
            # H has negative entries, so the most favourable label may be a patient's worst.
            reach = np.abs(design[block] @ regression) @ half_range
            bounds[:, block] += -reach, reach
        return bounds


@dataclass(frozen=True, eq=False)
class Fits:
    """The later arms choose their policies independently, so a fit is a sum of one entry from each share."""

    shares: list[Share]

    @property
    def count(self) -> int:
        return math.prod(len(share.coefficients) for share in self.shares)

    @property
    def complete(self) -> bool:
        return all(share.regression is None for share in self.shares)

    def all(self) -> Floats:
        """[count, q, D]."""
        return reduce(_all_sums, (share.coefficients for share in self.shares))

    def bounds(self, design: Floats) -> Floats:
        """[n, K, q] -> [2, n, K, D]: a box around each cloud, which touches it if the fits are complete."""
        rows = design.reshape(-1, design.shape[2])
        return np.sum([share.bounds(rows) for share in self.shares], axis=0).reshape(2, *design.shape[:2], -1)

    def front(self, row: Floats, sign: int) -> Floats:
        """The best points of the cloud at φ = row, or with sign -1 the worst, without forming the cloud."""
        fronts = (best_of(sign * (row @ share.coefficients)) for share in self.shares)
        return sign * reduce(lambda first, second: best_of(_all_sums(first, second)), fronts)

    def sample(self, design: Floats, scales: Floats, size: int, rng: np.random.Generator) -> Floats:
        """Up to `size` fits: all if they are that few. Otherwise most are extreme for some patient and action."""
        if self.count <= size:
            return self.all()
        rows = design.reshape(-1, design.shape[2])
        probes = rows[rng.integers(len(rows), size=3 * size // 4)]
        directions = rng.dirichlet(np.full(len(scales), 0.5), len(probes)) / scales
        directions[::4] *= -1
        aims = (probes[:, :, None] * directions[:, None]).reshape(len(probes), -1)

        def picks(share: Share) -> Ints:
            flat = share.coefficients.reshape(len(share.coefficients), -1)
            extreme = [(aims[block] @ flat.T).argmax(axis=1) for block in blocks(len(aims), len(flat))]
            return np.concatenate([*extreme, rng.integers(len(flat), size=size - len(aims))])

        chosen = rng.permutation(np.unique([picks(share) for share in self.shares], axis=1), axis=1)
        return np.sum([share.coefficients[at] for share, at in zip(self.shares, chosen, strict=True)], axis=0)


def best_of(points: Floats) -> Floats:
    return points[pareto_front(points)]


def _all_sums(first: Floats, second: Floats) -> Floats:
    return (first[:, None] + second).reshape(-1, *first.shape[1:])
