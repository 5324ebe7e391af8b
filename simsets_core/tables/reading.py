"""The one way in for a user's table."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, TypeAlias

from simsets_core.checks import InputError
from simsets_core.tables import delimited, files, statistical, typed, workbooks
from simsets_core.tables.decoding import checked_encoding
from simsets_core.tables.table import Table, name_key
from simsets_core.text import quoted

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "files.File | pd.DataFrame | Table"

READ_SUFFIXES = ("csv", "tsv", "txt", "xlsx", "xlsm", "xls", "parquet", *statistical.KINDS)

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(
    source: Source,
    name: str | None = None,
    *,
    expected: Collection[str] | Callable[[str], bool] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    keep_faulty_rows: bool = False,
) -> Table:
    """The table in a file (a path, or bytes with their `name`) or in a DataFrame.

    The file is CSV or other delimited text, Excel, Parquet, SAS, Stata or SPSS.
    expected: headings that the caller knows, or a test for one. They help to find the header under a
        title, and the right sheet; none is required.
    sheet: the workbook's sheet to read.
    encoding: of the text, such as "cp1250". By default it is UTF-8, UTF-16 or Windows-1252.
    keep_faulty_rows: list rows whose cells do not line up in `Table.faults`, instead of refusing.
    """
    table: Table | None
    if isinstance(source, Table):
        table = source
    elif hasattr(source, "columns"):
        table = typed.read_frame(source)  # type: ignore[arg-type]
    else:
        data, name = files.load(source, name)
        is_heading = expected if callable(expected) else _one_of(expected)
        suffix = name.lower().rpartition(".")[2]
        encoding = encoding and checked_encoding(encoding)
        # Content comes first: many a file called .xls is text, and many a .csv a workbook.
        if data.startswith(_WORKBOOK_STARTS) or suffix in ("xlsx", "xlsm"):
            table = workbooks.read_workbook(data, name, is_heading, sheet)
        elif data.startswith(b"PAR1\x15") or suffix == "parquet":
            table = typed.read_parquet(data, name)
        elif suffix in statistical.KINDS:
            table = statistical.read_statistical(data, name, suffix, encoding)
        else:
            table = delimited.read_delimited(data, name, is_heading, encoding)
    if not table:
        raise InputError(
            f"{quoted(name) if name else 'The table'} has no rows of data under a row of headings."
        )
    if table.faults and not keep_faulty_rows:
        position = min(table.faults)
        raise InputError(f"Row {table.rows[position]} {table.faults[position]}.")
    return table


def _one_of(names: Collection[str]) -> Callable[[str], bool]:
    keys = set(map(name_key, names))
    return lambda heading: name_key(heading) in keys
