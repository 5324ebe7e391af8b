"""Numbers as a doctor reads them."""

from collections.abc import Sequence

import numpy as np

from simsets_core.checks import Ints

_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def amount(days: float) -> str:
    """Two digits are all that the model can vouch for."""
    if abs(days) >= 9.95:
        return f"{days:,.0f}"
    return f"{days:.1f}" if abs(days) >= 0.095 else f"{days:.2f}" if abs(days) >= 0.0095 else f"{days:.3f}"


def signed(days: float) -> str:
    return "0" if abs(days) < 0.005 else f"{'+' if days > 0 else '−'}{amount(abs(days))}"


def in_100(*shares: float) -> list[str]:
    """Figures to be read together: whole people, unless that would hide a difference between small ones."""
    whole, tenths = ([f"{100 * share:.{digits}f}" for share in shares] for digits in (0, 1))
    hides = len(set(whole)) < len(set(tenths)) and max(shares) < 0.1
    return ["0" if text == "0.0" else text for text in tenths] if hides or max(shares) < 0.03 else whole


def pressure(sbp: float, dbp: float) -> str:
    """Rounded down, so that a pressure under the goal never reads as the goal itself."""
    return f"{int(sbp)}/{int(dbp)}"


def counted(number: float, noun: str) -> str:
    """As in "1 drug" or "2.5 healthy days"."""
    return f"{number:g} {noun}" if number == 1 else f"{number:g} {noun}s"


def span(years: int) -> str:
    """As in "ten years"."""
    return f"{_WORDS[years] if years < len(_WORDS) else years} years"


def years_in_words(years: Sequence[int] | Ints) -> str:
    """As in "years 1–3, 7"."""
    runs = np.split(np.asarray(years), np.flatnonzero(np.diff(years) > 1) + 1)
    spans = ", ".join(f"{run[0]}–{run[-1]}" if run.size > 1 else str(run[0]) for run in runs)
    return f"{'years' if len(years) > 1 else 'year'} {spans}"
