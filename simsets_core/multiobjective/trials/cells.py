"""A trial's columns as labels, numbers and categories."""

from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np

from simsets_core.checks import MAX_REWARD, Flags, Floats, InputError
from simsets_core.tables import Column, label_key
from simsets_core.text import quoted

MAX_CATEGORIES = 12


def labels_in(column: Column, offered: Collection[str] = ()) -> np.ndarray:
    """Each label in its commonest spelling, and "" where there is none. `offered` are labels that are meant."""
    spellings: dict[str, str] = {}
    for label, _ in Counter(column.labels).most_common():
        spellings.setdefault(label_key(label), label)
    # "None" and "-" mark a gap in a column of numbers, but here they may well be treatments.
    meant = set(map(label_key, offered)) or ({"none", "-"} if "+" in spellings else {"none"})
    keys = {label: label_key(label) for label in set(column.labels)}
    cells = zip(map(keys.__getitem__, column.labels), column.missing, strict=True)
    return np.array(["" if gap and key not in meant else spellings[key] for key, gap in cells], object)


def holding(column: Column, values: Iterable[str]) -> Flags:
    """The rows with one of `values`, in any spelling. "" stands for an empty cell."""
    keys = set(map(label_key, values))
    labels = labels_in(column, {"none", *keys} - {""})
    wanted = {label for label in set(labels) if label_key(label) in keys}
    return np.array([label in wanted for label in labels])


def numbers_in(column: Column, needed: Flags, hint: str = "") -> Floats:
    """NaN where a value is missing. Text is refused in the rows that are needed, and `hint` then added."""
    values, faults = column.parse_numbers()
    for position, words in faults.items():
        if needed[position]:
            raise column.error(position, words + hint)
    for position in np.flatnonzero(needed & (np.abs(values) > MAX_REWARD)).tolist():
        raise column.error(position, "is too large; use larger units")
    return values


def term_in(column: Column, needed: Flags, is_category: bool) -> np.ndarray:
    """Numbers or, for a column that is said to hold categories or has words only, labels."""
    if not is_category:
        texts = {text for text, wanted in zip(column.text, needed, strict=True) if wanted}
        # "5 mg" and "1.234" may be amounts, so that they are categories has to be said.
        numeric = any(text.lstrip("+-−<>≤≥~$€£(., ")[:1].isdigit() for text in texts)
        if numeric or np.array(column.missing)[needed].all():
            return numbers_in(column, needed, ", or name the column under categories")
    labels = labels_in(column)
    if (count := len(set(labels[needed]) - {""})) > MAX_CATEGORIES:
        raise InputError(
            f"Column {quoted(column.heading)} has {count:,} categories, and the limit is {MAX_CATEGORIES}. "
            "Pool the rare ones, or leave it out of the terms."
        )
    return labels


def is_empty(values: np.ndarray) -> Flags:
    """Of labels or numbers."""
    return values == "" if values.dtype == object else np.isnan(values)
