"""Solving v = r + M v to rounding, for a sparse M, in memory that follows its entries."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from simsets_core.checks import Floats, InputError

# Up to these numbers of states, even factors that fill in completely are cheap: for one r, and for many.
_FACTORED_FOR_ONE = 250
_FACTORED_FOR_MANY = 2_000
_BAND = 16
_STEPS = 160
_ROUNDS = 12
# Thin factors gain nothing from SuperLU's dense blocks.
_THIN: dict[str, Any] = {"relax": 1, "panel_size": 1}
# Each equation must hold to this share of the sizes of its own terms.
ROUNDING = 1e-14


class Totals:
    """(I - M)⁻¹: the total r that is gathered from each state, when M [S, S] holds the discounted chances.

    A model that mixes quickly has dense factors, but iteration solves it in a few steps. One that mixes slowly
    has sparse factors. So iteration goes first, and factors of bounded size help it if it stalls.
    `block` says that M is made of independent models with that many states each.
    """

    def __init__(self, matrix: sparse.csr_array, block: int | None = None, *, stalled: bool = False) -> None:
        self.matrix, self.block, self.stalled = matrix, block or matrix.shape[0], stalled

    def __call__(
        self,
        rhs: Floats,
        guess: Floats | None = None,
        precision: float = ROUNDING,
        slack: Floats | None = None,
    ) -> Floats:
        """`rhs` is [S] or [S, B], and so is the result. A `guess` [S] only saves time.

        Each equation holds to a share `precision` of its terms, or else to its `slack` [S].
        """
        if rhs.ndim == 2:
            if self.block <= _FACTORED_FOR_MANY or self._is_banded or _is_narrow(self.matrix):
                return self._factors.solve(rhs)
            columns = np.ascontiguousarray(rhs.T)
            return np.stack([self(column, precision=precision) for column in columns], axis=1)
        size = np.abs(rhs)
        if not size.any():
            return np.zeros(rhs.shape)
        size += size[size > 0].min()
        total = np.zeros(rhs.shape) if guess is None else guess
        for _ in range(_ROUNDS):
            # Equations are judged one by one, so that a huge value in one state hides no error in another.
            residual = rhs + self.matrix @ total - total
            for_later = precision * (self.matrix @ np.abs(total)) if slack is None else slack
            tolerance = precision * (size + np.abs(total)) + for_later
            excess = float((np.abs(residual) / tolerance).max())
            if excess <= 1:
                return total
            residual[np.abs(residual) < 0.1 * tolerance] = 0
            total = total + self._correction(residual, max(0.1 / excess, 1e-13))
        raise InputError(_TOO_SLOW)

    def _correction(self, residual: Floats, reduction: float) -> Floats:
        if self.block <= _FACTORED_FOR_ONE or (self.block == residual.size and self._is_banded):
            return self._factors.solve(residual)
        scale = np.abs(residual).max()
        target, system = residual / scale, self._operator(lambda v: v - self.matrix @ v)
        with np.errstate(all="ignore"):
            if not self.stalled:
                step, _ = linalg.bicgstab(system, target, rtol=reduction, maxiter=_STEPS)
                if np.abs(system @ step - target).max() < max(1e-3, 10 * reduction):
                    return scale * step
                self.stalled = True
            return (
                scale
                * linalg.lgmres(system, target, rtol=max(reduction, 1e-8), maxiter=10, M=self._helper)[0]
            )

    @cached_property
    def _is_banded(self) -> bool:
        """Whether steps lead to states with nearby numbers, or to a few others. Factors are then the quickest way."""
        rows = np.arange(self.matrix.shape[0], dtype=np.int32).repeat(np.diff(self.matrix.indptr))
        is_far_target = np.zeros(self.matrix.shape[0], bool)
        is_far_target[self.matrix.indices[np.abs(self.matrix.indices - rows) > _BAND]] = True
        return bool(is_far_target.sum() <= _BAND)

    def _operator(self, apply: Any) -> Any:
        return linalg.LinearOperator(self.matrix.shape, apply, dtype=float)

    def _system(self) -> Any:
        return (sparse.eye_array(self.matrix.shape[0], format="csr") - self.matrix).tocsc()

    @cached_property
    def _factors(self) -> Any:
        try:
            # The diagonal dominates, so no pivoting is needed, and none mixes one state's equation into another's.
            return linalg.splu(self._system(), diag_pivot_thresh=0, **_THIN if self._is_banded else {})
        except RuntimeError as error:
            raise InputError(_TOO_SLOW) from error

    @cached_property
    def _helper(self) -> Any:
        try:
            factors = linalg.spilu(self._system(), drop_tol=1e-9, fill_factor=30, diag_pivot_thresh=0)
        except RuntimeError as error:
            raise InputError(_TOO_SLOW) from error
        return self._operator(factors.solve)


def _is_narrow(matrix: sparse.csr_array) -> bool:
    """Whether its factors cost no more than dense ones of _FACTORED_FOR_MANY states, as in a queue or a grid.

    They fill in no further than the band that an order of the states gives. Hubs, such as an end, go last.
    """
    links = (matrix + matrix.T).tocsr()
    is_hub = np.diff(links.indptr) > np.sqrt(links.shape[0])
    links = links[~is_hub][:, ~is_hub]
    if not links.nnz:
        return bool(is_hub.sum() <= _FACTORED_FOR_MANY)
    place = np.argsort(csgraph.reverse_cuthill_mckee(links, symmetric_mode=True))
    row, column = links.tocoo().coords
    width = np.zeros(place.size)
    np.maximum.at(width, row, (place[row] - place[column]).astype(float))
    return bool(((width + is_hub.sum()) ** 2).sum() + is_hub.sum() ** 3 / 3 <= _FACTORED_FOR_MANY**3 / 3)


_TOO_SLOW = (
    "The model takes too long to end for its values to be computed. Give a lower discount, or a horizon."
)
