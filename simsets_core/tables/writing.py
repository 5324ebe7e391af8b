"""The one way out: a DataFrame as CSV, Excel or Parquet, whole or not at all, and free of formulas."""

import codecs
import io
import math
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.tables.files import INSTRUCTIONS
from simsets_core.tables.numbers import looks_numeric
from simsets_core.text import quoted

if TYPE_CHECKING:
    import pandas as pd

# Each format's suffix and media type.
FORMATS = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
}
FORMULA_PREFIX = "'"
EXCEL_ROWS = 1_048_575
EXCEL_CHARACTERS = 32_767

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_ROWS_AT_ONCE = 20_000

Destination = str | os.PathLike[str]


def write_to(
    frame: "pd.DataFrame", file: BinaryIO, format: str = "csv", *, instructions: "pd.DataFrame | None" = None
) -> None:
    """Write `frame`, without its index, to an open binary `file` in one of FORMATS.

    instructions: a template's second sheet, which only Excel has room for.
    """
    if checks.one_of("format", format, FORMATS) == "xlsx":
        _write_excel({"Sheet1": frame} | ({} if instructions is None else {INSTRUCTIONS: instructions}), file)
    else:
        (_write_csv if format == "csv" else _write_parquet)(frame, file)


def table_bytes(
    frame: "pd.DataFrame", format: str = "csv", *, instructions: "pd.DataFrame | None" = None
) -> bytes:
    """What `write_to` writes, for a download."""
    file = io.BytesIO()
    write_to(frame, file, format, instructions=instructions)
    return file.getvalue()


def write_table(
    frame: "pd.DataFrame", path: Destination, *, instructions: "pd.DataFrame | None" = None
) -> None:
    """As `write_to`, in the format that the suffix of `path` names. The file appears only once it is whole."""
    format = check_destination(path, rows=len(frame))
    with atomic_file(path) as file:
        write_to(frame, file, format, instructions=instructions)


def check_destination(path: Destination, *, rows: int = 0, source: Destination | None = None) -> str:
    """The format to write, or a refusal. Call it before long work; `source` must not be overwritten."""
    target = Path(path).expanduser()
    format = target.suffix.lower().removeprefix(".")
    if format not in FORMATS:
        raise InputError(f"{quoted(target.name)} must end in .csv, .xlsx or .parquet.")
    _check_writable(target)
    if source is not None and target.exists() and Path(source).exists() and target.samefile(source):
        raise InputError(f"{quoted(target.name)} is the file being read. Choose another name for the result.")
    if format == "xlsx":
        _check_excel_rows(rows)
    return format


@contextmanager
def atomic_file(path: Destination) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    _check_writable(Path(path).expanduser())
    target = Path(path).expanduser().resolve()
    partial = target.with_name(f".simsets-{secrets.token_hex(6)}.part")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise InputError(f"{quoted(target.name)} could not be written: {error.strerror or error}.") from error
    finally:
        partial.unlink(missing_ok=True)


def _check_writable(target: Path) -> None:
    if not target.parent.is_dir():
        raise InputError(f"The folder {str(target.parent)!r} does not exist. Create it, or choose another.")
    if target.exists() and not target.is_file():
        raise InputError(f"{str(target)!r} is not an ordinary file. Choose another name.")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise InputError(f"{str(target)!r} is write-protected. Choose another place.")


def _check_excel_rows(rows: int) -> None:
    if rows > EXCEL_ROWS:
        raise InputError(f"The result has {rows:,} rows, and Excel holds {EXCEL_ROWS:,}. Use CSV or Parquet.")


def inert(value: Any) -> Any:
    """`value`, with a prefix if it is text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and _FORMULA_START.match(value) and not looks_numeric(value):
        return FORMULA_PREFIX + value
    return value


def _write_csv(frame: "pd.DataFrame", file: BinaryIO) -> None:
    safe, plain = frame.rename(columns=inert), all(str(name).isascii() for name in frame.columns)
    for index, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "OUS":
            texts = [value for value in column.drop_duplicates().tolist() if isinstance(value, str)]
            plain &= all(map(str.isascii, texts))
            if any(inert(text) != text for text in texts):
                safe.isetitem(index, column.astype(object).map(inert).to_numpy())
    # Excel needs the mark to read accents; without accents it would only trip other programs.
    if not plain:
        file.write(codecs.BOM_UTF8)
    safe.to_csv(file, index=False, encoding="utf-8", lineterminator="\r\n")


def _write_excel(sheets: "dict[str, pd.DataFrame]", file: BinaryIO) -> None:
    import xlsxwriter

    _check_excel_rows(max(map(len, sheets.values())))
    with tempfile.TemporaryDirectory() as scratch:
        workbook = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch})
        for title, frame in sheets.items():
            sheet = workbook.add_worksheet(title)
            sheet.set_row(0, None, workbook.add_format({"bold": True}))
            _write_sheet(sheet, frame)
        workbook.close()


def _write_sheet(sheet: Any, frame: "pd.DataFrame") -> None:
    sheet.freeze_panes(1, 0)
    for index, (name, column) in enumerate(frame.head(30).items()):
        texts = [str(name), *(value for value in column.tolist() if isinstance(value, str))]
        sheet.set_column(index, index, max(10, min(max(map(len, texts)) + 2, 70)))
        _write_cell(sheet, 0, index, str(name))
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        part = frame.iloc[start : start + _ROWS_AT_ONCE].astype(object)
        for row, values in enumerate(part.where(part.notna(), None).to_numpy().tolist(), start + 1):
            for index, value in enumerate(values):
                _write_cell(sheet, row, index, value)


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    """Never the general `write`, which turns some text into formulas and links."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float) and math.isfinite(value):
        sheet.write_number(row, column, value)
    elif value is not None and (text := str(value)):
        if len(text) > EXCEL_CHARACTERS:
            raise InputError(f"{quoted(text)} is longer than an Excel cell holds. Use CSV or Parquet.")
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such text for its own markup and leaves it unescaped; in pieces it is escaped.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text)


def _write_parquet(frame: "pd.DataFrame", file: BinaryIO) -> None:
    # A Parquet column has one type, so labels of mixed types become text.
    mixed = [
        name
        for name, column in frame.items()
        if column.dtype == object and len(set(map(type, column.dropna()))) > 1
    ]
    frame.astype(dict.fromkeys(mixed, "str")).to_parquet(file, index=False)
