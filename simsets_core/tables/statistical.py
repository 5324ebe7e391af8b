"""Tables from SAS, Stata and SPSS, with the labels of their variables and values."""

import io
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from simsets_core.tables import files
from simsets_core.tables.table import Column, Table, cell_text, label_key, plain_cell
from simsets_core.tables.typed import read_frame

# By suffix: the program, and pyreadstat's reader.
KINDS = {
    "xpt": ("SAS", "read_xport"),
    "sas7bdat": ("SAS", "read_sas7bdat"),
    "dta": ("Stata", "read_dta"),
    "sav": ("SPSS", "read_sav"),
    "zsav": ("SPSS", "read_sav"),
}


def read_statistical(data: bytes, name: str, suffix: str, encoding: str | None) -> Table:
    """The table in a file whose `suffix` is one of KINDS. Values declared as missing become empty cells."""
    import pyreadstat

    program, reader = KINDS[suffix]
    read = getattr(pyreadstat, reader)
    if suffix == "xpt":
        # A transport file does not record its encoding, and SAS writes Windows' own by default.
        encoding = encoding or "cp1252"
    with files.refusing_damage(name, f"a {program} file"):
        about = read(io.BytesIO(data), metadataonly=True, encoding=encoding)[1]
        files.check_cells(name, about.number_rows or 0, about.number_columns)
        most_rows = files.MAX_CELLS // about.number_columns + 1
        # Not every file states its length, and a limit makes the parser set that many rows aside.
        frame, about = read(
            io.BytesIO(data), encoding=encoding, row_limit=0 if about.number_rows else most_rows
        )
    files.check_cells(name, *frame.shape)
    table = read_frame(frame)
    table.columns = [
        _labelled(
            column, about.column_names_to_labels[variable], about.variable_value_labels.get(variable, {})
        )
        for column, variable in zip(table.columns, frame.columns, strict=True)
    ]
    if encoding and not all(column.is_ascii for column in table.columns):
        table.read_as(encoding)
    return table


def _labelled(column: Column, description: str | None, labels: Mapping[Any, str]) -> Column:
    """A column of codes keeps them, beside their legend. Among measurements, a label replaces its code.

    That way an HDL of 99 that is labelled "not measured" cannot be taken for a value.
    """
    column = replace(column, description=description or "")
    labels = {plain_cell(code): label for code, label in labels.items()}
    values = set(column.cells) - {""}
    if not labels or 2 * len(values & labels.keys()) > len(values):
        return replace(column, legend={label_key(cell_text(code)): label for code, label in labels.items()})
    return column.with_cells([labels.get(cell, cell) for cell in column.cells])
