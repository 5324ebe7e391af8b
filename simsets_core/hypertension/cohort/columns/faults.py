"""What stands in a cell's place when it gives no value."""

from simsets_core.tables import Column


class Fault(str):
    """Says why the cell has no value."""


class Blank(Fault):
    """The fault of a cell that was left empty."""


class Excluded(Fault):
    """Says why the patient is outside the model."""


def is_blank(column: Column, position: int) -> bool:
    """A question mark, or a lookup that failed, says that the answer is unknown and not that none was due."""
    return column.missing[position] and not column.text[position].startswith(("?", "#"))
