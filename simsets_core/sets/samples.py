"""What a sampler is given and what it must leave behind."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from simsets_core.checks import Floats, Ints

Spread = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]
"""Like `map`, perhaps over several cores."""


class Future(NamedTuple):
    """The next epoch's estimated values [S], and each batch's error in them [S, B]."""

    value: Floats
    error: Floats


class Samples(NamedTuple):
    """Batch moments of r + γ V(s'), a row for each allowed (epoch, state, action) in that order.

    Batch means are kept as offsets from a value that was drawn, so that constant draws give exact zeros.
    """

    origin: Floats
    exact_variance: Floats
    """Of one draw; 0 where the model does not tell."""
    offsets: Floats
    variances: Floats
    inherited: Floats
    """The part of each batch's error that comes from the estimated V."""

    @classmethod
    def zeros(cls, rows: int, batches: int) -> "Samples":
        return cls(np.zeros(rows), np.zeros(rows), *np.zeros((3, rows, batches)))

    def take(self, rows: slice | Ints, batches: int | None = None) -> "Samples":
        origin, exact_variance, *by_batch = self
        return Samples(origin[rows], exact_variance[rows], *(array[rows, :batches] for array in by_batch))

    def means(self, batches: int) -> Floats:
        return self.origin + self.offsets[:, :batches].sum(axis=1) / batches

    def rebased(self, old: int, new: int) -> "Samples":
        """With the next epoch's values estimated from the first `new` batches in place of the first `old`."""
        shift = self.inherited[:, :new].sum(axis=1) / new - self.inherited[:, :old].sum(axis=1) / old
        return self._replace(origin=self.origin + shift)


class Draws(NamedTuple):
    """How much to draw, and from which random streams."""

    batches: int
    """The batches that estimates rest on. Any further ones serve only the convergence curve."""
    drawn: int
    batch_size: int
    key: tuple[int, ...]

    def stream(self, *name: int) -> np.random.Generator:
        """A stream for one piece of work. It is the same for any number of workers or batches."""
        return np.random.Generator(np.random.SFC64([*self.key, *name]))


class Sampler(Protocol):
    def terminal(self, draws: Draws) -> Future: ...

    def fill(self, out: Samples, t: int, future: Future, draws: Draws) -> None:
        """Write the moments of epoch `t`'s allowed pairs into `out`."""


def batch_moments(total: Floats, squares: Floats, batch_size: int) -> tuple[Floats, Floats]:
    """Mean and sample variance from a batch's sum and sum of squares."""
    mean = total / batch_size
    spread = squares - total * mean
    # What is left of equal draws is rounding, and the published quantile divides by it.
    spread *= spread > 1e-13 * squares
    spread /= batch_size - 1
    return mean, spread
