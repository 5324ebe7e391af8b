"""The answer: which actions are in each set, and by how much they differ from the control."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from simsets_core.checks import Flags, Floats, Ints
from simsets_core.mdp.exact import evaluate_policy
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.model import MDP
from simsets_core.mdp.policies import Control, action_chances, policy_mean

SIMILAR, NEAR_OPTIMAL, BUDGET, PLAUSIBLE = "similar", "near-optimal", "budget", "plausible"

# What a cell is, in the order that legends list them.
CONTROL, IN_SET, HIGHER, LOWER, NOT_ALLOWED, TOO_FEW_DATA = STATUSES = (
    "control",
    "in set",
    "higher",
    "lower",
    "not allowed",
    "too few data",
)
# A verdict is a status with "in set" told apart.
AS_GOOD, TOO_CLOSE = "as good", "too close to call"
VERDICTS = (CONTROL, AS_GOOD, TOO_CLOSE, HIGHER, LOWER, NOT_ALLOWED, TOO_FEW_DATA)
_STATUS_OF_VERDICT = np.array([STATUSES.index(name if name in STATUSES else IN_SET) for name in VERDICTS])
# In `ActionSets.control`, where the policy mixes actions.
MIXED = -1


def judge(difference: Floats, half_width: Floats, margin: Floats | float, kind: str) -> tuple[Flags, Flags]:
    """Members: not shown to lie beyond the margin. Settled: shown to lie beyond it, or within it."""
    distance = -difference if kind == NEAR_OPTIMAL else np.abs(difference)
    beyond = distance > margin + half_width
    return distance <= margin + half_width, beyond | (distance <= margin - half_width)


def verdicts(difference: Floats, members: Flags, settled: Flags, is_control: Flags, allowed: Flags) -> Ints:
    """Each cell's index in VERDICTS."""
    compared = ~np.isnan(difference)
    tests = [is_control & members, members & settled, members, difference > 0, compared, ~allowed]
    return np.select(tests, range(len(tests)), len(tests))


def minus_control(values: Floats, policy: Control) -> Floats:
    """Each action's value less the policy's own, [T, S, A]."""
    return values - policy_mean(values, policy)[..., None]


def _labels(labels: Sequence[Any], at: Ints) -> Any:
    """A column of labels, of whatever type they have."""
    return pd.Series(labels).array[at]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ActionSets:
    """A set of actions for each epoch and state. Arrays are [T, S, A], and NaN or false where not allowed."""

    mdp: MDP
    kind: str
    description: str
    policy: Control
    """What the actions are compared with, and what is followed afterwards."""
    value: Floats
    difference: Floats
    """Action minus control."""
    half_width: Floats
    """Of the simultaneous interval around `difference`; 0 where the difference is exact."""
    members: Flags
    settled: Flags
    """The whole interval lies within the margin, or beyond it. Otherwise it is too close to call."""
    margin: float = 0.0
    critical_value: Floats | None = None
    """The quantile d behind the half-widths, [T, S]."""
    constant: Flags | None = None
    """A simulator's actions whose draws never varied."""
    fragile: Flags | None = None
    """A simulator's comparisons whose variance rests on a few draws. They are never settled."""

    @classmethod
    def exact(
        cls, mdp: MDP, kind: str, description: str, policy: Control, *, value: Floats, members: Flags
    ) -> Self:
        """Sets that rest on exact values [T, S, A], so that every cell is settled."""
        value = np.where(mdp.allowed, value, np.nan)
        return cls(
            mdp=mdp,
            kind=kind,
            description=description,
            policy=policy,
            value=value,
            difference=minus_control(value, policy),
            half_width=np.where(mdp.allowed, 0.0, np.nan),
            members=members,
            settled=mdp.allowed,
        )

    @property
    def one_sided(self) -> bool:
        """Whether only being lower than the control puts an action out. Then `low` and `high` each hold apart."""
        return self.kind == NEAR_OPTIMAL

    @property
    def low(self) -> Floats:
        return self.difference - self.half_width

    @property
    def high(self) -> Floats:
        return self.difference + self.half_width

    @cached_property
    def is_control(self) -> Flags:
        """The action that the policy is certain to take, if there is one."""
        return action_chances(self.policy, self.mdp.n_actions) == 1

    @cached_property
    def control(self) -> Ints:
        """The action that the others are compared with, [T, S]; MIXED where the policy mixes actions."""
        return np.where(self.is_control.any(axis=-1), self.is_control.argmax(axis=-1), MIXED)

    @cached_property
    def exact_value(self) -> Floats:
        """Known for actions that are not allowed too, but all NaN unless the model is a FiniteMDP."""
        if isinstance(self.mdp, FiniteMDP):
            return evaluate_policy(self.mdp, self.policy)
        return np.full(self.mdp.shape, np.nan)

    @cached_property
    def exact_difference(self) -> Floats:
        return minus_control(self.exact_value, self.policy)

    @cached_property
    def verdict(self) -> Ints:
        """Each cell's index in VERDICTS."""
        return verdicts(self.difference, self.members, self.settled, self.is_control, self.mdp.allowed)

    @cached_property
    def status(self) -> Ints:
        """Each cell's index in STATUSES."""
        return _STATUS_OF_VERDICT[self.verdict]

    def _states(self, state: Any) -> Flags:
        """[T, S], true for every state or for the one given."""
        wanted = np.zeros(self.mdp.shape[:2], bool)
        wanted[:, slice(None) if state is None else self.mdp.state_index(state)] = True
        return wanted

    def _kinds_own_columns(self) -> dict[str, np.ndarray]:
        """The columns of `to_frame` that depend on where the sets came from, each [T, S, A]."""
        if self.constant is None or self.fragile is None:
            return {"exact_difference": self.exact_difference}
        return {"constant": self.constant, "fragile": self.fragile}

    def to_frame(self, state: Any = None, *, allowed_only: bool = False) -> pd.DataFrame:
        """A row for each epoch (counted from 1), state and action; or for one `state`, by index or label.

        Columns: epoch, state, action, control, allowed, in_set, value, difference, half_width, exact_difference
        (for a simulator, constant and fragile), status, settled, verdict. Without a horizon, the one epoch is 1.
        """
        mdp = self.mdp
        t, s, a = np.nonzero(self._states(state)[..., None] & (mdp.allowed | (not allowed_only)))
        cells = {
            "control": self.is_control,
            "allowed": mdp.allowed,
            "in_set": self.members,
            "value": self.value,
            "difference": self.difference,
            "half_width": self.half_width,
            **self._kinds_own_columns(),
        }
        return pd.DataFrame(
            {
                "epoch": t + 1,
                "state": _labels(mdp.state_labels, s),
                "action": _labels(mdp.action_labels, a),
                **{name: array[t, s, a] for name, array in cells.items()},
                "status": pd.array(STATUSES, dtype="str")[self.status[t, s, a]],
                "settled": self.settled[t, s, a],
                "verdict": pd.array(VERDICTS, dtype="str")[self.verdict[t, s, a]],
            }
        )

    def summary(self, state: Any = None) -> pd.DataFrame:
        """A row for each epoch and state, or for one `state`.

        Columns: epoch, state, control, set, half_width (the largest), and `higher`: the actions that are out of the
        set because they do better than the control.
        """
        actions = self.mdp.action_labels
        t, s = np.nonzero(self._states(state))

        def named(flags: Flags) -> Any:
            # Few of the rows differ.
            rows, which = np.unique(np.packbits(flags, axis=1), axis=0, return_inverse=True)
            places = (np.flatnonzero(row).tolist() for row in np.unpackbits(rows, axis=1))
            return _labels([", ".join(str(actions[a]) for a in row) for row in places], which.ravel())

        members = self.members[t, s]
        return pd.DataFrame(
            {
                "epoch": t + 1,
                "state": _labels(self.mdp.state_labels, s),
                "control": _labels(
                    [*actions, "mixed"] if MIXED in self.control else actions, self.control[t, s]
                ),
                "set": named(members),
                "half_width": np.fmax.reduce(self.half_width[t, s], axis=-1),
                "higher": named(~members & (self.difference[t, s] > 0)),
            }
        )

    def brief(self, state: Any = None) -> pd.DataFrame:
        """`summary` for reading: without the columns that say nothing, and with a dash for an empty set."""
        rows = self.summary(state).replace({"set": {"": "-"}})
        idle = {"epoch": self.mdp.endless, "higher": (rows["higher"] == "").all()}
        return rows.drop(columns=[name for name in idle if idle[name]])

    def __repr__(self) -> str:
        lines = [self.description, self.brief().to_string(index=False, max_rows=60)]
        for name, note in (
            ("constant", "Taken as certain, since their draws never varied"),
            ("fragile", "Not settled, since a few draws carry their variance"),
        ):
            if (flags := getattr(self, name)) is not None and flags.any():
                lines.append(f"{note}: {flags.sum():,} of {self.mdp.allowed.sum():,} actions. See `{name}`.")
        return "\n".join(lines)
