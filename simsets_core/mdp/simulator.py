"""A model known only through a function that simulates one step."""

from collections.abc import Callable, Iterable
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from simsets_core.checks import Floats, InputError, Ints
from simsets_core.mdp.labels import Labels
from simsets_core.mdp.model import MDP
from simsets_core.text import abridged

Step = Callable[[int, int, int, Floats], tuple[ArrayLike, ArrayLike]]
PlainStep = Callable[[Any, Any, np.random.Generator], tuple[Any, float]]
Terminal = Callable[[int, Floats], ArrayLike]


class SimulatorMDP(MDP):
    """A finite-horizon Markov decision process given by its transition and reward functions.

    step(t, state, action, omega) -> (next_states, rewards): `omega` is a 1-D array of uniforms, and
        both results have its shape. All randomness must come from `omega`; a step with any of its own is
        refused. States and actions are indices, and `t` counts from 0.
    n_states, n_actions: S and A. state_labels, action_labels and discount: as in FiniteMDP.
    horizon: a number of epochs; a simulator cannot do without one.
    terminal: [S], or a function terminal(state, omega) -> rewards, estimated by its sample mean.
    allowed: bool [S, A] or [T, S, A]. Only allowed actions are simulated.
    """

    random_source = "omega"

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
        self.require_horizon("A SimulatorMDP")
        if not callable(step):
            raise InputError(
                "step must be a function step(t, state, action, omega) -> (next_states, rewards)."
            )
        self.step = step
        self.terminal: Floats | Terminal = terminal if callable(terminal) else self.checked_terminal(terminal)
        self.allowed = self.checked_actions(
            "allowed", np.ones(self.shape[1:], bool) if allowed is None else allowed
        )

    @property
    def is_one_at_a_time(self) -> bool:
        """Whether each draw is a call of the user's function, as after `from_step`."""
        return isinstance(self.step, _OneAtATime)

    @classmethod
    def from_step(
        cls,
        step: PlainStep,
        states: int | Labels,
        actions: int | Labels,
        horizon: int,
        discount: float = 1.0,
        terminal: ArrayLike | None = None,
        allowed: ArrayLike | None = None,
    ) -> Self:
        """A model from a function that takes one transition at a time.

        step(state, action, rng) -> (next_state, reward): all randomness must come from `rng`, a NumPy Generator.
        states, actions: their labels, which are what `step` gets and gives; or how many there are, from 0.
        terminal: [S], the value of each state after the last epoch.
        allowed: bool [S, A] or [T, S, A].

        By default it is simulated with 30 batches of 100 draws.
        """
        if not callable(step):
            raise InputError("step must be a function step(state, action, rng) -> (next_state, reward).")
        (n_states, state_labels), (n_actions, action_labels) = _counted(states), _counted(actions)
        labels = {"state_labels": state_labels, "action_labels": action_labels}
        mdp = cls(cast(Step, step), n_states, n_actions, horizon, discount, terminal, allowed, **labels)
        mdp.step, mdp.random_source = _OneAtATime(step, mdp.state_labels, mdp.action_labels), "rng"
        return mdp


def _counted(given: Any) -> tuple[Any, Labels | None]:
    if not isinstance(given, Iterable) or isinstance(given, str):
        return given, None
    labels = tuple(given)
    return len(labels), labels


class _OneAtATime:
    """A plain step as a `Step`. Each uniform seeds one transition, so that actions can share their draws."""

    def __init__(self, step: PlainStep, states: Labels, actions: Labels) -> None:
        self.step, self.states, self.actions = step, states, actions
        self.index = {label: index for index, label in enumerate(states)}

    def __call__(self, t: int, state: int, action: int, omega: Floats) -> tuple[Ints, Floats]:
        bits = np.random.PCG64(0)
        step, rng, setting = self.step, np.random.Generator(bits), bits.state
        counter, at = setting["state"], (self.states[state], self.actions[action])
        next_states, rewards = [], []
        for seed in (omega * 2**53).astype(np.uint64).tolist():
            counter["state"] = seed
            bits.state = setting
            result = step(*at, rng)
            try:
                next_state, reward = result
                next_states.append(self.index[next_state])
                rewards.append(float(reward))
            except (KeyError, TypeError, ValueError) as error:
                raise InputError(
                    f"step({at[0]!r}, {at[1]!r}, rng) returned {result!r}. Return a pair (next_state, reward): "
                    f"one of the states ({abridged(map(repr, self.states), 6)}) and a number."
                ) from error
        return np.array(next_states), np.array(rewards)
