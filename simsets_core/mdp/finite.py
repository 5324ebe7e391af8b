"""A model whose transition probabilities are known."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.mdp.model import MDP, Labels

# Wide enough for float32 rows and for thirds typed to six digits.
ROW_SUM_TOLERANCE = 1e-5


class Outcomes(NamedTuple):
    """Everything that can happen, sorted by `row`: the flat index of (stage, state, action)."""

    row: Ints
    next_state: Ints
    probability: Floats
    reward: Floats

    def take(self, which: Ints | Flags | slice) -> "Outcomes":
        return Outcomes(self.row[which], self.next_state[which], self.probability[which], self.reward[which])


class FiniteMDP(MDP):
    """A finite-horizon Markov decision process with known transitions.

    transitions: [S, A, S], or [T, S, A, S] if they change with the epoch. A row of zeros means
        that the action does not exist in that state.
    rewards: the shape of `transitions`, or that shape without its last axis.
    terminal: [S], the value of each state after the last epoch. Zeros by default.
    allowed: bool [S, A] or [T, S, A], the actions that a set may hold. By default, all that exist.

    The model is kept as a list of outcomes, so its size follows the non-zero transitions.
    """

    def __init__(
        self,
        transitions: ArrayLike,
        rewards: ArrayLike,
        horizon: int,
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
        checks.check_shape("transitions", p, SAS=(*self.shape[1:], n_states), TSAS=(*self.shape, n_states))
        axes = "TSAS"[-p.ndim :]
        checks.check_shape("rewards", r, **{axes: p.shape, axes[:-1]: p.shape[:-1]})
        entry = np.flatnonzero(p)
        row, next_state = np.divmod(entry, n_states)
        reward = r.ravel()[entry if r.shape == p.shape else row]
        self._adopt(Outcomes(row, next_state, p.ravel()[entry], reward), p.ndim == 3, terminal, allowed)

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
        n_states: int,
        n_actions: int,
        horizon: int,
        discount: float = 1.0,
        terminal: ArrayLike | None = None,
        allowed: ArrayLike | None = None,
        state_labels: Labels | None = None,
        action_labels: Labels | None = None,
    ) -> Self:
        """A model from equally long lists, an entry for each outcome, with indices from 0.

        A next state may repeat with another reward. Without `epoch`, every epoch is alike.
        """
        mdp = cls.__new__(cls)
        MDP.__init__(mdp, n_states, n_actions, horizon, discount, state_labels, action_labels)
        p = checks.float_array("probability", probability).ravel()
        columns: dict[str, np.ndarray] = {
            "epoch": checks.index_array("epoch", np.zeros(p.size) if epoch is None else epoch, mdp.horizon),
            "state": checks.index_array("state", state, mdp.n_states),
            "action": checks.index_array("action", action, mdp.n_actions),
            "next_state": checks.index_array("next_state", next_state, mdp.n_states),
            "reward": checks.float_array("reward", reward),
        }
        for name, column in columns.items():
            checks.check_shape(name, column, N=p.shape)
        row = np.ravel_multi_index((columns["epoch"], columns["state"], columns["action"]), mdp.shape)
        outcomes = Outcomes(row, columns["next_state"], p, columns["reward"]).take(p != 0)
        mdp._adopt(outcomes.take(np.argsort(outcomes.row, kind="stable")), epoch is None, terminal, allowed)
        return mdp

    def _adopt(
        self, outcomes: Outcomes, stationary: bool, terminal: ArrayLike | None, allowed: ArrayLike | None
    ) -> None:
        self.stationary = stationary
        self.terminal = self._checked_terminal(terminal)
        rows_shape = self.shape[1:] if stationary else self.shape
        total = np.bincount(outcomes.row, outcomes.probability, np.prod(rows_shape))
        row_sum = total[outcomes.row]
        for name, values, good, fault in (
            ("transitions", outcomes.probability, outcomes.probability > 0, "holds {:g}; use probabilities"),
            (
                "transitions",
                row_sum,
                abs(row_sum - 1) <= ROW_SUM_TOLERANCE,
                "sums to {:.7g}; make it sum to 1",
            ),
            (
                "rewards",
                outcomes.reward,
                abs(outcomes.reward) <= checks.MAX_REWARD,
                f"holds {{:g}}; use numbers within ±{checks.MAX_REWARD:g}",
            ),
        ):
            if not good.all():
                first = good.argmin()
                at = [int(index) for index in np.unravel_index(outcomes.row[first], rows_shape)]
                raise InputError(f"{name}{at} ({self.place(*[0, *at][-3:])}) {fault.format(values[first])}.")
        self.outcomes = outcomes._replace(probability=outcomes.probability / row_sum)
        self.exists = self.checked_actions("transitions", total.reshape(rows_shape) > 0)
        self.allowed = self.exists if allowed is None else self.checked_actions("allowed", allowed)
        if (missing := self.allowed & ~self.exists).any():
            at = checks.first_index(missing)
            raise InputError(
                f"transitions{at[-len(rows_shape) :]} ({self.place(*at)}) sums to 0, but the action is allowed. "
                "Give it transitions, or do not allow it."
            )

    @cached_property
    def _stages(self) -> list[Outcomes]:
        pairs = self.n_states * self.n_actions
        count = 1 if self.stationary else self.horizon
        bounds = np.searchsorted(self.outcomes.row, np.arange(count + 1) * pairs).tolist()
        by_pair = self.outcomes._replace(row=self.outcomes.row % pairs)
        return [by_pair.take(slice(bounds[t], bounds[t + 1])) for t in range(count)]

    def backup(self, t: int, next_value: Floats) -> Floats:
        """E[r + γ next_value(s')] at epoch `t`, as [S, A]; NaN where an action does not exist."""
        pair, next_state, probability, reward = self._stages[0 if self.stationary else t]
        worth = probability * (reward + self.discount * next_value[next_state])
        expected = np.bincount(pair, worth, self.n_states * self.n_actions)
        return np.where(self.exists[t], expected.reshape(self.shape[1:]), np.nan)
