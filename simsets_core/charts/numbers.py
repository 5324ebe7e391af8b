"""Numbers as a chart writes them: plain digits and a true minus, never 2.8e+02 or a rounded-off 0."""

import math
from collections.abc import Callable

import numpy as np

from simsets_core.checks import Floats


def _decimals(size: float) -> int:
    """Enough for two significant digits."""
    return max(0, 1 - math.floor(math.log10(size))) if 0 < size < math.inf else 0


def amount(value: float) -> str:
    """`value` to two significant digits, or to a whole number if it has more."""
    written = f"{value:,.{_decimals(abs(value))}f}".replace("-", "−")
    return written.rstrip("0").rstrip(".") if "." in written else written


def signed_to(half_widths: Floats, differences: Floats) -> Callable[[float], str]:
    """Writes differences with their sign, to the digits that the `half_widths` can tell; or, if those are 0, that a
    typical one of the `differences` needs."""
    sizes = half_widths[np.isfinite(half_widths) & (half_widths > 0)]
    if not sizes.size:
        sizes = np.abs(differences[differences != 0]) / 10
    form = f"+,.{min(_decimals(np.median(sizes)), 12) if sizes.size else 0}f"
    return lambda value: format(value, form).replace("-", "−").replace("inf", "∞")
