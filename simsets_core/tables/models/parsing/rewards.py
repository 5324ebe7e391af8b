"""Rewards from a table of their own: by state, action and epoch, or after the last epoch."""

from typing import NamedTuple

import numpy as np

from simsets_core.checks import Floats, InputError, Ints
from simsets_core.tables.models.parsing.fields import HEADINGS, Fields, MissingColumn, require
from simsets_core.tables.models.parsing.labels import known_indices
from simsets_core.tables.models.parsing.listing import Listing
from simsets_core.tables.table import Table

_TERMINAL_HEADINGS = HEADINGS | {"reward": ("terminal reward", "terminal", *HEADINGS["reward"], "value")}


class Rewards(NamedTuple):
    """An entry for each row. Without `action` or `epoch`, a row holds for every one."""

    state: Ints
    action: Ints | None
    epoch: Ints | None
    amounts: dict[str, Floats]
    notes: list[str]

    def by_pair(self, field: str, shape: tuple[int, int, int]) -> Floats:
        """The amounts as [T, S, A], or [1, S, A] without epochs; 0 where no row gives one."""
        n_epochs, n_states, n_actions = shape
        epoch = np.zeros_like(self.state) if self.epoch is None else self.epoch
        table = np.zeros((1 if self.epoch is None else n_epochs, n_states, n_actions))
        used = epoch < n_epochs
        values = self.amounts.get(field, np.zeros(epoch.size))[used]
        if self.action is None:
            table[epoch[used], self.state[used]] = values[:, None]
        else:
            table[epoch[used], self.state[used], self.action[used]] = values
        return table

    def by_state(self, field: str, n_states: int) -> Floats:
        return self.by_pair(field, (1, n_states, 1)).ravel()


def rewards_from(table: Table, listing: Listing) -> Rewards:
    """A table of state, optionally action and epoch, and what each earns."""
    fields = Fields(table)
    actions = fields.find("action")
    action = known_indices(actions, listing.action_labels, "an action") if actions else None
    rewards = _read(fields, listing, action, fields.epochs())
    earns = np.any([values != 0 for values in rewards.amounts.values()], axis=0)
    require(
        fields.column("state"),
        ~earns | np.isin(rewards.state, listing.state[listing.weight > 0]),
        "is an end state, which earns nothing; in the model, give it a row that leads to itself",
    )
    return rewards


def terminal_from(table: Table, listing: Listing) -> Rewards:
    """A table of state, and what it is worth after the last epoch."""
    return _read(Fields(table, headings=_TERMINAL_HEADINGS), listing, None, None)


def _read(fields: Fields, listing: Listing, action: Ints | None, epoch: Ints | None) -> Rewards:
    states = fields.labels("state")
    state = known_indices(states, listing.state_labels, "a state")
    if not (amounts := fields.amounts()):
        raise MissingColumn("reward", fields.table, " (or 'cost' and 'qaly')")
    places = np.column_stack([part for part in (state, action, epoch) if part is not None])
    repeated = np.ones(state.size, bool)
    repeated[np.unique(places, axis=0, return_index=True)[1]] = False
    if repeated.any():
        error = states.error(int(repeated.argmax()), "repeats an earlier row; keep one")
        raise InputError(" ".join([str(error), *fields.notes]))
    return Rewards(state, action, epoch, amounts, fields.notes)
