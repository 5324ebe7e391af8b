"""Which of a trial's columns are its outcomes, actions, arms and terms, and the file that says so."""

import json
from collections.abc import Mapping
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from simsets_core.checks import InputError
from simsets_core.tables import files, name_key
from simsets_core.text import quoted

MAX_OUTCOMES = 6
MAX_STAGES = 10
MAX_TERMS = 30
TRIAL_RULES = ("pareto", "strong", "convex")
DEFAULT_ALPHA = 0.05
DEFAULT_BUDGET = 10_000
MAX_TRIAL_BUDGET = 1_000_000
FORMAT_VERSION = 2


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Outcome(_Part):
    column: str
    better: Literal["higher", "lower"]
    threshold: float = Field(0, ge=0, allow_inf_nan=False)
    """The smallest difference that matters, in the column's units."""


class Responders(_Part):
    """Those who were not randomised at a stage: the rows with one of `values` in `column`. "" is an empty cell."""

    column: str
    values: tuple[str, ...] = Field(min_length=1)


class Stage(_Part):
    action: str
    arm: str | None = None
    state_terms: tuple[str, ...] = Field((), max_length=MAX_TERMS)
    tailoring_terms: tuple[str, ...] = Field((), max_length=MAX_TERMS)
    actions: tuple[str, ...] | dict[str, tuple[str, ...]] | None = None
    """The actions on offer, in order; by arm, if they differ. By default, those that were received."""
    responders: Responders | Literal[False] | None = None
    """False says that everyone with an action here was randomised. By default, a doubt is a question."""

    @property
    def terms(self) -> list[str]:
        """A tailoring term is always a state term too."""
        return list(dict.fromkeys(self.state_terms + self.tailoring_terms))


class TrialMapping(_Part):
    """Which of a trial's columns are what, and how it is screened. `read_mapping` makes one; `to_json` saves it.

    id: the identifier's column. outcomes: each a column, which way is better, and a threshold.
    stages: each an action's column, with its arm, terms, actions on offer and responders.
    rule, alpha, budget: as in `fit_trial`. earlier_actions, categories: how the terms are made.
    """

    format_version: Literal[2] = 2
    id: str | None = None
    outcomes: tuple[Outcome, ...] = Field(min_length=1, max_length=MAX_OUTCOMES)
    stages: tuple[Stage, ...] = Field(min_length=1, max_length=MAX_STAGES)
    rule: Literal["pareto", "strong", "convex"] = "pareto"
    earlier_actions: bool = True
    """Whether a stage's model has terms for the actions before it. Without them, a lasting effect is lost."""
    categories: tuple[str, ...] = ()
    """Terms whose numbers are codes. A term that holds only words is a category anyway."""
    alpha: float | None = Field(DEFAULT_ALPHA, gt=0, lt=1)
    """None takes the estimates as exact, as the published screening does."""
    budget: int = Field(DEFAULT_BUDGET, ge=1, le=MAX_TRIAL_BUDGET)

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, content: Any) -> Any:
        """Version 2 only added fields."""
        if isinstance(content, Mapping) and content.get("format_version") == 1:
            return {**content, "format_version": FORMAT_VERSION}
        return content

    @model_validator(mode="after")
    def _one_role_each(self) -> Self:
        taken = [outcome.column for outcome in self.outcomes] + [stage.action for stage in self.stages]
        for at, column in enumerate(taken):
            if column in taken[:at]:
                raise InputError(
                    f"{quoted(column)} is used twice as an outcome or action; choose another column"
                )
        for number, stage in enumerate(self.stages, 1):
            unknown_yet = taken[: len(self.outcomes)] + taken[len(self.outcomes) + number - 1 :]
            for column in filter(unknown_yet.__contains__, [stage.arm or "", *stage.terms]):
                raise InputError(
                    f"{quoted(column)} is not known before stage {number}, so cannot be its term or arm"
                )
        if self.stages[0].responders:
            raise InputError("everyone is randomised at stage 1, so name its responders at stage 2")
        return self

    @property
    def columns(self) -> list[str]:
        """Every column that it names."""
        columns = [self.id, *(outcome.column for outcome in self.outcomes)]
        for stage in self.stages:
            responders = stage.responders.column if stage.responders else None
            columns += [stage.action, stage.arm, *stage.terms, responders]
        return list(dict.fromkeys(filter(None, columns)))

    def with_responders(self, stage: int, responders: Responders | Literal[False] | None) -> Self:
        """With an answer for `stage`, which counts from 0."""
        stages = list(self.stages)
        stages[stage] = stages[stage].model_copy(update={"responders": responders})
        return self.model_copy(update={"stages": tuple(stages)})

    def knows(self, heading: str) -> bool:
        return name_key(heading) in map(name_key, self.columns)

    def to_json(self) -> str:
        content = self.model_dump(exclude_none=True) | {"alpha": self.alpha}
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


MappingSource: TypeAlias = "TrialMapping | Mapping[str, Any] | files.File"


def read_mapping(source: MappingSource, name: str | None = None) -> TrialMapping:
    """A checked TrialMapping.

    source: its JSON file, of version 1 or 2 (a path, or bytes with their `name`), a dictionary, or a mapping itself.
    """
    if isinstance(source, TrialMapping):
        return source
    content: Any = source
    if not isinstance(source, Mapping):
        data, name = files.load(source, name)
        try:
            content = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{quoted(name)} is not a mapping file: it is not JSON ({error}).") from None
        if not isinstance(content, dict) or content.get("format_version") not in (1, FORMAT_VERSION):
            raise InputError(
                f'{quoted(name)} is not a mapping file that this release reads: it needs "format_version": 1 or 2.'
            )
    try:
        return TrialMapping.model_validate(content)
    except ValidationError as error:
        raise InputError(f"In the mapping{f' {quoted(name)}' if name else ''}{_fault(error)}.") from None


def _fault(error: ValidationError) -> str:
    """The first, with its place counted from 1, as in ", outcome 2, threshold: input should be …"."""
    first = error.errors()[0]
    place: list[str] = []
    for part in first["loc"][:3]:
        place.append(f"{place.pop().removesuffix('s')} {part + 1}" if isinstance(part, int) else part)
    words = first["msg"].removeprefix("Value error, ")
    return f"{', '.join(['', *place])}: {words[0].lower()}{words[1:]}"
