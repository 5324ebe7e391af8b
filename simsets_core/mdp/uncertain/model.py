"""A model whose transitions and rewards are known only as a distribution."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.mdp.exact import solve
from simsets_core.mdp.finite import (
    FiniteMDP,
    checked_epoch_rewards,
    checked_indices,
    counted,
    has_axis_of_time,
)
from simsets_core.mdp.labels import Labels
from simsets_core.mdp.model import MDP
from simsets_core.mdp.policies import Control, MixedPolicy, Policy, action_chances
from simsets_core.mdp.uncertain import draws as given_draws
from simsets_core.mdp.uncertain.counts import ENOUGH_STEPS, Posterior
from simsets_core.mdp.uncertain.draws import GivenDraws
from simsets_core.mdp.uncertain.evaluation import Chunk, one_ahead
from simsets_core.mdp.uncertain.logs import logged_steps
from simsets_core.mdp.uncertain.steps import Steps


class UncertainMDP(MDP):
    """A Markov decision process that is not known exactly, for `plausible_sets`. Build it with a `from_` method.

    n_draws: the number of draws that were given; None if they are made from counts.
    counts: [S, A], how often each action was seen in each state; None if draws were given.
    from_log_data: whether the steps were logged, so that their actions may not have been chosen at random.
    cut_off: the indices of the states where a log may only have stopped. Each is an end state in half of the draws.
    """

    source: GivenDraws | Posterior
    n_draws: int | None = None
    counts: Floats | None = None
    from_log_data = False
    cut_off: Ints = np.empty(0, np.intp)

    @classmethod
    def from_draws(
        cls,
        transitions: ArrayLike,
        rewards: ArrayLike,
        horizon: float,
        discount: float = 1.0,
        terminal: ArrayLike | None = None,
        allowed: ArrayLike | None = None,
        *,
        state_labels: Labels | None = None,
        action_labels: Labels | None = None,
    ) -> Self:
        """A model from D draws of its arrays, as in a probabilistic sensitivity analysis.

        transitions: [D, S, A, S] or [D, T, S, A, S].
        rewards: [D, S, A], [D, S, A, S], [D, T, S, A] or [D, T, S, A, S].
        terminal: [S] or [D, S].

        An array that is the same in every draw may have a first axis of length 1, which transitions [S, A, S] and
        rewards [S, A] can do without. The rest is as in `FiniteMDP`.
        """
        p, r = checks.float_array("transitions", transitions), checks.float_array("rewards", rewards)
        p, r = p[None] if p.ndim == 3 else p, r[None] if r.ndim == 2 else r
        if p.ndim not in (4, 5) or not p.size:
            raise InputError(f"transitions has shape {p.shape}; it must be [D, S, A, S] or [D, T, S, A, S].")
        if r.ndim < 3 or not r.size:
            raise InputError(f"rewards has shape {r.shape}; it needs a first axis of draws, as in [D, S, A].")
        model = cls(p.shape[-3], p.shape[-2], horizon, discount, state_labels, action_labels)
        model.check_transitions_shape("Each draw of transitions", p[0])
        return model._with_draws(given_draws.from_arrays(model, p, r, terminal), allowed)

    @classmethod
    def from_outcomes(
        cls,
        *,
        state: ArrayLike,
        action: ArrayLike,
        next_state: ArrayLike,
        probability: ArrayLike,
        reward: ArrayLike,
        epoch: ArrayLike | None = None,
        epoch_rewards: ArrayLike | None = None,
        n_states: int | None = None,
        n_actions: int | None = None,
        horizon: float,
        discount: float = 1.0,
        terminal: ArrayLike | None = None,
        allowed: ArrayLike | None = None,
        state_labels: Labels | None = None,
        action_labels: Labels | None = None,
    ) -> Self:
        """As `FiniteMDP.from_outcomes`, for D draws of its N outcomes.

        `probability` and `reward` are each [D, N], or [N] if every draw is alike. `terminal` is [S] or [D, S].
        """
        n_states = counted(n_states, state_labels, state=state, next_state=next_state)
        n_actions = counted(n_actions, action_labels, action=action)
        model = cls(n_states, n_actions, horizon, discount, state_labels, action_labels)
        p = np.atleast_2d(checks.float_array("probability", probability))
        r = np.atleast_2d(checks.float_array("reward", reward))
        for name, array in (("probability", p), ("reward", r)):
            checks.check_shape(name, array, DN=(len(array), p.shape[-1]))
        row, following = checked_indices(model, p.shape[1], epoch, state, action, next_state)
        source = given_draws.from_lists(model, row, following, p, r, terminal, epoch is not None)
        if (added := checked_epoch_rewards(model, epoch_rewards)) is not None:
            source = replace(
                source, epoch_rewards=np.broadcast_to(added, (len(source.probability), *model.shape))
            )
        return model._with_draws(source, allowed)

    @classmethod
    def from_models(cls, models: Iterable[FiniteMDP]) -> Self:
        """A model whose draws are `models`: FiniteMDPs with one shape, horizon, discount, labels and `allowed`."""
        models = list(models) if isinstance(models, Iterable) else []
        if not models or not all(isinstance(each, FiniteMDP) for each in models):
            raise InputError("models must be a list of FiniteMDPs.")
        first = models[0]
        for index, each in enumerate(models):
            if differs := first.first_difference(each, "discount"):
                raise InputError(f"models[{index}] differs from models[0] in its {differs}; make them alike.")
        model = cls(*first.shape[1:], first.horizon, first.discount, first.state_labels, first.action_labels)
        return model._with_draws(given_draws.from_models(model, models), first.allowed)

    @classmethod
    def from_counts(
        cls,
        counts: ArrayLike,
        rewards: ArrayLike,
        horizon: float,
        discount: float = 1.0,
        terminal: ArrayLike | None = None,
        allowed: ArrayLike | None = None,
        *,
        state_labels: Labels | None = None,
        action_labels: Labels | None = None,
    ) -> Self:
        """A model from how often each transition was seen, with known rewards.

        counts: [S, A, S]. A state with no steps from it is an end state, unless it has a reward for acting.
        rewards: [S, A], [S, A, S] or [T, S, A].

        The rest is as in `FiniteMDP`.
        """
        n, r = checks.float_array("counts", counts), checks.float_array("rewards", rewards)
        if n.ndim != 3 or n.shape[0] != n.shape[2]:
            raise InputError(f"counts has shape {n.shape}; it must be [S, A, S].")
        model = cls(n.shape[0], n.shape[1], horizon, discount, state_labels, action_labels)
        checks.check_shape("rewards", r, SA=n.shape[:2], SAS=n.shape, TSA=model.shape)
        r = checks.rewards("rewards", r).copy()
        added = r if has_axis_of_time(model, r, False) else None
        known = np.atleast_3d(r if added is None else np.zeros(n.shape[:2]))
        state, action, next_state = np.nonzero(_checked_counts("counts", n))
        reward = np.broadcast_to(known, n.shape)[state, action, next_state]
        steps = Steps(state * model.n_actions + action, next_state, n[state, action, next_state], reward)
        return model._with_counts(
            Posterior(model, steps, model.checked_terminal(terminal), known, added), allowed
        )

    @classmethod
    def from_outcome_counts(
        cls,
        *,
        state: ArrayLike,
        action: ArrayLike,
        next_state: ArrayLike,
        count: ArrayLike,
        reward: ArrayLike,
        epoch_rewards: ArrayLike | None = None,
        n_states: int | None = None,
        n_actions: int | None = None,
        horizon: float,
        discount: float = 1.0,
        terminal: ArrayLike | None = None,
        allowed: ArrayLike | None = None,
        state_labels: Labels | None = None,
        action_labels: Labels | None = None,
        logged: bool = False,
        cut_off: ArrayLike = (),
    ) -> Self:
        """A model from equally long lists: each outcome, with indices from 0, and how often it was seen.

        An outcome may repeat, also with another reward; rewards that vary are uncertain too. A state with no steps
        from it is an end state, unless its index is in `cut_off`: then it may be one or not. `logged` says that the
        steps are a log. The rest is as in `FiniteMDP.from_outcomes`.
        """
        n_states = counted(n_states, state_labels, state=state, next_state=next_state)
        n_actions = counted(n_actions, action_labels, action=action)
        model = cls(n_states, n_actions, horizon, discount, state_labels, action_labels)
        model.from_log_data = logged
        n = _checked_counts("count", checks.float_array("count", count).ravel())
        r = checks.rewards("reward", checks.float_array("reward", reward))
        checks.check_shape("reward", r, N=n.shape)
        pair, following = checked_indices(model, n.size, None, state, action, next_state)
        steps = Steps._make(column[n > 0] for column in (pair, following, n, r))
        added = checked_epoch_rewards(model, epoch_rewards)
        model.cut_off = np.setdiff1d(
            checks.index_array("cut_off", cut_off, model.n_states), steps.pair // model.n_actions
        )
        return model._with_counts(
            Posterior(model, steps, model.checked_terminal(terminal), None, added, model.cut_off), allowed
        )

    @classmethod
    def from_log(
        cls,
        table: Any,
        horizon: float,
        discount: float = 1.0,
        terminal: ArrayLike | None = None,
        allowed: ArrayLike | None = None,
        *,
        state_labels: Labels | None = None,
        action_labels: Labels | None = None,
        last_step: str | None = None,
    ) -> Self:
        """A model from logged episodes. It is causal only if the state holds all that drove the logged choices.

        table: a DataFrame with a row for each step, and the columns `episode`, `state`, `action`, `reward` and
            `next_state`; optionally `done`. Without `next_state`, each row leads to its episode's next row, in the
            order of a column such as `step`, `visit` or `date`, or else of the table.
        state_labels, action_labels: the labels and their order. By default those in the log: numbers sorted, and text
            in the order of first use.

        last_step: what an action with no next state means, where there is no `done`. "ends": it leads to a last
            state, "end". "cut off": its outcome is not known, and it is left out. It is asked for if in doubt.

        A state with no steps from it is an end state, unless the log may only have been cut off there (`cut_off`).
        The rest is as in `FiniteMDP`.
        """
        lists = logged_steps(table, state_labels, action_labels, last_step)
        return cls.from_outcome_counts(
            **lists, horizon=horizon, discount=discount, terminal=terminal, allowed=allowed, logged=True
        )

    def _with_draws(self, source: GivenDraws, allowed: ArrayLike | None) -> Self:
        self.source, self.n_draws = source, len(source.probability)
        self._set_actions(source.exists(self), allowed)
        return self

    def _with_counts(self, source: Posterior, allowed: ArrayLike | None) -> Self:
        self.source, self.counts = source, source.counts
        self._set_actions(np.ones(self.shape[1:], bool), allowed)
        one_action = np.arange(self.n_actions) == self.allowed.argmax(axis=-1)[..., None]
        self.allowed = np.where(source.ended[:, None], one_action, self.allowed)
        return self

    @cached_property
    def mean(self) -> FiniteMDP:
        """The model with the draws' mean transitions and mean expected rewards."""
        return FiniteMDP.from_outcomes(**self.source.mean_outcomes(self), **self.frame)

    @property
    def ended(self) -> Flags:
        """[S]: the states that are never left, and earn nothing."""
        return self.source.ended if isinstance(self.source, Posterior) else self.mean.ended

    @cached_property
    def policy(self) -> Control:
        """The default control: the behaviour that was counted or logged, or else the best policy of `mean`."""
        if self.counts is None:
            return solve(self.mean).policy
        shares = np.where(self.counts.any(axis=1, keepdims=True), self.counts, self.allowed[0])
        return self.checked_control(MixedPolicy(shares / shares.sum(axis=1, keepdims=True)))

    def checked_control(self, policy: Policy) -> Control:
        """`policy`, checked. With counts it may take any action, since the people who were logged may have."""
        if self.counts is None:
            return self.checked_policy(policy, self.allowed)
        control = self.checked_policy(policy, self.exists)
        if isinstance(control, MixedPolicy):
            return MixedPolicy(np.where(self.ended[:, None], self.allowed, control.probabilities))
        return np.where(self.ended, self.allowed.argmax(axis=-1), control)

    def comparable(self, control: Control) -> Flags:
        """[T, S, A]: the allowed actions that have enough data, in the states where `control` has enough too."""
        if self.counts is None:
            return self.allowed
        # A mixture's value is as precise as that of one action seen 1 / Σ (chance² / steps) times.
        chances = action_chances(control, self.n_actions)
        imprecision = (chances**2 / np.maximum(self.counts, 1)).sum(axis=-1, keepdims=True)
        enough = (self.counts >= ENOUGH_STEPS) & (imprecision * ENOUGH_STEPS <= 1 + 1e-9)
        return self.allowed & (enough | self.ended[:, None])

    def chunks(self, control: Control, draws: int, seed: int) -> Iterator[Chunk]:
        """The draws, a few at a time, with at least the pairs that comparisons with `control` need."""
        if isinstance(self.source, GivenDraws):
            return self.source.chunks(self)
        needed = self.comparable(control) | (action_chances(control, self.n_actions) > 0)
        return one_ahead(self.source.chunks(np.logical_or.reduce(needed), draws, seed))

    @property
    def _has_choice(self) -> Flags:
        return super()._has_choice if self.counts is not None else self.mean._has_choice


def _checked_counts(name: str, counts: Floats) -> Floats:
    if (wrong := ~((counts >= 0) & (counts <= 1e15))).any():
        at = checks.first_index(wrong)
        raise InputError(f"{name}{at} is {counts[*at]:g}; use a number of steps, from 0 to 1e15.")
    if not counts.any():
        raise InputError(f"{name} holds no steps.")
    return counts
