"""Tables in text files: CSV, with any of the usual separators."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from simsets_core.checks import InputError
from simsets_core.tables import files, layout
from simsets_core.tables.table import Table
from simsets_core.text import quoted

# On a tie the earlier one wins, since commas also stand in numbers and sentences.
SEPARATORS = "\t;|,"


def read_delimited(data: bytes, name: str, is_heading: layout.IsHeading) -> Table | None:
    from charset_normalizer import from_bytes

    readings = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9, preemptive_behaviour=False
    )
    # Any bytes pass for cp1252, and the library's own ranking can put it above valid UTF-8.
    decoded = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError(f"{quoted(name)} is not CSV, Excel or Parquet. Save it as CSV UTF-8 or as .xlsx.")
    separator = max(SEPARATORS, key=lambda separator: _fit(text[:100_000], separator, is_heading))
    lines = max(text.count("\n"), text.count("\r"), 1)
    files.check_cells(name, lines, text.count(separator) // lines + 1)
    # Spaces after a closing quote are harmless. Any other stray quote could swallow rows, so is refused.
    text = re.sub(rf'" +(?=[{separator}\r\n]|\Z)', '"', text)
    grid: list[list[str]] = []
    try:
        grid.extend(
            csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
        )
    except csv.Error as error:
        raise InputError(
            f"Row {len(grid) + 1} of {quoted(name)} has a stray or unclosed quotation mark, or a cell of "
            f"over {csv.field_size_limit():,} characters. Mend it, and check that the file is not cut short."
        ) from error
    files.check_cells(name, len(grid), max(map(len, grid), default=0))
    if grid and re.match(r'"?sep=.', text):
        grid[0] = []
    return layout.table_in(grid, is_heading, separator=separator, cut=not text.endswith(("\n", "\r")))


def _fit(text: str, separator: str, is_heading: layout.IsHeading) -> tuple[int, int]:
    """How well `separator` splits the first rows: into known headings, then into rows of one width."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = [row for row in islice(reader, layout.ROWS_SEARCHED) if len(row) > 1]
    widths = Counter(map(len, rows))
    return max(layout.known_headings(rows, is_heading), default=0), max(widths.values(), default=0)
