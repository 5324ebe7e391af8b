"""Published models in the forms that the exact and uncertain tests need."""

from functools import cache
from importlib.metadata import distribution

import gymnasium
import numpy as np


@cache
def icu_arrays():
    """icu-sepsis: transitions and rewards [S, A, S], the start [S] and the clinicians' policy [S, A]."""
    path = next(file for file in distribution("icu-sepsis").files if file.name == "dynamics.npz").locate()
    with np.load(path) as arrays:
        return tuple(arrays[name] for name in ("tx_mat", "r_mat", "d_0", "expert_policy"))


def toy_text(name):
    return gymnasium.make(max(key for key in gymnasium.registry if key.startswith(f"{name}-v"))).unwrapped
