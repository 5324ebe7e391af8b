"""Tables whose cells have types: Excel workbooks, Parquet files and DataFrames."""

import io
import math
import re
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from simsets_core.checks import InputError
from simsets_core.tables import files, layout
from simsets_core.tables.table import Cell, Table
from simsets_core.text import quoted

if TYPE_CHECKING:
    import pandas as pd


def _cell(value: Any) -> Cell:
    if isinstance(value, np.generic | Decimal):
        value = float(value) if isinstance(value, Decimal) else value.item()
    if type(value) in (str, int) or (type(value) is float and math.isfinite(value)):
        return value
    return "" if value is None or (type(value) is float and math.isnan(value)) else str(value)


def read_workbook(data: bytes, name: str, is_heading: layout.IsHeading, sheet: str | None) -> Table | None:
    """The table on `sheet`; by default, on the first sheet with the most known headings, or the largest."""
    from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

    with files.refusing_damage(name, "an Excel workbook"):
        if data.startswith(b"PK"):
            _check_extent(data, name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        worksheets = [about for about in workbook.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
        visible = [about.name for about in worksheets if about.visible == SheetVisibleEnum.Visible]
        wanted = visible if sheet is None else [about.name for about in worksheets if about.name == sheet]
        tables = {}
        for title in wanted:
            cells = workbook.get_sheet_by_name(title, load_merged_cells=False)
            if cells.start is None:
                continue
            files.check_cells(name, cells.height, cells.width)
            grid = [
                [value.value if isinstance(value, CellError) else _cell(value) for value in row]
                for row in cells.to_python(preserve_errors=True)
            ]
            if table := layout.table_in(grid, is_heading, first_row=cells.start[0] + 1):
                tables[title] = table
    if sheet is not None and not wanted:
        raise InputError(
            f"{quoted(name)} has no sheet {quoted(sheet)}; it has {', '.join(map(quoted, visible))}."
        )
    if not tables:
        return None

    def promise(title: str) -> tuple[int, int]:
        known = sum(map(is_heading, tables[title].headings))
        return (known, 0) if known > 1 else (0, len(tables[title]) * len(tables[title].columns))

    best = max(tables, key=promise)
    tables[best].sheets = sorted(tables, key=lambda title: title != best)
    if others := [quoted(title) for title in tables if title != best]:
        tables[best].notes.append(f"Sheet {quoted(best)} was read, and not {', '.join(others)}.")
    return tables[best]


def _check_extent(data: bytes, name: str) -> None:
    """The parser sets memory aside for a sheet's whole rectangle, so one far-off cell would exhaust it."""
    archive = files.open_archive(data, name)
    archive.getinfo("xl/workbook.xml")
    for member in archive.namelist():
        if member.startswith("xl/worksheets/"):
            xml = archive.read(member)
            if far := {match[1] for match in re.finditer(rb' r="([A-Z]{2,3})\d+"[^>/]*>', xml)}:
                last = max(far, key=lambda letters: (len(letters), letters))
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
                height = max(int(match[1]) for match in re.finditer(rb' r="[A-Z]+(\d+)"[^>/]*>', xml))
                files.check_cells(name, height, width)


def read_parquet(data: bytes, name: str) -> Table:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with files.refusing_damage(name, "Parquet"):
        about = pq.read_metadata(io.BytesIO(data))
        files.check_cells(name, about.num_rows, about.num_columns)
        groups = [about.row_group(index) for index in range(about.num_row_groups)]
        chunks = [group.column(index) for group in groups for index in range(about.num_columns)]
        files.check_bytes(name, sum(chunk.total_uncompressed_size for chunk in chunks))
        files.check_cells(
            name, sum(chunk.num_values for chunk in chunks) // about.num_columns, about.num_columns
        )
        # Text is read as a dictionary, so that one long value in every row is measured before it is copied.
        texts = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]
        table = pq.ParquetFile(io.BytesIO(data), read_dictionary=texts).read()
        size = sum(
            pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
            for column in table.columns
            if pa.types.is_dictionary(column.type)
            and column.type.value_type in (pa.string(), pa.large_string(), pa.binary())
            for chunk in column.chunks
        )
        files.check_bytes(name, size)
        return read_frame(table.to_pandas(integer_object_nulls=True))


def read_frame(frame: "pd.DataFrame") -> Table:
    """A named index counts as a column. No row is dropped, so results line up with the frame."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    cells = []
    for _, column in frame.items():
        if column.dtype == np.float32:
            # By way of its shortest text, so that 0.1 does not become 0.10000000149.
            column = column.astype(str).astype(float)
        values = zip(column.tolist(), column.isna().tolist(), strict=True)
        cells.append(["" if absent else _cell(value) for value, absent in values])
    return Table([" ".join(str(name).split()) for name in frame.columns], cells, range(1, len(frame) + 1))
