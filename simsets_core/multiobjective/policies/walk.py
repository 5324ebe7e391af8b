"""Feature-consistent policies found by random walks in w, for when there are too many to list."""

import numpy as np
from numpy.typing import NDArray

from simsets_core.checks import Flags, Floats

Labels = NDArray[np.int8]

_WALKERS = 128
_STEPS_A_ROUND = 10
# The walk ends when a round finds fewer new policies than this.
_WORTH_A_ROUND = 64
_SCORES_AT_ONCE = 200_000


def greedy_labels(features: Floats, weights: Floats) -> Labels:
    """Each patient's best action under each w: [n, p], [count, K, p] -> [count, n]."""
    labels = np.zeros((len(weights), len(features)), np.int8)
    step = max(1, _SCORES_AT_ONCE // max(1, len(features)))
    for start in range(0, len(weights), step):
        block, chosen = weights[start : start + step], labels[start : start + step]
        best = block[:, 0] @ features.T
        for action in range(1, weights.shape[1]):
            scores = block[:, action] @ features.T
            np.maximum(chosen, (scores > best) * np.int8(action), out=chosen)
            np.maximum(best, scores, out=best)
    return labels


def walk(features: Floats, allowed: Flags, starts: Floats, most: int, rng: np.random.Generator) -> Labels:
    """Up to `most` distinct policies, beginning with the compatible ones among `starts`, [count, K, p]."""
    found: dict[bytes, None] = {}
    barred = [(action, ~flags) for action, flags in enumerate(allowed.T)]

    def admit(weights: Floats) -> Flags:
        labels = greedy_labels(features, weights)
        refused = np.any([((labels == action) & flags).any(axis=1) for action, flags in barred], axis=0)
        found.update(dict.fromkeys(map(bytes, labels[~refused])))
        return ~refused

    # A nudge breaks any tie, so that each label is a strict maximiser.
    starts = _unit(_unit(starts) + 1e-9 * rng.standard_normal(starts.shape))
    if len(starts := starts[admit(starts)]):
        walkers = starts[rng.integers(len(starts), size=_WALKERS)]
        reach = np.full((_WALKERS, 1, 1), 0.05)
        before = -_WORTH_A_ROUND
        while before + _WORTH_A_ROUND <= len(found) < most:
            before = len(found)
            for _ in range(_STEPS_A_ROUND):
                # The gaps between walkers follow the region's shape, however narrow it is.
                gaps = walkers[rng.permutation(_WALKERS)] - walkers[rng.permutation(_WALKERS)]
                steps = gaps + 0.1 * rng.standard_normal(walkers.shape)
                proposals = _unit(walkers + reach * steps)
                moved = admit(proposals)
                walkers[moved] = proposals[moved]
                reach = np.minimum(reach * np.where(moved, 1.3, 0.7)[:, None, None], 2)
    return np.frombuffer(b"".join(found), np.int8).reshape(-1, len(features))[:most]


def _unit(weights: Floats) -> Floats:
    centred = weights - weights.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=(1, 2), keepdims=True)
    return centred / np.where(lengths > 0, lengths, 1)
