"""One arm of one stage, and its linear model Q(s, a) = φ(s, a)·w."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from simsets_core.checks import Floats, InputError, Ints
from simsets_core.text import quoted

# Columns that agree to six digits, as a rounded total and its parts do, count as collinear.
_COLLINEAR = 1e-6


@dataclass(frozen=True, eq=False)
class Arm:
    """The patients who were randomised among the same actions at one stage.

    patients: [m], their places in the trial. received: [m], their actions. states: [m, terms].
    φ holds an intercept and the terms, then for each action but the first its dummy and that dummy
    times each tailoring term.
    """

    stage: int
    name: str
    action_column: str
    actions: list[str]
    terms: list[str]
    tailoring_terms: list[str]
    patients: Ints = field(repr=False)
    received: Ints = field(repr=False)
    states: Floats = field(repr=False)

    @property
    def title(self) -> str:
        return f"stage {self.stage + 1}" + (f", arm {quoted(self.name)}" if self.name else "")

    @property
    def coefficient_names(self) -> list[str]:
        effects = ["", *(f" × {term}" for term in self.tailoring_terms)]
        return [
            "intercept",
            *self.terms,
            *(action + effect for action in self.actions[1:] for effect in effects),
        ]

    def with_history(self, earlier: list[tuple[str, np.ndarray]]) -> Self:
        """With a 0/1 term for each earlier action, unless the arm or its terms already tell it.

        earlier: each earlier stage's column, and the action of each patient in the trial.
        """
        terms, states = list(self.terms), self.states
        for column, actions in earlier:
            for action in sorted(set(actions[self.patients]))[1:]:
                flag, known = (actions[self.patients] == action) * 1.0, np.c_[np.ones(len(states)), states]
                if np.abs(flag - known @ np.linalg.lstsq(known, flag)[0]).max() > _COLLINEAR:
                    terms, states = [*terms, f"{column} = {action}"], np.c_[states, flag]
        return replace(self, terms=terms, states=states)

    def tailoring(self, states: Floats) -> Floats:
        """[n, terms] -> [n, p], with the intercept."""
        return np.c_[
            np.ones(len(states)), states[:, [self.terms.index(term) for term in self.tailoring_terms]]
        ]

    def design(self, states: Floats) -> Floats:
        """φ of every action: [n, terms] -> [n, K, q]."""
        count = len(self.actions)
        common = np.repeat(np.c_[np.ones(len(states)), states][:, None], count, axis=1)
        effects = np.einsum("ab,np->nabp", np.eye(count)[:, 1:], self.tailoring(states))
        return np.concatenate([common, effects.reshape(len(states), count, -1)], axis=2)

    def action_weights(self, coefficients: Floats) -> Floats:
        """The part of w that chooses between actions: [count, q] -> [count, K, p]."""
        effects = coefficients[:, 1 + len(self.terms) :].reshape(len(coefficients), len(self.actions) - 1, -1)
        return np.pad(effects, ((0, 0), (1, 0), (0, 0)))

    @cached_property
    def regression(self) -> Floats:
        """H = pinv(Φ), [q, m]: every least-squares fit is H times its targets."""
        observed = self.design(self.states)[np.arange(len(self.states)), self.received]
        if len(observed) < observed.shape[1]:
            raise InputError(
                f"In {self.title}, {len(observed)} patients cannot fit {observed.shape[1]} coefficients for column "
                f"{quoted(self.action_column)}. Use fewer terms, or pool actions or arms."
            )
        lengths = np.linalg.norm(observed, axis=0)
        basis, triangle = np.linalg.qr(observed / np.where(lengths > 0, lengths, 1))
        if (dependent := np.abs(np.diag(triangle)) < _COLLINEAR).any():
            raise InputError(self._collinearity(int(dependent.argmax()), triangle))
        return np.linalg.solve(triangle, basis.T) / lengths[:, None]

    def _collinearity(self, column: int, triangle: Floats) -> str:
        if column <= len(self.terms):
            shares = np.linalg.solve(triangle[:column, :column], triangle[:column, column])[1:]
            others = [
                quoted(term) for term, share in zip(self.terms, shares, strict=False) if abs(share) > 1e-4
            ]
            cause = f"is collinear with {' and '.join(others)}" if others else "is the same for every patient"
            return (
                f"In {self.title}, column {quoted(self.terms[column - 1])} {cause}. Remove it from the terms."
            )
        action, effect = divmod(column - 1 - len(self.terms), 1 + len(self.tailoring_terms))
        if not effect:
            return (
                f"In {self.title}, the terms tell who received {quoted(self.actions[action + 1])} in column "
                f"{quoted(self.action_column)}. Remove the term that is collinear with it."
            )
        return (
            f"In {self.title}, column {quoted(self.tailoring_terms[effect - 1])} is constant or collinear among those "
            f"who received one of the actions in {quoted(self.action_column)}. Remove it from the tailoring terms."
        )
