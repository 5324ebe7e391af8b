"""Calling a user's simulator, and naming what is wrong with its answers."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simsets_core import checks
from simsets_core.checks import Floats, InputError, Ints

# Two sets of uniforms do not give the same results by chance if this many differ from their median.
_ENOUGH_VARIETY = 16


class StepCall(NamedTuple):
    """One epoch, state and action of a simulator."""

    name: str
    simulate: Callable[[Floats], Any]
    n_states: int
    source: str
    """What the user's function must take its randomness from."""

    def __call__(self, omega: Floats) -> tuple[Ints, Floats]:
        """Next states and rewards, checked in all but the rewards' size."""
        try:
            output = self.simulate(omega)
        except Exception as error:
            hint = " omega is an array: use np.where in place of if, or SimulatorMDP.from_step for one draw at a time."
            error.add_note(f"In {self.name}.{hint if self.source == 'omega' else ''}")
            raise
        if not isinstance(output, tuple | list) or len(output) != 2:
            raise InputError(f"{self.name} must return a pair (next_states, rewards).")
        next_states, rewards = np.asarray(output[0]), np.asarray(output[1])
        for part, array in (("next states", next_states), ("rewards", rewards)):
            if array.shape != omega.shape or array.dtype.kind not in "biuf":
                raise InputError(
                    f"{self.name} returned {part} of shape {array.shape} and type {array.dtype}; return a number "
                    f"for each entry of omega, shape {omega.shape}. For a constant, use np.full(omega.shape, value)."
                )
        return self._checked_states(next_states), rewards

    def _checked_states(self, states: np.ndarray) -> Ints:
        if states.dtype.kind == "f":
            states = checks.index_array(
                f"{self.name} returned a bad state: next_states", states, checks.MAX_CELLS
            )
        states = states.astype(np.intp, copy=False)
        # As unsigned numbers, negative states are huge, so one pass checks both ends.
        unsigned = states.view(np.uintp)
        if unsigned.max() >= self.n_states:
            raise InputError(
                f"{self.name} returned the next state {states[unsigned.argmax()]}, out of range; "
                f"states go from 0 to {self.n_states - 1}."
            )
        return states

    def check_rewards(self, rewards: Floats) -> None:
        if not np.abs(rewards).max() <= checks.MAX_REWARD:
            raise InputError(
                f"{self.name} returned the reward {rewards[np.abs(rewards).argmax()]}; "
                f"return numbers within ±{checks.MAX_REWARD:g}, and no NaN."
            )

    def check_randomness(self, rng: np.random.Generator, size: int) -> None:
        """Refuse a simulator with randomness of its own, be it fresh in each call or seeded alike in each."""
        omega, other_omega = rng.random((2, size))
        first, again, other = (np.array(self(each), float) for each in (omega.copy(), omega, other_omega))
        self.check_rewards(first[1])
        if not np.allclose(first, again, rtol=1e-9, atol=0):
            fault = f"different results for the same {self.source}, so no run could be repeated"
        elif np.array_equal(first, other) and _variety(first) >= _ENOUGH_VARIETY:
            fault = f"the same varied results for another {self.source}, so every batch would be alike"
        else:
            return
        raise InputError(f"{self.name} gave {fault}. Take all randomness from {self.source}.")


def _variety(results: Floats) -> int:
    return int((results != np.median(results, axis=1, keepdims=True)).sum(axis=1).max())
