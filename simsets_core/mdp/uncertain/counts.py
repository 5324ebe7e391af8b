"""What counts of steps leave unknown: a Dirichlet distribution for each pair's outcomes. See docs/uncertainty.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simsets_core import checks
from simsets_core.checks import Flags, Floats, Ints
from simsets_core.mdp.model import MDP
from simsets_core.mdp.uncertain.evaluation import Chunk, row_sums, spans

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ENOUGH_STEPS = 10
# Raw counts cover too seldom, since an outcome that was never seen gets no weight.
_PSEUDO_STEPS = 2
_MOST_ENDS = 8


class Steps(NamedTuple):
    """How often a pair, the flat index of (state, action), led to a next state with a reward."""

    pair: Ints
    next_state: Ints
    count: Floats  # type: ignore[assignment]
    reward: Floats


@dataclass(frozen=True, eq=False)
class Posterior:
    model: MDP
    steps: Steps
    terminal: Floats
    known_rewards: Floats | None = None
    """[S, A, S or 1]. Without it, rewards are estimated from the steps."""
    epoch_rewards: Floats | None = None
    """[T, S, A], added to the steps' rewards."""

    @cached_property
    def counts(self) -> Floats:
        """[S, A]"""
        return self._by_pair(self.steps.pair, self.steps.count)

    @cached_property
    def ended(self) -> Flags:
        """[S]: the states with no steps, or with enough that all stayed there, and nothing known to be earned."""
        pair, next_state, _, reward = self.steps
        state, visits = pair // self.model.n_actions, self.counts.sum(axis=1)
        ended = (visits == 0) | (visits >= ENOUGH_STEPS)
        ended[state[(next_state != state) | (reward != 0)]] = False
        if self.known_rewards is not None and self.known_rewards.shape[-1] == 1:
            ended &= ~self.known_rewards.any(axis=(1, 2))
        if self.epoch_rewards is not None:
            ended &= ~self.epoch_rewards.any(axis=(0, 2))
        return ended

    def chunks(self, needed: Flags, draws: int, seed: int) -> Iterator[Chunk]:
        """Draws of the pairs `needed` [S, A]. They do not depend on the size of a chunk."""
        model = self.model
        pair, next_state, weight, reward = self._outcomes(needed)
        for_chances, for_rewards = (np.random.Generator(np.random.SFC64([seed, part])) for part in range(2))
        sizes = np.bincount(pair, minlength=needed.size)
        noisy = np.flatnonzero(needed & (self._reward_error > 0))
        stages = 1 if self.epoch_rewards is None else model.n_epochs
        for span in spans(draws, pair.size + stages * needed.size):
            count = span.stop - span.start
            probability = for_chances.standard_gamma(weight, (count, weight.size))
            probability /= np.repeat(row_sums(pair, probability, needed.size), sizes, axis=1)
            rewards = row_sums(pair, probability * reward, needed.size)
            errors = for_rewards.standard_t(self.counts.flat[noisy] + _PSEUDO_STEPS + 1, (count, noisy.size))
            rewards[:, noisy] += errors * self._reward_error.flat[noisy]
            rewards = rewards.reshape(count, 1, *needed.shape)
            if self.epoch_rewards is not None:
                rewards = rewards + self.epoch_rewards
            yield Chunk(pair, next_state, probability, rewards, np.tile(self.terminal, (count, 1)))

    def mean_outcomes(self, model: MDP) -> dict[str, Any]:
        """The arguments of `FiniteMDP.from_outcomes` for the mean of the draws."""
        pair, next_state, weight, reward = self._outcomes(np.ones(model.shape[1:], bool))
        return {
            "state": pair // model.n_actions,
            "action": pair % model.n_actions,
            "next_state": next_state,
            "probability": weight / np.bincount(pair, weight)[pair],
            "reward": reward,
            "epoch_rewards": self.epoch_rewards,
            "terminal": self.terminal,
        }

    def _outcomes(self, needed: Flags) -> Steps:
        """The steps seen and the pseudo-steps of the pairs `needed`: one entry for each next state, sorted."""
        model, seen = self.model, self._seen
        pairs = np.flatnonzero(needed)
        states = pairs // model.n_actions
        entries = np.diff(self._pseudo_steps.indptr)[states].sum()
        checks.memory("This model's outcomes", 100 * int(entries), "Use fewer states, or merge some.")
        counted = _matrix(seen.count, seen.pair, seen.next_state, (needed.size, model.n_states))
        weights = (counted[pairs] + self._pseudo_steps[states]).tocoo()
        weights.sum_duplicates()
        pair, next_state = pairs[weights.row], weights.col.astype(np.intp)
        reward = np.where(self.ended[pair // model.n_actions], 0, self._rewards(pair, next_state))
        return Steps(pair, next_state, weights.data, reward)

    @cached_property
    def _pseudo_steps(self) -> "csr_array":
        """[S, S]: spread over what the state led to by any action, and half of them over the end states."""
        n_states = self.model.n_states
        pair, next_state, count, _ = self._seen
        state, visits = pair // self.model.n_actions, self.counts.sum(axis=1)
        arrivals = np.bincount(next_state, count * ~self.ended[state], n_states)
        ends = np.flatnonzero(self.ended & (arrivals > 0))
        ends = ends[np.argsort(-arrivals[ends], kind="stable")[:_MOST_ENDS]]
        share = _PSEUDO_STEPS / 2 if ends.size else _PSEUDO_STEPS
        live, resting = np.flatnonzero(~self.ended), np.flatnonzero(self.ended)
        unvisited, reached = live[visits[live] == 0], np.flatnonzero(arrivals)
        parts = [
            (share * count / visits[state], state, next_state),
            (share * arrivals[reached] / max(arrivals.sum(), 1e-300), unvisited[:, None], reached),
            (share / max(ends.size, 1), live[:, None], ends),
            (1, resting, resting),
        ]
        weight, tail, head = (
            np.concatenate([np.ravel(array) for array in column])
            for column in zip(*(np.broadcast_arrays(*part) for part in parts), strict=True)
        )
        return _matrix(weight, tail, head, (n_states, n_states))

    @cached_property
    def _joined(self) -> tuple[Steps, Ints]:
        """One entry for each pair and next state, with its mean reward; and the entry of each step."""
        pair, next_state, count, reward = self.steps
        keys, first, entry = np.unique(pair * self.model.n_states + next_state, True, True)
        total = np.bincount(entry, count)
        # Offsets from one of the rewards, so that equal rewards have exactly their own mean.
        mean = reward[first] + np.bincount(entry, count * (reward - reward[first][entry])) / total
        return Steps(keys // self.model.n_states, next_state[first], total, mean), entry

    @property
    def _seen(self) -> Steps:
        return self._joined[0]

    def _rewards(self, pair: Ints, next_state: Ints) -> Floats:
        n_states, seen = self.model.n_states, self._seen
        if self.known_rewards is not None:
            table = np.broadcast_to(self.known_rewards, (*self.counts.shape, n_states))
            return table[*np.divmod(pair, self.model.n_actions), next_state]
        of_pair, of_next_state = self._reward_parts
        guess = np.clip(of_pair[pair] + of_next_state[next_state], seen.reward.min(), seen.reward.max())
        keys, wanted = seen.pair * n_states + seen.next_state, pair * n_states + next_state
        at = np.minimum(np.searchsorted(keys, wanted), keys.size - 1)
        return np.where(keys[at] == wanted, seen.reward[at], guess)

    @cached_property
    def _reward_parts(self) -> tuple[Floats, Floats]:
        """A reward that was never seen is taken as a part for the pair plus one for the next state.

        The least-squares fit is exact where rewards are paid for acting, for arriving, or for both.
        """
        from scipy.sparse.linalg import lsqr  # slow to import

        pair, next_state, count, reward = self._seen
        pairs = self.counts.size
        entry, part = np.tile(np.arange(pair.size), 2), np.concatenate([pair, pairs + next_state])
        weight = np.sqrt(count)
        totals = np.bincount(part, count[entry], pairs + self.model.n_states)
        scale = 1 / np.sqrt(np.where(totals > 0, totals, 1))
        design = _matrix(weight[entry] * scale[part], entry, part, (pair.size, scale.size))
        parts = scale * lsqr(design, weight * reward, atol=1e-12, btol=1e-12, iter_lim=300)[0]
        of_pair, visits = parts[:pairs].reshape(self.counts.shape), self.counts.sum(axis=1)
        of_state = np.vecdot(self.counts, of_pair) / np.where(visits > 0, visits, 1)
        return np.where(self.counts > 0, of_pair, of_state[:, None]).ravel(), parts[pairs:]

    @cached_property
    def _reward_error(self) -> Floats:
        """[S, A]: the standard error of a mean reward, beyond what its next states' chances account for."""
        if self.known_rewards is not None:
            return np.zeros(self.counts.shape)
        (pair, _, count, reward), (seen, entry) = self.steps, self._joined
        squares = self._by_pair(pair, count * (reward - seen.reward[entry]) ** 2)
        freedom = self._by_pair(seen.pair, np.maximum(seen.count - 1, 0)).sum(axis=1, keepdims=True)
        in_state = squares.sum(axis=1, keepdims=True) / np.maximum(freedom, 1)
        pseudo_step = np.where(self.counts > 0, in_state, np.cov(reward, aweights=count, ddof=0))
        steps = self.counts + _PSEUDO_STEPS
        error = np.sqrt((squares + _PSEUDO_STEPS * pseudo_step) / (steps * (steps + 1)))
        return np.where(self.ended[:, None], 0, error)

    def _by_pair(self, pair: Ints, values: Floats) -> Floats:
        n_states, n_actions = self.model.shape[1:]
        return np.bincount(pair, values, n_states * n_actions).astype(float).reshape(n_states, n_actions)


def _matrix(values: Floats, rows: Ints, columns: Ints, shape: tuple[int, int]) -> "csr_array":
    from scipy.sparse import csr_array  # slow to import

    return csr_array((values, (rows, columns)), shape)
