"""A matrix for each action: a row for each state, and a column for each next state."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from simsets_core.checks import ROW_SUM_TOLERANCE, Floats
from simsets_core.tables.models.parsing.fields import Fields, probabilities
from simsets_core.tables.table import Column, Table, label_key, name_key

# With more columns than this that are no row's state, no choice among them is searched for.
_MOST_DOUBTFUL = 10


def claim_columns(fields: Fields) -> bool:
    """Whether the table is a matrix. If so, the columns that are headed by its states are set aside."""
    if fields.peek("next_state"):
        return False
    states = fields.peek("state")
    if "state" not in fields.named and not (states and _headed_by(states)):
        # The corner above the states is often empty, so they are known by their being headings too.
        states = max(fields.table.columns, key=lambda column: len(_headed_by(column)))
    if states is None or not _headed_by(states):
        return False
    if (episodes := fields.peek("episode")) and episodes not in [states, *_headed_by(states)]:
        return False
    fields.named["state"], fields.set_aside = states, _headed_by(states)
    # Here a heading of one letter is a state, as in S, I and R.
    fields.headings = {
        field: tuple(name for name in names if len(name) > 1) for field, names in fields.headings.items()
    }
    return True


def _headed_by(states: Column) -> list[Column]:
    keys = set(map(label_key, set(states.labels)))
    others = (column for column in states.table.columns if column is not states)
    return [column for column in others if label_key(column.heading) in keys]


def filled_down(column: Column) -> list[str]:
    """An action's name is often written once, beside the first row of its matrix."""
    labels = list(column.labels)
    if not labels[0]:
        raise column.error(0, "has no value; fill it in")
    for position in range(1, len(labels)):
        labels[position] = labels[position] or labels[position - 1]
    return labels


def next_states(fields: Fields) -> tuple[list[str], Floats]:
    """The next states' headings and their probabilities [rows, next states], once all else is read.

    An end state has a column and no row, so it is told from other columns by making the rows sum to 1.
    """
    chances = {column: probabilities(column, empty_is_zero=True) for column in fields.set_aside}
    total = np.sum(list(chances.values()), axis=0)
    doubtful = {}
    for column in fields.unused:
        values, faults = column.parse_numbers(fractions=True)
        if not faults and not ((values < 0) | (values > 1)).any():
            doubtful[column] = np.nan_to_num(values)

    def rows_mended(columns: tuple[Column, ...]) -> int:
        return int((abs(total + sum(map(doubtful.__getitem__, columns)) - 1) <= ROW_SUM_TOLERANCE).sum())

    sizes = range(len(doubtful), -1, -1) if len(doubtful) <= _MOST_DOUBTFUL else [len(doubtful)]
    ends = max((choice for size in sizes for choice in combinations(doubtful, size)), key=rows_mended)
    chances |= {column: doubtful[column] for column in ends if doubtful[column].any()}
    fields.set_aside = [column for column in fields.table.columns if column in chances]
    return (
        [column.heading for column in fields.set_aside],
        np.column_stack([chances[column] for column in fields.set_aside]),
    )


def unstacked(table: Table) -> Table:
    """Matrices one under another, as one table with a column `action`; any other table as it is.

    Each is named in its corner, or in a row of its own above it.
    """
    first, *others = table.columns
    keys = [label_key(column.heading) for column in others]
    if not _headed_by(first):
        return table
    action, has_titles = "", False
    named: dict[int, str] = {}
    for position, (label, *cells) in enumerate(
        zip(*(column.labels for column in table.columns), strict=True)
    ):
        if list(map(label_key, cells)) == keys:
            action = label or action
        elif not any(cells) and label_key(label) not in keys:
            action, has_titles = label, has_titles or not any(named.values())
        else:
            named[position] = action
    top = table.title if has_titles else first.heading
    if not any(named.values()) or not top:
        return table
    stacked = Table(
        ["action", "state", *table.headings[1:]],
        [[name or top for name in named.values()], *([c.cells[at] for at in named] for c in table.columns)],
        table.rows[list(named)].tolist(),
        separator=table.separator,
    )
    stacked.notes, stacked.encoding = table.notes, table.encoding
    return stacked


def stacked_sheets(first: Table, read_sheet: Callable[[str], Table]) -> Table:
    """The sheets that are headed like `first`, as one table whose column `action` holds their names."""
    keys = sorted(map(name_key, first.headings))
    tables = {title: read_sheet(title) for title in first.sheets[1:]}
    alike = {first.sheets[0]: first} | {
        title: table for title, table in tables.items() if sorted(map(name_key, table.headings)) == keys
    }
    if len(alike) == 1:
        return first
    stacked = Table(
        ["action", *first.headings],
        [
            [title for title, table in alike.items() for _ in range(len(table))],
            *([cell for table in alike.values() for cell in table[name].cells] for name in first.headings),
        ],
        [row for table in alike.values() for row in table.rows],
    )
    stacked.notes = [
        f"Sheet {title!r} was not read: its headings differ." for title in tables if title not in alike
    ]
    return stacked
