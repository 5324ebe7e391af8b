"""Counted steps, and what they say about rewards."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simsets_core.checks import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Steps(NamedTuple):
    """How often a pair, the flat index of (state, action), led to a next state with a reward."""

    pair: Ints
    next_state: Ints
    count: Floats  # type: ignore[assignment]
    reward: Floats


def joined(steps: Steps, n_states: int) -> tuple[Steps, Ints]:
    """One entry for each pair and next state, sorted, with its mean reward; and the entry of each of `steps`."""
    pair, next_state, count, reward = steps
    _, first, entry = np.unique(pair * n_states + next_state, return_index=True, return_inverse=True)
    total: np.ndarray = np.bincount(entry, count)
    # Offsets from one of the rewards, so that equal rewards have exactly their own mean.
    mean = reward[first] + np.bincount(entry, count * (reward - reward[first][entry])) / total
    return Steps(pair[first], next_state[first], total, mean), entry


def reward_parts(seen: Steps, counts: Floats) -> tuple[Floats, Floats]:
    """A part for each pair [S × A] and one for each next state [S], whose sum stands for a reward never seen.

    The least-squares fit is exact where rewards are paid for acting, for arriving, or for both.
    """
    from scipy.sparse.linalg import lsqr  # slow to import

    pair, next_state, count, reward = seen
    entry, part = np.tile(np.arange(pair.size), 2), np.concatenate([pair, counts.size + next_state])
    totals, weight = np.bincount(part, count[entry], counts.size + len(counts)), np.sqrt(count)
    scale = 1 / np.sqrt(np.where(totals > 0, totals, 1))
    design = sparse_matrix(weight[entry] * scale[part], entry, part, (pair.size, scale.size))
    parts = scale * lsqr(design, weight * reward, atol=1e-12, btol=1e-12, iter_lim=300)[0]
    of_pair, visits = parts[: counts.size].reshape(counts.shape), counts.sum(axis=1)
    of_state = np.vecdot(counts, of_pair) / np.where(visits > 0, visits, 1)
    return np.where(counts > 0, of_pair, of_state[:, None]).ravel(), parts[counts.size :]


def reward_error(steps: Steps, counts: Floats, pseudo_steps: int) -> Floats:
    """[S, A]: the standard error of a pair's mean reward, beyond what its next states' chances account for."""
    (pair, _, count, reward), (seen, entry) = steps, joined(steps, len(counts))
    squares = by_pair(pair, count * (reward - seen.reward[entry]) ** 2, counts.shape)
    repeats = by_pair(seen.pair, np.maximum(seen.count - 1, 0), counts.shape)
    in_state = squares.sum(axis=1, keepdims=True) / np.maximum(repeats.sum(axis=1, keepdims=True), 1)
    variance = (squares + pseudo_steps * in_state) / (repeats + pseudo_steps)
    # The Dirichlet draws already carry the noise of a step that is alone in its next state.
    left = (repeats + pseudo_steps + 2) / (counts + pseudo_steps + 1)
    unseen = np.cov(reward, aweights=count, ddof=0)
    return np.sqrt(np.where(counts > 0, variance * left / np.maximum(counts, 1), unseen))


def by_pair(pair: Ints, values: Floats, shape: tuple[int, ...]) -> Floats:
    """The sums of `values`, as [S, A]."""
    return np.bincount(pair, values, np.prod(shape)).astype(float).reshape(shape)


def sparse_matrix(values: Floats, rows: Ints, columns: Ints, shape: tuple[int, int]) -> "csr_array":
    from scipy.sparse import csr_array  # slow to import

    return csr_array((values, (rows, columns)), shape)
