"""Exact sampling from known probabilities.

A batch's K draws matter only through how often each outcome occurs. One multinomial count vector has
exactly that distribution, and costs the same for any K.
"""

from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from simsets_core.checks import Floats, Ints
from simsets_core.mdp.finite import FiniteMDP, Outcomes
from simsets_core.sets.samples import Draws, Future, Samples, Spread, batch_moments

BLOCK_OUTCOMES = 2_000
SLAB_COUNTS = 200_000
# NumPy keeps a binomial's set-up while its parameters repeat, so batches are drawn this many in a row.
RUN_LENGTH = 20


class Block(NamedTuple):
    """Pairs with about equally many outcomes, [pairs, outcomes]: padding first, the likeliest outcome last."""

    pair: Ints
    next_state: Ints
    probability: Floats
    reward: Floats


_LAYOUTS: WeakKeyDictionary[FiniteMDP, list[list[Block]]] = WeakKeyDictionary()


class MultinomialSampler:
    def __init__(self, mdp: FiniteMDP, spread: Spread) -> None:
        self.mdp, self.spread = mdp, spread
        if mdp not in _LAYOUTS:
            _LAYOUTS[mdp] = _layout(mdp)
        self.blocks = _LAYOUTS[mdp]

    def terminal(self, draws: Draws) -> Future:
        return Future(self.mdp.terminal, np.zeros((self.mdp.n_states, draws.drawn)))

    def fill(self, out: Samples, t: int, future: Future, draws: Draws) -> None:
        blocks = self.blocks[t]

        def fill_block(index: int) -> None:
            _fill(out, blocks[index], future, self.mdp.discount, draws, draws.stream(t, index))

        list(self.spread(fill_block, range(len(blocks))))


def _fill(
    out: Samples, block: Block, future: Future, discount: float, draws: Draws, rng: np.random.Generator
) -> None:
    pair, next_state, probability, reward = block
    worth = reward + discount * future.value[next_state]
    gap = worth - worth[:, -1:]
    out.origin[pair] = worth[:, -1]
    out.exact_variance[pair] = np.vecdot(probability, (gap - np.vecdot(probability, gap)[:, None]) ** 2)
    weights = discount * probability
    slab = RUN_LENGTH * max(1, SLAB_COUNTS // (RUN_LENGTH * gap.size))
    for start in range(0, draws.drawn, slab):
        batches = slice(start, min(start + slab, draws.drawn))
        moments = _draw_moments(rng, probability, gap, draws.batch_size, batches.stop - start)
        out.offsets[pair, batches], out.variances[pair, batches] = moments
        out.inherited[pair, batches] = np.einsum("po,pob->pb", weights, future.error[next_state, batches])


def _draw_moments(
    rng: np.random.Generator, probability: Floats, gap: Floats, batch_size: int, batches: int
) -> tuple[Floats, Floats]:
    """Each batch's mean and variance of `gap`, [pairs, batches]. Earlier batches are drawn first."""
    pairs, width = probability.shape
    if width == 2:
        runs = rng.binomial(batch_size, probability[:, :1], (-(-batches // RUN_LENGTH), pairs, RUN_LENGTH))
        count = runs.swapaxes(0, 1).astype(float, order="C").reshape(pairs, -1)[:, :batches]
        mean = count * (gap[:, :1] / batch_size)
        return mean, mean * (batch_size - count) * (gap[:, :1] / (batch_size - 1))
    counts = rng.multinomial(batch_size, probability, (batches, pairs))
    sums = counts.swapaxes(0, 1).astype(float) @ np.stack([gap, gap**2], axis=-1)
    return batch_moments(sums[..., 0], sums[..., 1], batch_size)


def _layout(mdp: FiniteMDP) -> list[list[Block]]:
    """Each epoch's allowed pairs as blocks, with `pair` counting the allowed pairs of that epoch."""
    outcomes = _merged(mdp)
    if not mdp.stationary:
        return _blocks(outcomes, mdp.allowed.reshape(mdp.horizon, -1))
    layout: list[list[Block]] = []
    for t, allowed in enumerate(mdp.allowed):
        unchanged = t > 0 and np.array_equal(allowed, mdp.allowed[t - 1])
        layout += layout[-1:] if unchanged else _blocks(outcomes, allowed.reshape(1, -1))
    return layout


def _merged(mdp: FiniteMDP) -> Outcomes:
    """Join the outcomes of a pair that are worth the same whatever is estimated, and sort by probability."""
    row, next_state, probability, reward = mdp.outcomes
    state = row // mdp.n_actions % mdp.n_states
    ended = mdp.terminal == 0
    ended[state[(next_state != state) | (reward != 0)]] = False
    next_state = np.where(ended[next_state], ended.argmax(), next_state)
    order = np.lexsort((reward, row * mdp.n_states + next_state))
    row, next_state, probability, reward = Outcomes(row, next_state, probability, reward).take(order)
    differs = (row[1:] != row[:-1]) | (next_state[1:] != next_state[:-1]) | (reward[1:] != reward[:-1])
    first = np.flatnonzero(np.concatenate([[True], differs]))
    joined = Outcomes(row[first], next_state[first], np.add.reduceat(probability, first), reward[first])
    return joined.take(np.lexsort((joined.probability, joined.row)))


def _blocks(outcomes: Outcomes, allowed: np.ndarray) -> list[list[Block]]:
    """`allowed` is [stages, S × A]. Widths go up in steps of a quarter, which bounds the padding."""
    stage, _ = np.nonzero(allowed)
    rows = np.flatnonzero(allowed)
    start, stop = np.searchsorted(outcomes.row, rows), np.searchsorted(outcomes.row, rows, "right")
    pair = np.arange(rows.size) - np.searchsorted(stage, stage)
    width_class = np.ceil(np.log(np.maximum(stop - start, 2)) / np.log(1.25))
    blocks: list[list[Block]] = [[] for _ in allowed]
    for alike in (np.flatnonzero(width_class == value) for value in np.unique(width_class)[::-1]):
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
