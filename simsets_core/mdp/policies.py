"""Policies: one action for each epoch and state, or a chance of each."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints


class MixedPolicy:
    """A policy that draws its action at random. It goes wherever a policy goes.

    probabilities: [S, A], or [T, S, A] if they change with the epoch. Each row sums to 1; it may
        be all zeros in a state where there is nothing to choose, such as an end state.

    Its value is the mean of its actions' values, weighted by these probabilities.
    """

    def __init__(self, probabilities: ArrayLike) -> None:
        chances = checks.float_array("probabilities", probabilities)
        if chances.ndim not in (2, 3):
            raise InputError(f"probabilities has shape {chances.shape}; it must be [S, A] or [T, S, A].")
        self.probabilities = checks.distributions("probabilities", chances, or_zeros=True)

    def __repr__(self) -> str:
        return "MixedPolicy({:,} states, {:,} actions)".format(*self.probabilities.shape[-2:])


Policy = ArrayLike | MixedPolicy | Mapping[Any, Any] | Hashable
"""What a user may give: see `MDP.checked_policy`."""
Control = Ints | MixedPolicy
"""A checked policy: actions [T, S], or a MixedPolicy whose probabilities are [T, S, A]."""


def at_actions(table: np.ndarray, actions: Ints) -> Any:
    """The entries of `table` [..., A] at `actions`, whose axes are the last ones before A."""
    return table[..., *np.indices(actions.shape, sparse=True), actions]


def best_action(values: Floats, among: Flags) -> Ints:
    return np.where(among, values, -np.inf).argmax(axis=-1)


def policy_mean(table: Floats, policy: Control, t: int | slice = slice(None)) -> Floats:
    """What `policy` gets from `table` [..., T, S, A], as [..., T, S]; or, at one epoch `t`, from [..., S, A].

    NaN at an action that the policy never takes does no harm.
    """
    if isinstance(policy, MixedPolicy):
        chances = policy.probabilities[t]
        return np.vecdot(np.where(chances > 0, table, 0), chances)
    return at_actions(table, policy[t])


def action_chances(policy: Control, n_actions: int) -> Floats:
    """The chance that `policy` takes each action, [T, S, A]."""
    if isinstance(policy, MixedPolicy):
        return policy.probabilities
    return (policy[..., None] == np.arange(n_actions)).astype(float)
