"""Policies from a table or an .npz file."""

import warnings
from typing import NamedTuple

import numpy as np

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.mdp.model import MDP
from simsets_core.mdp.policies import Control, MixedPolicy, action_chances
from simsets_core.tables.models import archives
from simsets_core.tables.models.parsing.fields import HEADINGS, Fields, probabilities, table_of
from simsets_core.tables.models.parsing.labels import indices, known_indices, numbered
from simsets_core.tables.models.views import Model, choices, end_states, outline_of
from simsets_core.tables.reading import Source
from simsets_core.tables.table import Column
from simsets_core.text import abridged, quoted

UNNAMED = "your policy"
_HEADINGS = HEADINGS | {
    "action": ("action", "decision", "treatment", "a", "policy", "strategy"),
    "probability": (*HEADINGS["probability"], "chance", "share"),
    "name": ("policy", "strategy", "name"),
}


class PolicyFile(NamedTuple):
    policies: dict[str, Control]
    """By name, in the file's order."""
    notes: list[str]


class _Rules(NamedTuple):
    """An entry for each row of the table."""

    actions: Column
    epoch: Ints | None
    state: Ints
    action: Ints
    chance: Floats | None


def read_policy(
    source: Source, mdp: Model, *, name: str | None = None, encoding: str | None = None
) -> Control:
    """The one policy in a table, or an .npz file's `policy`.

    source: a path, bytes with their `name`, or a DataFrame, with the columns state and action, and
        optionally epoch and probability. A state with no choice needs no row.
    mdp: the model that it is for. Epochs past its horizon are not used.
    encoding: of a text file that is not UTF-8.

    Returns actions [T, S], or a MixedPolicy where the table has probabilities.
    """
    policies = read_policies(source, mdp, name=name, encoding=encoding)
    if len(policies) > 1:
        raise InputError(
            f"The table holds the policies {abridged(map(quoted, policies), 6)}. Use read_policies, or keep one."
        )
    return next(iter(policies.values()))


def read_policies(
    source: Source, mdp: Model, *, name: str | None = None, encoding: str | None = None
) -> dict[str, Control]:
    """The policies in a table whose column `policy` names several.

    source, mdp, name, encoding: as in `read_policy`.

    Returns {name: actions [T, S] or a MixedPolicy}.
    """
    policies, notes = open_policies(source, mdp, name=name, encoding=encoding)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return policies


def open_policies(
    source: Source, model: Model, *, name: str | None = None, encoding: str | None = None
) -> PolicyFile:
    mdp = outline_of(model)
    if (arrays := archives.arrays_in(source, name)) is not None:
        return PolicyFile({UNNAMED: mdp.checked_policy(archives.required(arrays, "policy"), mdp.allowed)}, [])
    fields = Fields(table_of(source, name, encoding, ["policy"]), headings=_HEADINGS)
    state = known_indices(fields.column("state"), mdp.state_labels, "a state")
    fields.set_aside.append(actions := fields.column("action"))
    chances, epoch = fields.find("probability"), fields.epochs()
    rules = _Rules(
        actions,
        epoch,
        state,
        indices(actions.labels, mdp.action_labels),
        probabilities(chances) if chances else None,
    )
    if epoch is not None and epoch.any():
        mdp.require_horizon("A policy that changes with the epoch")
    # Whatever is written for an end state, such as "none", it does not matter.
    used = ~np.isin(state, end_states(model)) & (True if epoch is None else epoch < mdp.n_epochs)
    if (unknown := used & (rules.action < 0)).any():
        raise actions.error(int(unknown.argmax()), "is not an action of the model; check its spelling")
    if rules.chance is not None:
        used &= rules.chance > 0
    which, names = numbered(fields.labels("name").labels if fields.peek("name") else [UNNAMED] * state.size)
    has_choice = choices(model)
    policies = {
        str(label): _policy(
            rules, np.flatnonzero(used & (which == index)), mdp, has_choice, _title(str(label))
        )
        for index, label in enumerate(names)
    }
    return PolicyFile(policies, fields.notes)


def _title(name: str) -> str:
    return "The policy" if name == UNNAMED else f"The policy {quoted(name)}"


def _policy(rules: _Rules, rows: Ints, mdp: MDP, has_choice: Flags, title: str) -> Control:
    t = np.zeros_like(rows) if rules.epoch is None else rules.epoch[rows]
    s, a = rules.state[rows], rules.action[rows]
    available = mdp.allowed[:, s, a].all(axis=0) if rules.epoch is None else mdp.allowed[t, s, a]
    if not available.all():
        raise rules.actions.error(
            int(rows[available.argmin()]), "is not available in that state; choose another"
        )
    shape = (1 if rules.epoch is None else mdp.n_epochs, mdp.n_states)
    given = np.full(shape, -1)
    first = np.unique(t * mdp.n_states + s, return_index=True)[1]
    given[t[first], s[first]] = a[first]
    if rules.chance is None and (differs := given[t, s] != a).any():
        raise rules.actions.error(
            int(rows[differs.argmax()]),
            "differs from an earlier row for the same state; keep one, or add a column 'probability'",
        )

    def place(at: list[int]) -> str:
        when = "" if rules.epoch is None else f" in epoch {at[0] + 1}"
        return f"state {quoted(str(mdp.state_labels[at[1]]))}{when}"

    only_action = np.where(has_choice, -1, mdp.allowed.argmax(axis=-1))
    actions = np.where(given < 0, only_action, given)
    if (actions < 0).any():
        raise InputError(f"{title} has no action for {place(checks.first_index(actions < 0))}. Add a row.")
    if rules.chance is None:
        return actions
    chances = np.zeros((*shape, mdp.n_actions))
    np.add.at(chances, (t, s, a), rules.chance[rows])
    total = chances.sum(axis=-1)
    if (wrong := (given >= 0) & (abs(total - 1) > checks.ROW_SUM_TOLERANCE)).any():
        at = checks.first_index(wrong)
        raise InputError(
            f"{title} has probabilities that sum to {total[*at]:.7g} in {place(at)}. Make them sum to 1."
        )
    return MixedPolicy(np.where(given[..., None] < 0, action_chances(actions, mdp.n_actions), chances))
