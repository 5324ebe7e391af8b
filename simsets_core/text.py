"""Pieces of sentences that every layer uses."""

from collections.abc import Iterable, Sequence


def quoted(text: str) -> str:
    """A user's text for a message: in quotes, on one line, and short."""
    return repr(text if len(text) <= 60 else text[:59] + "…")


def abridged(items: Iterable[object], most: int, *, counted: bool = False) -> str:
    """The first `most` for a message, then "…" or, if `counted`, how many more there are."""
    every = list(items)
    more = len(every) - most
    rest = f" and {more:,} more" if counted else ", …"
    return ", ".join(map(str, every[:most])) + (rest if more > 0 else "")


def listed(items: Sequence[str], joiner: str = "and") -> str:
    """As in "a, b and c"."""
    return f" {joiner} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
