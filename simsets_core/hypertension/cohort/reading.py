"""From a table to patients. A bad row keeps its place and gets its problem."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Floats, InputError
from simsets_core.hypertension.cohort import codes, exclusions, fields, measures
from simsets_core.hypertension.cohort.columns import Choices, Reading, UnclearColumnsError, interpret
from simsets_core.hypertension.cohort.fields import DOSES, FIELDS
from simsets_core.hypertension.evidence import DEFAULT_EVIDENCE, EVIDENCE
from simsets_core.hypertension.patient import FLAGS, Patient, PatientError, in_mg_dl
from simsets_core.hypertension.wording import urgent_care
from simsets_core.tables import Source, Table, label_key, read_table
from simsets_core.text import abridged, quoted

MAX_PATIENTS = 200_000
AS_RECOGNISED = Choices()
_MOST_LISTED = 12
_OVER_90 = re.compile("(>=?|≥) *90")


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """An entry for each row of the table. Where there is a problem, the patient is None."""

    table: Table
    evidence: str
    readings: dict[str, Reading]
    ids: list[str]
    weights: Floats | None
    patients: list[Patient | None]
    problems: list[str]
    urgent: list[str]
    """Words for a BP that needs prompt care, in rows with a problem too."""

    def __len__(self) -> int:
        return len(self.patients)

    def how_read(self) -> pd.DataFrame:
        """A row for each field that the evidence uses: its column, and how it was read or what was assumed."""
        return pd.DataFrame(
            [
                (name, reading.headings, reading.how)
                for name, reading in self.readings.items()
                if name not in EVIDENCE[self.evidence].unused
            ],
            columns=["field", "column", "read_as"],
        )

    def assumed(self) -> str:
        """The absent columns, and what stands in for each."""
        unsaid = EVIDENCE[self.evidence].unused
        if not any(self.readings[name].columns for name in DOSES):
            unsaid += DOSES
        absent = [
            f"{FIELDS[name].label} ({FIELDS[name].if_absent}){reading.remark}"
            for name, reading in self.readings.items()
            if not reading.columns and name not in unsaid
        ]
        return f"Absent, and so assumed: {'; '.join(absent)}." if absent else ""

    def notes(self) -> list[str]:
        """What was left out, and what the user may not expect."""
        found = {name: reading.columns for name, reading in self.readings.items()}
        excluding = exclusions.excluding_columns(self.table)
        known = [*excluding, *(column for columns in found.values() for column in columns)]
        listings = {
            "Rows are left out unless these say no or are empty": [column.heading for column in excluding],
            f"Not used with the {self.evidence} evidence": [
                column.heading for name in EVIDENCE[self.evidence].unused for column in found[name]
            ],
            "Columns not read": [column.heading for column in self.table.columns if column not in known],
            "Identifiers in several rows, each of which counts": [
                name for name, rows in Counter(self.ids).items() if name and rows > 1
            ],
        }
        return [
            *self.table.notes,
            *(
                f"{words}: {abridged(map(quoted, names), _MOST_LISTED, counted=True)}."
                for words, names in listings.items()
                if names
            ),
        ]

    def __repr__(self) -> str:
        rows = self.how_read().to_numpy().tolist()
        width = max(len(heading) for _, heading, _ in rows)
        return "\n".join(
            [*(f"{name:<17}  {heading:<{width}}  {how}" for name, heading, how in rows), *self.notes()]
        )


def cohort_table(source: Source, name: str | None = None, sheet: str | None = None) -> Table:
    table = read_table(source, name, expected=fields.is_known, sheet=sheet, keep_faulty_rows=True)
    if len(table) > MAX_PATIENTS:
        raise InputError(
            f"The table has {len(table):,} rows, and the limit is {MAX_PATIENTS:,} patients. Split it."
        )
    return table


def read_cohort(
    source: Source,
    evidence: str = DEFAULT_EVIDENCE,
    choices: Choices = AS_RECOGNISED,
    *,
    name: str | None = None,
    sheet: str | None = None,
) -> Cohort:
    """The patients in a DataFrame or a file (a path, or bytes with their `name`).

    A column that cannot be read safely raises `UnclearColumnsError`, which `choices` answers.
    """
    unused = EVIDENCE[checks.one_of("evidence", evidence, EVIDENCE)].unused
    table = cohort_table(source, name, sheet)
    readings = interpret(table, choices, unused)
    if questions := [reading for reading in readings.values() if reading.question]:
        raise UnclearColumnsError(questions)
    columns = {
        field: cells
        for reading in readings.values()
        if reading.columns and reading.field != "id"
        for field, cells in _values(reading).items()
    }
    rows = table.rows.tolist()
    patients: list[Patient | None] = [None] * len(table)
    problems = [""] * len(table)
    excluded = exclusions.excluded_rows(table)
    for position, cells in enumerate(zip(*columns.values(), strict=True)):
        if position in table.faults:
            problems[position] = f"Row {rows[position]} {table.faults[position]}."
            continue
        if position in excluded:
            problems[position] = row_problem(rows[position], excluded[position])
            continue
        try:
            patients[position] = _patient(dict(zip(columns, cells, strict=True)), unused)
        except ValueError as error:
            problems[position] = row_problem(rows[position], error)
    ids = readings["id"].columns[0].text if readings["id"].columns else list(map(str, rows))
    weights = None
    if "weight" in columns:
        weights = np.array([math.nan if isinstance(cell, _Fault) else cell for cell in columns["weight"]])
    urgent = [
        "" if isinstance(sbp, _Fault) or isinstance(dbp, _Fault) else urgent_care(sbp, dbp)
        for sbp, dbp in zip(columns["sbp"], columns["dbp"], strict=True)
    ]
    return Cohort(table, evidence, readings, ids, weights, patients, problems, urgent)


def row_problem(row: int, error: ValueError | str) -> str:
    return f"Row {row}: {error}"


class _Fault(str):
    """Stands in a cell's place, and says why it has no value."""


class _Blank(_Fault):
    """The fault of a cell that was left empty."""


def _values(reading: Reading) -> dict[str, list[Any]]:
    """The field's value in each row. A BP column gives two fields."""
    name, column = reading.field, reading.columns[0]
    empty = f"column {quoted(reading.headings)} has no value; fill it in"
    empty += (
        " (0 for none)." if name in DOSES else ", or leave the column out." if FIELDS[name].if_absent else "."
    )
    if name in codes.MEANINGS:
        return {name: _meanings(reading, _Blank(empty))}
    if name == "bp":
        parsed = {"sbp": measures.pressure(column, 0), "dbp": measures.pressure(column, 1)}
    elif fields.heading_key(column.heading).startswith("bpx"):
        parsed = {name: measures.mean_of_readings(reading.columns)}
    else:
        values, faults = measures.amounts(column)
        if reading.units:
            _to_mg_dl(reading, reading.units, values, faults)
        if name == "egfr":
            # Laboratories report a normal eGFR only as being over 90.
            for position in [at for at in faults if _OVER_90.fullmatch(column.text[at])]:
                values[position] = 90
                del faults[position]
        if name == "weight":
            for position in np.flatnonzero(values < 0).tolist():
                faults[position] = column.fault(position, "is negative; a survey weight is 0 or more")
        # Age counts completed years.
        parsed = {name: (np.floor(values) if name == "age" else values, faults)}
    return {
        field: [
            _Fault(faults[position]) if position in faults else _Blank(empty) if math.isnan(value) else value
            for position, value in enumerate(values.tolist())
        ]
        for field, (values, faults) in parsed.items()
    }


def _to_mg_dl(reading: Reading, units: str, values: Floats, faults: measures.Faults) -> None:
    """In place. A cell's own units come before its column's."""
    texts, name = reading.columns[0].text, reading.field
    own_units = {text: fields.units_in(text) or units for text in set(texts)}
    for position in np.flatnonzero(~np.isnan(values)).tolist():
        try:
            values[position] = in_mg_dl(name, values[position], own_units[texts[position]])
        except PatientError as error:
            faults[position] = str(error)


def _meanings(reading: Reading, empty: _Fault) -> list[str]:
    column = reading.columns[0]
    known = {text: reading.codes.get(label_key(text)) for text in set(column.labels)}
    unknown = "is not understood; write {} or {}".format(*codes.MEANINGS[reading.field])
    if reading.field == "on_bp_drugs":
        unknown = f"does not give the doses; count them in columns {' and '.join(DOSES)}"
    return [
        known[text]
        or (codes.NO if skipped else empty if missing else _Fault(column.fault(position, unknown)))
        for position, (text, missing, skipped) in enumerate(
            zip(column.labels, column.missing, codes.skipped_as_no(column), strict=True)
        )
    ]


def _patient(row: dict[str, Any], unused: tuple[str, ...]) -> Patient:
    treated = row.pop("on_bp_drugs", None)
    doses = [row.pop(name, None) for name in DOSES]
    row = {name: cell for name, cell in row.items() if not (name in unused and isinstance(cell, _Fault))}
    if faults := [cell for cell in row.values() if isinstance(cell, _Fault)]:
        raise InputError(" Also, ".join(dict.fromkeys(faults)))
    row.pop("weight", None)
    flags = {name: row[name] == codes.YES for name in FLAGS if name in row}
    return Patient(**row | flags, regimen=_regimen(treated, doses))


def _regimen(treated: str | None, doses: list[Any]) -> tuple[int, int]:
    """Doses and the mark "on BP drugs" must agree, and a gap in either is filled only by the other."""
    counted = any(dose for dose in doses if not isinstance(dose, _Fault))
    if treated == codes.YES and not counted:
        raise InputError(f"on BP drugs, but without doses; count them in columns {' and '.join(DOSES)}.")
    if treated == codes.NO and counted:
        raise InputError("marked as not on BP drugs, but with doses; correct one or the other.")
    if treated == codes.NO:
        doses = [0 if isinstance(dose, _Blank) else dose for dose in doses]
    if isinstance(treated, _Fault) and not counted and not (isinstance(treated, _Blank) and doses == [0, 0]):
        raise InputError(treated)
    for dose in doses:
        if isinstance(dose, _Fault):
            raise InputError(dose)
    return doses[0] or 0, doses[1] or 0
