"""Argument checks and the library's limits. Each refusal names the argument and the mend."""

import math
import numbers
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Progress = Callable[[float], object]
"""Called with the fraction done, from 0 to 1."""

MAX_BATCHES = 100_000
MAX_BATCH_SIZE = 10**9
MAX_HORIZON = 100_000
MAX_CELLS = 50_000_000
MAX_RUN_BYTES = 4 * 10**9
# Squares of squares of values are summed, and must stay finite.
MAX_REWARD = 1e50
REWARD_TOO_LARGE = f"holds {{:g}}; use numbers within ±{MAX_REWARD:g}"
# Wide enough for float32 rows and for thirds typed to six digits.
ROW_SUM_TOLERANCE = 1e-5


class InputError(ValueError):
    """The user's mistake, with its mend. Any other exception is a fault of ours."""


def _is_number(value: object) -> bool:
    return type(value) in (int, float) or (isinstance(value, numbers.Real) and not isinstance(value, bool))


def _shown(value: Any) -> str:
    return f"{value:,.12g}" if _is_number(value) and abs(value) < 1e300 else repr(value)


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if not (_is_number(value) and low <= value <= high and value == int(value)):
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {_shown(value)}.")
    return int(value)


def batches(value: Any) -> int:
    return whole_number("batches (B)", value, 2, MAX_BATCHES)


def batch_size(value: Any) -> int:
    return whole_number("batch_size (K)", value, 2, MAX_BATCH_SIZE)


def number(name: str, value: Any, low: float, high: float = math.inf) -> float:
    if not (_is_number(value) and low <= value <= high and math.isfinite(value)):
        span = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
        raise InputError(f"{name} must be a number {span}, not {_shown(value)}.")
    return float(value)


def positive(name: str, value: Any, below: float = math.inf) -> float:
    if not (_is_number(value) and 0 < value < below):
        span = "above 0" + (f" and below {below:g}" if below < math.inf else "")
        raise InputError(f"{name} must be a number {span}, not {_shown(value)}.")
    return float(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
    return value


def float_array(name: str, values: Any) -> Floats:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a dense, rectangular array of numbers.") from error


def first_index(flags: Flags | np.bool_) -> list[int]:
    return [int(index) for index in np.unravel_index(flags.argmax(), flags.shape)]


def index_array(name: str, values: Any, count: int) -> Ints:
    """Whole numbers from 0 to `count` - 1."""
    whole = isinstance(values, np.ndarray) and values.dtype.kind == "i"
    if whole and values.min(initial=0) >= 0 and values.max(initial=0) < count:
        return values.astype(np.intp)
    try:
        array = float_array(name, values)
    except InputError as error:
        raise InputError(f"{name} must be a rectangular array of indices from 0, not of labels.") from error
    wrong = ~((array >= 0) & (array < count) & (array == np.floor(array)))
    if wrong.any():
        at = first_index(wrong)
        raise InputError(f"{name}{at} is {array[*at]:g}; use a whole number from 0 to {count - 1}.")
    return array.astype(np.intp)


def rewards(name: str, values: Floats) -> Floats:
    if not (good := np.abs(values) <= MAX_REWARD).all():
        at = first_index(~good)
        raise InputError(f"{name}{at} is {values[*at]}; use a number within ±{MAX_REWARD:g}.")
    return values


def memory(what: str, needed: int, mend: str) -> None:
    """Refuse work that would hold more than the limit; `needed` is in bytes."""
    if needed > MAX_RUN_BYTES:
        raise InputError(
            f"{what} would need {needed / 1e9:,.1f} GB of memory, and the limit is {MAX_RUN_BYTES / 1e9:g} GB. {mend}"
        )


def seed(rng: Any) -> int:
    """The root of a job's random streams, from a seed or a NumPy Generator."""
    try:
        return int(np.random.default_rng(rng).integers(2**63))
    except (TypeError, ValueError) as error:
        raise InputError(f"rng must be a seed of 0 or more, or a NumPy Generator, not {rng!r}.") from error


def distributions(name: str, chances: Floats, *, or_zeros: bool = False) -> Floats:
    """`chances`, scaled so that each row along the last axis sums to exactly 1, provided that it nearly does."""
    if (wrong := ~(chances >= 0)).any():
        at = first_index(wrong)
        raise InputError(f"{name}{at} is {chances[*at]:g}; use a probability.")
    total = chances.sum(axis=-1)
    if or_zeros:
        total[total == 0] = 1
    if (wrong := abs(total - 1) > ROW_SUM_TOLERANCE).any():
        at = first_index(wrong)
        raise InputError(f"{name}{at or ''} sums to {total[*at]:.7g}; make it sum to 1.")
    return chances / total[..., None]


def check_shape(name: str, array: NDArray[Any], **shapes: tuple[int, ...]) -> None:
    """`shapes` are keyed by their axes, as in `TSA=(10, 4, 21)`."""
    if array.shape not in shapes.values():
        wanted = " or ".join(f"[{', '.join(axes)}] = {shape}" for axes, shape in shapes.items())
        raise InputError(f"{name} has shape {array.shape}; it must be {wanted}.")
