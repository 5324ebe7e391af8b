"""A policy from a table or an .npz file."""

import numpy as np

from simsets_core.checks import InputError, Ints
from simsets_core.mdp.model import MDP
from simsets_core.tables.models import archives
from simsets_core.tables.models.building import end_states
from simsets_core.tables.models.fields import HEADINGS, Fields, table_of
from simsets_core.tables.models.labels import indices, known_indices
from simsets_core.tables.reading import Source
from simsets_core.tables.table import Column
from simsets_core.text import quoted

_HEADINGS = HEADINGS | {"action": (*HEADINGS["action"], "policy")}


def read_policy(source: Source, mdp: MDP, *, name: str | None = None, encoding: str | None = None) -> Ints:
    """A policy [T, S] from a table of state, action and optionally epoch, or an .npz file's `policy`.

    A state with only one action needs no row. Epochs past the model's horizon are not used.
    """
    if (arrays := archives.arrays_in(source, name)) is not None:
        return mdp.checked_policy(archives.required(arrays, "policy"), mdp.allowed)
    fields = Fields(table_of(source, name, encoding), headings=_HEADINGS)
    states, actions = fields.column("state"), fields.column("action")
    state, action = (
        known_indices(states, mdp.state_labels, "a state"),
        indices(actions.labels, mdp.action_labels),
    )
    epoch = fields.epochs()
    # Whatever is written for an end state, such as "none", its one action is meant.
    only_action = np.where(mdp.allowed.sum(axis=-1) == 1, mdp.allowed.argmax(axis=-1), -1)
    used = ~np.isin(state, end_states(mdp)) & (True if epoch is None else epoch < mdp.n_epochs)
    if (unknown := used & (action < 0)).any():
        raise actions.error(int(unknown.argmax()), "is not an action of the model; check its spelling")
    policy = _filled(actions, mdp, np.flatnonzero(used), epoch, state, action)
    policy = np.where(policy < 0, only_action, policy)
    if (policy < 0).any():
        t, s = np.argwhere(policy < 0)[0]
        when = "" if epoch is None else f" in epoch {t + 1}"
        raise InputError(
            f"The policy has no action for state {quoted(str(mdp.state_labels[s]))}{when}. Add a row."
        )
    return policy


def _filled(actions: Column, mdp: MDP, used: Ints, epoch: Ints | None, state: Ints, action: Ints) -> Ints:
    """The policy [T, S] that the `used` rows give, with -1 where they give none."""
    t, s, a = np.zeros_like(used) if epoch is None else epoch[used], state[used], action[used]
    policy = np.full((1 if epoch is None else mdp.n_epochs, mdp.n_states), -1)
    first = np.unique(t * mdp.n_states + s, return_index=True)[1]
    policy[t[first], s[first]] = a[first]
    allowed = mdp.allowed[:, s, a].all(axis=0) if epoch is None else mdp.allowed[t, s, a]
    for wrong, fault in (
        (policy[t, s] != a, "differs from an earlier row for the same state; keep one"),
        (~allowed, "is not available in that state; choose another"),
    ):
        if wrong.any():
            raise actions.error(int(used[wrong.argmax()]), fault)
    return np.broadcast_to(policy, mdp.shape[:2])
