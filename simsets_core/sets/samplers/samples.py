"""What a sampler is given and what it must leave behind."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from simsets_core.checks import Flags, Floats, Ints
from simsets_core.sets.families import Families

ParallelMap = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]
"""Like `map`, perhaps over several cores."""

# What a random stream is for.
MAIN, PILOT, UNSEEN, PROBE = range(4)


class Draws(NamedTuple):
    """How much to draw, and from which random streams."""

    batches: int
    """The batches that estimates rest on. Any further ones serve only the convergence curve."""
    drawn: int
    batch_size: int
    seed: int
    purpose: int = MAIN
    common: bool = False
    """Whether a state's actions share their uniforms."""

    def stream(self, *name: int) -> np.random.Generator:
        """A stream for one piece of work. It is the same for any number of workers or batches."""
        return np.random.Generator(np.random.SFC64([self.seed, self.purpose, *name]))


class Samples(NamedTuple):
    """Batch moments of r + γ V(s'), a row for each allowed (epoch, state, action) in that order.

    Batch means are kept as offsets from a value that was drawn, so that constant draws give exact zeros.
    With common draws, `least_variance` and `variances` are those of the difference from the control.
    """

    origin: Floats
    least_variance: Floats
    """Of one draw, whatever the batches show: the exact one, or a simulator's with room for what it missed."""
    unseen_variance: Floats
    """The part of one draw's variance that the batches do not show, where that is much."""
    constant: Flags
    fragile: Flags
    """A simulator's rows whose variance rests on a few draws."""
    offsets: Floats
    variances: Floats
    inherited: Floats
    """The part of each batch's error that comes from the estimated V."""

    @classmethod
    def zeros(cls, rows: int, batches: int) -> "Samples":
        return cls._make([*np.zeros((3, rows)), *np.zeros((2, rows), bool), *np.zeros((3, rows, batches))])

    def take(self, rows: slice | Ints, batches: int | None = None) -> "Samples":
        return Samples._make([array[rows] if array.ndim == 1 else array[rows, :batches] for array in self])

    def means(self, batches: int) -> Floats:
        return self.origin + self.offsets[:, :batches].sum(axis=1) / batches

    def rebased(self, old: int, new: int) -> "Samples":
        """With the next epoch's values estimated from the first `new` batches in place of the first `old`."""
        shift = self.inherited[:, :new].sum(axis=1) / new - self.inherited[:, :old].sum(axis=1) / old
        return self._replace(origin=self.origin + shift)


class StateValues(NamedTuple):
    """An epoch's estimated values [S], each batch's error in them [S, B], and which are fragile [S]."""

    value: Floats
    error: Floats
    fragile: Flags

    @classmethod
    def exact(cls, value: Floats, batches: int) -> "StateValues":
        return cls(value, np.zeros((value.size, batches)), np.zeros(value.size, bool))

    @classmethod
    def of_controls(cls, samples: Samples, families: Families, t: int, draws: Draws) -> "StateValues":
        """From the rows of epoch `t`."""
        controls = samples.take(families.taken)
        value = controls.means(draws.batches)
        error = controls.offsets + controls.inherited - (value - controls.origin)[:, None]
        if (short := controls.unseen_variance.nonzero()[0]).size:
            # A rare outcome that the draws missed leaves an error in `value` that no batch shows. Noise of the
            # missing variance carries it to earlier epochs' intervals; no estimate is touched.
            noise = draws._replace(purpose=UNSEEN).stream(t).standard_normal((draws.drawn, short.size)).T
            error[short] += noise * np.sqrt(controls.unseen_variance[short] / draws.batch_size)[:, None]
        return cls(families.mixed(value), families.mixed(error), families.mixed(controls.fragile) > 0)


class Moves(NamedTuple):
    """One epoch's transitions, each once, sorted by `pair` (state × A + action) and then by next state."""

    pair: Ints
    next_state: Ints
    probability: Floats


class Sampler(Protocol):
    def terminal(self, draws: Draws) -> StateValues:
        """The values that follow the last epoch."""

    def fill(self, out: Samples, t: int, later: StateValues, draws: Draws, families: Families | None) -> None:
        """Write the moments of epoch `t`'s allowed pairs into `out`. A pilot has no controls, so no families."""

    def moves(self, t: int) -> Moves:
        """The known or observed transitions of the epoch that was last filled, `t`."""


def batch_moments(total: Floats, squares: Floats, batch_size: int) -> tuple[Floats, Floats]:
    """Mean and sample variance from a batch's sum and sum of squares."""
    mean = total / batch_size
    spread = squares - total * mean
    # What is left of equal draws is rounding, and the published quantile divides by it.
    spread *= spread > 1e-13 * squares
    spread /= batch_size - 1
    return mean, spread


def unseen_part(least_variance: Floats, seen_variance: Floats) -> Floats:
    """How far the draws fall short of a variance, where that is over a tenth of it."""
    unseen = least_variance - seen_variance
    return np.where(unseen > 0.1 * least_variance, unseen, 0)
