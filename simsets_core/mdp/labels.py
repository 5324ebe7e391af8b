"""States and actions by the names that the user gave them."""

import difflib
import numbers
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.text import abridged, quoted

Labels = Sequence[Hashable]


def checked_labels(name: str, labels: Labels | None, count: int) -> Labels:
    if labels is None:
        return range(count)
    labels = tuple(labels)
    if not {str}.issuperset(map(type, labels)):
        labels = tuple(label.item() if isinstance(label, np.generic) else label for label in labels)
    if len(labels) != count or len(set(labels)) != count:
        raise InputError(
            f"{name} must hold {count} different labels, not {len(set(labels))} in {len(labels)}."
        )
    return labels


class LabelIndex:
    """Finds a state or an action, as `noun` says, among its labels."""

    def __init__(self, noun: str, labels: Labels) -> None:
        self.noun, self.labels = noun, labels

    @cached_property
    def _places(self) -> dict[Hashable, int]:
        as_text: dict[Hashable, int] = {str(label): at for at, label in enumerate(self.labels)}
        return as_text | {label: at for at, label in enumerate(self.labels)}

    @cached_property
    def _numbered(self) -> bool:
        return any(isinstance(label, numbers.Real) for label in self.labels)

    def index(self, given: Any) -> int:
        """A number is an index, and anything else a label. The label 10 can be given as "10"."""
        if isinstance(given, numbers.Real):
            return checks.whole_number(self.noun, given, 0, len(self.labels) - 1)
        return self.by_label(given)

    def by_label(self, given: Any) -> int:
        """As `index`, but where labels are numbers, a number is a label."""
        if isinstance(given, numbers.Real) and not self._numbered:
            return self.index(given)
        if isinstance(given, Hashable) and given in self._places:
            return self._places[given]
        texts = [str(label) for label in self.labels]
        close = difflib.get_close_matches(str(given), texts, 1)
        mend = f"Did you mean {quoted(close[0])}?" if close else f"Use {abridged(map(quoted, texts), 6)}."
        raise InputError(f"The model has no {self.noun} {quoted(str(given))}. {mend}")
