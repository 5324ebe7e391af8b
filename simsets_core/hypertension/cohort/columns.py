"""Which column holds what, in which codes and units. Where a guess could be wrong, there is a question."""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.hypertension.cohort import codes, fields, measures
from simsets_core.hypertension.cohort.fields import DOSES, FIELDS
from simsets_core.hypertension.patient import CHOLESTEROLS, POSSIBLE, UNITS
from simsets_core.tables import Column, Table, label_key, name_key
from simsets_core.text import abridged, quoted

_BODY_WEIGHTS = (30, 450)
"""An adult's weight, in kilograms or in pounds."""


@dataclass(frozen=True)
class Choices:
    """The user's corrections to how a file is read.

    columns: a field's heading, or None to read no column for it, as in {"sbp": "Visit 2"}.
    codes: what a field's codes mean, as in {"sex": {1: "male", 2: "female", 9: None}}.
    units: "mg/dL" or "mmol/L", for cholesterol whose heading does not tell.
    """

    columns: Mapping[str, str | None] = dataclasses.field(default_factory=dict)
    codes: Mapping[str, Mapping[Any, str | None]] = dataclasses.field(default_factory=dict)
    units: str | None = None

    def __post_init__(self) -> None:
        for name in self.columns:
            if name not in FIELDS:
                raise InputError(f"{name!r} is not a field of a cohort. They are {', '.join(FIELDS)}.")
        for name in self.codes:
            self.meanings(checks.one_of("A field with codes", name, codes.MEANINGS))
        if self.units is not None:
            checks.one_of("units", self.units, UNITS)

    def meanings(self, name: str) -> dict[str, str | None]:
        def meaning(code: object, word: str) -> str:
            understood = codes.word_meaning(name, str(word)) or word
            return checks.one_of(f"The meaning of {name} {code!r}", understood, codes.MEANINGS[name])

        given = self.codes.get(name, {})
        return {
            label_key(str(code)): None if word is None else meaning(code, word)
            for code, word in given.items()
        }


@dataclass
class Reading:
    """How one field is read. With a `question`, it cannot be read until the user makes the choice `needs`."""

    field: str
    columns: list[Column]
    codes: dict[str, str | None] = dataclasses.field(default_factory=dict)
    units: str | None = None
    remark: str = ""
    question: str = ""
    needs: Literal["columns", "codes", "units"] = "columns"
    suggestion: str = "HEADING"

    @property
    def headings(self) -> str:
        return ", ".join(column.heading for column in self.columns)

    @property
    def how(self) -> str:
        if not self.columns:
            return f"absent; assumed: {FIELDS[self.field].if_absent}{self.remark}"
        understood = [
            f"{code} = {meaning}" for code, meaning in self.codes.items() if meaning and code != meaning
        ]
        return self.remark or self.units or abridged(understood, 8) or "as written"


class UnclearColumnsError(InputError):
    """Holds every open question; the message is the first, with the `Choices` that would answer it."""

    def __init__(self, questions: list[Reading]) -> None:
        first = questions[0]
        answer = {
            "columns": {first.field: first.suggestion},
            "codes": {first.field: dict.fromkeys(list(first.codes)[:4], "...")},
            "units": first.suggestion,
        }[first.needs]
        super().__init__(f"{first.question} Answer with choices=Choices({first.needs}={answer!r}).")
        self.questions = questions


def interpret(table: Table, choices: Choices, unused: tuple[str, ...] = ()) -> dict[str, Reading]:
    """A reading for each field that matters here. Nothing is asked about the `unused` fields."""
    chosen = {name: [table[heading]] if heading else [] for name, heading in choices.columns.items()}
    free = [column for column in table.columns if not any(column in taken for taken in chosen.values())]
    readings = {
        name: Reading(name, chosen[name]) if name in chosen else _recognised(name, free) for name in FIELDS
    }
    both_found = readings["sbp"].columns and readings["dbp"].columns
    apart = (both_found or chosen.get("sbp") or chosen.get("dbp")) and not chosen.get("bp")
    for name in ("sbp", "dbp") if readings["bp"].columns and not apart else ("bp",):
        del readings[name]
    if any(readings[name].columns for name in DOSES) and not readings["on_bp_drugs"].columns:
        del readings["on_bp_drugs"]
    strangers = [column for column in free if not fields.is_known(column.heading)]
    for name, reading in list(readings.items()):
        if not reading.columns:
            _absent(reading, table, [] if name in chosen else strangers)
        elif reading.question:
            pass
        elif name in codes.MEANINGS:
            _coded(reading, choices.meanings(name))
        elif name in CHOLESTEROLS:
            _in_units(reading, choices.units, readings)
        elif name == "weight" and name not in chosen:
            _survey_weight(reading, table)
        if name in unused and reading.question:
            readings[name] = Reading(name, [])
    return readings


def _recognised(name: str, columns: list[Column]) -> Reading:
    ranks = [(rank, column) for column in columns if (rank := fields.rank(name, column.heading)) is not None]
    if name in ("id", "weight"):
        ranks = [(rank, column) for rank, column in ranks if any(column.text)]
    best = [column for rank, column in ranks if rank == min(rank for rank, _ in ranks)]
    if best and fields.heading_key(best[0].heading).startswith("bpx"):
        return Reading(name, best, remark="the mean of the readings")
    in_both_units = name in CHOLESTEROLS and len({fields.units_in(c.heading) for c in best} - {None}) == len(
        best
    )
    if name == "id" or in_both_units or all(column.text == best[0].text for column in best):
        return Reading(name, best[:1])
    headings = " and ".join(quoted(column.heading) for column in best)
    if len({column.heading.casefold() for column in best}) < len(best):
        raise InputError(f"Columns {headings} have one heading, but differ. Rename or remove one.")
    question = f"Columns {headings} could each be “{FIELDS[name].label}”. Which is it?"
    return Reading(name, best[:1], question=question, suggestion=best[0].heading)


def _absent(reading: Reading, table: Table, strangers: list[Column]) -> None:
    about = FIELDS[reading.field]
    if about.if_absent is None:
        hint = "It must be in years: dates of birth are not read. " * (reading.field == "age")
        reading.question = f"No column is headed as “{about.label}”. Which is it? {hint}{table.listing()}"
    elif alike := [column.heading for column in strangers if fields.resembles(reading.field, column.heading)]:
        reading.question = (
            f"Column {quoted(alike[0])} may or may not mean “{about.label}”. Read it so, or read no column?"
        )
        reading.suggestion = alike[0]


def _coded(reading: Reading, given: dict[str, str | None]) -> None:
    reading.codes, unclear = codes.meanings(reading.field, reading.columns[0], given)
    if unclear:
        shown = abridged(map(quoted, reading.codes), 6)
        one, other = codes.MEANINGS[reading.field]
        about = "" if reading.field == "sex" else f" for “{FIELDS[reading.field].label}”"
        reading.question = (
            f"Column {quoted(reading.headings)} holds {shown}. Which means {one}, and which {other}{about}?"
        )
        reading.needs = "codes"


def _in_units(reading: Reading, given: str | None, readings: dict[str, Reading]) -> None:
    """The heading's units come first, but units in which most values are impossible are never taken."""
    column, (low, high) = reading.columns[0], POSSIBLE[reading.field]
    values = measures.amounts(column)[0]
    values = values[~np.isnan(values) & [fields.units_in(text) is None for text in column.text]]
    fitting = [
        units
        for units, size in UNITS.items()
        if 2 * np.sum((low <= values * size) & (values * size <= high)) > values.size
    ]
    stated = [fields.units_in(column.heading), given]
    if not any(stated):
        stated = [readings["total_cholesterol"].units, "mg/dL"]
    candidates = [units for units in stated if units]
    reading.units = next((units for units in candidates if units in fitting), candidates[0])
    if fitting and reading.units not in fitting:
        reading.question = (
            f"Column {quoted(column.heading)} looks like {fitting[0]}, not {reading.units}. Is it?"
        )
        reading.needs, reading.suggestion = "units", fitting[0]


def _survey_weight(reading: Reading, table: Table) -> None:
    """In a clinic's file, "Weight" is the patient's."""
    column = reading.columns[0]
    if fields.heading_key(column.heading) != "weight":
        return
    values = measures.amounts(column)[0]
    values = values[~np.isnan(values)]
    if np.sum((values >= _BODY_WEIGHTS[0]) & (values <= _BODY_WEIGHTS[1])) < 0.9 * values.size:
        return
    if (
        column.heading == "weight"
        and values.size
        and not any(re.match("height|bmi", name_key(h)) for h in table.headings)
    ):
        reading.question = (
            "Column 'weight' could be body weight. Read it as survey weights, or read no column?"
        )
        reading.suggestion = column.heading
    else:
        reading.columns, reading.remark = [], f" ({quoted(column.heading)} looks like body weight)"
