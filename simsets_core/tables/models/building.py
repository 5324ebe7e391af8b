"""From a list of outcomes to a model."""

from typing import Any

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.model import MDP
from simsets_core.mdp.uncertain import UncertainMDP
from simsets_core.tables.models.parsing.listing import Form, Listing
from simsets_core.tables.models.parsing.rewards import Rewards
from simsets_core.text import quoted


class Builder:
    """Checks what the rewards do not bear on once, and then builds a model for each amount: a reward, a cost."""

    def __init__(
        self, listing: Listing, horizon: float, rewards: Rewards | None, terminal: Rewards | None
    ) -> None:
        self.listing, self.rewards, self.terminal = listing, rewards, terminal
        # This checks the limits before any array of the model's size is made.
        self.outline = MDP(len(listing.state_labels), len(listing.action_labels), horizon, 1, None, None)
        for what, epoch in (("transitions", listing.epoch), ("rewards", rewards and rewards.epoch)):
            if epoch is not None:
                self._check_epochs(what, epoch)
        if terminal:
            self.outline.require_horizon("A table of terminal rewards")
        stage = np.zeros_like(listing.state) if listing.epoch is None else listing.epoch
        self.used = np.flatnonzero((stage < self.outline.n_epochs) & (listing.weight > 0))
        if not self.used.size:
            raise InputError("Every transition has a probability or count of 0. Fill them in.")
        self.stage = stage[self.used]
        self.state, self.action = listing.state[self.used], listing.action[self.used]
        self.next_state = listing.next_state[self.used]
        self.has_rows = self._states_with_rows()

    def _check_epochs(self, what: str, epoch: Ints) -> None:
        self.outline.require_horizon(f"A table of {what} by epoch")
        if (absent := np.setdiff1d(np.arange(self.outline.n_epochs), epoch)).size:
            raise InputError(
                f"The horizon is {self.outline.n_epochs:,}, but among the {what} no row has epoch "
                f"{absent[0] + 1:,}. Count epochs from 1 without gaps, or shorten the horizon."
            )

    def _states_with_rows(self) -> Flags:
        """[T, S], or [1, S] if every epoch is alike."""
        listing = self.listing
        stages = 1 if listing.epoch is None else self.outline.n_epochs
        has_rows = np.zeros((stages, self.outline.n_states), bool)
        has_rows[self.stage, self.state] = True
        following = np.minimum(self.stage + 1, stages - 1)
        stranded = (following > self.stage) & np.isin(self.next_state, self.state)
        if (stranded := stranded & ~has_rows[following, self.next_state]).any():
            first = stranded.argmax()
            raise InputError(
                f"Row {listing.row[self.used[first]]} leads to "
                f"{quoted(str(listing.state_labels[self.next_state[first]]))}, which has rows in other "
                "epochs but none in the next one; add them."
            )
        return has_rows

    def model(self, field: str, discount: float, sign: float = 1) -> FiniteMDP | UncertainMDP:
        """The model whose reward is `sign` times the amount `field`."""
        listing, shape = self.listing, self.outline.shape
        reward = (
            sign * listing.amounts[field][self.used] if field in listing.amounts else np.zeros(self.used.size)
        )
        options: dict[str, Any] = {
            "n_states": self.outline.n_states,
            "n_actions": self.outline.n_actions,
            "horizon": self.outline.horizon,
            "discount": discount,
            "terminal": self.terminal and sign * self.terminal.by_state(field, self.outline.n_states),
            "state_labels": listing.state_labels,
            "action_labels": listing.action_labels,
        }
        if self.rewards:
            added = sign * self.rewards.by_pair(field, shape)
            if self.rewards.epoch is not None and listing.epoch is None:
                options["epoch_rewards"] = added
            else:
                reward = reward + np.broadcast_to(added, shape)[self.stage, self.state, self.action]
        weight = listing.weight[self.used]
        if listing.form in (Form.COUNTS, Form.LOG):
            return UncertainMDP.from_outcome_counts(
                state=self.state,
                action=self.action,
                next_state=self.next_state,
                count=weight,
                reward=reward,
                logged=listing.form is Form.LOG,
                cut_off=listing.cut_off,
                **options,
            )
        if listing.draw is None:
            return FiniteMDP.from_outcomes(**self._with_end_states(slice(None), weight, reward), **options)
        return UncertainMDP.from_outcomes(**self._with_end_states(*self._by_draw(weight, reward)), **options)

    def _with_end_states(self, kept: Ints | slice, probability: Floats, reward: Floats) -> dict[str, Any]:
        """The `kept` outcomes, and for each state without rows one that leads to itself and earns nothing."""
        idle_stage, idle = np.nonzero(~self.has_rows)
        padding = [(0, 0)] * (probability.ndim - 1) + [(0, idle.size)]
        return {
            "state": np.r_[self.state[kept], idle],
            "action": np.r_[self.action[kept], np.zeros_like(idle)],
            "next_state": np.r_[self.next_state[kept], idle],
            "epoch": None if self.listing.epoch is None else np.r_[self.stage[kept], idle_stage],
            "probability": np.pad(probability, padding, constant_values=1),
            "reward": np.pad(reward, padding),
        }

    def _by_draw(self, weight: Floats, reward: Floats) -> tuple[Ints, Floats, Floats]:
        """One entry for each of the N outcomes that any draw has, and its probabilities and rewards [D, N]."""
        listing, n_draws = self.listing, len(self.listing.draw_labels)
        assert listing.draw is not None
        draw, pair = (
            listing.draw[self.used],
            np.ravel_multi_index((self.stage, self.state, self.action), self.outline.shape),
        )
        _, example, pair = np.unique(pair, return_index=True, return_inverse=True)
        draws_with = np.bincount(np.unique(pair * n_draws + draw) // n_draws)
        if (draws_with < n_draws).any():
            partial = int(draws_with.argmin())
            raise InputError(
                f"Only {draws_with[partial]:,} of the {n_draws:,} draws have rows like those of "
                f"{listing.place(int(self.used[example[partial]]))}. Give every draw the same states and actions."
            )
        outcome = pair * self.outline.n_states + self.next_state
        # A next state may repeat within a draw, with another reward.
        repeat = pd.Series(outcome).groupby([outcome, draw]).cumcount().to_numpy()
        _, kept, column = np.unique(
            outcome * (repeat.max() + 1) + repeat, return_index=True, return_inverse=True
        )
        if n_draws * kept.size > checks.MAX_CELLS:
            raise InputError(
                f"draws × transitions is {n_draws * kept.size:,}, and the limit is {checks.MAX_CELLS:,}. "
                "Use fewer draws."
            )
        probabilities, rewards = np.zeros((2, n_draws, kept.size))
        probabilities[draw, column], rewards[draw, column] = weight, reward
        return kept, probabilities, rewards
