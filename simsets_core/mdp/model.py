"""What every model has: a horizon, a discount, labels and the allowed actions."""

import copy
import math
from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.mdp.labels import LabelIndex, Labels, checked_labels
from simsets_core.mdp.policies import Control, MixedPolicy, Policy, at_actions


class MDP:
    """The part of a model that does not depend on how its transitions are given.

    `shape` is (T, S, A). Without a horizon, `horizon` is math.inf, `endless` is true, and T, or `n_epochs`, is 1.
    """

    allowed: Flags

    def __init__(
        self,
        n_states: int,
        n_actions: int,
        horizon: float,
        discount: float,
        state_labels: Labels | None,
        action_labels: Labels | None,
    ) -> None:
        self.n_states = checks.whole_number("n_states", n_states, 1, checks.MAX_CELLS)
        self.n_actions = checks.whole_number("n_actions", n_actions, 1, checks.MAX_CELLS)
        if horizon is None or isinstance(horizon, str):
            raise InputError(f"horizon must be a number of epochs, or math.inf for none, not {horizon!r}.")
        self.endless = isinstance(horizon, float | np.floating) and bool(horizon == math.inf)
        self.n_epochs = 1 if self.endless else checks.whole_number("horizon", horizon, 1, checks.MAX_HORIZON)
        self.horizon: float = math.inf if self.endless else self.n_epochs
        self.discount = checks.number("discount", discount, 0, 1)
        self.shape = (self.n_epochs, self.n_states, self.n_actions)
        if (cells := math.prod(self.shape)) > checks.MAX_CELLS:
            raise InputError(
                f"horizon × states × actions is {cells:,}, and the limit is {checks.MAX_CELLS:,}. "
                "Shorten the horizon or use a smaller model."
            )
        self.state_labels = checked_labels("state_labels", state_labels, self.n_states)
        self.action_labels = checked_labels("action_labels", action_labels, self.n_actions)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({self.n_states:,} states, {self.n_actions:,} actions, "
            f"horizon={self.horizon}, discount={self.discount:g})"
        )

    @cached_property
    def _states(self) -> LabelIndex:
        return LabelIndex("state", self.state_labels)

    @cached_property
    def _actions(self) -> LabelIndex:
        return LabelIndex("action", self.action_labels)

    @property
    def frame(self) -> dict[str, Any]:
        """The arguments of `FiniteMDP.from_outcomes` that give a model with these states, actions and epochs."""
        names = ("n_states", "n_actions", "horizon", "discount", "allowed", "state_labels", "action_labels")
        return {name: getattr(self, name) for name in names}

    def first_difference(self, other: "MDP", *also: str) -> str | None:
        """The name of the first attribute that the two do not share: of their shape, labels, `allowed` and `also`."""
        for name in ("horizon", "shape", *also):
            if getattr(self, name) != getattr(other, name):
                return name
        for name in ("state_labels", "action_labels"):
            if tuple(getattr(self, name)) != tuple(getattr(other, name)):
                return name
        return None if np.array_equal(self.allowed, other.allowed) else "allowed actions"

    def state_index(self, state: Any) -> int:
        """The index of `state`, which is an index or a label. A number is always an index."""
        return self._states.index(state)

    def action_index(self, action: Any) -> int:
        """The index of `action`, which is an index or a label. A number is always an index."""
        return self._actions.index(action)

    def place(self, epoch: int, state: int, action: int | None = None) -> str:
        """Where in the model something is, in the user's labels."""
        words = f"state {self.state_labels[state]!r}"
        if action is not None:
            words += f", action {self.action_labels[action]!r}"
        return words if self.endless else f"{words}, epoch {epoch + 1}"

    def require_horizon(self, what: str) -> None:
        """Refuse `what`, by name, if the model has no horizon."""
        if self.endless:
            raise InputError(f"{what} needs a horizon, and this model has none. Give a number of epochs.")

    def checked_start(self, start: Any) -> Floats:
        """The chance of starting in each state, [S], from a state, such chances, or {state: chance}."""
        chances = np.zeros(self.n_states)
        if is_keyed(start):
            for state, chance in start.items():
                chances[self._states.by_label(state)] = checks.number("start", chance, 0, 1)
        elif np.isscalar(start) or (isinstance(start, Hashable) and start in self.state_labels):
            chances[self.state_index(start)] = 1
            return chances
        else:
            chances = checks.float_array("start", start)
            checks.check_shape("start", chances, S=(self.n_states,))
        return checks.distributions("start", chances)

    def checked_policy(self, policy: Policy, among: Flags, fault: str = "is not allowed") -> Control:
        """`policy` as actions [T, S] or a MixedPolicy [T, S, A], provided that it keeps `among` these actions.

        It may be given as actions [S] or [T, S], by index or label; a MixedPolicy; {state: action} or
        {state: {action: chance}}, less any states without a choice; or one label, for every state with a choice.
        """
        if isinstance(policy, str):
            return self.checked_policy(self._everywhere(self._actions.by_label(policy)), among, fault)
        if isinstance(policy, tuple) and hasattr(policy, "policy"):
            policy = policy.policy  # what `solve` returns
        if is_keyed(policy):
            policy = self._keyed_policy(policy)
        if isinstance(policy, MixedPolicy):
            return self._checked_mixture(policy, among, fault)
        try:
            actions = checks.index_array("policy", self._action_indices(policy), self.n_actions)
        except InputError:
            self._refuse_bare_chances(policy)
            raise
        checks.check_shape("policy", actions, S=(self.n_states,), TS=self.shape[:2])
        full = _broadcast(actions, self.shape[:2])
        if not (inside := at_actions(among, full)).all():
            t, s = checks.first_index(~inside)
            raise InputError(
                f"policy{[t, s][-actions.ndim :]} chooses an action that {fault} "
                f"({self.place(t, s, full[t, s])}). Choose another."
            )
        return full

    def _refuse_bare_chances(self, policy: Any) -> None:
        given = np.array(policy, object)
        if given.shape[-2:] == self.shape[1:] and all(isinstance(each, float) for each in given.flat):
            raise InputError("policy holds a chance of each action. Give it as MixedPolicy(probabilities).")

    @property
    def _has_choice(self) -> Flags:
        """[T, S]: where it can matter what a policy does."""
        return self.allowed.sum(axis=-1) > 1

    def _everywhere(self, action: int) -> Ints:
        return np.where(self._has_choice | self.allowed[..., action], action, self.allowed.argmax(axis=-1))

    def _action_indices(self, actions: Any) -> Any:
        if isinstance(actions, np.ndarray) and actions.dtype.kind not in "OUT":
            return actions
        given = np.array(actions, object)
        if not any(isinstance(action, str) for action in given.flat):
            return actions
        return np.reshape([self._actions.by_label(action) for action in given.flat], given.shape)

    def _keyed_policy(self, policy: Any) -> Control:
        """States that are left out must have no choice."""
        given = {self._states.by_label(state): choice for state, choice in policy.items()}
        undecided = np.array(self._has_choice.any(axis=0))
        undecided[list(given)] = False
        if undecided.any():
            state = self.state_labels[int(undecided.argmax())]
            raise InputError(f"policy has no action for state {state!r}, which has a choice. Give it one.")
        actions = self.allowed.argmax(axis=-1)
        mixtures = {s: choice for s, choice in given.items() if isinstance(choice, Mapping)}
        for s in given.keys() - mixtures.keys():
            actions[:, s] = self._actions.by_label(given[s])
        if not mixtures:
            return actions
        chances = (actions[..., None] == np.arange(self.n_actions)).astype(float)
        for s, mixture in mixtures.items():
            name, row = f"policy[{self.state_labels[s]!r}]", np.zeros(self.n_actions)
            for action, chance in mixture.items():
                row[self._actions.by_label(action)] = checks.number(name, chance, 0, 1)
            chances[:, s] = checks.distributions(name, row)
        return MixedPolicy(chances)

    def _checked_mixture(self, policy: MixedPolicy, among: Flags, fault: str) -> MixedPolicy:
        checks.check_shape("probabilities", policy.probabilities, SA=self.shape[1:], TSA=self.shape)
        chances = _broadcast(policy.probabilities, self.shape)
        if (blank := np.broadcast_to(~policy.probabilities.any(axis=-1), self.shape[:2])).any():
            if (undecided := blank & self._has_choice).any():
                raise InputError(
                    f"policy gives no action a chance ({self.place(*checks.first_index(undecided))}). "
                    "Make the probabilities there sum to 1."
                )
            chances = chances.copy()
            chances[blank, self.allowed[blank].argmax(axis=-1)] = 1
        full = copy.copy(policy)
        full.probabilities = chances
        if (outside := (full.probabilities > 0) & ~among).any():
            at = checks.first_index(outside)
            raise InputError(
                f"policy gives a chance of {full.probabilities[*at]:.3g} to an action that {fault} "
                f"({self.place(*at)}). Make it 0."
            )
        return full

    def checked_actions(self, name: str, flags: ArrayLike) -> Flags:
        """`flags` as [T, S, A], provided that they leave every state an action."""
        array = np.array(flags)
        if array.dtype != bool:
            array = checks.index_array(name, array, 2).astype(bool)
        checks.check_shape(name, array, SA=self.shape[1:], TSA=self.shape)
        if not (has_action := array.any(axis=-1)).all():
            at = checks.first_index(~has_action)
            raise InputError(
                f"{name}{at} leaves no action ({self.place(*[0, *at][-2:])}). "
                "Give every state one; an end state can lead to itself."
            )
        return _broadcast(array, self.shape)

    def _set_actions(self, exists: Flags, allowed: ArrayLike | None) -> None:
        """`exists` is [S, A] or [T, S, A]: the actions that have transitions."""
        self.exists = self.checked_actions("transitions", exists)
        self.allowed = self.exists if allowed is None else self.checked_actions("allowed", allowed)
        if allowed is not None and (missing := self.allowed > self.exists).any():
            at = checks.first_index(missing)
            raise InputError(
                f"transitions{at[-exists.ndim :]} ({self.place(*at)}) sums to 0, but the action is allowed. "
                "Give it transitions, or do not allow it."
            )

    def check_transitions_shape(self, name: str, transitions: Floats) -> None:
        if transitions.ndim == 4 and len(transitions) > 1:
            self.require_horizon("A model that changes with the epoch")
        shape = (*self.shape, self.n_states)
        if transitions.shape[-1] == self.n_actions != self.n_states:
            raise InputError(
                f"{name} has shape {transitions.shape}, like a matrix for each action, [A, S, S]; it must be "
                "[S, A, S] or [T, S, A, S]. Use np.swapaxes(transitions, -3, -2), or from_mdptoolbox."
            )
        checks.check_shape(name, transitions, SAS=shape[1:], TSAS=shape)

    def checked_terminal(self, terminal: Any) -> Floats:
        """[S], from such an array or from {state: value}, in which a state left out is worth 0."""
        if terminal is None:
            return np.zeros(self.n_states)
        if is_keyed(terminal):
            given = {self._states.by_label(state): value for state, value in terminal.items()}
            terminal = [given.get(state, 0) for state in range(self.n_states)]
        values = checks.float_array("terminal", terminal).copy()
        checks.check_shape("terminal", values, S=(self.n_states,))
        checks.rewards("terminal", values)
        if self.endless and values.any():
            self.require_horizon("terminal")
        return values


def _broadcast(array: np.ndarray, shape: tuple[int, ...]) -> Any:
    """A read-only view. `np.broadcast_to` takes microseconds, which count in a small model."""
    if array.shape != shape:
        return np.broadcast_to(array, shape)
    view = array.view()
    view.flags.writeable = False
    return view


def is_keyed(given: Any) -> bool:
    """A mapping, or a pandas Series whose index is text."""
    return isinstance(given, Mapping) or (
        hasattr(given, "items") and given.ndim == 1 and all(isinstance(key, str) for key in given.index)
    )
