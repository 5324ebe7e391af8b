"""A run's rows, grouped into the families that are compared together: the actions of one epoch and state."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from simsets_core.checks import Flags, Floats, Ints

# Working arrays of this size stay in the cache, and the allocator reuses them instead of asking for new pages.
_NUMBERS_AT_ONCE = 40_000


@dataclass(frozen=True, eq=False)
class Families:
    """Consecutive groups of rows, each with its control: one of its rows, or a mixture of them."""

    sizes: Ints
    weights: Floats
    """Each row's share in its family's control."""
    paired: bool = False
    """Whether a family's rows share their draws, so that their variances are those of the differences."""

    @classmethod
    def of(cls, allowed: Flags, weights: Floats, paired: bool = False) -> "Families":
        """From two arrays [..., A]."""
        return cls(allowed.sum(axis=-1).ravel(), weights[allowed], paired)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def taken(self) -> Ints:
        """The rows that have a share in a control."""
        return self.weights.nonzero()[0]

    @cached_property
    def comparisons(self) -> Ints:
        """How many intervals each family has."""
        return self.sizes - np.add.reduceat(self.weights == 1, self.starts)

    def to_rows(self, by_family: np.ndarray) -> np.ndarray:
        return by_family.repeat(self.sizes, axis=0)

    def mixed(self, by_taken: np.ndarray) -> Floats:
        """Each family's control, from the rows that are `taken`: [taken] or [taken, B]."""
        if self.taken.size == self.sizes.size:
            return by_taken
        return np.add.reduceat(
            (self.weights[self.taken] * by_taken.T).T, np.searchsorted(self.taken, self.starts)
        )

    def control(self, by_row: np.ndarray) -> Floats:
        """Each family's control, from [rows] or [rows, B]."""
        return self.mixed(by_row[self.taken])

    def below_control(self, by_row: Floats) -> Floats:
        """Control minus action."""
        contrast = self.to_rows(self.control(by_row))
        contrast -= by_row
        return contrast

    def involving(self, flags: Flags) -> Flags:
        """The comparisons in which the action or the control has a flagged row."""
        return (flags | self.to_rows(self.control(flags) > 0)) & (self.weights < 1)

    def contrast_variance(self, variance: Floats) -> Floats:
        """The variance of control minus action, from the rows' variances, [rows] or [rows, B]."""
        if self.paired:
            return variance
        weighted = (self.weights * variance.T).T
        return np.maximum(self.to_rows(self.control(weighted)) + variance - 2 * weighted, 0)

    def parts(self, batches: int) -> Iterator[tuple[slice, "Families"]]:
        """A few families at a time, and their rows."""
        if self.weights.size * batches <= _NUMBERS_AT_ONCE:
            yield slice(None), self
            return
        cuts = np.flatnonzero(np.diff(self.starts * batches // _NUMBERS_AT_ONCE, prepend=-1))
        bounds = np.append(self.starts, self.weights.size)
        for first, stop in pairwise([*cuts, self.sizes.size]):
            rows = slice(bounds[first], bounds[stop])
            yield rows, Families(self.sizes[first:stop], self.weights[rows], self.paired)
