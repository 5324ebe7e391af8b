"""Draws that the user gives: as arrays, as lists of outcomes or as models."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.mdp.finite import FiniteMDP, every_epoch, has_axis_of_time
from simsets_core.mdp.model import MDP, is_keyed
from simsets_core.mdp.uncertain.evaluation import Chunk, row_sums, spans


@dataclass(frozen=True, eq=False)
class GivenDraws:
    """D draws on one list of N outcomes, sorted by `row`: the flat index of (stage, state, action)."""

    row: Ints
    next_state: Ints
    probability: Floats
    """[D, N]"""
    reward: Floats
    """[D, N]"""
    terminal: Floats
    """[D, S]"""
    stages: int
    """T if the transitions change with the epoch, and otherwise 1."""
    epoch_rewards: Floats | None = None
    """[D, T, S, A], added to the outcomes' rewards."""

    def exists(self, model: MDP) -> Flags:
        listed = np.zeros((self.stages, *model.shape[1:]), bool)
        listed.flat[self.row] = True
        return listed if self.stages > 1 else listed[0]

    def expected_rewards(self, model: MDP, span: slice = slice(None)) -> Floats:
        """[D, T or 1, S, A]"""
        shape = (self.stages, *model.shape[1:])
        rewards = row_sums(self.row, self.probability[span] * self.reward[span], math.prod(shape))
        rewards = rewards.reshape(-1, *shape)
        return rewards if self.epoch_rewards is None else rewards + self.epoch_rewards[span]

    def chunks(self, model: MDP) -> Iterator[Chunk]:
        stages = self.stages if self.epoch_rewards is None else model.n_epochs
        bounds = np.searchsorted(self.row, np.arange(self.stages * model.n_states * model.n_actions + 1))
        for span in spans(len(self.probability), self.row.size + stages * model.n_states * model.n_actions):
            rewards = self.expected_rewards(model, span)
            yield Chunk(bounds, self.next_state[None], self.probability[span], rewards, self.terminal[span])

    def mean_outcomes(self, model: MDP) -> dict[str, Any]:
        """The arguments of `FiniteMDP.from_outcomes` for the mean transitions and the mean expected rewards."""
        epoch, state, action = np.unravel_index(self.row, model.shape)
        total = self.probability.sum(axis=0)
        return {
            "epoch": epoch if self.stages > 1 else None,
            "state": state,
            "action": action,
            "next_state": self.next_state,
            "probability": total / len(self.probability),
            "reward": np.einsum("dn,dn->n", self.probability, self.reward) / total,
            "epoch_rewards": None if self.epoch_rewards is None else self.epoch_rewards.mean(axis=0),
            "terminal": self.terminal.mean(axis=0),
        }


def from_lists(
    model: MDP,
    row: Ints,
    next_state: Ints,
    probability: Floats,
    reward: Floats,
    terminal: ArrayLike | None,
    timed: bool,
) -> GivenDraws:
    """Checked and sorted. `probability` and `reward` are [D or 1, N], and `terminal` is [S] or [D, S]."""
    by_label = terminal is None or is_keyed(terminal)
    last = model.checked_terminal(terminal) if by_label else checks.float_array("terminal", terminal)
    draws = max(len(probability), len(reward), len(last) if last.ndim == 2 else 1)
    if draws < 2:
        raise InputError("An uncertain model needs at least 2 draws. For one, use a FiniteMDP.")
    for name, array in (("transitions", probability), ("rewards", reward)):
        if len(array) not in (1, draws):
            raise InputError(f"{name} has {len(array):,} draws, and another argument has {draws:,}.")
    checks.check_shape("terminal", last, S=(model.n_states,), DS=(draws, model.n_states))
    model.checked_terminal(np.abs(last).reshape(-1, model.n_states).max(axis=0))
    kept = np.flatnonzero(probability.any(axis=0))
    kept = kept[np.argsort(row[kept], kind="stable")]
    row, probability, reward = row[kept], probability.take(kept, axis=1), reward.take(kept, axis=1)
    stages = model.n_epochs if timed else 1

    def require(name: str, values: Floats, good: Flags, fault: str) -> None:
        if not good.all():
            draw, entry = checks.first_index(~good)
            place = model.place(*map(int, np.unravel_index(row[entry], model.shape)))
            raise InputError(
                f"{name}[{draw}] (draw {draw + 1}, {place}) {fault.format(values[draw, entry])}."
            )

    require("transitions", probability, probability >= 0, "holds {:g}; use probabilities")
    total = row_sums(row, probability, stages * model.n_states * model.n_actions).take(row, axis=1)
    require(
        "transitions", total, abs(total - 1) <= checks.ROW_SUM_TOLERANCE, "sums to {:.7g}; make it sum to 1"
    )
    require("rewards", reward, abs(reward) <= checks.MAX_REWARD, checks.REWARD_TOO_LARGE)
    probability /= total
    by_outcome = (np.broadcast_to(array, (draws, row.size)) for array in (probability, reward))
    terminals = np.broadcast_to(last.copy(), (draws, model.n_states))
    return GivenDraws(row, next_state[kept], next(by_outcome), next(by_outcome), terminals, stages)


def from_arrays(model: MDP, p: Floats, r: Floats, terminal: ArrayLike | None) -> GivenDraws:
    """`p` and `r` are as in FiniteMDP, after a first axis of draws."""
    n_states, pairs, timed = model.n_states, model.n_states * model.n_actions, p.ndim == 5
    by_epoch = has_axis_of_time(model, r[0], timed, "Each draw of rewards")
    by_next_state = r.ndim == (5 if by_epoch else 4)
    entry = np.flatnonzero(p.any(axis=0))
    row, next_state = np.divmod(entry, n_states)
    probability = p.reshape(len(p), -1).take(entry, axis=1)
    if timed or not by_epoch:
        at = row if by_epoch else row % pairs
        reward = r.reshape(len(r), -1).take(at * n_states + next_state if by_next_state else at, axis=1)
        return from_lists(model, row, next_state, probability, reward, terminal, timed)
    given = from_lists(model, row, next_state, probability, np.zeros((len(r), 1)) * row, terminal, timed)
    added = np.vecdot(p[:, None], r) / np.maximum(p.sum(axis=-1), 0.5)[:, None] if by_next_state else r
    added = np.where(given.exists(model), added, 0)
    checks.rewards("rewards", added)
    return replace(given, epoch_rewards=np.broadcast_to(added, (len(given.probability), *model.shape)))


def from_models(model: MDP, models: Sequence[FiniteMDP]) -> GivenDraws:
    """On the outcomes that any of them has. Those of one pair and next state are joined, at their mean reward."""
    timed = not all(each.stationary for each in models)
    lists = [
        every_epoch(each, each.outcomes) if timed and each.stationary else each.outcomes for each in models
    ]
    keys = [outcomes.row * model.n_states + outcomes.next_state for outcomes in lists]
    joined = np.unique(np.concatenate([key for key in keys if not np.array_equal(key, keys[0])] + keys[:1]))
    checks.memory(f"{len(models):,} models", 40 * len(models) * joined.size, "Give fewer.")
    probability, reward = np.empty((2, len(models), joined.size))
    for draw, (outcomes, key) in enumerate(zip(lists, keys, strict=True)):
        at = np.searchsorted(joined, key)
        probability[draw] = np.bincount(at, outcomes.probability, joined.size)
        reward[draw] = np.bincount(at, outcomes.probability * outcomes.reward, joined.size)
    np.divide(reward, probability, out=reward, where=probability > 0)
    row, next_state = np.divmod(joined, model.n_states)
    return from_lists(model, row, next_state, probability, reward, [each.terminal for each in models], timed)
