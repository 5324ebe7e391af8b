"""Sets that allow for what is not known about the model itself. See docs/uncertainty.md."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.mdp.finite import SOLVED_ROUNDING
from simsets_core.mdp.model import MDP
from simsets_core.mdp.policies import Control, Policy, policy_mean
from simsets_core.mdp.uncertain import CAUSAL_CAVEAT, UncertainMDP
from simsets_core.mdp.uncertain.evaluation import values_by_epoch
from simsets_core.sets.comparisons import DEFAULT_ALPHA
from simsets_core.sets.result import PLAUSIBLE, ActionSets, judge

DEFAULT_DRAWS = 1000
MAX_DRAWS = 1_000_000
# Working arrays of this size stay in the cache.
_NUMBERS_AT_ONCE = 40_000
# The mean of so many draws' values is where the search for the others' starts.
_TYPICAL_DRAWS = 20


class _Scatter(NamedTuple):
    """What the draws leave behind, for any α and margin."""

    spread: Floats
    """[T, S, A], the sd of each difference."""
    allowance: Floats
    """[T, S, A], for rounding."""
    largest: Floats
    """[F, D]: each draw's largest standardised deviation, in the epochs and states that have any spread."""

    def judged(self, difference: Floats, alpha: float, margin: float) -> dict[str, Any]:
        """The fields of PlausibleSets that depend on α and the margin."""
        comparisons, draws = (self.spread > 0).sum(axis=-1), self.largest.shape[1]
        critical_value = np.where(np.isnan(difference).all(axis=-1), np.nan, 0)
        critical_value[comparisons > 0] = _quantile(self.largest, alpha, comparisons[comparisons > 0])
        half_width = critical_value[..., None] * self.spread
        members, settled = judge(difference, half_width, margin + self.allowance, PLAUSIBLE)
        with_margin = f", margin {margin:g}" if margin else ""
        return {
            "description": f"Plausible sets (α = {alpha:g}, {draws:,} draws{with_margin})",
            "margin": margin,
            "critical_value": critical_value,
            "half_width": half_width,
            "members": members,
            "settled": settled,
        }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PlausibleSets(ActionSets):
    """Sets from draws of a model. Arrays are [T, S, A], and NaN where an action is not allowed or has too few data."""

    draws: int
    chance_best: Floats
    """The share of draws in which the action is the best of those compared. Tied actions share a draw."""
    expected_loss: Floats
    """The mean, over draws, of how far the action falls short of that draw's best."""
    scatter: "_Scatter"

    def at(self, alpha: float = DEFAULT_ALPHA, margin: float = 0.0) -> Self:
        """The sets that the same draws give for another `alpha` and `margin`, at once."""
        alpha, margin = checks.positive("alpha", alpha, 1), checks.number("margin", margin, 0)
        return replace(self, **self.scatter.judged(self.difference, alpha, margin))

    def _kinds_own_columns(self) -> dict[str, np.ndarray]:
        return {"chance_best": self.chance_best, "expected_loss": self.expected_loss}

    def __repr__(self) -> str:
        logged = isinstance(self.mdp, UncertainMDP) and self.mdp.from_log_data
        return f"{super().__repr__()}\n{CAUSAL_CAVEAT}" if logged else super().__repr__()


def plausible_sets(
    model: UncertainMDP,
    policy: Policy | None = None,
    alpha: float = DEFAULT_ALPHA,
    margin: float = 0.0,
    draws: int = DEFAULT_DRAWS,
    rng: Any = 0,
    *,
    progress: checks.Progress | None = None,
) -> PlausibleSets:
    """The actions that may do as well as the control, given what is not known about the model.

    model: an UncertainMDP, with or without a horizon.
    policy: the control, as in `evaluate_policy`. By default `model.policy`: the logged behaviour, or the best policy
        of the mean model.
    alpha: in each epoch and state, all intervals together hold a share 1 - α of the draws.
    margin: an action stays unless it is shown to differ from the control by more than this.
    draws, rng: how many models to draw from counts or a log, and the seed. Given draws are all used.
    progress: called with the fraction done.

    Returns PlausibleSets: `members`, `settled`, `difference`, `half_width`, `chance_best` and `expected_loss`, each
    [T, S, A]. More draws make the half-width more exact, and do not shrink it.
    """
    if not isinstance(model, UncertainMDP):
        raise InputError(
            "model must be an UncertainMDP. Use sbpe and sbmcc for a model that is known, "
            "and .at(willingness) for a CostEffectModel."
        )
    alpha, margin = checks.positive("alpha", alpha, 1), checks.number("margin", margin, 0)
    draws = model.n_draws or checks.whole_number("draws", draws, 2, MAX_DRAWS)
    control = model.policy if policy is None else model.checked_control(policy)
    compared = model.comparable(control)
    by_epoch = compared.reshape(model.n_epochs, -1)
    bounds = [0, *by_epoch.sum(axis=1).cumsum().tolist()]
    needed = 8 * draws * (bounds[-1] + model.n_epochs * model.n_states)
    checks.memory(f"{draws:,} draws of this model", needed, "Use fewer draws, or a shorter horizon.")
    values, own = np.empty((bounds[-1], draws)), np.empty((*model.shape[:2], draws))
    done, typical = 0, None
    for chunk in model.chunks(control, draws, checks.seed(rng)):
        span = slice(done, done := done + len(chunk.probability))
        for t, q, value in values_by_epoch(model, chunk._replace(typical=typical), control):
            values[bounds[t] : bounds[t + 1], span] = q.reshape(len(q), -1).T[by_epoch[t]]
            own[t, :, span] = value.T
        if model.endless and model.counts is not None:
            typical = own[0, :, :done].mean(axis=1) if span.start < _TYPICAL_DRAWS else typical
        if progress:
            progress(done / draws)
    return _sets(model, control, compared, values, own, alpha, margin)


def sets_from_draws(
    mdp: MDP, policy: Policy, action_values: ArrayLike, *, alpha: float = DEFAULT_ALPHA, margin: float = 0.0
) -> PlausibleSets:
    """Plausible sets from values that you have computed yourself.

    mdp: any model with the right shape, labels and allowed actions.
    policy: the control, as in `evaluate_policy`.
    action_values: [D, T, S, A], each action's value in each draw, with `policy` followed afterwards. Only allowed
        actions are read. It is fastest if the draws lie next to each other in memory.
    alpha, margin: as in `plausible_sets`.

    Returns PlausibleSets.
    """
    alpha, margin = checks.positive("alpha", alpha, 1), checks.number("margin", margin, 0)
    control, q = mdp.checked_policy(policy, mdp.allowed), checks.float_array("action_values", action_values)
    if q.shape[1:] != mdp.shape or len(q) < 2:
        raise InputError(f"action_values has shape {q.shape}; it must be 2 or more draws of {mdp.shape}.")
    values = np.moveaxis(q, 0, -1)[mdp.allowed]
    if not np.isfinite(values).all():
        raise InputError("action_values must be finite for every allowed action.")
    return _sets(
        mdp, control, mdp.allowed, values, np.moveaxis(policy_mean(q, control), 0, -1), alpha, margin
    )


class _Summary(NamedTuple):
    """Of F epochs and states with n actions each: [F, n]."""

    value: Floats
    difference: Floats
    spread: Floats
    allowance: Floats
    chance_best: Floats
    expected_loss: Floats


def _sets(
    mdp: MDP, control: Control, compared: Flags, values: Floats, own: Floats, alpha: float, margin: float
) -> PlausibleSets:
    """`values` has a row of draws for each cell of `compared`, and `own` [T, S, D] the control's, to overwrite."""
    draws = own.shape[-1]
    cells, own = np.flatnonzero(compared), own.reshape(-1, draws)
    tables = np.full((len(_Summary._fields), compared.size), np.nan)
    for family, rows in _families(compared.sum(axis=-1).ravel(), draws):
        own[family], tables[:, cells[rows]] = _summarise(values[rows], own[family])
    value, difference, spread, allowance, chance_best, expected_loss = tables.reshape(-1, *mdp.shape)
    varies = (spread > 0).any(axis=-1).ravel()
    scatter = _Scatter(spread, allowance, own if varies.all() else own[varies])
    return PlausibleSets(
        mdp=mdp,
        kind=PLAUSIBLE,
        policy=control,
        value=value,
        difference=difference,
        draws=draws,
        chance_best=chance_best,
        expected_loss=expected_loss,
        scatter=scatter,
        **scatter.judged(difference, alpha, margin),
    )


def _families(sizes: Ints, draws: int) -> Iterator[tuple[Ints, Ints]]:
    """A few epochs and states [F] that compare equally many actions, and those actions' rows [F, n]."""
    starts = np.cumsum(sizes) - sizes
    for size in np.unique(sizes[sizes > 0]).tolist():
        alike, step = np.flatnonzero(sizes == size), max(1, _NUMBERS_AT_ONCE // (size * draws))
        for first in range(0, alike.size, step):
            family = alike[first : first + step]
            yield family, starts[family, None] + np.arange(size)


def _summarise(gain: Floats, own: Floats) -> tuple[Floats, _Summary]:
    """The largest deviations [F, D] and the summary, from values [F, n, D], which it overwrites, and the control's."""
    _, size, draws = gain.shape
    gain -= own[:, None]
    difference = gain.sum(axis=-1) / draws
    own_mean, own_size = own.sum(axis=-1) / draws, np.abs(own).sum(axis=-1) / draws
    allowance = SOLVED_ROUNDING * (own_size[:, None] + np.abs(difference))
    if size == 1:
        chance_best, expected_loss = np.ones(difference.shape), np.zeros(difference.shape)
    else:
        best = gain.max(axis=1)
        is_best = gain >= (best - SOLVED_ROUNDING * own_size[:, None])[:, None]
        chance_best = _shares(is_best)
        expected_loss = np.maximum(best.sum(axis=-1)[:, None] / draws - difference, 0)

    gain -= difference[..., None]
    spread = np.sqrt(np.vecdot(gain, gain) / (draws - 1))
    spread[spread <= allowance] = 0
    largest = own
    if spread.any():
        gain *= 1 / np.where(spread > 0, spread, np.inf)[..., None]
        largest = np.abs(gain, out=gain).max(axis=1)
    value = own_mean[:, None] + difference
    return largest, _Summary(value, difference, spread, allowance, chance_best, expected_loss)


def _shares(is_best: Flags) -> Floats:
    wins = np.count_nonzero(is_best, axis=-1)
    draws = is_best.shape[-1]
    if wins.sum() == len(wins) * draws:
        return wins / draws
    return np.vecdot(is_best, 1 / is_best.sum(axis=1, keepdims=True)) / draws


def _quantile(largest: Floats, alpha: float, comparisons: Ints) -> Floats:
    """Order statistic ceil((1 - α)(D + 1)) of `largest` [F, D].

    Too few draws do not reach so far into the tail. Then it is at least Student's bound on one more normal draw.
    """
    draws = largest.shape[1]
    rank = max(1, math.ceil(round((1 - alpha) * (draws + 1), 9)))
    if rank <= draws:
        return np.partition(largest, rank - 1, axis=1)[:, rank - 1]
    tail = np.maximum(alpha / 2 / np.maximum(comparisons, 1), 1e-100)
    return np.maximum(largest.max(axis=1), -stdtrit(draws - 1, tail) * math.sqrt(1 + 1 / draws))
