"""Tables in Excel workbooks."""

import io
import re
import zipfile
from typing import TYPE_CHECKING
from xml.etree.ElementTree import iterparse

from simsets_core.checks import InputError
from simsets_core.tables import files, layout
from simsets_core.tables.numbers import UNCALCULATED
from simsets_core.tables.table import Cell, Table, plain_cell
from simsets_core.text import quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

Place = tuple[int, int]
_MOST_COLUMNS = 16_384


def read_workbook(data: bytes, name: str, is_heading: layout.IsHeading, sheet: str | None) -> Table | None:
    """The table on `sheet`; by default, on the first sheet with the most known headings, or the largest."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with files.refusing_damage(name, "an Excel workbook"):
        formulas = _uncalculated_formulas(data, name) if data.startswith(b"PK") else {}
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        worksheets = [about for about in workbook.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
        visible = [about.name for about in worksheets if about.visible == SheetVisibleEnum.Visible]
        wanted = [about.name for about in worksheets if about.name == sheet]
        if sheet is None:
            wanted = [title for title in visible if title != files.INSTRUCTIONS] or visible
        if data.startswith(b"PK"):
            _check_extents(data, name, wanted)
        tables = {
            title: table
            for title in wanted
            if (table := _table(_loaded(workbook, title, name), formulas.get(title, []), is_heading))
            is not None
        }
    if sheet is not None and not wanted:
        raise InputError(
            f"{quoted(name)} has no sheet {quoted(sheet)}; it has {', '.join(map(quoted, visible))}."
        )
    if not tables:
        return None

    def promise(title: str) -> tuple[bool, bool, int]:
        table = tables[title]
        known = sum(map(is_heading, table.headings))
        return known > 1, bool(table), known if known > 1 else len(table) * len(table.columns)

    best = max(tables, key=promise)
    others = [title for title, table in tables.items() if table and title != best]
    tables[best].sheets = [best, *others]
    if others:
        tables[best].notes.append(f"Sheet {quoted(best)} was read, and not {', '.join(map(quoted, others))}.")
    return tables[best]


def _check_extents(data: bytes, name: str, titles: list[str]) -> None:
    """The fast parser sets a sheet's whole rectangle aside, so one that may be too large is walked through first.

    The size that a sheet states is no ground for a refusal: it counts cells that are only formatted.
    """
    archive = files.open_archive(data, name)
    members = [it for it in archive.namelist() if it.startswith("xl/worksheets/") and it.endswith(".xml")]
    if all(_stated_cells(archive, member) <= files.MAX_CELLS for member in members):
        return
    import openpyxl

    workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for title in titles:
        workbook[title].reset_dimensions()
        top, left, right = 0, _MOST_COLUMNS, 0
        for number, row in enumerate(workbook[title].iter_rows(values_only=True), 1):
            if filled := [place for place, value in enumerate(row, 1) if value is not None]:
                top, left, right = top or number, min(left, filled[0]), max(right, filled[-1])
                files.check_cells(name, number - top + 1, right - left + 1)


def _stated_cells(archive: zipfile.ZipFile, member: str) -> int:
    """From the sheet's `dimension`, such as A1:F20, which stands before its cells; 0 if it has none."""
    with archive.open(member) as xml:
        tags = (it for _, it in iterparse(xml, ("start",)) if it.tag.endswith(("}dimension", "}sheetData")))
        corner = re.search(r":([A-Z]+)(\d+)$", next((it.get("ref", "") for it in tags), ""))
    if not corner:
        return 0
    return int(corner[2]) * sum(
        26**power * (ord(letter) - 64) for power, letter in enumerate(corner[1][::-1])
    )


def _loaded(workbook: "CalamineWorkbook", title: str, name: str) -> "CalamineSheet":
    from python_calamine import CalamineError

    try:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=True)
    except CalamineError as error:
        # The parser has a higher limit of its own, and no type for that refusal.
        if "Cell limit" in str(error):
            raise files.too_many_cells(name, "too many cells") from error
        raise
    files.check_cells(name, sheet.height, sheet.width)
    return sheet


def _table(sheet: "CalamineSheet", formulas: list[Place], is_heading: layout.IsHeading) -> Table | None:
    from python_calamine import CellError

    if sheet.start is None:
        return None
    top, left = sheet.start
    # A stray cell below the table leaves thousands of empty rows, which need no look at each cell.
    grid: list[list[Cell]] = [
        [value.value if isinstance(value, CellError) else plain_cell(value) for value in row]
        if row.count("") < len(row)
        else []
        for row in sheet.to_python(preserve_errors=True)
    ]
    if not (table := layout.table_in(grid, is_heading, first_row=top + 1)):
        return table
    # Only the rows of data are mended: a title's merge must not pass for a header, nor add a row.
    body = {number - 1: grid[number - 1 - top] for number in table.rows.tolist()}
    columns = range(left, left + sheet.width)
    formulas = [(row, column) for row, column in formulas if row in body and column in columns]
    for row, column in formulas:
        body[row][column - left] = body[row][column - left] or UNCALCULATED
    merges = [
        (start, end) for start, end in sheet.merged_cell_ranges if start[0] in body and start[1] in columns
    ]
    for (first_row, first), (last_row, last) in merges:
        span = range(first - left, min(last + 1 - left, sheet.width))
        for row in filter(body.__contains__, range(first_row, last_row + 1)):
            body[row][span.start : span.stop] = [body[first_row][span.start]] * len(span)
    return layout.table_in(grid, is_heading, first_row=top + 1) if formulas or merges else table


def _uncalculated_formulas(data: bytes, name: str) -> dict[str, list[Place]]:
    """Each sheet's formulas, where a program wrote the workbook and left their results to Excel.

    Such a program stores 0 or nothing as the result. Only the slower of the two parsers shows formulas.
    """
    archive = files.open_archive(data, name)
    sheets = (archive.read(member) for member in archive.namelist() if member.startswith("xl/worksheets/"))
    if b"fullCalcOnLoad" not in archive.read("xl/workbook.xml") or not any(b"</f>" in xml for xml in sheets):
        return {}
    import openpyxl

    return {
        sheet.title: [
            (cell.row - 1, cell.column - 1)
            for row in sheet.iter_rows()
            for cell in row
            if cell.data_type == "f"
        ]
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True).worksheets
    }
