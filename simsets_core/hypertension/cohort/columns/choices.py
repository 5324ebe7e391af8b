"""The user's answers about a file, and the JSON that they are saved as."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.hypertension.cohort.columns import codes
from simsets_core.hypertension.cohort.columns.fields import FIELDS, SEVERAL
from simsets_core.hypertension.patient import UNITS
from simsets_core.tables import label_key, name_key
from simsets_core.text import listed

VERSION = 1
OTHERS = ("ignore", "read")
DOSES_ASSUMED = ("standard", "none")


@dataclass(frozen=True)
class Choices:
    """The user's answers and corrections about how a file is read.

    columns: a field's heading, or None to read no column for it, as in {"sbp": "Visit 2"}. "cvd",
        "pregnant", "diabetes", "drugs" and "avoid" take a list of headings too.
    codes: what the codes of a field, or of one heading, mean: {"sex": {1: "male", 2: "female", 9: None}}.
        The code "" is an empty cell.
    units: "mg/dL" or "mmol/L", for cholesterol whose heading does not tell.
    ignore: headings of columns that are not to be read as anything.
    others: for the columns in doubt, "ignore" them or "read" them as the question suggests.
    doses: where a drug has no dose, assume the "standard" one, or "none" to leave that patient out.
    sheet, encoding: as for `read_table`.
    headings: those of the file that the answers were given for. A column that is new may raise a new doubt.
    """

    columns: Mapping[str, str | Sequence[str] | None] = field(default_factory=dict)
    codes: Mapping[str, Mapping[Any, str | None]] = field(default_factory=dict)
    units: str | None = None
    ignore: Sequence[str] = ()
    others: str | None = None
    doses: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    headings: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in self.columns:
            if name not in FIELDS:
                raise InputError(f"{name!r} is not a field of a cohort. They are {', '.join(FIELDS)}.")
            if len(self.headings_of(name)) > 1 and name not in SEVERAL:
                raise InputError(f"{name} is read from one column; only {listed(SEVERAL)} take several.")
        for name in self.codes.keys() & codes.MEANINGS.keys():
            self.meanings(name, name)
        for name, options in [("units", UNITS), ("others", OTHERS), ("doses", DOSES_ASSUMED)]:
            if getattr(self, name) is not None:
                checks.one_of(name, getattr(self, name), options)
        object.__setattr__(self, "columns", {name: self.headings_of(name) for name in self.columns})
        object.__setattr__(self, "ignore", _several(self.ignore))
        object.__setattr__(self, "headings", _several(self.headings))

    def headings_of(self, name: str) -> tuple[str, ...]:
        """The headings chosen for the field `name`."""
        return _several(self.columns[name])

    def meanings(self, name: str, *keys: str) -> dict[str, str | None]:
        """The codes given under `keys`, fields or headings, as meanings of the field `name`. The later wins."""

        def meaning(code: object, word: str) -> str:
            understood = codes.word_meaning(name, str(word)) or word
            return checks.one_of(f"The meaning of {keys[0]} {code!r}", understood, codes.MEANINGS[name])

        return {
            label_key(str(code)): None if word is None else meaning(code, word)
            for under, given in self.codes.items()
            if name_key(under) in map(name_key, keys)
            for code, word in given.items()
        }

    def to_json(self) -> str:
        """The answers as a file's text. It holds headings and codes, and no patient's values."""
        text_codes = {key: {str(code): word for code, word in it.items()} for key, it in self.codes.items()}
        saved = _Saved.model_validate(asdict(self) | {"codes": text_codes})
        return saved.model_dump_json(indent=2) + "\n"

    @classmethod
    def from_json(cls, content: bytes | str) -> Self:
        """The answers that `to_json` saved."""
        try:
            saved = json.loads(content)
        except (ValueError, RecursionError):
            saved = None
        if not isinstance(saved, dict) or saved.get("format") != _Saved().format:
            raise InputError("This is not a file of saved answers about a cohort, or it is damaged.")
        if (version := saved.get("version")) != VERSION:
            raise InputError(
                f"These answers are version {version}, and this SimSets reads {VERSION}. Upgrade SimSets."
            )
        try:
            return cls(**_Saved.model_validate(saved).model_dump(exclude={"format", "version"}))
        except ValidationError as error:
            raise InputError(f"The saved answers are damaged at {error.errors()[0]['loc'][0]!r}.") from None


class _Saved(BaseModel):
    # A misspelt field must not pass for no answer.
    model_config = ConfigDict(extra="forbid")

    format: Literal["simsets-cohort-answers"] = "simsets-cohort-answers"
    version: int = VERSION
    columns: dict[str, str | list[str] | None] = {}
    codes: dict[str, dict[str, str | None]] = {}
    units: str | None = None
    ignore: list[str] = []
    others: str | None = None
    doses: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    headings: list[str] = []


def _several(headings: str | Sequence[str] | None) -> tuple[str, ...]:
    return tuple(filter(None, [headings] if isinstance(headings, str) else headings or ()))


AS_RECOGNISED = Choices()
