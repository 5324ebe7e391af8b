"""An arm's fitted Q-functions, one for each future policy, and the clouds of outcomes that they give."""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np

from simsets_core.checks import Floats, Ints
from simsets_core.multiobjective.domination import pareto_front

_VALUES_AT_ONCE = 100_000
_FAN = np.linspace(0, 1, 9)


def blocks(count: int, width: int) -> list[slice]:
    """`count` rows of `width` values each, in slices that stay small."""
    step = max(1, _VALUES_AT_ONCE // max(1, width))
    return [slice(start, start + step) for start in range(0, count, step)]


@dataclass(frozen=True, eq=False)
class Share:
    """What one later arm adds to the coefficients under each of its policies: [P, q, D].

    If the policies are only a sample, `regression` [q, m] and `rewards` [m, K, D] hold the arm's columns
    of H, and each patient's reward for each action: NaN outside their set.
    """

    coefficients: Floats
    regression: Floats | None = None
    rewards: Floats | None = None

    def bounds(self, design: Floats, directions: Floats) -> Floats:
        """[rows, q], [D, L] -> [2, rows, L]: along each direction, below and above what any policy adds."""
        bounds = np.empty((2, len(design), directions.shape[1]))
        if self.regression is None or self.rewards is None:
            for at, along in enumerate(np.ascontiguousarray((self.coefficients @ directions).T)):
                for block in blocks(len(design), len(self.coefficients)):
                    values = design[block] @ along
                    bounds[:, block, at] = values.min(axis=1), values.max(axis=1)
            return bounds
        low, high = (extreme(self.rewards @ directions, axis=1) for extreme in (np.nanmin, np.nanmax))
        bounds[:] = design @ (self.regression @ (low + high) / 2)
        varies = (low < high).any(axis=1)
        regression, half_range = self.regression[:, varies], (high - low)[varies] / 2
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

    def bounds(self, design: Floats, directions: Floats) -> Floats:
        """[n, K, q], [D, L] -> [2, n, K, L]: bounds on each cloud, which touch it if the fits are complete."""
        rows = design.reshape(-1, design.shape[2])
        bounds = np.sum([share.bounds(rows, directions) for share in self.shares], axis=0)
        return bounds.reshape(2, *design.shape[:2], directions.shape[1])

    def fences(self, design: Floats, box: Floats, scales: Floats) -> Floats:
        """[2, n, K, corners, D]: each point of a cloud is above a corner of the first, and below one of the second.

        A cloud of two outcomes is a slanting band, far from the corners of its `box`. Bounds along a fan of
        weightings make a polygon, and the fence is a staircase around that.
        """
        if len(scales) != 2:
            return box[..., None, :]
        fan = np.array([1 - _FAN, _FAN]) / scales[:, None]
        reach = np.concatenate(
            [box[..., :1] / scales[0], self.bounds(design, fan[:, 1:-1]), box[..., 1:] / scales[1]], -1
        )
        neighbours = np.linalg.inv(np.stack([fan.T[:-1], fan.T[1:]], axis=1))
        vertices = neighbours[..., 0] * reach[..., :-1, None] + neighbours[..., 1] * reach[..., 1:, None]
        middles = (vertices[..., :-1, :] + vertices[..., 1:, :]) / 2
        path = np.insert(vertices, np.arange(1, len(neighbours)), middles, axis=-2)
        steps = np.stack([path[..., :-1, :], path[..., 1:, :]])
        return np.array([steps[:, 0].min(axis=0), steps[:, 1].max(axis=0)])

    def front(self, row: Floats, sign: int) -> Floats:
        """The best points of the cloud at φ = row, or with sign -1 the worst, without forming the cloud."""
        fronts = (_best_of(sign * (row @ share.coefficients)) for share in self.shares)
        return sign * reduce(lambda first, second: _best_of(_all_sums(first, second)), fronts)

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


def _best_of(points: Floats) -> Floats:
    return points[pareto_front(points)]


def _all_sums(first: Floats, second: Floats) -> Floats:
    return (first[:, None] + second).reshape(-1, *first.shape[1:])
