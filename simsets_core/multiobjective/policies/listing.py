"""Feature-consistent policies: the labellings of patients that some linear Q-function would choose.

Lizotte and Laber (2016) list them with a mixed-integer program. A direct search needs no bound on w.
"""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Progress
from simsets_core.multiobjective.fitting.fits import blocks
from simsets_core.multiobjective.policies.cone_search import many_action_cells
from simsets_core.multiobjective.policies.ray_search import two_action_cells
from simsets_core.multiobjective.policies.walk import Labels, greedy_labels, walk

MAX_ACTIONS = 12
MAX_BUDGET = 10_000_000
# The policies of one search take up to three times this while they are gathered.
MAX_POLICY_BYTES = 250_000_000
# In more dimensions a cone has too many rays for them to be the quicker way.
_MOST_RAY_DIMENSIONS = 6
_FIRST_LOOK = 500
_POLICIES_A_REPORT = 200


class TooManyPolicies(InputError):
    """More policies are feature-consistent than the budget allows."""


class Policies(NamedTuple):
    labels: Labels
    complete: bool
    """Whether these are all. If not, they are a sample, and there are more than the budget."""


def feature_consistent_policies(features: ArrayLike, allowed: ArrayLike, *, budget: int = 100_000) -> Labels:
    """Every way to give each patient an allowed action that is the strict maximiser of features·w[action].

    features: [n, p], with its intercept column.
    allowed: bool [n, K].
    Returns int8 [count, n], each policy once; count may be 0. Past `budget` it raises TooManyPolicies.
    """
    matrix, flags = checks.float_array("features", features), np.asarray(allowed)
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(f"features has shape {matrix.shape}; it must be [n, p], with a column of ones.")
    if not np.isfinite(matrix).all():
        raise InputError(
            f"features{checks.first_index(~np.isfinite(matrix))} is not a finite number; fill it in."
        )
    if flags.ndim != 2 or len(flags) != len(matrix) or not 1 <= flags.shape[1] <= MAX_ACTIONS:
        raise InputError(
            f"allowed has shape {flags.shape}; it must be [n, K] with n = {len(matrix)} and K from 1 to {MAX_ACTIONS}."
        )
    if (wrong := ~np.isin(flags, (0, 1))).any():
        raise InputError(f"allowed{checks.first_index(wrong)} is neither True nor False; use flags.")
    if not (choice := flags.any(axis=1)).all():
        raise InputError(f"allowed{checks.first_index(~choice)} has no action; allow at least one.")
    budget = min(checks.whole_number("budget", budget, 1, MAX_BUDGET), affordable(len(matrix)))
    labels, complete = list_policies(matrix, flags.astype(bool), budget, np.random.default_rng(0))
    if not complete:
        raise TooManyPolicies(
            f"More than {budget:,} policies are feature-consistent. "
            "Use fewer features or allowed actions, or raise budget."
        )
    return labels


def affordable(bytes_each: int) -> int:
    """How many policies fit in memory, if each needs that many bytes besides its place in the search."""
    return MAX_POLICY_BYTES // (bytes_each + 100)


def compatible_count(allowed: Flags) -> int:
    return math.prod(allowed.sum(axis=1).tolist())


def list_policies(
    features: Floats,
    allowed: Flags,
    budget: int,
    rng: np.random.Generator,
    *,
    starts: Floats | None = None,
    progress: Progress | None = None,
) -> Policies:
    """All the policies or, past the budget, a sample. `starts`, [count, K, p], are w's for it to begin with."""
    intercept = (np.ptp(features, axis=0) == 0) & (features[0] != 0)
    # An intercept can keep an action that nobody may take below all the others.
    actions = np.flatnonzero(allowed.any(axis=0) | ~intercept.any()).astype(np.int8)
    if len(actions) == 1:
        return Policies(np.full((1, len(features)), actions[0]), True)
    _, first, twin = np.unique(features, axis=0, return_index=True, return_inverse=True)
    shared = np.ones((len(first), len(actions)), bool)
    np.logical_and.at(shared, twin, allowed[:, actions])
    if not shared.any(axis=1).all() or not features.any(axis=1).all():
        return Policies(np.zeros((0, len(features)), np.int8), True)
    white = _whitened(features[first], intercept)
    if starts is not None:
        starts = starts[:, actions] @ (np.linalg.pinv(white) @ features[first]).T
    labels, complete = _search(
        white / np.linalg.norm(white, axis=1)[:, None], shared, budget, rng, starts, progress
    )
    spread = np.empty((len(labels), len(features)), np.int8)
    # As an index, the labels would be copied to eight times their size.
    for block in blocks(len(labels), len(features)):
        spread[block] = actions[labels[block]][:, twin]
    return Policies(spread, complete)


def _whitened(features: Floats, intercept: Flags) -> Floats:
    """The same policies from uncorrelated columns, so that no cone is thin merely because of units."""
    if intercept.any():
        features = np.c_[np.ones(len(features)), features - features.mean(axis=0)][:, np.r_[True, ~intercept]]
    sizes = np.abs(features).max(axis=0)
    scaled = features / np.where(sizes > 0, sizes, 1)
    _, spread, axes = np.linalg.svd(scaled, full_matrices=False)
    kept = spread > 1e-12 * spread[0]
    return scaled @ (axes[kept].T / spread[kept])


def _search(
    features: Floats,
    allowed: Flags,
    budget: int,
    rng: np.random.Generator,
    starts: Floats | None,
    progress: Progress | None,
) -> Policies:
    by_rays = allowed.shape[1] == 2 and features.shape[1] <= _MOST_RAY_DIMENSIONS
    # In a random order each patient cuts a cone near its middle, which keeps the search shallow.
    order = np.random.default_rng(0).permutation(len(features))
    cells: Iterator[Floats] = (two_action_cells if by_rays else many_action_cells)(
        features[order], allowed[order]
    )
    found = list(itertools.islice(cells, _FIRST_LOOK if starts is None else 0))
    sample = np.zeros((0, len(features)), np.int8)
    # A walk shows that there are too many far sooner than the solver does.
    if starts is not None or (len(found) == _FIRST_LOOK and not by_rays):
        sample = walk(features, allowed, np.array(found) if starts is None else starts, budget + 1, rng)
        if len(sample) > budget:
            return Policies(sample, False)
    while len(found) <= budget and (more := list(itertools.islice(cells, _POLICIES_A_REPORT))):
        found += more
        if progress:
            progress(min(len(found) / budget, 1))
    labels = greedy_labels(features, np.reshape(found, (-1, allowed.shape[1], features.shape[1])))
    return Policies(labels, True) if len(found) <= budget else Policies(np.vstack([sample, labels]), False)
