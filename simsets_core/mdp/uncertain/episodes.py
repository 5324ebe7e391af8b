"""Where each logged step led, and whether an episode ended or its record was only cut off."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.mdp.uncertain.counts import ENOUGH_STEPS

ENDS, CUT_OFF = LAST_STEPS = ("ends", "cut off")
# The headings of a column that puts an episode's rows in order.
ORDER_HEADINGS = (
    *(
        "epoch",
        "step",
        "timestep",
        "time_step",
        "visit",
        "visit_number",
        "visit_date",
        "timestamp",
        "time",
        "t",
    ),
    *("date", "day", "week", "month", "year"),
)
TRUE_MARKS, FALSE_MARKS = ("1", "1.0", "true", "yes"), ("0", "0.0", "false", "no", "")
# A state is an end if so many arrivals in some rare state would all be cut off less often than this.
_BY_CHANCE = 0.01


class UnclearEnding(InputError):
    """Some steps lead nowhere, and the log does not tell why. Giving `last_step` mends it."""

    def __init__(self, steps: int, row: int) -> None:
        self.question = (
            f"The log does not show where {steps:,} of its steps led (the first is in row {row}). "
            "Did the episode end there, or was its record cut off?"
        )
        super().__init__(f"{self.question} Give last_step='ends' or 'cut off', or add a column 'done'.")


class Log(NamedTuple):
    """An entry for each row. States are indices from 0; a column that the log lacks is None."""

    row: Ints
    """As the user numbers it."""
    state: Ints
    acted: Flags
    next_state: Ints | None
    """-1 where it is empty."""
    episode: Ints | None
    order: Floats | None
    done: Flags | None


class LoggedSteps(NamedTuple):
    """An entry for each step whose outcome is known."""

    position: Ints
    next_state: Ints
    """-1 where the episode ended, in no state of the log's."""
    closing: Ints
    """The position of the row that names the end state that the step led to; -1 if there is none."""
    to_cut_off: Flags
    """It led to a state that is never left in the log, perhaps only because the record stops there."""
    open_steps: int
    """How many steps the log shows no outcome for, and no `done`."""
    last_step: str
    """What was made of those."""

    def earned(self, by_row: Floats) -> Floats:
        """Each step's amount, with any that is written beside the end state that it led to."""
        return by_row[self.position] + np.nan_to_num(np.where(self.closing >= 0, by_row[self.closing], 0))


def steps_of(log: Log, last_step: str | None) -> LoggedSteps:
    """`last_step` is one of LAST_STEPS: what an action with no outcome means, where there is no `done`."""
    if last_step is not None:
        checks.one_of("last_step", last_step, LAST_STEPS)
    if log.next_state is None:
        following = _following_rows(log)
        next_state = np.where(following < 0, -1, log.state[following])
        idle = ~log.acted & (following >= 0)
    else:
        following, next_state = np.full(log.state.size, -1), log.next_state
        idle = ~log.acted & (next_state >= 0)
    if idle.any():
        raise InputError(
            f"Row {log.row[idle.argmax()]} has no action, and the episode goes on. Fill it in: only a row that "
            "names an episode's last state needs none."
        )
    is_left = np.zeros(max(log.state.max(), next_state.max()) + 1, bool)
    is_left[log.state[log.acted]] = True
    is_open = log.acted & (next_state < 0)
    if log.done is not None:
        # On a row with no action, done speaks of that row's state.
        ends = log.done | ((following >= 0) & (log.done & ~log.acted)[following])
    else:
        # An empty next state is the usual mark of an end, unless the log has another.
        is_plain = log.next_state is not None and is_left[next_state[next_state >= 0]].all()
        if last_step is None and is_open.any() and not is_plain:
            raise UnclearEnding(int(is_open.sum()), int(log.row[is_open.argmax()]))
        ends = is_open & (last_step != CUT_OFF)
    position = np.flatnonzero(log.acted & (ends | ~is_open))
    if not position.size:
        raise InputError("No step in the log has both an action and an outcome.")
    # Without its last step, a state may no longer be seen to be left.
    is_left[:] = False
    is_left[log.state[position]] = True
    next_state, ends, following = next_state[position], ends[position], following[position]
    stops = ~ends & ~is_left[next_state]
    if log.done is None:
        stops &= _may_be_cut_off(log, next_state, ~ends & is_left[next_state], is_left.size)[next_state]
    closes = (following >= 0) & ~log.acted[following] & (ends | ~is_left[next_state])
    return LoggedSteps(
        position,
        np.where(ends, -1, next_state),
        np.where(closes, following, -1),
        stops,
        int(is_open.sum()) if log.done is None else 0,
        last_step or ENDS,
    )


def _following_rows(log: Log) -> Ints:
    """The position of the episode's next row; -1 after its last, or one that is done."""
    assert log.episode is not None
    order = np.arange(log.state.size) if log.order is None else log.order
    sequence = np.lexsort((order, log.episode))
    goes_on = np.diff(log.episode[sequence]) == 0
    before, after = sequence[:-1][goes_on], sequence[1:][goes_on]
    if (tied := order[before] == order[after]).any():
        raise InputError(
            f"Rows {log.row[before[tied.argmax()]]} and {log.row[after[tied.argmax()]]} are at the same time in one "
            "episode, so their order is not known. Correct one, or remove it."
        )
    following = np.full(log.state.size, -1)
    following[before] = after
    return following if log.done is None else np.where(log.done, -1, following)


def _may_be_cut_off(log: Log, next_state: Ints, to_live: Flags, n_states: int) -> Flags:
    """[S]: reached so seldom that it would be no surprise if the record stopped there every time."""
    if log.episode is None or not to_live.any():
        return np.zeros(n_states, bool)
    stopped_in_live = np.unique(log.episode).size - np.count_nonzero(~to_live)
    rate = np.clip(stopped_in_live / to_live.sum(), 0, 1)
    arrivals = np.bincount(next_state[next_state >= 0], minlength=n_states)
    rare = (arrivals > 0) & (arrivals < ENOUGH_STEPS)
    return rare & (rare.sum() * rate**arrivals > _BY_CHANCE)


def times(cells: Sequence[Any] | pd.Series) -> Floats:
    """Numbers, or dates written year first, as numbers that sort; NaN for anything else."""
    column = pd.Series(cells)
    if not pd.api.types.is_datetime64_any_dtype(column):
        numbers: Floats = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        if not np.isnan(numbers[0]):
            return numbers
    dates = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True)
    return np.asarray((dates - dates.min()).dt.total_seconds(), float)
