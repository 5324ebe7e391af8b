"""A model whose transition probabilities are known."""

import copy
import math
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.mdp.labels import Labels
from simsets_core.mdp.model import MDP

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Without a horizon, values that differ by less than this share of their size are equal.
SOLVED_ROUNDING = 1e-12


class OutcomeList(NamedTuple):
    """Everything that can happen, sorted by `row`: the flat index of (stage, state, action)."""

    row: Ints
    next_state: Ints
    probability: Floats
    reward: Floats

    def take(self, which: Ints | Flags | slice) -> "OutcomeList":
        return OutcomeList(
            self.row[which], self.next_state[which], self.probability[which], self.reward[which]
        )


class FiniteMDP(MDP):
    """A Markov decision process with known transitions.

    transitions: [S, A, S], or [T, S, A, S] if they change with the epoch. A row of zeros means
        that the action does not exist in that state.
    rewards: [S, A] or [S, A, S]; [T, S, A] or [T, S, A, S] if they change with the epoch. Where T, S and A are
        all equal, three axes mean [S, A, S] unless `transitions` has four.
    horizon: the number of decisions, T; or math.inf, and then arrays keep a time axis of length 1.
    discount: the factor γ, from 0 to 1, on each later epoch's reward.
    terminal: [S] or {state: value}, the value of each state after the last epoch. Zeros by default.
    allowed: bool [S, A] or [T, S, A], the actions that a set may hold. By default, all that exist.
    state_labels, action_labels: [S] and [A], for results and for policies by label.

    The model is kept as a list of outcomes, so its size follows the non-zero transitions.
    """

    def __init__(
        self,
        transitions: ArrayLike,
        rewards: ArrayLike,
        horizon: float,
        discount: float = 1.0,
        terminal: ArrayLike | None = None,
        allowed: ArrayLike | None = None,
        *,
        state_labels: Labels | None = None,
        action_labels: Labels | None = None,
    ) -> None:
        p, r = checks.float_array("transitions", transitions), checks.float_array("rewards", rewards)
        if p.ndim not in (3, 4):
            raise InputError(f"transitions has shape {p.shape}; it must be [S, A, S] or [T, S, A, S].")
        n_states, n_actions = p.shape[-3:-1]
        super().__init__(n_states, n_actions, horizon, discount, state_labels, action_labels)
        self.check_transitions_shape("transitions", p)
        if r.ndim == (3 if has_axis_of_time(self, r, p.ndim == 4) else 2):
            r = r[..., None]
        self._adopt(_listed(self, p, r), max(p.ndim, r.ndim) == 3, terminal, allowed)

    @classmethod
    def from_outcomes(
        cls,
        *,
        state: ArrayLike,
        action: ArrayLike,
        next_state: ArrayLike,
        probability: ArrayLike,
        reward: ArrayLike,
        epoch: ArrayLike | None = None,
        epoch_rewards: ArrayLike | None = None,
        n_states: int | None = None,
        n_actions: int | None = None,
        horizon: float,
        discount: float = 1.0,
        terminal: ArrayLike | None = None,
        allowed: ArrayLike | None = None,
        state_labels: Labels | None = None,
        action_labels: Labels | None = None,
    ) -> Self:
        """A model from equally long lists, an entry for each outcome, with indices from 0.

        A next state may repeat with another reward. Without `epoch`, every epoch has the same outcomes.
        `epoch_rewards` [T, S, A] is added to their rewards. `n_states` and `n_actions` are by default the number of
        labels, or as many as the indices reach. The other arguments are those of `FiniteMDP`.
        """
        mdp = cls.__new__(cls)
        n_states = counted(n_states, state_labels, state=state, next_state=next_state)
        n_actions = counted(n_actions, action_labels, action=action)
        MDP.__init__(mdp, n_states, n_actions, horizon, discount, state_labels, action_labels)
        p, r = checks.float_array("probability", probability).ravel(), checks.float_array("reward", reward)
        row, following = checked_indices(mdp, p.size, epoch, state, action, next_state)
        checks.check_shape("reward", r, N=p.shape)
        outcomes = OutcomeList(row, following, p, r).take(p != 0)
        outcomes = outcomes.take(np.argsort(outcomes.row, kind="stable"))
        if (added := checked_epoch_rewards(mdp, epoch_rewards)) is not None:
            if epoch is None:
                outcomes = every_epoch(mdp, outcomes)
            outcomes = outcomes._replace(reward=outcomes.reward + added.ravel()[outcomes.row])
        mdp._adopt(outcomes, epoch is None and epoch_rewards is None, terminal, allowed)
        return mdp

    def _adopt(
        self, outcomes: OutcomeList, stationary: bool, terminal: ArrayLike | None, allowed: ArrayLike | None
    ) -> None:
        self.stationary = stationary or self.endless
        self._rows_shape = self.shape[1:] if stationary else self.shape
        self.terminal = self.checked_terminal(terminal)
        row, next_state, probability, reward = outcomes
        self._require(row, "transitions", probability, probability > 0, "holds {:g}; use probabilities")
        total: np.ndarray = np.bincount(row, probability, math.prod(self._rows_shape))
        row_sum = total[row]
        near_one = abs(row_sum - 1) <= checks.ROW_SUM_TOLERANCE
        self._require(row, "transitions", row_sum, near_one, "sums to {:.7g}; make it sum to 1")
        self._require(row, "rewards", reward, abs(reward) <= checks.MAX_REWARD, checks.REWARD_TOO_LARGE)
        self.outcomes = OutcomeList(row, next_state, np.divide(probability, row_sum, out=row_sum), reward)
        self._set_actions(total.reshape(self._rows_shape) > 0, allowed)

    def _require(self, row: Ints, name: str, values: Floats, good: Flags, fault: str) -> None:
        if not good.all():
            first = good.argmin()
            at = [int(index) for index in np.unravel_index(row[first], self._rows_shape)]
            raise InputError(f"{name}{at} ({self.place(*[0, *at][-3:])}) {fault.format(values[first])}.")

    def with_rewards(self, reward: Floats, terminal: ArrayLike | None = None) -> Self:
        """The same transitions with another `reward` for each entry of `outcomes`, and another `terminal` [S]."""
        self._require(
            self.outcomes.row, "rewards", reward, abs(reward) <= checks.MAX_REWARD, checks.REWARD_TOO_LARGE
        )
        other = copy.copy(self)
        other.outcomes, other.terminal = (
            self.outcomes._replace(reward=reward),
            self.checked_terminal(terminal),
        )
        for stale in ("expected_rewards", "earning", "ended", "_stages"):
            vars(other).pop(stale, None)
        return other

    @cached_property
    def expected_rewards(self) -> Floats:
        """The expected reward of one step, [T, S, A]; NaN where an action does not exist."""
        row, _, probability, reward = self.outcomes
        stages = 1 if self.stationary else self.n_epochs
        mean = np.bincount(row, probability * reward, stages * self.n_states * self.n_actions)
        mean[~self.exists[:stages].ravel()] = np.nan
        return np.broadcast_to(mean.reshape(stages, *self.shape[1:]), self.shape)

    @cached_property
    def earning(self) -> Flags:
        """[T, S, A]: the actions that have an outcome whose reward is not 0."""
        earning = np.zeros(self._rows_shape, bool)
        earning.ravel()[self.outcomes.row[self.outcomes.reward != 0]] = True
        return np.broadcast_to(earning, self.shape)

    @cached_property
    def ended(self) -> Flags:
        """[S]: the states that no action leaves, and that earn nothing."""
        row, next_state, _, reward = self.outcomes
        state = row // self.n_actions % self.n_states
        ended = self.terminal == 0
        ended[state[(next_state != state) | (reward != 0)]] = False
        return ended

    @cached_property
    def _stages(self) -> list[OutcomeList]:
        if self.stationary:
            return [self.outcomes] * self.n_epochs
        pairs = self.n_states * self.n_actions
        bounds = np.searchsorted(self.outcomes.row, np.arange(self.n_epochs + 1) * pairs).tolist()
        by_pair = self.outcomes._replace(row=self.outcomes.row % pairs)
        return [by_pair.take(slice(*span)) for span in pairwise(bounds)]

    def stage(self, t: int) -> OutcomeList:
        """The outcomes of epoch `t`, with `row` the flat index of (state, action)."""
        return self._stages[t]

    @cached_property
    def transition_matrix(self) -> "csr_array":
        """The first epoch's transitions as a sparse [S × A, S]."""
        from scipy.sparse import csr_array  # slow to import

        pair, next_state, probability, _ = self.stage(0)
        pairs = self.n_states * self.n_actions
        starts = np.concatenate([[0], np.bincount(pair, minlength=pairs).cumsum()])
        return csr_array(
            (probability, next_state.astype(np.int32), starts.astype(np.int32)), (pairs, self.n_states)
        )

    @property
    def _has_choice(self) -> Flags:
        state = self.outcomes.row // self.n_actions % self.n_states
        # An end state may lead on to another, as death leads to a last state for all episodes.
        matters = np.zeros(self.n_states, bool)
        matters[state[(self.outcomes.reward != 0) | ~self.ended[self.outcomes.next_state]]] = True
        return super()._has_choice & matters

    def backup(self, t: int, next_value: Floats) -> Floats:
        """E[r + γ next_value(s')] at epoch `t`, as [S, A]; NaN where an action does not exist."""
        pair, next_state, probability, _ = self._stages[t]
        later = np.bincount(pair, probability * next_value[next_state], self.n_states * self.n_actions)
        return self.expected_rewards[t] + self.discount * later.reshape(self.shape[1:])

    def advance(self, t: int, flow: Floats) -> Floats:
        """The chance of each state [S] after epoch `t`, from the chance of each state and action in it, [S, A]."""
        pair, next_state, probability, _ = self._stages[t]
        return np.bincount(next_state, probability * flow.ravel()[pair], self.n_states).astype(
            float, copy=False
        )


def has_axis_of_time(mdp: MDP, rewards: Floats, timed: bool, name: str = "rewards") -> bool:
    """Whether `rewards`, whose shape is checked, begin with T. Where three axes could be either, `timed` decides."""
    pairs, n_states = mdp.shape[1:], mdp.n_states
    shapes = {"SA": pairs, "SAS": (*pairs, n_states), "TSA": mdp.shape, "TSAS": (*mdp.shape, n_states)}
    checks.check_shape(name, rewards, **shapes)
    return rewards.ndim == 4 or (rewards.shape == mdp.shape and (timed or rewards.shape != shapes["SAS"]))


def checked_epoch_rewards(mdp: MDP, epoch_rewards: ArrayLike | None) -> Floats | None:
    if epoch_rewards is None:
        return None
    added = checks.float_array("epoch_rewards", epoch_rewards)
    checks.check_shape("epoch_rewards", added, TSA=mdp.shape)
    return checks.rewards("epoch_rewards", added).copy()


def counted(given: int | None, labels: Labels | None, **indices: ArrayLike) -> int:
    """The number of states or actions: as `given`, or that of the `labels`, or as many as the `indices` reach."""
    if given is not None:
        return given
    if labels is not None:
        return len(labels)
    lists = (checks.index_array(name, values, checks.MAX_CELLS) for name, values in indices.items())
    return 1 + max(int(values.max(initial=0)) for values in lists)


def checked_indices(
    mdp: MDP, count: int, epoch: ArrayLike | None, state: ArrayLike, action: ArrayLike, next_state: ArrayLike
) -> tuple[Ints, Ints]:
    """The rows and next states of a user's list of `count` outcomes."""

    def column(name: str, given: ArrayLike, limit: int) -> Ints:
        indices = checks.index_array(name, given, limit)
        checks.check_shape(name, indices, N=(count,))
        return indices

    row = column("state", state, mdp.n_states) * mdp.n_actions + column("action", action, mdp.n_actions)
    if epoch is not None:
        mdp.require_horizon("A model that changes with the epoch")
        row += column("epoch", epoch, mdp.n_epochs) * (mdp.n_states * mdp.n_actions)
    return row, column("next_state", next_state, mdp.n_states)


def every_epoch(mdp: MDP, outcomes: OutcomeList) -> OutcomeList:
    """A stationary model's outcomes, listed again for each epoch."""
    if (count := mdp.n_epochs * outcomes.row.size) > checks.MAX_CELLS:
        raise InputError(
            f"With rewards that change with the epoch, the model has {count:,} outcomes (epochs × transitions), "
            f"and the limit is {checks.MAX_CELLS:,}. Shorten the horizon or use a smaller model."
        )
    row, *alike = outcomes
    rows = (mdp.n_states * mdp.n_actions * np.arange(mdp.n_epochs)[:, None] + row).ravel()
    return OutcomeList(rows, *(np.tile(column, mdp.n_epochs) for column in alike))


def _listed(mdp: MDP, p: Floats, r: Floats) -> OutcomeList:
    """The non-zero entries of `p`, with their rewards from `r`. Either may lack the other's axis of time."""
    n_states, pairs = mdp.n_states, mdp.n_states * mdp.n_actions
    entry = (p != 0).ravel().nonzero()[0]
    row = entry // n_states
    next_state, probability = entry - row * n_states, p.ravel()[entry]
    if r.ndim > p.ndim:
        row, next_state, probability, _ = every_epoch(
            mdp, OutcomeList(row, next_state, probability, probability)
        )
    at = row % pairs if r.ndim < p.ndim else row
    reward = r.ravel()[at if r.shape[-1] == 1 else at * n_states + next_state]
    return OutcomeList(row, next_state, probability, reward)
