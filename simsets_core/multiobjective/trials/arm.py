"""One arm of one stage, and its linear model Q(s, a) = φ(s, a)·w."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from simsets_core.checks import Floats, InputError, Ints
from simsets_core.text import quoted

# Columns that agree to six digits, as a rounded total and its parts do, count as collinear.
_COLLINEAR = 1e-6


class Term(NamedTuple):
    """A column's numbers or, with a `category`, 1 where the column holds it and 0 elsewhere."""

    column: str
    category: str | None = None

    @property
    def name(self) -> str:
        return self.column if self.category is None else f"{self.column} = {self.category}"

    def of(self, values: np.ndarray) -> Floats:
        return values.astype(float) if self.category is None else (values == self.category) * 1.0


@dataclass(frozen=True, eq=False)
class Arm:
    """The patients who were randomised among the same actions at one stage.

    patients: [m], their places in the trial. received: [m], their actions.
    inputs: by column, their [m] numbers or categories, from which `sources` make `states`, [m, terms].
    φ holds an intercept and the terms, then for each action but the first its dummy and that dummy
    times each tailoring term.
    """

    stage: int
    name: str
    action_column: str
    actions: list[str]
    sources: list[Term]
    tailoring_columns: list[str]
    patients: Ints = field(repr=False)
    received: Ints = field(repr=False)
    inputs: dict[str, np.ndarray] = field(repr=False)

    @cached_property
    def terms(self) -> list[str]:
        return [term.name for term in self.sources]

    @cached_property
    def tailoring_terms(self) -> list[str]:
        return [
            term.name for column in self.tailoring_columns for term in self.sources if term.column == column
        ]

    @cached_property
    def states(self) -> Floats:
        return self.states_of(self.inputs, len(self.patients))

    @cached_property
    def categories(self) -> dict[str, list[str]]:
        """The inputs that are categories, with those that occur in this arm."""
        return {
            column: categories_in(values) for column, values in self.inputs.items() if values.dtype == object
        }

    def states_of(self, inputs: Mapping[str, np.ndarray], count: int) -> Floats:
        """[count, terms], from each input's [count] values."""
        return np.column_stack(
            [np.empty((count, 0)), *(term.of(inputs[term.column]) for term in self.sources)]
        )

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
        arm = self
        for column, actions in earlier:
            own = actions[self.patients]
            for term in terms_of(column, own):
                flag, known = term.of(own), np.c_[np.ones(len(own)), arm.states]
                if (
                    column not in self.inputs
                    and np.abs(flag - known @ np.linalg.lstsq(known, flag)[0]).max() > _COLLINEAR
                ):
                    arm = replace(arm, sources=[*arm.sources, term], inputs=arm.inputs | {column: own})
        return arm

    def beyond_range(self, state: Floats) -> list[str]:
        """The terms in which one state lies outside the range of the arm's own patients."""
        low, high = self._range
        return [self.terms[at] for at in np.flatnonzero((state < low) | (state > high))]

    @cached_property
    def _range(self) -> tuple[Floats, Floats]:
        return self.states.min(axis=0), self.states.max(axis=0)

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

    @property
    def observed(self) -> Floats:
        """Φ, [m, q]: φ of the action that each patient received."""
        effects = np.eye(len(self.actions))[self.received, 1:, None] * self.tailoring(self.states)[:, None]
        return np.c_[np.ones(len(effects)), self.states, effects.reshape(len(effects), -1)]

    @cached_property
    def regression(self) -> Floats:
        """H = pinv(Φ), [q, m]: every least-squares fit is H times its targets."""
        observed = self.observed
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
            f"who received one of the actions in {quoted(self.action_column)}. Remove it from the tailoring terms, "
            "or pool rare categories."
        )


def categories_in(labels: np.ndarray) -> list[str]:
    return sorted(set(labels), key=str.casefold)


def terms_of(column: str, values: np.ndarray) -> list[Term]:
    """One for numbers; for labels, one for each category but the first."""
    if values.dtype != object:
        return [Term(column)]
    return [Term(column, category) for category in categories_in(values)[1:]]
