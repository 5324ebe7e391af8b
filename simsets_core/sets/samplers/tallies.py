"""A simulator's draws, tallied a chunk at a time, so that memory does not grow with K."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simsets_core import checks
from simsets_core.checks import Floats, Ints
from simsets_core.sets.samplers.samples import PROBE, Draws, batch_moments
from simsets_core.sets.samplers.steps import StepCall

# Small enough for a simulator's temporaries to stay in the processor's cache.
CHUNK = 20_000
# Next states are counted only to weight the inherited error, which needs no more precision than this.
_ENOUGH_FOR_FREQUENCIES = 100_000


class Job(NamedTuple):
    """Steps that share their uniforms. With the control's `weights`, their differences from it are tallied too."""

    steps: list[StepCall]
    stream: tuple[int, ...]
    weights: Floats | None = None


class Moments(NamedTuple):
    origin: float
    offsets: Floats
    variances: Floats
    pooled_variance: float
    farthest: float
    """From the mean. Like `pooled_variance`, over the batches that estimates rest on."""


class Drawn(NamedTuple):
    own: Moments
    compared: Moments
    """With common draws, of the difference from the control; otherwise `own`."""
    reached: Ints
    frequency: Floats


class _Tally:
    """Each batch's sum and sum of squares, measured from the first draw."""

    def __init__(self, draws: Draws) -> None:
        self.draws, self.total, self.squares = draws, np.zeros(draws.drawn), np.zeros(draws.drawn)
        self.origin: float | None = None
        self.lowest = self.highest = 0.0

    def add(self, worth: Floats, batches: slice) -> None:
        """`worth` is overwritten."""
        if self.origin is None:
            self.origin = float(worth[0])
        worth -= self.origin
        if batches.start < self.draws.batches:
            self.lowest, self.highest = min(self.lowest, worth.min()), max(self.highest, worth.max())
        worth = worth.reshape(batches.stop - batches.start, -1)
        self.total[batches] += np.einsum("bk->b", worth)
        self.squares[batches] += np.einsum("bk,bk->b", worth, worth)

    def is_moderate(self, batches: slice) -> bool:
        """False after a NaN too."""
        return bool(self.squares[batches].max() ** 0.5 + abs(self.origin or 0) < checks.MAX_REWARD)

    def moments(self) -> Moments:
        assert self.origin is not None
        batches, batch_size = self.draws.batches, self.draws.batch_size
        sums = (array[:batches].sum(keepdims=True) for array in (self.total, self.squares))
        (mean,), (variance,) = batch_moments(next(sums), next(sums), batches * batch_size)
        offsets, variances = batch_moments(self.total, self.squares, batch_size)
        return Moments(
            self.origin, offsets, variances, variance, max(self.highest - mean, mean - self.lowest)
        )


class _Action:
    """What one step's draws have shown so far."""

    def __init__(self, step: StepCall, next_worth: Floats, draws: Draws) -> None:
        self.step, self.next_worth, self.draws = step, next_worth, draws
        self.own, self.difference = _Tally(draws), _Tally(draws)
        self.visits, self.counted = np.zeros(next_worth.size), 0

    def draw(self, omega: Floats, batches: slice, keep: bool) -> Floats:
        """Each draw's r + γ V(s'), which is spoilt unless it is to `keep`."""
        next_states, rewards = self.step(omega)
        if batches.start < self.draws.batches and self.counted < _ENOUGH_FOR_FREQUENCIES:
            self.visits += np.bincount(next_states, minlength=self.visits.size)
            self.counted += omega.size
        worth = self.next_worth.take(next_states, mode="clip")
        with np.errstate(invalid="ignore", over="ignore"):
            worth += rewards
            self.own.add(worth.copy() if keep else worth, batches)
        if not self.own.is_moderate(batches):
            self.step.check_rewards(rewards)
        return worth

    def result(self) -> Drawn:
        own, seen = self.own.moments(), np.flatnonzero(self.visits)
        compared = own if self.difference.origin is None else self.difference.moments()
        return Drawn(own, compared, seen, self.visits[seen] / self.counted)


def run_job(next_worth: Floats, draws: Draws, job: Job) -> list[Drawn]:
    probe = draws._replace(purpose=PROBE).stream(*job.stream)
    # Its three calls add about a hundredth to the work, or less.
    for step in job.steps:
        step.check_randomness(probe, min(max(draws.batches * draws.batch_size // 300, 64), 2048))
    rng, actions = draws.stream(*job.stream), [_Action(step, next_worth, draws) for step in job.steps]
    for batches, size in _chunks(draws):
        omega = rng.random((batches.stop - batches.start) * size)
        if job.weights is not None:
            _draw_against_control(actions, job.weights, omega, batches)
            continue
        for action in actions:
            action.draw(omega if action is actions[-1] else omega.copy(), batches, keep=False)
    return [action.result() for action in actions]


def _draw_against_control(actions: list[_Action], weights: Floats, omega: Floats, batches: slice) -> None:
    # A step may write into its omega, so each gets a copy.
    taken = {a: actions[a].draw(omega.copy(), batches, keep=True) for a in np.flatnonzero(weights).tolist()}
    control = sum(weights[a] * worth for a, worth in taken.items())
    for a, action in enumerate(actions):
        worth = taken[a] if a in taken else action.draw(omega.copy(), batches, keep=True)
        action.difference.add(np.subtract(worth, control, out=worth), batches)


def _chunks(draws: Draws) -> Iterator[tuple[slice, int]]:
    """Batches, and draws for each. No chunk straddles the last batch that estimates rest on."""
    together = max(1, CHUNK // draws.batch_size)
    for low, high in ((0, draws.batches), (draws.batches, draws.drawn)):
        for first in range(low, high, together):
            for done in range(0, draws.batch_size, CHUNK):
                yield slice(first, min(first + together, high)), min(CHUNK, draws.batch_size - done)
