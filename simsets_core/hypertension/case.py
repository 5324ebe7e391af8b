"""A case file: a patient, the settings and perhaps a plan, as versioned JSON."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError, field_validator

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.hypertension.models import build_model
from simsets_core.hypertension.models.model import Change
from simsets_core.hypertension.patient import UNITS, Patient
from simsets_core.hypertension.plans.choosing import with_plan
from simsets_core.hypertension.settings import DEFAULTS, Settings

VERSION = 2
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
    plan: list[str | tuple[int, int]] | None = None
    """A regimen for each year, as `plan_of` takes them."""
    changes: tuple[Change, ...] = ()
    """Made with the plan."""
    _saved_as: int = PrivateAttr(VERSION)

    @property
    def model_changed(self) -> bool:
        """Whether the file was saved under an earlier model of the same name, and so gave other numbers."""
        return self._saved_as == 1 and self.settings.evidence == "2025"

    @field_validator("units")
    @classmethod
    def _known_units(cls, units: str) -> str:
        return checks.one_of("units", units, UNITS)

    def to_json(self) -> str:
        return self.model_dump_json(indent=2) + "\n"


def read_case(content: bytes | str) -> Case:
    """A case that is sure to run, from a file of any version; or an InputError that says what is wrong with it."""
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
    record = _from_version_1(json.loads(text)) if version == 1 else json.loads(text)
    try:
        case = Case.model_validate_json(json.dumps(record))
    except ValidationError as error:
        raise InputError(f"The case file is damaged ({_first_fault(error)}).") from None
    # A lost line must not pass for a default either: it could be "diabetes".
    if missing := _field_names(case.model_dump(mode="json")) - _field_names(record):
        raise InputError(f"The case file is damaged ({min(missing)} is missing).")
    model = build_model(case.patient, case.settings.evidence, case.settings.assumptions)
    if case.plan is not None:
        with_plan(model, case.plan)
    case._saved_as = version
    return case


def _from_version_1(record: dict[str, Any]) -> dict[str, Any]:
    """Add the later fields at their defaults. A damaged part is left for the checks to name."""
    later: dict[tuple[str, ...], dict[str, Any]] = {
        (): {"changes": []},
        ("patient",): {
            "drugs": "",
            "avoid": [],
            "may_become_pregnant": None,
            "albuminuria": False,
            "frail": False,
        },
        ("settings",): {"margin_days": None},
        ("settings", "assumptions"): {"harms": 1, "goal_sbp": None, "goal_dbp": None, "prefer": []},
    }
    for path, defaults in later.items():
        part: Any = record
        for name in path:
            part = part.get(name) if isinstance(part, dict) else None
        if isinstance(part, dict):
            part |= defaults | part
            # It was the one default. Each model now has its own, and the paper's is still 150.
            if part.get("highest_sbp") == 150:
                part["highest_sbp"] = None
    return record | {"version": VERSION}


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
