"""What the Trial page keeps in a tab."""

from dataclasses import dataclass, field
from typing import Any, Self

from simsets_core.multiobjective.trials.mapping import (
    DEFAULT_ALPHA,
    DEFAULT_BUDGET,
    TRIAL_RULES,
    Responders,
    Stage,
    TrialMapping,
    read_mapping,
)
from simsets_core.multiobjective.trials.synthetic import SYNTHETIC_MAPPING
from simsets_core.ui.shell import link
from simsets_core.ui.shell.files import Upload
from simsets_core.ui.shell.link import linked

EXAMPLE, OWN = "example", "own"


@dataclass
class StageDraft:
    """`responders` is a column, False for none, or None while that has not been said."""

    action: str | None = None
    arm: str | None = None
    tailoring_terms: tuple[str, ...] = ()
    state_terms: tuple[str, ...] = ()
    responders: str | bool | None = None
    responder_values: tuple[str, ...] = ()
    offered: dict[str | None, Any] = field(default_factory=dict)
    """A saved mapping's list of actions, under the column that it was for."""

    @classmethod
    def of(cls, stage: Stage) -> Self:
        draft = cls(stage.action, stage.arm, stage.tailoring_terms, stage.state_terms)
        draft.offered[stage.action] = stage.actions
        if isinstance(stage.responders, Responders):
            draft.responders, draft.responder_values = stage.responders.column, stage.responders.values
        else:
            draft.responders = stage.responders
        return draft

    def content(self) -> dict[str, Any]:
        named = {"column": self.responders, "values": self.responder_values}
        return {
            "action": self.action,
            "arm": self.arm,
            "tailoring_terms": self.tailoring_terms,
            "state_terms": self.state_terms,
            "actions": self.offered.get(self.action),
            "responders": named if self.responders else self.responders,
        }


@dataclass
class Draft:
    """A mapping as its form holds it: perhaps unfinished, and naming columns that the file lacks."""

    id: str | None = None
    higher: tuple[str, ...] = ()
    lower: tuple[str, ...] = ()
    thresholds: dict[str, Any] = field(default_factory=dict)
    """By outcome. A saved mapping's outcomes keep their order here."""
    stages: list[StageDraft] = field(default_factory=list)
    earlier_actions: bool = True
    categories: tuple[str, ...] = ()
    rule: str = TRIAL_RULES[0]
    with_confidence: bool = True
    alpha: float = DEFAULT_ALPHA
    budget: int = DEFAULT_BUDGET

    @classmethod
    def of(cls, mapping: TrialMapping) -> Self:
        return cls(
            id=mapping.id,
            higher=tuple(outcome.column for outcome in mapping.outcomes if outcome.better == "higher"),
            lower=tuple(outcome.column for outcome in mapping.outcomes if outcome.better == "lower"),
            thresholds={outcome.column: outcome.threshold for outcome in mapping.outcomes},
            stages=list(map(StageDraft.of, mapping.stages)),
            earlier_actions=mapping.earlier_actions,
            categories=mapping.categories,
            rule=mapping.rule,
            with_confidence=mapping.alpha is not None,
            alpha=mapping.alpha or DEFAULT_ALPHA,
            budget=mapping.budget,
        )

    @property
    def outcomes(self) -> list[str]:
        order = [*self.thresholds, *self.higher, *self.lower]
        return sorted(self.higher + self.lower, key=order.index)

    @property
    def chosen_stages(self) -> list[StageDraft]:
        """Those before the first that has no action."""
        unset = [at for at, stage in enumerate(self.stages) if stage.action is None]
        return self.stages[: min(unset, default=len(self.stages))]

    @property
    def columns(self) -> list[str]:
        named = [self.id, *self.outcomes]
        for stage in self.chosen_stages:
            named += [stage.action, stage.arm, *stage.tailoring_terms, *stage.state_terms]
            named += [stage.responders] if isinstance(stage.responders, str) else []
        return list(dict.fromkeys(filter(None, named)))

    def mapping(self) -> TrialMapping:
        outcomes = [
            {
                "column": column,
                "better": "higher" if column in self.higher else "lower",
                # One that is mistyped is refused in its field, which shows under the strong rule only.
                "threshold": _threshold(self.thresholds.get(column)),
            }
            for column in self.outcomes
        ]
        return read_mapping(
            {
                "id": self.id,
                "outcomes": outcomes,
                "stages": [stage.content() for stage in self.chosen_stages],
                "earlier_actions": self.earlier_actions,
                "categories": [column for column in self.categories if column in self.columns],
                "rule": self.rule,
                "alpha": self.alpha if self.with_confidence else None,
                "budget": self.budget,
            }
        )


def _threshold(typed: object) -> float:
    return typed if isinstance(typed, int | float) and typed >= 0 else 0


@dataclass
class View:
    """What is looked at in one trial."""

    decision: str | None = None
    patient: str | None = None
    new_patient: dict[str, Any] = field(default_factory=dict)
    every: bool = False
    axes: dict[str, str] = field(default_factory=dict)


@dataclass
class TrialInputs:
    source: str = linked("trial", EXAMPLE, link.one_of((EXAMPLE, OWN)))
    file: Upload | None = None
    sheet: str | None = None
    encoding: str | None = None
    mapping_file: Upload | None = None
    opened_mapping: Upload | None = None
    """The one that `drafts[OWN]` began from."""
    drafts: dict[str, Draft] = field(
        default_factory=lambda: {EXAMPLE: Draft.of(SYNTHETIC_MAPPING), OWN: Draft()}
    )
    views: dict[str, View] = field(default_factory=lambda: {EXAMPLE: View(), OWN: View()})

    @property
    def draft(self) -> Draft:
        return self.drafts[self.source]

    @property
    def view(self) -> View:
        return self.views[self.source]
