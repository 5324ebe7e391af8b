"""A discount as people type it: a factor such as 0.97, or a rate such as 3%."""

import math

from simsets_core.checks import InputError
from simsets_core.tables.numbers import parse_texts
from simsets_core.text import quoted

# Few models keep less than this much of the next epoch's worth, and few rates are higher.
_HIGHEST_LIKELY_RATE = 0.2


class DoubtfulDiscount(InputError):
    """`typed` could be a factor, but is likelier to be the `rate`, which is text such as "3%"."""

    def __init__(self, typed: str, value: float) -> None:
        self.typed, self.rate = typed, f"{100 * value:g}%"
        super().__init__(
            f"A discount of {value:g} makes the next epoch worth {self.rate} of this one. "
            f"Did you mean a rate of {self.rate}, which is {1 / (1 + value):.4g}?"
        )


def discount_from(text: str, *, meant: bool = False) -> float:
    """The factor, from 0 to 1, that `text` stands for. The rate r% is the factor 1 / (1 + r / 100).

    A factor that is so small that it looks like a rate raises `DoubtfulDiscount`, unless it is `meant`.
    """
    value = parse_texts([text], lambda _: True, True)[text]
    if isinstance(value, str) or math.isnan(value) or value < 0:
        raise InputError(
            f"The discount {quoted(text)} is neither a factor such as 0.97 nor a rate such as 3%."
        )
    if "%" in text:
        if value > 0.5:
            raise InputError(
                f"The discount {quoted(text)} would be a rate, and too high a one. For a factor, write {value:g}."
            )
        return 1 / (1 + value)
    if value > 1:
        raise InputError(f"A discount is at most 1. For a rate, write {value:g}%.")
    if value <= _HIGHEST_LIKELY_RATE and not meant:
        raise DoubtfulDiscount(text, value)
    return value
