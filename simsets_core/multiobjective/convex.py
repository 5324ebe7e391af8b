"""Which points some non-negative weighting of the outcomes makes best. Larger is better."""

import numpy as np

from simsets_core.checks import Flags, Floats, Ints

# A point that rounding puts a hair under an edge of the hull is on it.
_ON_THE_EDGE = 1e-12


def weight_range(gains: Floats) -> tuple[Floats, Floats]:
    """The δ in [0, 1] at which no rival gains by (1 - δ) r0 + δ r1; low exceeds high if there is none.

    gains: [..., rivals, 2], each rival minus the point.
    """
    start, slope = gains[..., 0], gains[..., 1] - gains[..., 0]
    crossing = np.divide(-start, slope, out=np.where(start > 0, -np.inf, np.inf), where=slope != 0)
    return (
        np.where(slope < 0, crossing, 0).max(axis=-1, initial=0),
        np.where(slope >= 0, crossing, 1).min(axis=-1, initial=1),
    )


def never_best(gains: Floats) -> Flags:
    """Whether some rival gains under every weighting. gains: [..., rivals, D] -> [...]."""
    if gains.shape[-1] == 2:
        low, high = weight_range(gains)
        return low > high + _ON_THE_EDGE
    beaten = np.array((gains > 0).all(axis=-1).any(axis=-1))
    open_question = ~beaten & (gains > 0).any(axis=-2).all(axis=-1)
    beaten[open_question] = [_mixture_gains(rows) for rows in gains[open_question]]
    return beaten


def _mixture_gains(gains: Floats) -> bool:
    """By the minimax theorem, no weighting favours a point if a mixture of rivals gains in every outcome."""
    from scipy.optimize import nnls

    rivals, outcomes = gains.shape
    margins = gains.T / np.abs(gains).max(axis=0)[:, None] - 1e-8
    system = np.block([[margins, -np.eye(outcomes)], [np.ones(rivals), np.zeros(outcomes)]])
    return bool(nnls(system, np.eye(outcomes + 1)[-1])[1] < 1e-11)


def hull(front: Floats) -> Ints:
    """The corners of the convex hull of a two-outcome front that is sorted by its first outcome."""
    corners = np.arange(len(front))
    while len(corners) > 2:
        across, up = (front[corners[1:]] - front[corners[:-1]]).T
        bulges = up[:-1] * across[1:] > up[1:] * across[:-1]
        if bulges.all():
            break
        corners = corners[np.concatenate(([True], bulges, [True]))]
    return corners


def under_hull(points: Floats, front: Floats) -> Flags:
    """`never_best` for many two-outcome points against one sorted front."""
    first, second = front[hull(front)].T
    edge = np.interp(points[:, 0], first, second, right=-np.inf)
    return points[:, 1] < edge - _ON_THE_EDGE * np.abs(second).max()
