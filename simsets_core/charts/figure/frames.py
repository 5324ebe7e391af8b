"""The numbers behind a figure: its sets at each number of batches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from simsets_core.checks import Flags, Floats, Ints
from simsets_core.sets.comparisons import DEFAULT_ALPHA, sets_by_batches
from simsets_core.sets.result import (
    AS_GOOD,
    CONTROL,
    HIGHER,
    LOWER,
    NOT_ALLOWED,
    TOO_CLOSE,
    VERDICTS,
    ActionSets,
)
from simsets_core.sets.simulation import Run

_CELLS = ("verdict", "difference", "half_width", "exact")


@dataclass(frozen=True, eq=False)
class Frames:
    """N frames of C columns (epochs, or states where there is no horizon) and A rows (actions)."""

    kind: str
    margin: float
    verdict: Ints
    """[N, C, A], indices in VERDICTS."""
    difference: Floats
    """[N, C, A]."""
    half_width: Floats
    """[N, C, A]."""
    exact: Floats
    """The exact differences, [C, A]; NaN where unknown."""
    batches: Ints
    """[N]; empty for sets that come from no run, which have one frame."""
    resolution: Floats
    """The largest half-width of the first comparison, for each of `batches`."""
    chosen: int = 0
    """The frame of the run's own B."""

    @classmethod
    def of(
        cls,
        sets: ActionSets,
        run: Run | None,
        state: int | None,
        *,
        alpha: float = DEFAULT_ALPHA,
        quantile: str = "calibrated",
        scale: float = 1,
    ) -> Self:
        """One `state`'s epochs or, for None, every state of a model with no horizon.

        `alpha` and `quantile` are those of `sets`. Differences are multiplied by `scale`.
        """
        at = (..., 0, slice(None), slice(None)) if state is None else (..., state, slice(None))
        batches, resolution, chosen = np.empty(0, int), np.empty(0), 0
        cells: list[Any]
        if run is None:
            cells = [array[at][None] for array in (sets.verdict, sets.difference, sets.half_width)]
        else:
            stages = sets_by_batches(run, state, alpha=alpha, quantile=quantile, margin=sets.margin)
            cells = [stages.verdict, stages.difference, stages.half_width]
            cells = [array[at] for array in cells] if state is None else cells
            batches, resolution = stages.batches, stages.largest_half_width
            chosen = batches.tolist().index(run.batches)
        verdict, difference, half_width = cells
        return cls(
            sets.kind,
            scale * sets.margin,
            verdict,
            scale * difference,
            scale * half_width,
            scale * sets.exact_difference[at],
            batches,
            scale * resolution,
            chosen,
        )

    def take(self, columns: Ints | slice, rows: Ints) -> Self:
        """Only these columns and rows, in this order."""
        return replace(self, **{name: getattr(self, name)[..., columns, :][..., rows] for name in _CELLS})

    def beside(self, others: Sequence[Self]) -> Self:
        """With the columns of `others`, of the same rows and batches, and the largest resolution of any."""
        parts = [self, *others]
        cells: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts], axis=-2) for name in _CELLS
        }
        return replace(self, resolution=np.max([part.resolution for part in parts], axis=0), **cells)

    def judged(self, *verdicts: str) -> Flags:
        """[C, A], true where the chosen frame's verdict is one of `verdicts`."""
        return np.isin(self.verdict[self.chosen], [VERDICTS.index(name) for name in verdicts])

    @property
    def allowed(self) -> Flags:
        """[C, A]."""
        return ~self.judged(NOT_ALLOWED)

    @property
    def members(self) -> Flags:
        """[C, A]."""
        return self.judged(CONTROL, AS_GOOD, TOO_CLOSE)

    @property
    def largest_gap(self) -> float:
        """The largest difference outside the chosen frame's sets."""
        return float(np.abs(self.difference[self.chosen][self.judged(HIGHER, LOWER)]).max(initial=0))

    def rows_to_show(self, most: int, always: Sequence[int] = ()) -> Flags:
        """[A], true for at most `most` rows that are ever allowed or in `always`.

        `always`, the control's and the highest come first; then members of a set; then the higher of the rest.
        """
        highest = np.nan_to_num(self.difference[self.chosen], nan=-np.inf).max(axis=0)
        asked = np.isin(np.arange(highest.size), always)
        leading = asked | self.judged(CONTROL).any(axis=0)
        leading[highest.argmax()] = True
        ranked = np.lexsort((-highest, ~self.members.any(axis=0), ~leading))
        wanted = asked | self.allowed.any(axis=0)
        return np.isin(np.arange(highest.size), ranked[wanted[ranked]][:most])
