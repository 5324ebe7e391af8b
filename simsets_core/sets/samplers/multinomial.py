"""Exact sampling from known probabilities.

A batch's K draws matter only through how often each outcome occurs. One multinomial count vector has
exactly that distribution, and costs the same for any K.
"""

from collections.abc import Iterator

import numpy as np

from simsets_core.checks import Floats
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.sets.families import Families
from simsets_core.sets.samplers.blocks import Block, layout_of
from simsets_core.sets.samplers.rare import RareCounts, has_rare_outcomes
from simsets_core.sets.samplers.samples import (
    Draws,
    Moves,
    ParallelMap,
    Samples,
    StateValues,
    batch_moments,
    unseen_part,
)

SLAB_COUNTS = 200_000
# NumPy keeps a binomial's set-up while its parameters repeat, so batches are drawn this many in a row.
RUN_LENGTH = 20


class MultinomialSampler:
    def __init__(self, mdp: FiniteMDP, parallel_map: ParallelMap) -> None:
        self.mdp, self.parallel_map, self.layout = mdp, parallel_map, layout_of(mdp)

    def terminal(self, draws: Draws) -> StateValues:
        return StateValues.exact(self.mdp.terminal, draws.drawn)

    def fill(self, out: Samples, t: int, later: StateValues, draws: Draws, families: Families | None) -> None:
        blocks = self.layout.blocks(t)
        self._draw(out, t, blocks, later.value, draws)
        self._inherit(out, blocks, later.error)

    def moves(self, t: int) -> Moves:
        return self.layout.moves(t)

    def _draw(self, out: Samples, t: int, blocks: list[Block], value: Floats, draws: Draws) -> None:
        next_worth = self.mdp.discount * value

        def draw_block(index: int) -> None:
            pair, next_state, probability, reward = blocks[index]
            worth = reward + next_worth[next_state]
            out.origin[pair] = worth[:, -1]
            gap = worth - worth[:, -1:]
            out.least_variance[pair] = np.vecdot(
                probability, (gap - np.vecdot(probability, gap)[:, None]) ** 2
            )
            for batches, counts in draw_counts(draws.stream(t, index), probability, draws):
                out.offsets[pair, batches], out.variances[pair, batches] = _moments(
                    counts, gap, draws.batch_size
                )

        list(self.parallel_map(draw_block, range(len(blocks))))
        seen = out.variances[:, : draws.batches].sum(axis=1) / draws.batches
        out.unseen_variance[:] = unseen_part(out.least_variance, seen)

    def _inherit(self, out: Samples, blocks: list[Block], error: Floats) -> None:
        def inherit_block(block: Block) -> None:
            weights = self.mdp.discount * block.probability[:, None]
            for batches in _slabs(error.shape[1], weights.size):
                out.inherited[block.pair, batches] = (weights @ error[block.next_state, batches])[:, 0]

        list(self.parallel_map(inherit_block, blocks))


def draw_counts(
    rng: np.random.Generator, probability: Floats, draws: Draws
) -> Iterator[tuple[slice, Floats]]:
    """Some batches, earliest first, and their counts of every outcome but the last, [pairs, batches, outcomes]."""
    pairs, width = probability.shape
    is_rare = width > 2 and has_rare_outcomes(probability, draws.batch_size)
    rare_counts = RareCounts(rng, probability, draws.batch_size) if is_rare else None
    for batches in _slabs(draws.drawn, probability.size):
        count = batches.stop - batches.start
        if rare_counts:
            yield batches, rare_counts(count).swapaxes(0, 1)
        elif width == 2:
            runs = rng.binomial(
                draws.batch_size, probability[:, :1], (-(-count // RUN_LENGTH), pairs, RUN_LENGTH)
            )
            yield batches, runs.swapaxes(0, 1).astype(float, order="C").reshape(pairs, -1, 1)[:, :count]
        else:
            counts = rng.multinomial(draws.batch_size, probability, (count, pairs))
            yield batches, counts.astype(float).swapaxes(0, 1)[..., :-1]


def _slabs(batches: int, numbers_in_one: int) -> Iterator[slice]:
    step = RUN_LENGTH * max(1, SLAB_COUNTS // (RUN_LENGTH * numbers_in_one))
    return (slice(start, min(start + step, batches)) for start in range(0, batches, step))


def _moments(counts: Floats, gap: Floats, batch_size: int) -> tuple[Floats, Floats]:
    """Each batch's mean and variance of `gap`, [pairs, batches]. The last outcome's gap is 0."""
    gap = gap[:, :-1]
    if gap.shape[1] == 1:
        mean = counts[..., 0] * (gap / batch_size)
        return mean, mean * (batch_size - counts[..., 0]) * (gap / (batch_size - 1))
    sums = np.array([gap, gap * gap]).swapaxes(0, 1) @ counts.swapaxes(1, 2)
    return batch_moments(sums[:, 0], sums[:, 1], batch_size)
