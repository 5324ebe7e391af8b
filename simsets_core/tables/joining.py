"""Several tables about the same people as one."""

from collections.abc import Mapping
from dataclasses import replace

from simsets_core.checks import InputError
from simsets_core.tables import files
from simsets_core.tables.table import Cell, Column, Table, cell_text, label_key, name_key
from simsets_core.text import quoted


def join_tables(identifiers: Mapping[str, Column]) -> Table:
    """A row for each identifier in any of the tables, which are given as {file name: its identifiers}.

    Rows keep the first table's order and numbers; those that only later tables have follow. Columns with one
    heading become one where they agree, so files with the same columns and other people are stacked.
    """
    keys = {name: _keys(name, column) for name, column in identifiers.items()}
    places = {
        key: place for place, key in enumerate(dict.fromkeys(key for own in keys.values() for key in own))
    }
    first = next(iter(identifiers.values()))
    columns: list[Column] = []
    faults: dict[int, str] = {}
    for name, identifier in identifiers.items():
        table, own = identifier.table, [places[key] for key in keys[name]]
        absent = frozenset(places.values()).difference(own)
        faults |= {own[position]: f"of {quoted(name)} {fault}" for position, fault in table.faults.items()}
        for column in table.columns:
            cells: list[Cell] = [""] * len(places)
            for place, cell in zip(own, column.cells, strict=True):
                cells[place] = cell
            heading = first.heading if column is identifier else column.heading
            _add(columns, replace(column, heading=heading, cells=cells, absent=absent))
            files.check_cells("the joined files", len(places), len(columns))
    tables = [column.table for column in identifiers.values()]
    rows = first.table.rows.tolist()
    # With semicolons in any file, 1.234 stays in doubt.
    separators = {table.separator for table in tables}
    joined = Table(
        [column.heading for column in columns],
        [column.cells for column in columns],
        [*rows, *range(rows[-1] + 1, rows[-1] + 1 + len(places) - len(rows))],
        separator=";" if ";" in separators else separators.pop() if len(separators) == 1 else None,
        faults=faults,
    )
    joined.columns = [replace(column, table=joined) for column in columns]
    joined.notes = [
        f"{len(tables)} files were joined on {quoted(first.heading)}, and rows are numbered as in the first.",
        *(
            f"{quoted(name)}: {note}"
            for name, table in zip(keys, tables, strict=True)
            for note in table.notes
        ),
    ]
    joined.encoding = next((table.encoding for table in tables if table.encoding), None)
    return joined


def _keys(name: str, identifier: Column) -> dict[str, int]:
    """Each identifier's row. Identifiers stay out of the messages, which may reach a log."""
    rows: dict[str, int] = {}
    for row, label in zip(identifier.table.rows.tolist(), identifier.labels, strict=True):
        if not label:
            raise InputError(f"Row {row} of {quoted(name)} has no identifier to join on. Fill it in.")
        if (earlier := rows.setdefault(label_key(label), row)) != row:
            raise InputError(
                f"Rows {earlier} and {row} of {quoted(name)} have the same {quoted(identifier.heading)}. "
                "Files are joined only if each has one row for a person."
            )
    return rows


def _add(columns: list[Column], new: Column) -> None:
    for index, old in enumerate(columns):
        if name_key(old.heading) == name_key(new.heading) and old.legend == new.legend:
            pairs = list(zip(old.cells, new.cells, strict=True))
            if all(_agree(*pair) for pair in pairs):
                cells = [later if cell == "" else cell for cell, later in pairs]
                columns[index] = replace(old, cells=cells, absent=old.absent & new.absent)
                return
    columns.append(new)


def _agree(one: Cell, other: Cell) -> bool:
    return one == other or "" in (one, other) or label_key(cell_text(one)) == label_key(cell_text(other))
