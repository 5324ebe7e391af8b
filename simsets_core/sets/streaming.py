"""Sampling from a simulator, a chunk at a time, so that memory does not grow with K."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from simsets_core import checks
from simsets_core.checks import Floats, InputError, Ints
from simsets_core.mdp.simulator import SimulatorMDP, Terminal
from simsets_core.sets.samples import Draws, Future, Samples, Spread, batch_moments

# Small enough for a simulator's temporaries to stay in the processor's cache.
CHUNK = 20_000
# Next states are counted only to weight the inherited error, which needs no more precision than this.
_ENOUGH_FOR_FREQUENCIES = 100_000


class Job(NamedTuple):
    name: str
    simulate: Callable[[Floats], Any]
    stream: tuple[int, ...]


class Moments(NamedTuple):
    origin: float
    offsets: Floats
    variances: Floats
    reached: Ints
    frequency: Floats


class StreamingSampler:
    def __init__(self, mdp: SimulatorMDP, spread: Spread) -> None:
        self.mdp, self.spread = mdp, spread

    def terminal(self, draws: Draws) -> Future:
        mdp = self.mdp
        if not callable(mdp.terminal):
            return Future(mdp.terminal, np.zeros((mdp.n_states, draws.drawn)))
        jobs = [
            Job(f"terminal(state={state})", partial(_last_step, mdp.terminal, state), (mdp.horizon, state))
            for state in range(mdp.n_states)
        ]
        results = list(self.spread(partial(_run, np.zeros(1), draws), jobs))
        offsets = np.array([result.offsets for result in results])
        mean = offsets[:, : draws.batches].mean(axis=1)
        return Future(mean + [result.origin for result in results], offsets - mean[:, None])

    def fill(self, out: Samples, t: int, future: Future, draws: Draws) -> None:
        mdp = self.mdp
        jobs = [
            Job(f"step(t={t}, state={s}, action={a})", partial(mdp.step, t, s, a), (t, s, a))
            for s, a in np.argwhere(mdp.allowed[t]).tolist()
        ]
        for row, result in enumerate(self.spread(partial(_run, mdp.discount * future.value, draws), jobs)):
            out.origin[row], out.offsets[row], out.variances[row] = result[:3]
            out.inherited[row] = mdp.discount * result.frequency @ future.error[result.reached]


def _last_step(terminal: Terminal, state: int, omega: Floats) -> tuple[Ints, Any]:
    return np.zeros(omega.size, np.intp), terminal(state, omega)


def _chunks(draws: Draws) -> Iterator[tuple[slice, int]]:
    """Batches, and draws for each. No chunk straddles the last batch that estimates rest on."""
    together = max(1, CHUNK // draws.batch_size)
    for low, high in ((0, draws.batches), (draws.batches, draws.drawn)):
        for first in range(low, high, together):
            for done in range(0, draws.batch_size, CHUNK):
                yield slice(first, min(first + together, high)), min(CHUNK, draws.batch_size - done)


def _run(next_worth: Floats, draws: Draws, job: Job) -> Moments:
    rng = draws.stream(*job.stream)
    total, squares = np.zeros((2, draws.drawn))
    visits = np.zeros(next_worth.size)
    origin, counted = None, 0
    for batches, size in _chunks(draws):
        count = (batches.stop - batches.start) * size
        next_states, rewards = _checked_output(job.name, _call(job, rng.random(count)), count)
        # As unsigned numbers, negative states are huge, so one pass checks both ends.
        if next_states.view(np.uintp).max() >= next_worth.size:
            raise _out_of_range(job.name, next_states, next_worth.size)
        worth = next_worth.take(next_states, mode="clip")
        if batches.start < draws.batches and counted < _ENOUGH_FOR_FREQUENCIES:
            visits += np.bincount(next_states, minlength=visits.size)
            counted += count
        with np.errstate(invalid="ignore", over="ignore"):
            worth += rewards
            if origin is None:
                origin = float(worth[0])
            worth -= origin
            worth = worth.reshape(-1, size)
            total[batches] += np.einsum("bk->b", worth)
            squares[batches] += np.einsum("bk,bk->b", worth, worth)
        if not squares[batches].max() + abs(origin) < checks.MAX_REWARD**2:
            raise InputError(
                f"{job.name} returned the reward {rewards[np.abs(rewards).argmax()]}; "
                f"return numbers within ±{checks.MAX_REWARD:g}, and no NaN."
            )
    assert origin is not None
    seen = np.flatnonzero(visits)
    return Moments(origin, *batch_moments(total, squares, draws.batch_size), seen, visits[seen] / counted)


def _call(job: Job, omega: Floats) -> Any:
    try:
        return job.simulate(omega)
    except Exception as error:
        error.add_note(
            f"In {job.name}. omega is an array of {omega.size:,} draws: use np.where in place of if."
        )
        raise


def _checked_output(name: str, output: Any, count: int) -> tuple[Ints, Floats]:
    if not isinstance(output, tuple | list) or len(output) != 2:
        raise InputError(f"{name} must return a pair (next_states, rewards).")
    next_states, rewards = np.asarray(output[0]), np.asarray(output[1])
    for part, array in (("next states", next_states), ("rewards", rewards)):
        if array.shape != (count,) or array.dtype.kind not in "biuf":
            raise InputError(
                f"{name} returned {part} of shape {array.shape} and type {array.dtype}; return a number for "
                f"each entry of omega, shape {(count,)}. For a constant, use np.full(omega.shape, value)."
            )
    if next_states.dtype.kind == "f":
        next_states = checks.index_array(
            f"{name} returned a bad state: next_states", next_states, checks.MAX_CELLS
        )
    return next_states.astype(np.intp, copy=False), rewards


def _out_of_range(name: str, next_states: Ints, n_states: int) -> InputError:
    state = next_states[(next_states < 0) | (next_states >= n_states)][0]
    return InputError(
        f"{name} returned the next state {state}, out of range; states go from 0 to {n_states - 1}."
    )
