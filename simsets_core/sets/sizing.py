"""How much to simulate: by Hoeffding's bound, or by trying."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.mdp.exact import require_finite
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.model import MDP
from simsets_core.mdp.simulator import SimulatorMDP
from simsets_core.sets.simulation import DEFAULT_BATCH_SIZE, run_bytes

_MAX_TRIES = 12


class Size(NamedTuple):
    batches: int
    batch_size: int
    half_width: float
    """Measured at this size, with the study's seed."""


def value_range(mdp: FiniteMDP) -> float:
    """Hoeffding's κ: the width of the range that a discounted total reward can fall in.

    mdp: a FiniteMDP. Without a horizon it needs a discount under 1.
    """
    step_range = np.ptp(require_finite(mdp).outcomes.reward)
    if mdp.endless and mdp.discount < 1:
        return float(step_range / (1 - mdp.discount))
    mdp.require_horizon("At a discount of 1, Hoeffding's bound")
    weights = mdp.discount ** np.arange(mdp.n_epochs + 1)
    return float(weights[:-1].sum() * step_range + weights[-1] * np.ptp(mdp.terminal))


def hoeffding_size(kappa: float, *, beta: float = 0.01, delta: float = 0.5) -> int:
    """Draws that put a mean within `delta` of the truth with probability 1 - `beta`: κ² ln(2/β) / (2δ²).

    kappa: the width of the range that one draw can fall in, as from `value_range`.
    """
    ratio = checks.number("kappa", kappa, 0) / checks.positive("delta", delta)
    checks.number("kappa / delta", ratio, 0, 1e100)
    return math.ceil(ratio**2 * (math.log(2) - math.log(checks.positive("beta", beta, 1))) / 2)


def smallest_size(
    mdp: MDP,
    measure: Callable[[int, int, int], tuple[float, float]],
    aim: str,
    usual: tuple[int, int],
    batches: tuple[int, int],
    batch_sizes: tuple[int, int],
) -> Size:
    """B and K within their ranges that are just enough for the `aim`, by the law of 1/√N from the `usual` ones.

    measure(attempt, B, K) gives the half-width, and how many times too wide the intervals are.
    """
    batch_sizes = _checked_range("batch_sizes", batch_sizes, checks.batch_size)
    batches = _checked_range("batches", batches, checks.batches)
    batches = batches[0], _within(checks.MAX_RUN_BYTES // run_bytes(mdp, 1), batches)
    usual = _within(usual[0], batches), _within(usual[1], batch_sizes)
    # A simulator's draws take time, so its first try is a small one.
    size = (usual[0], batch_sizes[0]) if isinstance(mdp, SimulatorMDP) else usual
    thorough = usual if size != usual else (usual[0], _within(max(usual[1], DEFAULT_BATCH_SIZE), batch_sizes))
    enough: list[Size] = []
    varied = False
    for attempt in range(_MAX_TRIES):
        width, excess = measure(attempt, *size)
        if width == 0 and attempt == 0 and size != thorough:
            # So few draws may have missed all that is random.
            size = thorough
            continue
        # A small run that drew no rare loss looks certain, which a larger one has disproved.
        varied = varied or width > 0
        if varied and width == 0:
            break
        if excess <= 1:
            enough.append(Size(*size, width))
        proposal = _size_of(size[0] * size[1] * min(excess / 0.98, 1e9) ** 2, usual[0], batches, batch_sizes)
        if 0.93 < excess <= 1 or (enough and attempt >= 4) or proposal == size:
            break
        size = proposal
    if not enough:
        raise InputError(
            f"That {aim} is out of reach: B = {size[0]:,} and K = {size[1]:,} give a half-width "
            f"{excess:,.{0 if excess >= 10 else 2}f} times too large."
        )
    return min(enough, key=lambda found: found.batches * found.batch_size)


def _within(count: int, ends: tuple[int, int]) -> int:
    return min(max(count, ends[0]), ends[1])


def _checked_range(name: str, ends: tuple[int, int], check: Callable[[Any], int]) -> tuple[int, int]:
    if np.shape(ends) != (2,) or check(ends[0]) > check(ends[1]):
        raise InputError(f"{name} must be a range (lowest, highest), not {ends!r}.")
    return int(ends[0]), int(ends[1])


def _size_of(
    draws: float, usual: int, batches: tuple[int, int], batch_sizes: tuple[int, int]
) -> tuple[int, int]:
    """B and K for so many draws, with the `usual` B if K can do it alone."""
    draws = min(draws, batches[1] * batch_sizes[1])
    batch_size = _within(_rounded_up(draws / usual), batch_sizes)
    if batch_sizes[0] < batch_size < batch_sizes[1]:
        return usual, batch_size
    return _within(_rounded_up(draws / batch_size), batches), batch_size


def _rounded_up(count: float) -> int:
    """To two digits, so that it can be read out."""
    step = 10 ** max(0, len(str(math.ceil(count))) - 2)
    return math.ceil(count / step) * int(step)
