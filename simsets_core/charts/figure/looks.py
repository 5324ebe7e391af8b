"""How a cell of the figure can look, and what each look is called."""

from string import ascii_letters
from typing import NamedTuple

import numpy as np

from simsets_core.charts.theme import ACCENT, BEST_SIGN, GOOD, INK, LOOKS, SUBJECT, Look, tint
from simsets_core.checks import Floats, Ints
from simsets_core.sets.result import (
    AS_GOOD,
    BUDGET,
    CONTROL,
    HIGHER,
    IN_SET,
    LOWER,
    NEAR_OPTIMAL,
    NOT_ALLOWED,
    PLAUSIBLE,
    SIMILAR,
    TOO_CLOSE,
    TOO_FEW_DATA,
    VERDICTS,
)

BEST, SHARE = "best", "share"
DEPTHS = 7


def _shades(verdict: str, colour: str, sign: str, deepest: float) -> list[tuple[str, Look]]:
    return [
        (verdict, Look(tint(colour, opacity), INK, sign)) for opacity in np.linspace(0.1, deepest, DEPTHS)
    ]


_ENTRIES = [
    (CONTROL, LOOKS[CONTROL]),
    (BEST, LOOKS[CONTROL]._replace(sign=BEST_SIGN)),
    (AS_GOOD, LOOKS[IN_SET]),
    (TOO_CLOSE, LOOKS[TOO_CLOSE]),
    *_shades(HIGHER, GOOD, LOOKS[HIGHER].sign, 0.6),
    *_shades(LOWER, ACCENT, LOOKS[LOWER].sign, 0.55),
    (NOT_ALLOWED, LOOKS[NOT_ALLOWED]),
    (TOO_FEW_DATA, LOOKS[TOO_FEW_DATA]),
    *_shades(SHARE, SUBJECT, "", 0.75),
]
PALETTE = tuple(look for _, look in _ENTRIES)
MEANINGS = tuple(meaning for meaning, _ in _ENTRIES)
"""What each look of PALETTE stands for: a verdict, BEST or SHARE."""
LETTERS = ascii_letters
"""Small numbers travel to the browser as letters, so that all of a cell's frames are one short text."""


class Words(NamedTuple):
    """What a figure calls things."""

    control: str = "policy"
    higher: str = "higher"
    lower: str = "lower"
    unit: str = ""
    """Of differences, with its leading space."""


def looks(verdict: Ints, difference: Floats, kind: str, margin: float, largest: float) -> Ints:
    """Each cell's index in PALETTE. Outside the set, the shade deepens as `difference` nears `largest`."""
    instead = {CONTROL: BEST} if kind == NEAR_OPTIMAL else {}
    if not margin:
        # Nothing can be shown to lie within no margin, so the set is not told apart.
        instead[TOO_CLOSE] = AS_GOOD
    first = np.array([MEANINGS.index(instead.get(name, name)) for name in VERDICTS])
    shaded = np.isin(verdict, [VERDICTS.index(HIGHER), VERDICTS.index(LOWER)])
    size = np.abs(np.where(shaded, difference, 0)) / (largest or 1)
    return first[verdict] + np.minimum(DEPTHS * size, DEPTHS - 1).astype(int)


def share_looks(share: Floats) -> Ints:
    """The index in PALETTE of each `share`, from 0 to 1."""
    return MEANINGS.index(SHARE) + np.rint(share * (DEPTHS - 1)).astype(int)


def names(kind: str, margin: float, words: Words) -> dict[str, str]:
    """What to call each of MEANINGS, in the order of a legend."""
    member = {
        SIMILAR: "similar",
        NEAR_OPTIMAL: "near-optimal",
        BUDGET: "within budget",
        PLAUSIBLE: "plausible",
    }
    return {
        CONTROL: words.control,
        BEST: "best found",
        AS_GOOD: AS_GOOD if margin else member[kind],
        TOO_CLOSE: TOO_CLOSE,
        HIGHER: words.higher,
        LOWER: words.lower,
        SHARE: "allowed",
        NOT_ALLOWED: NOT_ALLOWED,
        TOO_FEW_DATA: TOO_FEW_DATA,
    }


def legend(shown: Ints, called: dict[str, str]) -> list[tuple[Look, str]]:
    """A look and its name for each meaning among the looks `shown`."""
    present = {MEANINGS[look] for look in np.unique(shown)}
    middle = {meaning: MEANINGS.index(meaning) + MEANINGS.count(meaning) // 2 for meaning in called}
    return [(PALETTE[middle[meaning]], name) for meaning, name in called.items() if meaning in present]


def as_letters(numbers: Ints) -> list[str]:
    """A text for each row of `numbers` [n, length]."""
    codes = np.frombuffer(LETTERS.encode(), np.uint8)[numbers]
    return np.ascontiguousarray(codes).view(f"S{numbers.shape[1]}").ravel().astype(str).tolist()
