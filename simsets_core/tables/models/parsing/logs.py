"""A table with a row for each logged step."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from simsets_core.checks import Flags, Floats, Ints
from simsets_core.mdp.uncertain import episodes
from simsets_core.mdp.uncertain.episodes import Log, LoggedSteps
from simsets_core.tables.models.parsing.fields import Fields, require
from simsets_core.tables.models.parsing.labels import numbered
from simsets_core.tables.table import Column, label_key


class LogCells(NamedTuple):
    """The steps, and the labels and amounts of each."""

    steps: LoggedSteps
    state: list[str]
    action: list[str]
    next_state: list[str]
    amounts: dict[str, Floats]


def read_log(fields: Fields, last_step: str | None) -> LogCells:
    states, actions, following = fields.labels("state"), fields.column("action"), fields.find("next_state")
    size = len(fields.table)
    texts = states.labels + (following.labels if following else [])
    codes, labels = numbered(texts)
    episode = fields.find("episode") if following else fields.labels("episode")
    log = Log(
        fields.table.rows,
        codes[:size],
        np.array([label != "" for label in actions.labels]),
        np.where(_is_gap(following, states), -1, codes[size:]) if following else None,
        _episodes(episode) if episode else None,
        None if following else _order(fields),
        _done(fields),
    )
    steps = episodes.steps_of(log, last_step)
    is_step = np.zeros(size, bool)
    is_step[steps.position] = True
    amounts = {field: steps.earned(values) for field, values in fields.amounts(is_step).items()}
    end, taken = "end", {label_key(str(label)) for label in labels}
    while end in taken:
        end = f"the {end}"
    names = np.array([*map(str, labels), end], object)
    return LogCells(
        steps,
        names[log.state[steps.position]].tolist(),
        np.array(actions.labels, object)[steps.position].tolist(),
        names[steps.next_state].tolist(),
        amounts,
    )


def _is_gap(column: Column, states: Column) -> Flags:
    """A mark such as "none" or "-" stands for an empty cell, unless it is also a state."""
    known = set(map(label_key, set(states.labels)))
    marks = {label for label, missing in zip(column.labels, column.missing, strict=True) if missing}
    gaps = {label for label in marks if label_key(label) not in known}
    return np.array([label in gaps for label in column.labels])


def _episodes(column: Column) -> Ints:
    return pd.factorize(np.array(column.labels, object))[0]


def _order(fields: Fields) -> Floats | None:
    fields.headings = {**fields.headings, "epoch": (*episodes.ORDER_HEADINGS, *fields.headings["epoch"])}
    if (column := fields.find("epoch")) is None:
        return None
    order, faults = column.parse_numbers()
    if faults:
        order = episodes.times(column.labels)
    require(
        column, ~np.isnan(order), "cannot put the rows in order; use numbers, or dates such as 2024-01-31"
    )
    return order


def _done(fields: Fields) -> Flags | None:
    if (column := fields.find("done")) is None:
        return None
    marks = [label.casefold() for label in column.labels]
    known = np.isin(marks, episodes.TRUE_MARKS + episodes.FALSE_MARKS)
    require(column, known, "is neither true nor false; write 1 or 0")
    return np.isin(marks, episodes.TRUE_MARKS)
