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


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Outcome(_Part):
    column: str
    better: Literal["higher", "lower"]
    threshold: float = Field(0, ge=0, allow_inf_nan=False)
    """The smallest difference that matters, in the column's units."""


class Stage(_Part):
    action: str
    arm: str | None = None
    state_terms: tuple[str, ...] = Field((), max_length=MAX_TERMS)
    tailoring_terms: tuple[str, ...] = Field((), max_length=MAX_TERMS)
    actions: tuple[str, ...] | dict[str, tuple[str, ...]] | None = None
    """The actions on offer, in order; by arm, if they differ. By default, those that were received."""

    @property
    def terms(self) -> list[str]:
        """A tailoring term is always a state term too."""
        return list(dict.fromkeys(self.state_terms + self.tailoring_terms))


class TrialMapping(_Part):
    format_version: Literal[1] = 1
    id: str | None = None
    outcomes: tuple[Outcome, ...] = Field(min_length=1, max_length=MAX_OUTCOMES)
    stages: tuple[Stage, ...] = Field(min_length=1, max_length=MAX_STAGES)
    rule: Literal["pareto", "strong", "convex"] = "pareto"
    earlier_actions: bool = True
    """Whether a stage's model has terms for the actions before it. Without them, a lasting effect is lost."""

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
        return self

    def knows(self, heading: str) -> bool:
        columns = [self.id, *(outcome.column for outcome in self.outcomes)]
        columns += [column for stage in self.stages for column in (stage.action, stage.arm, *stage.terms)]
        return name_key(heading) in {name_key(column) for column in columns if column}

    def to_json(self) -> str:
        return self.model_dump_json(indent=2, exclude_none=True) + "\n"


MappingSource: TypeAlias = "TrialMapping | Mapping[str, Any] | files.File"


def read_mapping(source: MappingSource, name: str | None = None) -> TrialMapping:
    """A mapping from its JSON file (a path, or bytes with their `name`), or from a dictionary."""
    if isinstance(source, TrialMapping):
        return source
    content: Any = source
    if not isinstance(source, Mapping):
        data, name = files.load(source, name)
        try:
            content = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{quoted(name)} is not a mapping file: it is not JSON ({error}).") from None
        if not isinstance(content, dict) or content.get("format_version") != 1:
            raise InputError(
                f'{quoted(name)} is not a mapping file that this release reads: it needs "format_version": 1.'
            )
    try:
        return TrialMapping.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"][:3])
        words = first["msg"].removeprefix("Value error, ")
        raise InputError(f"In the mapping{place.replace('.', ', at ', 1)}: {words}.") from None
