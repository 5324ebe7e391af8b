"""Finding the table in a grid of cells: its header under any titles, and the rows that hold data."""

import re
from collections.abc import Callable, Sequence

from simsets_core.tables.numbers import looks_numeric
from simsets_core.tables.table import Cell, Table, cell_text

Grid = Sequence[Sequence[Cell]]
IsHeading = Callable[[str], bool]

ROWS_SEARCHED = 60

_UNIT = re.compile(
    r"[(\[]?([mµμkn]?(g|mol|l)/[\w./² ]+|mm ?hg|years?|days?|%|kg|lbs?|cm|units?)[)\]]?", re.IGNORECASE
)


def _filled(row: Sequence[Cell]) -> list[str]:
    return [text for cell in row if (text := cell_text(cell).strip())]


def known_headings(grid: Grid, is_heading: IsHeading) -> list[int]:
    """For each row near the top, how many different headings it holds that the caller knows."""
    return [sum(map(is_heading, set(_filled(row)))) for row in grid[:ROWS_SEARCHED]]


def _header_index(grid: Grid, is_heading: IsHeading) -> int:
    known = known_headings(grid, is_heading)
    if max(known) > 1:
        return known.index(max(known))
    top = [_filled(row) for row in grid[:ROWS_SEARCHED]]
    width = max(map(len, top))
    index = next(index for index, texts in enumerate(top) if len(texts) > width / 2)
    # A row of group names has gaps, and the fuller row of words under it is the header.
    if index + 2 < len(top) and len(top[index]) < len(top[index + 1]):
        words_only = [not any(map(looks_numeric, texts)) for texts in top[index + 1 : index + 3]]
        index += words_only == [True, False]
    return index


def _texts(row: Sequence[Cell]) -> list[str]:
    return [" ".join(cell_text(cell).split()) for cell in row]


def _joined(upper: list[str], lower: list[str], is_heading: IsHeading) -> list[str]:
    """A header on two rows, where a group's name spans the names under it. Empty if `lower` holds data."""
    if len(upper) != len(lower) or all(lower) or any(map(looks_numeric, lower)):
        return []
    groups = list(upper)
    for index in range(1, len(groups)):
        groups[index] = groups[index] or groups[index - 1]
    return [
        both if own and is_heading(both := f"{group} {own}") else own or above
        for group, above, own in zip(groups, upper, lower, strict=True)
    ]


def _is_units_row(row: Sequence[Cell]) -> bool:
    """Dashes stand for no unit, or underline the header."""
    texts = [text for text in _filled(row) if text.strip("-")]
    units = sum(bool(_UNIT.fullmatch(text)) for text in texts)
    return not texts or (2 * units > len(texts) and not any(map(looks_numeric, texts)))


def table_in(
    grid: Grid, is_heading: IsHeading, *, first_row: int = 1, separator: str | None = None, cut: bool = False
) -> Table | None:
    """The table in `grid`, or None if it is blank. `cut` says that the last row has no line end."""
    numbers = [
        number
        for number, row in enumerate(grid, first_row)
        if any(not isinstance(cell, str) or cell.strip() for cell in row)
    ]
    if not numbers:
        return None
    rows = [grid[number - first_row] for number in numbers]
    start = _header_index(rows, is_heading)
    header = rows[start]
    headings = _texts(header)
    title = " ".join(_filled(rows[start - 1])) if start else ""
    for upper in range(max(start - 1, 0), min(start + 1, len(rows) - 1)):
        joined = _joined(_texts(rows[upper]), _texts(rows[upper + 1]), is_heading)
        if sum(map(is_heading, joined)) > sum(map(is_heading, headings)) > 1 and len(joined) == len(header):
            headings, start = joined, upper + 1
            break
    if start + 1 < len(rows) and _is_units_row(rows[start + 1]):
        start += 1
        for index, unit in enumerate(rows[start][: len(header)]):
            if unit := cell_text(unit).strip(" ()[]-"):
                headings[index] += f" ({unit})"
    # Files joined end to end repeat their header.
    kept = [index for index in range(start + 1, len(rows)) if rows[index] != header]
    body, width = [rows[index] for index in kept], len(header)
    named = max(index for index, heading in enumerate(headings, 1) if heading)
    faults = {}
    for position, row in enumerate(body):
        if len(row) > width and _filled(row[named:]):
            faults[position] = (
                f"has {len(row)} cells under {named} headings; "
                f"put any value that holds {separator!r} in quotes"
            )
        elif len(row) < named and cut and position == len(body) - 1 and len(body[position - 1]) >= named:
            faults[position] = f"ends after {len(row)} of {named} cells; the file may be cut short"
        if len(row) != width:
            body[position] = [*row[:width], *[""] * (width - len(row))]
    cells = [[row[index] for row in body] for index in range(width)]
    used = [index for index in range(width) if headings[index] or _filled(cells[index])]
    return Table(
        [headings[index] or f"column {index + 1}" for index in used],
        [cells[index] for index in used],
        [numbers[index] for index in kept],
        separator=separator,
        faults=faults,
        header_row=numbers[start],
        title=title,
    )
