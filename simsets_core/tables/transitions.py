"""A table with a row for each transition, as a model. It is never made dense."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simsets_core import checks
from simsets_core.checks import Floats, InputError, Ints
from simsets_core.mdp.finite import ROW_SUM_TOLERANCE, FiniteMDP
from simsets_core.mdp.model import MDP, Labels
from simsets_core.tables.table import Column, Table, label_key
from simsets_core.text import abridged, quoted

HEADINGS = {
    "state": ("state", "current state", "from state", "state from", "from", "s"),
    "action": ("action", "decision", "a"),
    "next_state": ("next state", "to state", "state to", "new state", "next", "to", "s next", "next s"),
    "probability": ("probability", "transition probability", "prob", "p"),
    "reward": ("reward", "rewards", "payoff", "r"),
    "epoch": ("epoch", "decision epoch", "period", "stage", "step", "year", "time", "t"),
}
KNOWN_HEADINGS = [name for names in HEADINGS.values() for name in names]


class _Places(NamedTuple):
    """Each row's indices, and the labels that they stand for."""

    state: Ints
    action: Ints
    next_state: Ints
    state_labels: Labels
    action_labels: Labels


def epochs(table: Table) -> Ints | None:
    """Each row's epoch counted from 0, if the table has the column."""
    if (column := table.find(*HEADINGS["epoch"])) is None:
        return None
    epoch = column.numbers()
    good = (epoch >= 1) & (epoch <= checks.MAX_HORIZON) & (epoch % 1 == 0)
    _require(column, good, f"is not an epoch; count them in whole numbers from 1 to {checks.MAX_HORIZON:,}")
    return epoch.astype(np.intp) - 1


def model_from(table: Table, horizon: int | None, discount: float) -> FiniteMDP:
    states, actions, next_states, chances, rewards = (
        table.column(*HEADINGS[name]) for name in ("state", "action", "next_state", "probability", "reward")
    )
    if ending := table.find("terminated", "done"):
        raise InputError(
            f"Column {quoted(ending.heading)} cannot be used. Remove it, and give the transitions that end "
            "an episode a next state with no rows of its own."
        )
    for column in (states, actions, next_states):
        _require(column, np.array([bool(label) for label in column.labels]), "has no value; fill it in")
    probability, reward = chances.numbers(fractions=True), rewards.numbers()
    in_range = (probability >= 0) & (probability <= 1 + ROW_SUM_TOLERANCE)
    _require(chances, in_range, "is not a probability; use 0 to 1, or add a % sign")
    _require(rewards, abs(reward) <= checks.MAX_REWARD, f"is too large; keep within ±{checks.MAX_REWARD:g}")
    epoch = epochs(table)
    horizon = _horizon(epoch, horizon)
    stage = np.zeros(len(table), np.intp) if epoch is None else epoch

    # Labels that differ only in case are one label, unless the probabilities show that they are two.
    places = _places(states, actions, next_states, label_key)
    if fault := _sum_fault(table, places, epoch, probability):
        places = _places(states, actions, next_states, str)
        if _sum_fault(table, places, epoch, probability):
            raise InputError(fault)
    state, action, next_state, state_labels, action_labels = places
    # This checks the limits before any array of the model's size is made.
    outline = MDP(len(state_labels), len(action_labels), horizon, discount, state_labels, action_labels)
    used = (stage < horizon) & (probability > 0)
    has_rows = np.zeros((1 if epoch is None else horizon, outline.n_states), bool)
    has_rows[stage[used], state[used]] = True
    if epoch is not None:
        following = np.minimum(stage + 1, horizon - 1)
        stranded = (
            used & (following > stage) & np.isin(next_state, state[used]) & ~has_rows[following, next_state]
        )
        _require(next_states, ~stranded, "has rows in other epochs but none in the next one; add them")
    idle_stage, idle = np.nonzero(~has_rows)
    return FiniteMDP.from_outcomes(
        state=np.r_[state[used], idle],
        action=np.r_[action[used], np.zeros_like(idle)],
        next_state=np.r_[next_state[used], idle],
        probability=np.r_[probability[used], np.ones(idle.size)],
        reward=np.r_[reward[used], np.zeros(idle.size)],
        epoch=None if epoch is None else np.r_[stage[used], idle_stage],
        n_states=outline.n_states,
        n_actions=outline.n_actions,
        horizon=horizon,
        discount=discount,
        state_labels=state_labels,
        action_labels=action_labels,
    )


def _require(column: Column, good: checks.Flags, fault: str) -> None:
    if not good.all():
        raise column.error(int(good.argmin()), fault)


def _horizon(epoch: Ints | None, horizon: int | None) -> int:
    if horizon is None:
        if epoch is None:
            raise InputError("The table has no epoch column, so give the horizon: the number of decisions.")
        horizon = int(epoch.max()) + 1
    horizon = checks.whole_number("horizon", horizon, 1, checks.MAX_HORIZON)
    if epoch is not None and (absent := np.setdiff1d(np.arange(horizon), epoch)).size:
        raise InputError(
            f"The horizon is {horizon:,}, but no row has epoch {absent[0] + 1:,}. "
            "Count epochs from 1 without gaps, or shorten the horizon."
        )
    return horizon


def _places(states: Column, actions: Column, next_states: Column, key: Callable[[str], str]) -> _Places:
    both, state_labels = _numbered(states.labels + next_states.labels, key)
    action, action_labels = _numbered(actions.labels, key)
    return _Places(both[: action.size], action, both[action.size :], state_labels, action_labels)


def _numbered(texts: list[str], key: Callable[[str], str]) -> tuple[Ints, Labels]:
    """Whole numbers are put in their order; other labels stay in the order in which they first appear."""
    keys = {text: key(text) for text in dict.fromkeys(texts)}
    labels: dict[str, str | int] = {}
    for text, text_key in keys.items():
        labels.setdefault(text_key, text)
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text_key) for text_key in labels):
        labels = {text_key: int(text_key) for text_key in sorted(labels, key=int)}
    index = {text_key: place for place, text_key in enumerate(labels)}
    return np.array([index[keys[text]] for text in texts]), list(labels.values())


def _sum_fault(table: Table, places: _Places, epoch: Ints | None, probability: Floats) -> str:
    """Words for the first state and action whose probabilities sum to neither 1 nor 0 (not available)."""
    pair = places.state * len(places.action_labels) + places.action
    group = np.unique(pair if epoch is None else pair * checks.MAX_HORIZON + epoch, return_inverse=True)[1]
    total = np.bincount(group, probability)[group]
    wrong = (abs(total - 1) > ROW_SUM_TOLERANCE) & (total > 0)
    if not wrong.any():
        return ""
    first = wrong.argmax()
    rows = table.rows[group == group[first]].tolist()
    state, action = places.state_labels[places.state[first]], places.action_labels[places.action[first]]
    return (
        f"The probabilities of state {quoted(str(state))}, action {quoted(str(action))}"
        f"{'' if epoch is None else f', epoch {epoch[first] + 1}'} sum to {total[first]:.7g} "
        f"({'rows' if len(rows) > 1 else 'row'} {abridged(rows, 8)}). "
        "Make them sum to 1; a fraction such as 1/3 may be written as one."
    )
