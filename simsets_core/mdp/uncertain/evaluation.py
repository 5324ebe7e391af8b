"""One policy's exact values in many draws of a model at once."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simsets_core.checks import Flags, Floats, Ints
from simsets_core.mdp.model import MDP
from simsets_core.mdp.policies import Control, action_chances, policy_mean

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NUMBERS_AT_ONCE = 500_000
# Far below what varies between draws, and it saves a third of the work.
_PRECISION = 1e-10
# The largest error of an equation, as a share of what it varies by between draws from counts. That moves an
# interval by under a thousandth of its width.
_SHARE_OF_NOISE = 0.02


class Chunk(NamedTuple):
    """D draws of a model with N outcomes each."""

    bounds: Ints
    """Where the outcomes of each (stage, state, action), counted flat, begin; and then N."""
    next_state: np.ndarray
    """[D or 1, N]"""
    probability: Floats
    """[D, N]"""
    rewards: Floats
    """Expected in one step, [D, T or 1, S, A]."""
    terminal: Floats
    """[D, S]"""
    ended: Flags | None = None
    """[S], if every draw is sure to come to rest in these states."""
    typical: Floats | None = None
    """[S]: without a horizon, the control's value in a model that the draws scatter around."""


def spans(draws: int, numbers_each: int) -> Iterator[slice]:
    """Consecutive draws, so few at a time that memory is bounded."""
    step = max(1, _NUMBERS_AT_ONCE // numbers_each)
    return (slice(start, min(start + step, draws)) for start in range(0, draws, step))


def one_ahead(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """The same chunks, each drawn on a second core while the one before it is in use."""
    with ThreadPoolExecutor(1) as helper:
        coming = helper.submit(lambda: next(chunks, None))
        while (chunk := coming.result()) is not None:
            coming = helper.submit(lambda: next(chunks, None))
            yield chunk


def row_sums(row: Ints, values: Floats, rows: int) -> Floats:
    """The sums of `values` [D, N] over each of the sorted `row` [N], as [D, rows]."""
    starts = np.flatnonzero(np.diff(row, prepend=-1))
    sums = np.zeros((len(values), rows))
    sums[:, row[starts]] = np.add.reduceat(values, starts, axis=1)
    return sums


def values_by_epoch(model: MDP, chunk: Chunk, control: Control) -> Iterator[tuple[int, Floats, Floats]]:
    """From the last epoch to the first: t, each action's value [D, S, A], and the control's own [D, S]."""
    pairs = model.n_states * model.n_actions
    timed = chunk.bounds.size > pairs + 1
    moves = _side_by_side(model, chunk, model.n_epochs - 1 if timed else 0)
    value = _endless_values(model, chunk, control, moves) if model.endless else chunk.terminal
    for t in reversed(range(model.n_epochs)):
        if timed and t < model.n_epochs - 1:
            moves = _side_by_side(model, chunk, t)
        q = (moves @ (model.discount * value).ravel()).reshape(-1, *model.shape[1:])
        q += chunk.rewards[:, min(t, chunk.rewards.shape[1] - 1)]
        value = policy_mean(q, control, t)
        yield t, q, value


def _side_by_side(model: MDP, chunk: Chunk, stage: int) -> "csr_array":
    """The draws' transitions as those of one model with D × S states, [D × S × A, D × S]."""
    from scipy.sparse import csr_array  # slow to import

    pairs, draws = model.n_states * model.n_actions, len(chunk.probability)
    bounds = chunk.bounds[stage * pairs : (stage + 1) * pairs + 1].astype(np.int32)
    entries, draw = slice(bounds[0], bounds[-1]), np.arange(draws, dtype=np.int32)[:, None]
    columns = chunk.next_state[:, entries].astype(np.int32, copy=False) + model.n_states * draw
    starts = np.zeros(draws * pairs + 1, np.int32)
    starts[1:] = (bounds[1:] - bounds[0] + columns.shape[1] * draw).ravel()
    shape = (draws * pairs, draws * model.n_states)
    return csr_array((chunk.probability[:, entries].ravel(), columns.ravel(), starts), shape)


def _endless_values(model: MDP, chunk: Chunk, control: Control, moves: "csr_array") -> Floats:
    from simsets_core.mdp import endless  # slow to import

    draws = len(chunk.probability)
    chain = endless.mixed_moves(moves, np.tile(action_chances(control, model.n_actions)[0], (draws, 1)))
    if chunk.ended is None:
        earning = policy_mean(np.abs(chunk.rewards[:, 0]), control, 0).ravel() > 0
        moving = endless.moving_states(model, chain, earning)
    else:
        moving = np.tile(~chunk.ended, draws)
    totals = endless.discounted_totals(model, chain, moving)
    rewards = policy_mean(chunk.rewards[:, 0], control, 0).ravel()
    if chunk.typical is None:
        return totals(rewards, precision=_PRECISION).reshape(draws, -1)
    guess = np.tile(chunk.typical, draws) * moving
    noise = np.abs(rewards + totals.matrix @ guess - guess)
    # A state's value is as unsure as its own step, and as those that follow.
    noise = (noise + totals.matrix @ noise).reshape(draws, -1).mean(axis=0)
    return totals(rewards, guess, _PRECISION, np.tile(_SHARE_OF_NOISE * noise, draws)).reshape(draws, -1)
