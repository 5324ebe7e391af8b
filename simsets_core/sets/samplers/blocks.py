"""A FiniteMDP's outcomes, laid out as rectangles that NumPy can draw from at once."""

from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from simsets_core.checks import Flags, Floats, Ints
from simsets_core.mdp.finite import FiniteMDP, OutcomeList
from simsets_core.sets.samplers.samples import Moves

BLOCK_OUTCOMES = 2_000


class Block(NamedTuple):
    """Pairs with about equally many outcomes, [pairs, outcomes]: padding first, the likeliest outcome last."""

    pair: Ints
    """Counting the allowed pairs of the epoch."""
    next_state: Ints
    probability: Floats
    reward: Floats


class Layout:
    """Each epoch's blocks. It holds no reference to its model, so that it is dropped with it."""

    def __init__(self, mdp: FiniteMDP) -> None:
        self.outcomes, self.stationary, self.n_states = _merged(mdp), mdp.stationary, mdp.n_states
        self.allowed, self.ended = mdp.allowed, mdp.ended
        self._latest: tuple[int, list[Block]] | None = None

    def blocks(self, t: int) -> list[Block]:
        if not self.stationary:
            return self._every_epochs_blocks[t]
        # Only the latest are kept: a copy for each change of `allowed` could take gigabytes.
        latest = self._latest
        if latest is None or not np.array_equal(self.allowed[latest[0]], self.allowed[t]):
            self._latest = latest = t, self._live_blocks(self.allowed[t, None])[0]
        return latest[1]

    def blocks_apart(self, first: Flags) -> tuple[list[Block], list[Block]]:
        """A one-epoch model's blocks: for the allowed pairs that are `first`, and for the others."""
        return _blocks(self.outcomes, self.allowed, first)[0], _blocks(self.outcomes, self.allowed, ~first)[0]

    def moves(self, t: int) -> Moves:
        return self._moves[0 if self.stationary else t]

    @cached_property
    def _every_epochs_blocks(self) -> list[list[Block]]:
        return self._live_blocks(self.allowed)

    def _live_blocks(self, allowed: Flags) -> list[list[Block]]:
        """A state that has ended is worth 0, with nothing to draw."""
        return _blocks(self.outcomes, allowed, ~self.ended[np.nonzero(allowed)[1]])

    @cached_property
    def _moves(self) -> list[Moves]:
        row, next_state, probability, _ = self.outcomes
        keys, which = np.unique(row * self.n_states + next_state, return_inverse=True)
        row, next_state = np.divmod(keys, self.n_states)
        stage, pair = np.divmod(row, self.allowed[0].size)
        chance: Any = np.bincount(which, probability)
        bounds = np.searchsorted(stage, np.arange(stage[-1] + 2)).tolist()
        return [Moves(pair[a:b], next_state[a:b], chance[a:b]) for a, b in pairwise(bounds)]


_LAYOUTS: WeakKeyDictionary[FiniteMDP, Layout] = WeakKeyDictionary()


def layout_of(mdp: FiniteMDP) -> Layout:
    if mdp not in _LAYOUTS:
        _LAYOUTS[mdp] = Layout(mdp)
    return _LAYOUTS[mdp]


def _merged(mdp: FiniteMDP) -> OutcomeList:
    """Join the outcomes of a pair that are worth the same whatever is estimated, and sort by probability."""
    row, next_state, probability, reward = mdp.outcomes
    next_state = np.where(mdp.ended[next_state], mdp.ended.argmax(), next_state)
    order = np.lexsort((reward, row * mdp.n_states + next_state))
    row, next_state, probability, reward = OutcomeList(row, next_state, probability, reward).take(order)
    differs = (row[1:] != row[:-1]) | (next_state[1:] != next_state[:-1]) | (reward[1:] != reward[:-1])
    first = np.flatnonzero(np.concatenate([[True], differs]))
    joined = OutcomeList(row[first], next_state[first], np.add.reduceat(probability, first), reward[first])
    return joined.take(np.lexsort((joined.probability, joined.row)))


def _blocks(outcomes: OutcomeList, allowed: Flags, among: Flags) -> list[list[Block]]:
    """Each stage's blocks, from some of the `allowed` pairs [stages, S, A].

    Widths go up in steps of a quarter, which bounds the padding.
    """
    stage = np.nonzero(allowed)[0]
    pair = np.arange(stage.size) - np.searchsorted(stage, stage)
    stage, pair, rows = stage[among], pair[among], np.flatnonzero(allowed)[among]
    start, stop = np.searchsorted(outcomes.row, rows), np.searchsorted(outcomes.row, rows, "right")
    width_class = np.ceil(np.log(np.maximum(stop - start, 2)) / np.log(1.25))
    blocks: list[list[Block]] = [[] for _ in allowed]
    for alike in (
        np.flatnonzero(width_class == value) for value in sorted(set(width_class.tolist()), reverse=True)
    ):
        width = max(2, (stop - start)[alike].max())
        entry = stop[alike, None] - np.arange(width, 0, -1)
        real = entry >= start[alike, None]
        _, next_state, probability, reward = outcomes.take(np.where(real, entry, entry[:, -1:]))
        padded = Block(pair[alike], next_state, np.minimum(probability, 1) * real, reward)
        step = max(1, BLOCK_OUTCOMES // width)
        bounds = np.searchsorted(stage[alike], np.arange(len(allowed) + 1)).tolist()
        for of_stage, (low, high) in zip(blocks, pairwise(bounds), strict=True):
            for at in range(low, high, step):
                of_stage.append(Block._make(array[at : min(at + step, high)] for array in padded))
    return blocks
