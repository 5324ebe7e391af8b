"""Tables in text files: CSV, with any of the usual separators."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from simsets_core.checks import InputError
from simsets_core.tables import files, layout
from simsets_core.tables.decoding import decoded
from simsets_core.tables.numbers import looks_numeric
from simsets_core.tables.table import Table
from simsets_core.text import quoted

# On a tie the earlier one wins, since commas also stand in numbers and sentences.
SEPARATORS = "\t;|,"


def read_delimited(
    data: bytes, name: str, is_heading: layout.IsHeading, encoding: str | None
) -> Table | None:
    text, encoding = decoded(data, name, encoding)
    separator = max(SEPARATORS, key=lambda separator: _fit(text[:100_000], separator, is_heading))
    lines = max(text.count("\n"), text.count("\r"), 1)
    files.check_cells(name, lines, text.count(separator) // lines + 1)
    # Spaces after a closing quote are harmless. Any other stray quote could swallow rows, so is refused.
    text = re.sub(rf'" +(?=[{separator}\r\n]|\Z)', '"', text)
    grid, misquoted = _rows(text, separator, name)
    files.check_cells(name, len(grid), max(map(len, grid), default=0))
    if grid and re.match(r'"?sep=.', text):
        grid[0] = []
    table = layout.table_in(grid, is_heading, separator=separator, cut=not text.endswith(("\n", "\r")))
    # A title may begin with a quoted word. If the header did, a row of data has taken its place.
    for row in misquoted:
        if not table or row > table.header_row or any(map(looks_numeric, table.headings)):
            raise _stray_quote(row, name)
    if table is not None:
        table.read_as(encoding)
    return table


def _rows(text: str, separator: str, name: str) -> tuple[list[list[str]], list[int]]:
    """The cells, and the numbers of the rows near the top with a stray quote, which are left empty."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    grid: list[list[str]] = []
    misquoted = []
    while True:
        try:
            grid.extend(reader)
        except csv.Error as error:
            grid.append([])
            if reader.line_num != len(grid) or len(grid) > layout.ROWS_SEARCHED:
                raise _stray_quote(len(grid), name) from error
            misquoted.append(len(grid))
        else:
            return grid, misquoted


def _stray_quote(row: int, name: str) -> InputError:
    return InputError(
        f"Row {row} of {quoted(name)} has a stray or unclosed quotation mark, or a cell of "
        f"over {csv.field_size_limit():,} characters. Mend it, and check that the file is not cut short."
    )


def _fit(text: str, separator: str, is_heading: layout.IsHeading) -> tuple[int, int]:
    """How well `separator` splits the first rows: into known headings, then into rows of one width."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = [row for row in islice(reader, layout.ROWS_SEARCHED) if len(row) > 1]
    widths = Counter(map(len, rows))
    return max(layout.known_headings(rows, is_heading), default=0), max(widths.values(), default=0)
