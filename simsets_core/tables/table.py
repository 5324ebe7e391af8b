"""A user's table once it is read: cells as they went in, and the row that each came from."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from simsets_core.checks import Floats, InputError, Ints
from simsets_core.tables import numbers
from simsets_core.tables.decoding import encoding_name
from simsets_core.text import quoted

if TYPE_CHECKING:
    import pandas as pd

# A number that Excel, Parquet or pandas stored as one stays one, so its notation is never in doubt.
Cell = str | int | float


def name_key(name: str) -> str:
    """A heading without what people vary freely: letter case, spaces, underscores and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def label_key(label: str) -> str:
    """What "Worn", "worn" and "worn." share, or "3" and "3.0"."""
    return re.sub(r"(?<=\d)[.,]0$|(?<=\w)\.$", "", numbers.tidy(label))


def plain_cell(value: Any) -> Cell:
    """What a parser gave, as text or a finite number."""
    if isinstance(value, np.generic | Decimal):
        value = float(value) if isinstance(value, Decimal) else value.item()
    if type(value) is float and math.isfinite(value):
        return 0.0 if value == numbers.SAS_ZERO else value
    if type(value) in (str, int):
        return value
    return "" if value is None or (type(value) is float and math.isnan(value)) else str(value)


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e21 else str(cell)


@dataclass(frozen=True, eq=False)
class Column:
    heading: str
    cells: Sequence[Cell] = field(repr=False)
    table: "Table" = field(repr=False)
    description: str = ""
    """The variable's label in a SAS, Stata or SPSS file."""
    legend: Mapping[str, str] = field(default_factory=dict, repr=False)
    """What such a file says that each code means, by `label_key`."""
    absent: frozenset[int] = field(default=frozenset(), repr=False)
    """In joined files, the positions of the rows that this column's file lacks."""

    @cached_property
    def text(self) -> list[str]:
        """The cells as text, without the spaces around them; an empty cell is ""."""
        return [cell_text(cell).strip() for cell in self.cells]

    @cached_property
    def labels(self) -> list[str]:
        """`text` for comparing: what looks alike, such as two ways to store é or a space, is alike."""
        alike = {text: " ".join(unicodedata.normalize("NFC", text).split()) for text in set(self.text)}
        return [alike[text] for text in self.text]

    @cached_property
    def missing(self) -> list[bool]:
        """Which cells are empty or hold a mark for no value, such as NA."""
        marks = {text for text in set(self.text) if numbers.tidy(text) in numbers.MISSING}
        return [text in marks for text in self.text]

    @cached_property
    def all_text(self) -> str:
        """Each different text among the cells, on a line of its own and in lower case, to search for words."""
        return "\n".join(cell for cell in set(self.cells) if isinstance(cell, str)).lower()

    @property
    def is_ascii(self) -> bool:
        return all(cell.isascii() for cell in self.cells if isinstance(cell, str))

    def with_cells(self, cells: Sequence[Cell]) -> Self:
        """The same column with other cells: a part of each, say."""
        return replace(self, cells=cells)

    def fault(self, position: int, words: str) -> str:
        """`words` about one cell, after its column and value."""
        text = self.text[position]
        return f"column {quoted(self.heading)}{f': {quoted(text)}' if text else ''} {words}."

    def error(self, position: int, words: str) -> InputError:
        return InputError(f"Row {self.table.rows[position]}, {self.fault(position, words)}")

    def parse_numbers(self, *, fractions: bool = False) -> tuple[Floats, dict[int, str]]:
        """The numbers, and by position what is wrong with each cell that holds none.

        Missing and faulty cells are NaN; only the faulty ones are listed. With `fractions`, 1/3 and
        25% are numbers too.
        """
        texts = {cell for cell in self.cells if isinstance(cell, str)}
        parsed = numbers.parse_texts(texts, self.table.is_decimal_mark, fractions)
        values = [parsed[cell] if isinstance(cell, str) else cell for cell in self.cells]
        faults = {position: value for position, value in enumerate(values) if isinstance(value, str)}
        for position in faults:
            values[position] = math.nan
        return np.array(values, dtype=float), faults

    def numbers(self, *, allow_missing: bool = False, fractions: bool = False) -> Floats:
        """The numbers, or an error that names the first cell that holds none."""
        values, faults = self.parse_numbers(fractions=fractions)
        if not allow_missing and np.isnan(values).any():
            first = int(np.isnan(values).argmax())
            raise self.error(first, faults.get(first, "has no value; fill it in"))
        for position, words in faults.items():
            raise self.error(position, words)
        return values


class Table:
    """Columns under their headings. `table["next state"]` is blind to case, spaces and punctuation.

    rows: each row's number as a spreadsheet shows it; in Parquet and DataFrames, its place from 1.
    title: the text of the last row that is not empty above the header.
    faults: by position, the rows whose cells do not line up with the headings, and why.
    notes: what the user should know about how the file was read.
    sheets: a workbook's sheets that could be meant, beginning with this one.
    encoding: the codec of a text that is not UTF-8, else None.
    """

    def __init__(
        self,
        headings: Sequence[str],
        cells: Sequence[Sequence[Cell]],
        rows: Sequence[int],
        *,
        separator: str | None = None,
        faults: dict[int, str] | None = None,
        header_row: int = 0,
        title: str = "",
    ) -> None:
        self.headings = list(headings)
        self.columns = [Column(*column, self) for column in zip(headings, cells, strict=True)]
        self.rows: Ints = np.array(rows, dtype=np.intp)
        self.header_row = header_row
        self.title = title
        self.separator = separator
        self.faults = faults or {}
        self.notes: list[str] = []
        self.sheets: list[str] = []
        self.encoding: str | None = None

    def read_as(self, encoding: str) -> None:
        """Record an encoding other than UTF-8, and tell the user."""
        if (name := encoding_name(encoding)) != "UTF-8":
            self.encoding = encoding
            self.notes.append(f"The text was read as {name}. If letters look wrong, set the encoding.")

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"Table({len(self):,} rows, headings={self.headings})"

    def __contains__(self, name: str) -> bool:
        return bool(self._matches(name))

    def __getitem__(self, name: str) -> Column:
        return self.column(name)

    def _matches(self, name: str) -> list[Column]:
        return [column for column in self.columns if name_key(column.heading) == name_key(name)]

    def find(self, *names: str) -> Column | None:
        """The column under the first of `names` that the table has. Two that differ are refused."""
        for name in names:
            matches = self._matches(name)
            # Headings such as "x+" and "x-" share a key, and are told apart when asked for exactly.
            exact = [column for column in matches if column.heading == name]
            if exact and len({column.heading.casefold() for column in matches}) == len(matches):
                return exact[0]
            if any(column.text != matches[0].text for column in matches[1:]):
                raise InputError(
                    f"{len(matches)} columns are headed {quoted(matches[0].heading)}, and they differ. "
                    "Rename or remove all but one."
                )
            if matches:
                return matches[0]
        return None

    def column(self, *names: str) -> Column:
        """As `find`, but a table without the column is refused."""
        if (column := self.find(*names)) is None:
            raise InputError(
                f"The table has no column {quoted(names[0])}; add it or rename one. {self.listing()}"
            )
        return column

    def listing(self) -> str:
        more = f" and {len(self.headings) - 20:,} more" if len(self.headings) > 20 else ""
        return f"Its columns are {', '.join(map(quoted, self.headings[:20]))}{more}."

    @cached_property
    def _decimal_marks(self) -> set[str]:
        texts = {cell for column in self.columns for cell in column.cells if isinstance(cell, str)}
        return numbers.marks_shown(map(numbers.tidy, texts))[0]

    def is_decimal_mark(self, mark: str) -> bool:
        """Whether the file as a whole shows that `mark` is its decimal mark."""
        if mark == "." and self.separator == ",":
            return True
        # Semicolons are the sign of a country where 1.234 is a thousand and more.
        return (self._decimal_marks or ({"."} if self.separator != ";" else set())) == {mark}

    def to_frame(self) -> "pd.DataFrame":
        """The text of every cell, indexed by row number."""
        import pandas as pd

        frame = pd.DataFrame(dict(enumerate(column.text for column in self.columns)), dtype=str)
        return frame.set_axis(self.headings, axis=1).set_axis(pd.Index(self.rows, name="row"))
