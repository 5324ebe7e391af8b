"""A model known only through a function that simulates one step."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from simsets_core.checks import Floats, InputError
from simsets_core.mdp.model import MDP, Labels

Step = Callable[[int, int, int, Floats], tuple[ArrayLike, ArrayLike]]
Terminal = Callable[[int, Floats], ArrayLike]


class SimulatorMDP(MDP):
    """A finite-horizon Markov decision process given by its transition and reward functions.

    step(t, state, action, omega) -> (next_states, rewards): `omega` is a 1-D array of uniforms, and
        both results have its shape. All randomness must come from `omega`.
    terminal: [S], or a function terminal(state, omega) -> rewards, estimated by its sample mean.
    allowed: bool [S, A] or [T, S, A]. Only allowed actions are simulated.
    """

    def __init__(
        self,
        step: Step,
        n_states: int,
        n_actions: int,
        horizon: int,
        discount: float = 1.0,
        terminal: ArrayLike | Terminal | None = None,
        allowed: ArrayLike | None = None,
        *,
        state_labels: Labels | None = None,
        action_labels: Labels | None = None,
    ) -> None:
        super().__init__(n_states, n_actions, horizon, discount, state_labels, action_labels)
        if not callable(step):
            raise InputError(
                "step must be a function step(t, state, action, omega) -> (next_states, rewards)."
            )
        self.step = step
        self.terminal: Floats | Terminal = (
            terminal if callable(terminal) else self._checked_terminal(terminal)
        )
        self.allowed = self.checked_actions(
            "allowed", np.ones(self.shape[1:], bool) if allowed is None else allowed
        )
