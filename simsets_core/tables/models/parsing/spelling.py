"""Noticing a label that is a slip of the keyboard. Unnoticed, it would become a state or an action."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from simsets_core.checks import ROW_SUM_TOLERANCE, InputError
from simsets_core.mdp.labels import Labels
from simsets_core.tables.models.parsing.listing import Form, Listing
from simsets_core.tables.table import label_key
from simsets_core.text import abridged, quoted

# What tells the members of a series apart: "dose 2", "HIV+", "stage II", "drug B", "drugB".
_MARKS = re.compile(r"\d+|[+<>=≤≥]|-$|(?<![^\W_])(?i:[ivx]+|[^\W_])(?![^\W_])|(?<=[a-z])[A-Z]$")
# What a label picks up when it is pasted from elsewhere.
_MARKUP = re.compile(r"</?[a-z]+>|&[a-z]+;|\x1b\[[\d;]*m|[*`\"“”]")
_SHORTEST, _LONGEST = 3, 80
# A label that resembles this many others is one of a family of codes, such as HHL, HLL and HLH.
_FAMILY = 3
# Among counts and in a log, a slip is at least this many times rarer than the label that was meant.
_RARER = 3


class Misspelling(InputError):
    """The `labels` look like slips for others. Correcting them, or saying that they are meant, mends it."""

    def __init__(self, message: str, labels: Sequence[str]) -> None:
        super().__init__(message)
        self.labels = tuple(labels)


class _Slip(NamedTuple):
    row: int
    what: str
    label: str
    intended: str


def refuse_misspellings(listing: Listing, meant: Collection[str]) -> None:
    keys = {label_key(label) for label in meant}
    slips = [slip for slip in _slips(listing) if not keys & {label_key(slip.label), label_key(slip.intended)}]
    if not slips:
        return
    first, *more = sorted(slips)
    others = [f"{quoted(slip.label)} for {quoted(slip.intended)} (row {slip.row})" for slip in more]
    raise Misspelling(
        f"Row {first.row}: the {first.what} {quoted(first.label)} looks like a misspelling of "
        f"{quoted(first.intended)}{f'; so does {abridged(others, 4, counted=True)}' if more else ''}. "
        "Correct it, or say that it is meant.",
        list(dict.fromkeys(slip.label for slip in (first, *more))),
    )


def _slips(listing: Listing) -> Iterator[_Slip]:
    """The rarer of two labels that look alike, unless the table shows that they are two things.

    It shows so where both have whole sets of probabilities that could not be merged: two states under
    one action, or two actions in one state. Counts and logs can only show it by using both often.
    """
    states = (listing.state, listing.next_state)
    for what, labels, uses, beside in (
        ("state", listing.state_labels, states, listing.action),
        ("action", listing.action_labels, (listing.action,), listing.state),
    ):
        if not (pairs := list(_lookalikes(labels))):
            continue
        count = np.bincount(np.concatenate(uses), minlength=len(labels))
        own_rows = np.bincount(uses[0], minlength=len(labels))
        first_row = np.full(len(labels), listing.row.max())
        for use in uses:
            np.minimum.at(first_row, use, listing.row)
        whole = listing.total > 0.5 + ROW_SUM_TOLERANCE
        settings = defaultdict(set)
        for label, *setting in np.column_stack([uses[0], beside, listing.occasion])[whole].tolist():
            settings[label].add(tuple(setting))
        for pair in pairs:
            rare, common = sorted(pair, key=lambda label: (own_rows[label] > 0, count[label], -label))
            if listing.form in (Form.COUNTS, Form.LOG):
                distinct = _RARER * count[rare] > count[common]
            else:
                distinct = bool(settings[rare] & settings[common])
            if not distinct:
                yield _Slip(int(first_row[rare]), what, str(labels[rare]), str(labels[common]))


def _lookalikes(labels: Labels) -> Iterator[tuple[int, int]]:
    """The pairs of labels, by index, that are one added, dropped, changed or moved letter apart, markup aside."""
    series = defaultdict(list)
    for index, text in enumerate(_MARKUP.sub("", str(label)) for label in labels):
        if len(text) <= _LONGEST:
            series[tuple(_MARKS.findall(text))].append((index, text.casefold()))
    sharing = defaultdict(set)
    for marks, members in series.items():
        for index, text in members if len(members) > 1 else ():
            cuts = range(len(text)) if len(text) >= _SHORTEST else ()
            for shortened in (text, *(text[:cut] + text[cut + 1 :] for cut in cuts)):
                sharing[marks, shortened].add(index)
    near: dict[int, set[int]] = defaultdict(set)
    for group in sharing.values():
        for index in group:
            near[index].update(sorted(group)[: _FAMILY + 1] if len(group) > 1 else ())
    for index, others in near.items():
        for other in others:
            family = max(len(others), len(near[other])) > _FAMILY
            too_short = max(len(str(labels[index])), len(str(labels[other]))) < _SHORTEST
            if index < other and not family and not too_short:
                yield index, other
