"""The range of willingness to pay over which each action is in the set."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Floats, InputError
from simsets_core.mdp.cost_effect import CostEffectModel
from simsets_core.mdp.exact import evaluate_policy, solve
from simsets_core.mdp.policies import Control, Policy, policy_mean

DEFAULT_UP_TO = 500_000
# Net benefits that differ by less than this share of their costs and effects are equal.
_TIE = 1e-10


class _Lines(NamedTuple):
    """Each action's net benefit, willingness × effect - cost, under one later policy."""

    effect: Floats
    cost: Floats

    def at(self, willingness: float) -> Floats:
        return willingness * self.effect - self.cost

    def tie(self, willingness: float) -> Floats:
        return _TIE * (willingness * np.abs(self.effect) + np.abs(self.cost))


Piece = tuple[float, float, _Lines]


def willingness_ranges(
    model: CostEffectModel,
    state: Any = 0,
    policy: Policy | None = None,
    *,
    epoch: int = 0,
    margin: float = 0.0,
    up_to: float = DEFAULT_UP_TO,
) -> pd.DataFrame:
    """For each allowed action, the willingness to pay at which it is in the set. The values are exact.

    model: a CostEffectModel. For an uncertain one, its mean is used.
    state, epoch: where the choice is made: a state's index or label, and an epoch's index from 0.
    policy: None for the actions within `margin` of the best, with the best policy for that willingness followed
        afterwards. With a policy, for the actions within `margin` of it, above or below, with it followed afterwards.
    margin: in money. A simulated set's half-width may be added to it.
    up_to: the highest willingness to look at. A range that ends there may go on.

    Returns a row for each action and stretch: `action`, `low` and `high`; NaN for an action that is never in the set.
    """
    if not isinstance(model, CostEffectModel):
        raise InputError("model must be a CostEffectModel.")
    known = model.mean
    costs, effects = known.costs, known.effects
    s, t = costs.state_index(state), checks.whole_number("epoch", epoch, 0, costs.n_epochs - 1)
    margin, up_to = checks.number("margin", margin, 0), checks.positive("up_to", up_to, 1e15)
    actions = np.flatnonzero(costs.allowed[t, s])
    on_costs, on_effects = (weights[t] for weights in known.weights())

    def lines(control: Control, *, with_control: bool = False) -> _Lines:
        parts = (on_effects * evaluate_policy(effects, control), on_costs * evaluate_policy(costs, control))
        own = [[policy_mean(q, control)[t, s]] if with_control else [] for q in parts]
        return _Lines._make(np.append(q[t, s, actions], last) for q, last in zip(parts, own, strict=True))

    if policy is None:
        pieces = list(_pieces(lambda willingness: lines(solve(known.at(willingness)).policy), up_to, margin))
    else:
        pieces = [(0, up_to, lines(known.checked_control(policy, costs.allowed), with_control=True))]
    rows = []
    for index, action in enumerate(actions.tolist()):
        stretches = [_stretch(piece, index, margin, two_sided=policy is not None) for piece in pieces]
        joined = _joined([(low, high) for low, high in stretches if low <= high], _TIE * up_to)
        rows += [(costs.action_labels[action], *ends) for ends in joined or [(np.nan, np.nan)]]
    return pd.DataFrame(rows, columns=["action", "low", "high"]).astype({"low": float, "high": float})


def _pieces(best_lines: Callable[[float], _Lines], up_to: float, margin: float) -> Iterator[Piece]:
    """Stretches of willingness, in order, each with lines that give its sets.

    An action's best value is convex in the willingness: it lies under the chord and over the lines at both ends. A
    stretch is split where those lines cross, until the bounds leave no doubt about the set.
    """
    waiting = [(0.0, best_lines(0), up_to, best_lines(up_to))]
    while waiting:
        low, left, high, right = waiting.pop()
        slope = (right.at(high) - left.at(low)) / (high - low)
        chord = _Lines(slope, low * slope - left.at(low))
        steeper = right.effect - left.effect
        crossing = np.clip((right.cost - left.cost) / np.where(steeper > 0, steeper, np.inf), low, high)
        bend = (
            chord.effect * crossing
            - chord.cost
            - np.maximum(*(end.effect * crossing - end.cost for end in (left, right)))
        )
        bend[bend <= right.tie(high)] = 0
        if high - low <= _TIE * up_to or not bend.any() or _beyond_doubt(chord, bend, low, high, margin):
            yield low, high, chord
        else:
            middle = float(crossing[bend.argmax()])
            lines = best_lines(middle)
            waiting += [(middle, lines, high, right), (low, left, middle, lines)]


def _beyond_doubt(chord: _Lines, bend: Floats, low: float, high: float, margin: float) -> bool:
    """Whether each action is in, or out, all along, wherever the values lie up to `bend` under their chords."""
    ends = np.array([chord.at(low), chord.at(high)])
    behind = ends[:, None, :] - ends[:, :, None] - margin
    is_in = (behind.max(axis=0) + bend[:, None] <= 0) | np.eye(bend.size, dtype=bool)
    is_out = behind.min(axis=0) - bend > 0
    return bool((is_in.all(axis=1) | is_out.any(axis=1)).all())


def _stretch(piece: Piece, action: int, margin: float, *, two_sided: bool) -> tuple[float, float]:
    """Where `action` is within `margin` of every line or, if `two_sided`, of the last one on either side."""
    low, high, (effect, cost) = piece
    more_effect, more_cost = effect[action] - effect, cost[action] - cost
    tie = piece[2].tie(high) + piece[2].tie(high)[action]
    if two_sided:
        more_effect, more_cost, tie = (
            more_effect[-1] * np.array([1, -1]),
            more_cost[-1] * np.array([1, -1]),
            tie[-1],
        )
    # Each condition reads: willingness × more_effect ≥ more_cost - margin.
    needed, flat = more_cost - margin, np.abs(more_effect) * (high - low) <= tie
    if (flat & (low * more_effect < needed - tie)).any():
        return high, -np.inf
    bounds, rising = needed[~flat] / more_effect[~flat], more_effect[~flat] > 0
    return bounds[rising].max(initial=low), bounds[~rising].min(initial=high)


def _joined(stretches: list[tuple[float, float]], gap: float) -> list[tuple[float, float]]:
    joined: list[tuple[float, float]] = []
    for low, high in stretches:
        touches = joined and low <= joined[-1][1] + gap
        joined.append((joined.pop()[0] if touches else low, high))
    return joined
