"""When one vector of outcomes rules out another, and the sets of actions that follow. Larger is better.

With thresholds Δ for the smallest difference that matters, v dominates u by the rule

    pareto       all v ≥ u,      and some v > u
    strong       all v ≥ u,      and some v > u + Δ     (strong practical domination)
    practical    all v ≥ u - Δ,  and some v > u + Δ     (not transitive, so it can empty a set)
    convex       as pareto; and a point also falls if no non-negative weighting makes it best

Only `strong` and `practical` read Δ. Under every rule a better point is no easier to dominate, and a
better rival dominates no less. Lizotte and Laber, JMLR 17 (2016).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.multiobjective import convex

Rule = Literal["pareto", "strong", "practical", "convex"]
RULES: tuple[Rule, ...] = get_args(Rule)
Clouds = Sequence[ArrayLike] | Floats

_PAIRS_AT_ONCE = 250_000


@dataclass(frozen=True)
class CloudSets:
    """A point is clear if no point of another action dominates it. An empty cloud is in neither set.

    some: [A], the actions with a clear point.
    every: [A], the actions whose points are all clear.
    clear: for each action, which of its points are.
    """

    some: Flags
    every: Flags
    clear: list[Flags]


def cloud_sets(
    clouds: Clouds, rule: str = "pareto", thresholds: ArrayLike = 0, *, rivals: Clouds | None = None
) -> CloudSets:
    """The sets, from each action's [points, D] outcomes: one point for each future under consideration.

    clouds: one such array for each action.
    rule: "pareto", "strong", "practical" or "convex". thresholds: Δ, one number or [D].
    rivals: other clouds for the actions to have when they are the rival.

    Returns CloudSets: `some` and `every`, [A], and each action's `clear` points.
    """
    own = _pooled("clouds", clouds)
    other = own if rivals is None else _pooled("rivals", rivals)
    outcomes = own.points.shape[1]
    slack, margin = _allowances(rule, thresholds, outcomes)
    beaten = (
        _dominated_across_owners(own, other, slack, margin)
        if outcomes == 2
        else np.zeros(len(own.points), bool)
    )
    if rule == "convex" or outcomes != 2:
        fronts = [other.points[span][pareto_front(other.points[span])] for span in other.spans]
        # What the sweep leaves to the convex rule depends on the corners of the hulls alone.
        fronts = [front[convex.hull(front)] for front in fronts] if outcomes == 2 else fronts
        for at, span in enumerate(own.spans):
            others = np.concatenate([own.points[:0], *fronts[:at], *fronts[at + 1 :]])
            if not beaten[span].all():
                beaten[span] |= dominated(own.points[span], others, rule, thresholds)
    clear = [~beaten[span] for span in own.spans]
    some = np.array([flags.any() for flags in clear])
    return CloudSets(some, some & np.array([flags.all() for flags in clear]), clear)


def undominated(
    points: ArrayLike, rule: str = "pareto", thresholds: ArrayLike = 0, *, rivals: Floats | None = None
) -> Flags:
    """Which actions stay, given one point each: `points` [..., A, D] -> flags [..., A].

    rule: "pareto", "strong", "practical" or "convex". thresholds: Δ, one number or [D].
    rivals: other values, of the same shape, for the actions to take when they are the rival.
    """
    own = _finite("points", points)
    count = own.shape[-2]
    others = (np.arange(count)[:, None] + np.arange(1, count)) % count
    return ~dominated_by_any(own, (own if rivals is None else rivals)[..., others, :], rule, thresholds)


def dominated(points: ArrayLike, rivals: ArrayLike, rule: str = "pareto", thresholds: ArrayLike = 0) -> Flags:
    """Which of the [m, D] points the [r, D] rivals dominate, as flags [m].

    rule: "pareto", "strong", "practical" or "convex". thresholds: Δ, one number or [D].
    """
    own, others = _finite("points", points), _finite("rivals", rivals)
    checks.check_shape("rivals", others, RD=(len(others), own.shape[1]))
    slack, margin = _allowances(rule, thresholds, own.shape[1])
    if not len(own) or not len(others):
        return np.zeros(len(own), dtype=bool)
    front = others[pareto_front(others)]
    if own.shape[1] == 2:
        best = np.append(front[:, 1], -np.inf)
        beaten = _sweep(own[:, 0], own[:, 1], front[:, 0], best.take, slack, margin)
        return beaten | convex.under_hull(own, front) if rule == "convex" else beaten
    blocks = np.array_split(own, 1 + len(own) * len(front) // _PAIRS_AT_ONCE)
    return np.concatenate([dominated_by_any(block, front, rule, thresholds) for block in blocks])


def dominated_by_any(points: Floats, rivals: Floats, rule: str, thresholds: ArrayLike) -> Flags:
    """The rules as written, pair by pair: [..., D] against [..., r, D] -> [...]."""
    slack, margin = _allowances(rule, thresholds, points.shape[-1])
    no_worse, better = np.True_, np.False_
    for outcome in range(points.shape[-1]):
        own, rival = points[..., outcome, None], rivals[..., outcome]
        no_worse = no_worse & (rival >= own - slack[outcome])
        better = better | (rival > own + margin[outcome])
    beaten = np.asarray((no_worse & better).any(axis=-1))
    return beaten | convex.never_best(rivals - points[..., None, :]) if rule == "convex" else beaten


def pareto_front(points: Floats) -> Ints:
    """Where the undominated rows of [m, D] are, one of each tie. Two outcomes come sorted by the first."""
    if points.shape[1] == 2 and len(points):
        order = np.argsort(-points[:, 0])
        second = points[order, 1]
        records = order[np.append(True, second[1:] > np.maximum.accumulate(second)[:-1])]
        first = points[records, 0]
        return records[np.append(first[:-1] > first[1:], True)][::-1]
    left, front = np.lexsort(-points.T), []
    while len(left):
        front.append(left[0])
        left = left[(points[left] > points[left[0]]).any(axis=1)]
    return np.array(front, dtype=np.intp)


class _Pool(NamedTuple):
    points: Floats
    owners: Ints
    spans: list[slice]


def _pooled(name: str, clouds: Clouds) -> _Pool:
    arrays = [checks.float_array(f"{name}[{action}]", cloud) for action, cloud in enumerate(clouds)]
    filled = [cloud for cloud in arrays if cloud.size]
    if not filled or any(cloud.ndim != 2 or cloud.shape[1] != filled[0].shape[1] for cloud in filled):
        raise InputError(f"{name} must hold [points, outcomes] arrays with the same outcomes, not all empty.")
    sizes = [len(cloud) if cloud.size else 0 for cloud in arrays]
    spans = [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
    return _Pool(
        _finite(f"{name}, joined,", np.concatenate(filled)), np.arange(len(sizes)).repeat(sizes), spans
    )


def _dominated_across_owners(own: _Pool, rivals: _Pool, slack: Floats, margin: Floats) -> Flags:
    """One sort for all actions: keep the best second outcome so far, and the best of any other owner."""
    rising = rivals.points[:, 0].argsort()
    second, owner = rivals.points[:, 1][rising[::-1]], rivals.owners[rising[::-1]]
    best = np.maximum.accumulate(second)
    leader = owner[np.maximum.accumulate((second == best) * np.arange(len(best)))]
    overtaken = np.where(owner != leader, second, -np.inf)
    changes = np.flatnonzero(leader[1:] != leader[:-1])
    overtaken[changes + 1] = best[changes]
    runner_up = np.maximum.accumulate(overtaken)
    best, runner_up = (np.append(values[::-1], -np.inf) for values in (best, runner_up))
    # Searches in order are several times as fast.
    order = rising if own is rivals else own.points[:, 0].argsort()
    leader, asking = np.append(leader[::-1], -1), own.owners[order]

    def best_rival(start: Ints) -> Floats:
        return np.where(leader[start] == asking, runner_up[start], best[start])

    first, second = own.points.T.take(order, axis=1)
    beaten = np.empty(len(order), dtype=bool)
    beaten[order] = _sweep(first, second, rivals.points[:, 0][rising], best_rival, slack, margin)
    return beaten


def _sweep(
    first: Floats,
    second: Floats,
    rivals_first: Floats,
    best_second_from: Callable[[Ints], Floats],
    slack: Floats,
    margin: Floats,
) -> Flags:
    """Two outcomes, with the rivals sorted by the first: a rival wins by one outcome or by the other."""
    ahead = np.searchsorted(rivals_first, first + margin[0], side="right")
    level = np.searchsorted(rivals_first, first - slack[0], side="left")
    return (best_second_from(ahead) >= second - slack[1]) | (best_second_from(level) > second + margin[1])


def _allowances(rule: str, thresholds: ArrayLike, outcomes: int) -> tuple[Floats, Floats]:
    """How far a rival may fall short in each outcome, and how far it must lead in one."""
    checks.one_of("rule", rule, RULES)
    delta, none = checks.float_array("thresholds", thresholds), np.zeros(outcomes)
    if delta.shape not in ((), (outcomes,)) or not (delta >= 0).all():
        raise InputError(f"thresholds must be one number of at least 0, or {outcomes}: one for each outcome.")
    slack = none + delta if rule == "practical" else none
    return slack, (none + delta if rule == "strong" else slack)


def _finite(name: str, values: ArrayLike) -> Floats:
    array = checks.float_array(name, values)
    if array.ndim < 2:
        raise InputError(f"{name} has shape {array.shape}; it must be [points, outcomes].")
    if not np.isfinite(array).all():
        at = checks.first_index(~np.isfinite(array))
        raise InputError(f"{name} has {array[*at]} at {at}; use finite numbers.")
    return array
