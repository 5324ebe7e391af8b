"""What counts of steps leave unknown: a Dirichlet distribution for each pair's outcomes. See docs/uncertainty.md."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from simsets_core import checks
from simsets_core.checks import Flags, Floats, Ints
from simsets_core.mdp.model import MDP
from simsets_core.mdp.uncertain.evaluation import Chunk, spans
from simsets_core.mdp.uncertain.steps import Steps, by_pair, joined, reward_error, reward_parts, sparse_matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ENOUGH_STEPS = 10
# Raw counts cover too seldom, since an outcome that was never seen gets no weight.
_PSEUDO_STEPS = 2
_MOST_ENDS = 8
# The pull towards the end states shortens every episode, which biases all values together. So each draw scales it
# by one factor, from this to 1, and the intervals take in that bias.
_LEAST_PULL = 0.1


@dataclass(frozen=True, eq=False)
class Posterior:
    model: MDP
    steps: Steps
    terminal: Floats
    known_rewards: Floats | None = None
    """[S, A, S or 1]. Without it, rewards are estimated from the steps."""
    epoch_rewards: Floats | None = None
    """[T, S, A], added to the steps' rewards."""
    cut_off: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """The states with no steps that may not be ends."""

    @cached_property
    def counts(self) -> Floats:
        """[S, A]"""
        return by_pair(self.steps.pair, self.steps.count, self.model.shape[1:])

    @cached_property
    def ended(self) -> Flags:
        """[S]: the states with no steps, or with enough that all stayed there, and nothing known to be earned."""
        pair, next_state, _, reward = self.steps
        state, visits = pair // self.model.n_actions, self.counts.sum(axis=1)
        ended = (visits == 0) | (visits >= ENOUGH_STEPS)
        ended[state[(next_state != state) | (reward != 0)]] = False
        ended[self.cut_off] = False
        if self.known_rewards is not None and self.known_rewards.shape[-1] == 1:
            ended &= ~self.known_rewards.any(axis=(1, 2))
        if self.epoch_rewards is not None:
            ended &= ~self.epoch_rewards.any(axis=(0, 2))
        return ended

    def chunks(self, needed: Flags, draws: int, seed: int) -> Iterator[Chunk]:
        """Draws of the pairs `needed` [S, A]. They do not depend on the size of a chunk."""
        model, pairs = self.model, np.flatnonzero(needed)
        (pair, next_state, weight, reward), pseudo = self._with_room(needed)
        pseudo_pair, next_state = pair[pseudo], next_state.astype(np.int32)
        bounds = np.searchsorted(pair, np.arange(needed.size + 1))
        starts, sizes = bounds[pairs], np.diff(bounds)[pairs]
        noisy = np.flatnonzero(needed & (self._reward_error > 0))
        freedom, error = self.counts.flat[noisy] + _PSEUDO_STEPS + 1, self._reward_error.flat[noisy]
        repeated, earning = np.flatnonzero(weight != 1), np.flatnonzero(reward)
        repeats = weight[repeated]
        earnings = sparse_matrix(reward[earning], pair[earning], earning, (needed.size, pair.size))
        for_once, for_repeats, for_places, for_pull, for_rewards, for_ends = (
            np.random.Generator(np.random.SFC64([seed, stream])) for stream in range(6)
        )
        in_cut_off = np.flatnonzero(np.isin(pair // model.n_actions, self.cut_off))
        stages = 1 if self.epoch_rewards is None else model.n_epochs
        for span in spans(draws, pair.size + stages * needed.size):
            count = span.stop - span.start
            # Most outcomes are seen once, and that gamma is an exponential, which is drawn several times faster.
            probability = for_once.standard_exponential((count, weight.size))
            probability[:, repeated] = for_repeats.standard_gamma(repeats, (count, repeated.size))
            if self._ends.size:
                probability[:, pseudo[1]] *= (
                    _LEAST_PULL + (1 - _LEAST_PULL) * for_pull.random((count, 1)) ** 2
                )
            probability /= np.repeat(np.add.reduceat(probability, starts, axis=1), sizes, axis=1)
            following = np.tile(next_state, (count, 1))
            places = self._destinations(
                pseudo_pair // model.n_actions, for_places.random((count, *pseudo.shape))
            )
            following[:, pseudo] = places
            rewards = np.ascontiguousarray((earnings @ probability.T).T)
            rewards[:, pairs] += (probability[:, pseudo] * self._rewards(pseudo_pair, places)).sum(axis=1)
            rewards[:, noisy] += error * for_rewards.standard_t(freedom, (count, noisy.size))
            rewards = rewards.reshape(count, 1, *needed.shape)
            if self.cut_off.size:
                # Nothing is known of such a state, so each draw decides whether it is an end.
                goes_on = np.ones((count, model.n_states), bool)
                goes_on[:, self.cut_off] = for_ends.random((count, self.cut_off.size)) < 0.5
                rewards *= goes_on[:, None, :, None]
                state = pair[in_cut_off] // model.n_actions
                following[:, in_cut_off] = np.where(goes_on[:, state], following[:, in_cut_off], state)
                if model.endless:
                    # A loop that is not in `ended` would make the equations singular.
                    probability[:, in_cut_off] *= goes_on[:, state]
            if self.epoch_rewards is not None:
                rewards = rewards + self.epoch_rewards
            terminal = np.tile(self.terminal, (count, 1))
            yield Chunk(
                bounds, following, probability, rewards, terminal, self.ended if self._ends.size else None
            )

    def _with_room(self, needed: Flags) -> tuple[Steps, Ints]:
        """The steps of the pairs `needed`, with room for each pair's pseudo-steps; and that room, [2, pairs]."""
        seen, pairs = self._seen, np.flatnonzero(needed)
        kept = needed.ravel()[seen.pair]
        after = np.searchsorted(seen.pair[kept], pairs, "right").repeat(_PSEUDO_STEPS)
        blank: tuple[Any, ...] = (pairs.repeat(_PSEUDO_STEPS), 0, 1, 0)
        steps = Steps._make(
            np.insert(column[kept], after, new) for column, new in zip(seen, blank, strict=True)
        )
        return steps, (after + np.arange(after.size)).reshape(-1, _PSEUDO_STEPS).T.copy()

    def mean_outcomes(self, model: MDP) -> dict[str, Any]:
        """The arguments of `FiniteMDP.from_outcomes` for the steps and the mean pseudo-steps."""
        pull = _LEAST_PULL + (1 - _LEAST_PULL) / 3 if self._ends.size else 1
        spread = self._pseudo_steps[: model.n_states] + pull * self._pseudo_steps[model.n_states :]
        checks.memory(
            "The mean model", 100 * spread.nnz * model.n_actions, "Use fewer states, or merge some."
        )
        added = spread[np.arange(model.n_states).repeat(model.n_actions)].tocoo()
        pseudo = (added.row, added.col, added.data, self._rewards(added.row, added.col))
        steps = Steps._make(map(np.concatenate, zip(self._seen, pseudo, strict=True)))
        (pair, next_state, weight, reward), _ = joined(steps, model.n_states)
        return {
            "state": pair // model.n_actions,
            "action": pair % model.n_actions,
            "next_state": next_state,
            "probability": weight / np.bincount(pair, weight)[pair],
            "reward": reward,
            "epoch_rewards": self.epoch_rewards,
            "terminal": self.terminal,
        }

    @cached_property
    def _ends(self) -> Ints:
        """The end states that were reached most often."""
        pair, next_state, count, _ = self._seen
        ending = self.ended[next_state] & ~self.ended[pair // self.model.n_actions]
        arrivals = np.bincount(next_state, count * ending, self.model.n_states)
        return np.argsort(-arrivals, kind="stable")[: min(_MOST_ENDS, np.count_nonzero(arrivals))]

    @cached_property
    def _pseudo_steps(self) -> "csr_array":
        """[2 × S, S]: from each state, the chances of the first pseudo-step, and then those of the second.

        The first goes where the state led by any action. The second goes to an end state, if any was reached.
        """
        from scipy.sparse import vstack  # slow to import

        n_states = self.model.n_states
        pair, next_state, count, _ = self._seen
        state, visits = pair // self.model.n_actions, self.counts.sum(axis=1)
        arrivals = np.bincount(next_state, count, n_states)
        reached, live, resting = (
            np.flatnonzero(arrivals),
            np.flatnonzero(~self.ended),
            np.flatnonzero(self.ended),
        )

        def chances(*parts: tuple[Any, Ints, Ints]) -> "csr_array":
            columns = zip(
                *(np.broadcast_arrays(*part) for part in (*parts, (1.0, resting, resting))), strict=True
            )
            weight, tail, head = (np.concatenate([array.ravel() for array in column]) for column in columns)
            return sparse_matrix(weight / np.bincount(tail, weight)[tail], tail, head, (n_states, n_states))

        onward = chances(
            (count, state, next_state), (arrivals[reached], live[visits[live] == 0, None], reached)
        )
        return vstack(
            [onward, chances((1.0, live[:, None], self._ends)) if self._ends.size else onward], format="csr"
        )

    def _destinations(self, states: Ints, uniforms: Floats) -> np.ndarray:
        """Where the pseudo-steps from `states` [2, pairs] lead, [D, 2, pairs]."""
        steps, origin = self._pseudo_steps, states + np.array([[0], [self.model.n_states]])
        cumulative, guide = self._search_tables
        first, last = steps.indptr[origin], steps.indptr[origin + 1] - 1
        entry = guide.take(first + (uniforms * (last + 1 - first)).astype(np.intp)).ravel()
        target = (origin + uniforms).ravel()
        behind = np.flatnonzero(cumulative.take(entry) < target)
        while behind.size:
            entry[behind] += 1
            behind = behind[cumulative.take(entry[behind]) < target[behind]]
        return steps.indices.take(entry.reshape(uniforms.shape).clip(first, last))

    @cached_property
    def _search_tables(self) -> tuple[Floats, Ints]:
        """The pseudo-steps' cumulative chances, in which row i runs from i to i + 1; and where to start a search.

        A row of n entries is cut into n equal parts, so that a search from a part's start takes about one step.
        """
        steps = self._pseudo_steps
        cumulative, sizes = np.append(steps.data.cumsum(), np.inf), np.diff(steps.indptr)
        row = np.arange(sizes.size).repeat(sizes)
        starts = row + (np.arange(row.size) - steps.indptr[row]) / sizes[row]
        return cumulative, np.searchsorted(cumulative, starts)

    @cached_property
    def _seen(self) -> Steps:
        return joined(self.steps, self.model.n_states)[0]

    def _rewards(self, pair: Ints, next_state: Ints) -> Floats:
        """Of pseudo-steps."""
        if self.known_rewards is None:
            of_pair, of_next_state = self._reward_parts
            reward = np.clip(
                of_pair[pair] + of_next_state[next_state], self._seen.reward.min(), self._seen.reward.max()
            )
        else:
            table = np.broadcast_to(self.known_rewards, (*self.counts.shape, self.model.n_states))
            reward = table[*np.divmod(pair, self.model.n_actions), next_state]
        return np.where(self.ended[pair // self.model.n_actions], 0, reward)

    @cached_property
    def _reward_parts(self) -> tuple[Floats, Floats]:
        return reward_parts(self._seen, self.counts)

    @cached_property
    def _reward_error(self) -> Floats:
        if self.known_rewards is not None:
            return np.zeros(self.counts.shape)
        return np.where(self.ended[:, None], 0, reward_error(self.steps, self.counts, _PSEUDO_STEPS))
