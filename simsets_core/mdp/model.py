"""What every model has: a horizon, a discount, labels and the allowed actions."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints

Labels = Sequence[Hashable]


class MDP:
    """The part of a finite-horizon model that does not depend on how its transitions are given."""

    allowed: Flags

    def __init__(
        self,
        n_states: int,
        n_actions: int,
        horizon: int,
        discount: float,
        state_labels: Labels | None,
        action_labels: Labels | None,
    ) -> None:
        self.n_states = checks.whole_number("n_states", n_states, 1, checks.MAX_CELLS)
        self.n_actions = checks.whole_number("n_actions", n_actions, 1, checks.MAX_CELLS)
        self.horizon = checks.whole_number("horizon", horizon, 1, checks.MAX_HORIZON)
        self.discount = checks.number("discount", discount, 0, 1)
        self.shape = (self.horizon, self.n_states, self.n_actions)
        if (cells := self.horizon * self.n_states * self.n_actions) > checks.MAX_CELLS:
            raise InputError(
                f"horizon × states × actions is {cells:,}, and the limit is {checks.MAX_CELLS:,}. "
                "Shorten the horizon or use a smaller model."
            )
        self.state_labels = _labels("state_labels", state_labels, self.n_states)
        self.action_labels = _labels("action_labels", action_labels, self.n_actions)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({self.n_states:,} states, {self.n_actions:,} actions, "
            f"horizon={self.horizon}, discount={self.discount:g})"
        )

    def place(self, epoch: int, state: int, action: int | None = None) -> str:
        """Where in the model something is, in the user's labels."""
        words = f"state {self.state_labels[state]!r}"
        if action is not None:
            words += f", action {self.action_labels[action]!r}"
        return f"{words}, epoch {epoch + 1}"

    def checked_policy(self, policy: ArrayLike, among: Flags, fault: str = "is not allowed") -> Ints:
        """`policy` as [T, S], provided that it chooses only `among` these actions."""
        actions = checks.index_array("policy", policy, self.n_actions)
        checks.check_shape("policy", actions, S=(self.n_states,), TS=self.shape[:2])
        full = np.broadcast_to(actions, self.shape[:2])
        outside = ~chosen(among, full)
        if outside.any():
            t, s = checks.first_index(outside)
            raise InputError(
                f"policy{[t, s][-actions.ndim :]} chooses an action that {fault} "
                f"({self.place(t, s, full[t, s])}). Choose another."
            )
        return full

    def checked_actions(self, name: str, flags: ArrayLike) -> Flags:
        """`flags` as [T, S, A], provided that they leave every state an action."""
        array = np.array(flags)
        if array.dtype != bool:
            array = checks.index_array(name, array, 2).astype(bool)
        checks.check_shape(name, array, SA=self.shape[1:], TSA=self.shape)
        stuck = ~array.any(axis=-1)
        if stuck.any():
            at = checks.first_index(stuck)
            raise InputError(
                f"{name}{at} leaves no action ({self.place(*[0, *at][-2:])}). "
                "Give every state one; an end state can lead to itself."
            )
        return np.broadcast_to(array, self.shape)

    def _checked_terminal(self, terminal: ArrayLike | None) -> Floats:
        if terminal is None:
            return np.zeros(self.n_states)
        values = checks.float_array("terminal", terminal).copy()
        checks.check_shape("terminal", values, S=(self.n_states,))
        wrong = ~(np.abs(values) <= checks.MAX_REWARD)
        if wrong.any():
            at = checks.first_index(wrong)
            raise InputError(f"terminal{at} is {values[*at]}; use a number within ±{checks.MAX_REWARD:g}.")
        return values


def chosen(table: np.ndarray, policy: Ints) -> Any:
    """The entries of `table` [..., A] at the actions `policy` [...]."""
    return table[*np.indices(policy.shape, sparse=True), policy]


def _labels(name: str, labels: Labels | None, count: int) -> Labels:
    if labels is None:
        return range(count)
    labels = tuple(label.item() if isinstance(label, np.generic) else label for label in labels)
    if len(labels) != count or len(set(labels)) != count:
        raise InputError(
            f"{name} must hold {count} different labels, not {len(set(labels))} in {len(labels)}."
        )
    return labels
