"""A case file: a patient, the settings and perhaps a plan, as versioned JSON."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.hypertension.assumptions import YEARS
from simsets_core.hypertension.model import build_model
from simsets_core.hypertension.patient import UNITS, Patient
from simsets_core.hypertension.plans import plan_of
from simsets_core.hypertension.settings import DEFAULTS, Settings

VERSION = 1
MAX_BYTES = 100_000


class _Header(BaseModel):
    format: Literal["simsets-case"]
    version: Annotated[int, Field(ge=1)]


class Case(BaseModel):
    # A misspelt field must not fall back to its default.
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    format: Literal["simsets-case"] = "simsets-case"
    version: int = VERSION
    patient: Patient
    settings: Settings = DEFAULTS
    units: str = "mg/dL"
    """How cholesterol is shown. It is always stored in mg/dL."""
    plan: Annotated[list[tuple[int, int]], Field(min_length=YEARS, max_length=YEARS)] | None = None

    @field_validator("units")
    @classmethod
    def _known_units(cls, units: str) -> str:
        return checks.one_of("units", units, UNITS)

    def to_json(self) -> str:
        return self.model_dump_json(indent=2) + "\n"


def read_case(content: bytes | str) -> Case:
    """A case that is sure to run, or a ValueError that says what is wrong with the file."""
    if len(content) > MAX_BYTES:
        raise InputError(f"This is not a SimSets case file: it is over {MAX_BYTES // 1000} kB.")
    text = content.decode("utf-8-sig", "replace") if isinstance(content, bytes) else content
    try:
        version = _Header.model_validate_json(text).version
    except ValidationError as error:
        raise InputError(
            f"This is not a SimSets case file, or it is damaged ({_first_fault(error)})."
        ) from None
    if version > VERSION:
        raise InputError(
            f"This case file is version {version}, and this SimSets reads up to {VERSION}. Upgrade SimSets."
        )
    try:
        case = Case.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"The case file is damaged ({_first_fault(error)}).") from None
    # A lost line must not pass for a default either: it could be "diabetes".
    if missing := _field_names(case.model_dump(mode="json")) - _field_names(json.loads(text)):
        raise InputError(f"The case file is damaged ({min(missing)} is missing).")
    build_model(case.patient, case.settings.evidence, case.settings.assumptions)
    if case.plan:
        plan_of(case.plan)
    return case


def _field_names(record: Any) -> set[str]:
    if not isinstance(record, dict):
        return set()
    return set(record) | {
        f"{name}.{inner}" for name, value in record.items() for inner in _field_names(value)
    }


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return ": ".join(filter(None, [".".join(map(str, fault["loc"])), message]))
