"""The names of states and actions: numbering them, and looking them up."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from simsets_core.checks import Ints
from simsets_core.mdp.labels import Labels
from simsets_core.tables.table import Column, label_key
from simsets_core.tables.writing import inert


def numbered(texts: list[str], key: Callable[[str], str] = label_key) -> tuple[Ints, Labels]:
    """Each text's index, and the labels. Whole numbers are put in order; others stay as they first appear."""
    keys = {text: key(text) for text in dict.fromkeys(texts)}
    labels: dict[str, str | int] = {}
    for text, text_key in keys.items():
        labels.setdefault(text_key, text)
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text_key) for text_key in labels):
        labels = {text_key: int(text_key) for text_key in sorted(labels, key=int)}
    index = {text_key: place for place, text_key in enumerate(labels)}
    return np.array([index[keys[text]] for text in texts]), list(labels.values())


def indices(texts: Sequence[str], labels: Labels) -> Ints:
    """Each text's place among `labels`, or -1. A text may carry the prefix that our own CSV files add."""
    exact = {text: index for index, label in enumerate(labels) for text in (inert(str(label)), str(label))}
    keys = [label_key(str(label)) for label in labels]
    alike = {key: index for index, key in enumerate(keys)} if len(set(keys)) == len(keys) else {}
    found = {text: exact.get(text, alike.get(label_key(text), -1)) for text in set(texts)}
    return np.array([found[text] for text in texts])


def known_indices(column: Column, labels: Labels, what: str) -> Ints:
    """Each cell's place among `labels`. `what` is "a state" or "an action", for the refusal."""
    found = indices(column.labels, labels)
    if (found < 0).any():
        raise column.error(int(found.argmin()), f"is not {what} of the model; check its spelling")
    return found
