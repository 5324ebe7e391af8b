"""The answer: which actions are in each set, and by how much they differ from the control."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Flags, Floats, Ints
from simsets_core.mdp.exact import evaluate_policy
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.model import MDP, chosen

# What a cell is, in the order that legends list them.
CONTROL, IN_SET, HIGHER, LOWER, NOT_ALLOWED = STATUSES = (
    "control",
    "in set",
    "higher",
    "lower",
    "not allowed",
)


def minus_control(values: Floats, control: Ints) -> Floats:
    return values - chosen(values, control)[..., None]


def _labels(labels: Sequence[Any], at: Ints) -> Any:
    """A column of labels, of whatever type they have."""
    return pd.Series(labels).array[at]


@dataclass(frozen=True, eq=False, repr=False)
class ActionSets:
    """A set of actions for each epoch and state. Arrays are [T, S, A], and NaN where not allowed."""

    mdp: MDP
    description: str
    control: Ints
    """The action that the others are compared with, [T, S]."""
    members: Flags
    value: Floats
    half_width: Floats
    """Of the simultaneous interval around `difference`; 0 where the difference is exact."""
    critical_value: Floats | None = None
    """The quantile d behind the half-widths, [T, S]."""
    constant: Flags | None = None
    """A simulator's actions whose draws never varied. They are taken as certain."""
    one_sided: bool = False

    @cached_property
    def difference(self) -> Floats:
        """Action minus control."""
        return minus_control(self.value, self.control)

    @cached_property
    def exact_value(self) -> Floats:
        """Known for actions that are not allowed too, but all NaN for a simulator."""
        if isinstance(self.mdp, FiniteMDP):
            return evaluate_policy(self.mdp, self.control)
        return np.full(self.mdp.shape, np.nan)

    @cached_property
    def exact_difference(self) -> Floats:
        return minus_control(self.exact_value, self.control)

    @cached_property
    def status(self) -> Ints:
        """Each cell's index in STATUSES."""
        is_control = np.arange(self.mdp.n_actions) == self.control[..., None]
        tests = [is_control, self.members, self.difference > 0, self.mdp.allowed]
        return np.select(tests, range(len(tests)), len(tests))

    def _states(self, state: int | None) -> Flags:
        """[T, S], true for every state or for the one given."""
        states = np.arange(self.mdp.n_states)
        wanted = (
            states >= 0 if state is None else states == checks.whole_number("state", state, 0, states[-1])
        )
        return np.broadcast_to(wanted, self.control.shape)

    def to_frame(self, state: int | None = None, *, allowed_only: bool = False) -> pd.DataFrame:
        """A row for each epoch (counted from 1), state and action; or for the one `state`, an index."""
        mdp = self.mdp
        t, s, a = np.nonzero(self._states(state)[..., None] & (mdp.allowed | (not allowed_only)))
        cells = {
            "control": self.status == 0,
            "allowed": mdp.allowed,
            "in_set": self.members,
            "value": self.value,
            "difference": self.difference,
            "half_width": self.half_width,
        }
        cells |= (
            {"exact_difference": self.exact_difference}
            if self.constant is None
            else {"constant": self.constant}
        )
        return pd.DataFrame(
            {
                "epoch": t + 1,
                "state": _labels(mdp.state_labels, s),
                "action": _labels(mdp.action_labels, a),
                **{name: array[t, s, a] for name, array in cells.items()},
                "status": pd.array(STATUSES, dtype="str")[self.status[t, s, a]],
            }
        )

    def summary(self, state: int | None = None) -> pd.DataFrame:
        """A row for each epoch and state, with its set in the user's labels."""
        actions = self.mdp.action_labels
        t, s = np.nonzero(self._states(state))
        return pd.DataFrame(
            {
                "epoch": t + 1,
                "state": _labels(self.mdp.state_labels, s),
                "control": _labels(actions, self.control[t, s]),
                "set": [
                    ", ".join(str(actions[a]) for a in np.flatnonzero(row).tolist())
                    for row in self.members[t, s]
                ],
                "half_width": np.nanmax(self.half_width[t, s], axis=-1),
            }
        )

    def __repr__(self) -> str:
        note = ""
        if self.constant is not None and self.constant.any():
            note = f"\n{self.constant.sum():,} actions never varied and are taken as certain: see `constant`."
        return f"{self.description}\n{self.summary().to_string(index=False, max_rows=60)}{note}"
