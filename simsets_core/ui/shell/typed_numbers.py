"""Numbers as people type them in a field."""

import math
import re
from typing import Self

_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


class Mistyped(float):
    """Text that is no number. It stays in its field, and as NaN it passes no check."""

    text: str
    problem: str

    def __new__(cls, text: str, problem: str) -> Self:
        self = super().__new__(cls, "nan")
        self.text, self.problem = text, problem
        return self


def read_typed(text: str) -> float | None:
    """None for an empty field. A comma is a decimal point or groups thousands, and is refused if it could be either."""
    digits = "".join(text.split()).replace("−", "-")
    if not digits:
        return None
    if _AMBIGUOUS.fullmatch(digits):
        either = f"{digits.replace(',', '')} or {digits.replace(',', '.')}"
        return Mistyped(text, f"of “{text}” could be {either}. Type one of those.")
    try:
        value = float(digits.replace(",", "" if _GROUPED.fullmatch(digits) else "."))
    except ValueError:
        value = math.nan
    # "140 90" is two numbers, and not 14,090.
    if not math.isfinite(value) or re.search(r"\d\s+(?!\d{3}\b)\d", text):
        return Mistyped(text, f"must be a number, not “{text}”.")
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def typed_text(value: float | None) -> str:
    if isinstance(value, Mistyped):
        return value.text
    return "" if value is None else f"{value:.12g}"
