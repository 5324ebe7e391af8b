"""What a user's table says, as a list of outcomes. It is never made dense."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from simsets_core.checks import Floats, Ints
from simsets_core.mdp.labels import Labels
from simsets_core.mdp.uncertain.episodes import LoggedSteps
from simsets_core.text import quoted


class Form(Enum):
    """What a file says about the transitions."""

    PROBABILITIES = auto()
    DRAWS = auto()
    COUNTS = auto()
    LOG = auto()


@dataclass(frozen=True, eq=False)
class Listing:
    """Arrays with an entry for each outcome. Indices count from 0."""

    form: Form
    row: Ints
    """The row of the table, as a spreadsheet numbers it."""
    state: Ints
    action: Ints
    next_state: Ints
    weight: Floats
    """A probability, a count, or 1 for a logged step."""
    amounts: dict[str, Floats]
    epoch: Ints | None
    draw: Ints | None
    state_labels: Labels
    action_labels: Labels
    draw_labels: Labels
    logged: LoggedSteps | None = None

    @property
    def occasion(self) -> Ints:
        """A number for each epoch and draw."""
        epoch, draw = (
            np.zeros_like(self.state) if part is None else part for part in (self.epoch, self.draw)
        )
        return epoch * len(self.draw_labels) + draw

    @property
    def cut_off(self) -> Ints:
        """The states where a log may only have stopped."""
        return np.unique(self.next_state[self.logged.to_cut_off if self.logged else slice(0)])

    def place(self, outcome: int) -> str:
        """Where in the model an outcome is, in the user's labels."""
        state, action = self.state_labels[self.state[outcome]], self.action_labels[self.action[outcome]]
        words = f"state {quoted(str(state))}, action {quoted(str(action))}"
        if self.epoch is not None:
            words += f", epoch {self.epoch[outcome] + 1}"
        if self.draw is not None:
            words += f", draw {quoted(str(self.draw_labels[self.draw[outcome]]))}"
        return words

    @cached_property
    def group(self) -> Ints:
        """A number for each state, action and occasion."""
        pair = self.state * len(self.action_labels) + self.action
        occasion = np.unique(self.occasion, return_inverse=True)[1]
        return np.unique(pair * (occasion.max() + 1) + occasion, return_inverse=True)[1]

    @cached_property
    def total(self) -> Floats:
        """The sum of the weights in each outcome's `group`."""
        return np.bincount(self.group, self.weight).astype(float, copy=False)[self.group]

    def unreached_beside_ends(self) -> list[str]:
        """If there are end states, the states after the first that no other leads to.

        A state that has one name among the next states and another among the rows looks like this.
        Numbered states have no other names.
        """
        happens = self.weight > 0
        state, next_state = self.state[happens], self.next_state[happens]
        if isinstance(self.state_labels[0], int) or np.isin(next_state, np.r_[state, self.cut_off]).all():
            return []
        unreached = np.setdiff1d(state, np.r_[next_state[next_state != state], state[:1]])
        return [str(self.state_labels[index]) for index in unreached.tolist()]
