"""A user's own model and policy, from a table or an .npz file."""

from typing import TYPE_CHECKING

import numpy as np

from simsets_core.checks import InputError, Ints
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.model import MDP
from simsets_core.tables import archives, transitions
from simsets_core.tables.reading import READ_SUFFIXES, Source, read_table
from simsets_core.tables.table import Column, Table, label_key
from simsets_core.tables.transitions import HEADINGS, KNOWN_HEADINGS
from simsets_core.tables.writing import inert
from simsets_core.text import quoted

if TYPE_CHECKING:
    import pandas as pd

MODEL_SUFFIXES = (*READ_SUFFIXES, "npz")


def read_model(
    source: Source, horizon: int | None = None, discount: float | None = None, *, name: str | None = None
) -> FiniteMDP:
    """A model from a table of transitions or an .npz file: a path, bytes with their `name`, or a DataFrame.

    `horizon` may be left out where the file tells it. `discount` is by default the .npz file's, or 1.
    """
    if (arrays := archives.arrays_in(source, name)) is not None:
        return archives.model_from(arrays, horizon, discount)
    table = read_table(source, name, expected=KNOWN_HEADINGS)
    return transitions.model_from(table, horizon, 1.0 if discount is None else discount)


def read_policy(source: Source, mdp: MDP, *, name: str | None = None) -> Ints:
    """A policy [T, S] from a table of state, action and optionally epoch, or an .npz file's `policy`.

    A state with only one action needs no row. Epochs past the model's horizon are not used.
    """
    if (arrays := archives.arrays_in(source, name)) is not None:
        return mdp.checked_policy(archives.required(arrays, "policy"), mdp.allowed)
    table = read_table(source, name, expected=KNOWN_HEADINGS)
    states, actions = table.column(*HEADINGS["state"]), table.column(*HEADINGS["action"], "policy")
    state, action = _indices(states, list(mdp.state_labels)), _indices(actions, list(mdp.action_labels))
    epoch = transitions.epochs(table)
    # Whatever is written for an end state, such as "none", its one action is meant.
    only_action = np.where(mdp.allowed.sum(axis=-1) == 1, mdp.allowed.argmax(axis=-1), -1)
    if (state < 0).any():
        raise states.error(int(state.argmin()), "is not a state of the model; check its spelling")
    used = ~np.isin(state, end_states(mdp)) & (True if epoch is None else epoch < mdp.horizon)
    if (unknown := used & (action < 0)).any():
        raise actions.error(int(unknown.argmax()), "is not an action of the model; check its spelling")
    policy = _filled(table, mdp, np.flatnonzero(used), epoch, state, action)
    policy = np.where(policy < 0, only_action, policy)
    if (policy < 0).any():
        t, s = np.argwhere(policy < 0)[0]
        when = "" if epoch is None else f" in epoch {t + 1}"
        raise InputError(
            f"The policy has no action for state {quoted(str(mdp.state_labels[s]))}{when}. Add a row."
        )
    return policy


def _filled(table: Table, mdp: MDP, used: Ints, epoch: Ints | None, state: Ints, action: Ints) -> Ints:
    """The policy [T, S] that the `used` rows give, with -1 where they give none."""
    t, s, a = np.zeros_like(used) if epoch is None else epoch[used], state[used], action[used]
    policy = np.full((1 if epoch is None else mdp.horizon, mdp.n_states), -1)
    first = np.unique(t * mdp.n_states + s, return_index=True)[1]
    policy[t[first], s[first]] = a[first]
    allowed = mdp.allowed[:, s, a].all(axis=0) if epoch is None else mdp.allowed[t, s, a]
    for wrong, fault in (
        (policy[t, s] != a, "differs from an earlier row for the same state; keep one"),
        (~allowed, "is not available in that state; choose another"),
    ):
        if wrong.any():
            raise table.column(*HEADINGS["action"], "policy").error(int(used[wrong.argmax()]), fault)
    return np.broadcast_to(policy, mdp.shape[:2])


def _indices(column: Column, labels: list[object]) -> Ints:
    """Each cell's place among `labels`, or -1. A label may carry the prefix that our own CSV files add."""
    exact = {text: index for index, label in enumerate(labels) for text in (inert(str(label)), str(label))}
    keys = [label_key(str(label)) for label in labels]
    alike = {key: index for index, key in enumerate(keys)} if len(set(keys)) == len(keys) else {}
    found = {text: exact.get(text, alike.get(label_key(text), -1)) for text in set(column.labels)}
    return np.array([found[text] for text in column.labels])


def end_states(mdp: MDP) -> Ints:
    """The states that are never left and earn nothing. Show them: a misspelt next state becomes one."""
    if not isinstance(mdp, FiniteMDP):
        return np.empty(0, np.intp)
    outcomes = mdp.outcomes
    state = outcomes.row // mdp.n_actions % mdp.n_states
    ends = (mdp.allowed.sum(axis=-1) == 1).all(axis=0)
    ends[state[(outcomes.next_state != state) | (outcomes.reward != 0)]] = False
    return np.flatnonzero(ends)


def model_template() -> "pd.DataFrame":
    """A machine that wears out. "scrapped" has no rows of its own, so it is an end state."""
    import pandas as pd

    rows = [
        ("good", "run", "good", 0.7, 100),
        ("good", "run", "worn", 0.3, 100),
        ("good", "service", "good", 0.95, 75),
        ("good", "service", "worn", 0.05, 75),
        ("worn", "run", "worn", 0.8, 60),
        ("worn", "run", "scrapped", 0.2, -50),
        ("worn", "service", "good", 0.6, 20),
        ("worn", "service", "worn", 0.4, 20),
        ("worn", "sell", "scrapped", 1.0, 150),
    ]
    return pd.DataFrame(rows, columns=["state", "action", "next_state", "probability", "reward"])


def policy_template() -> "pd.DataFrame":
    """A policy for `model_template`."""
    import pandas as pd

    return pd.DataFrame({"state": ["good", "worn"], "action": ["run", "service"]})
