"""From a table to patients. A bad row keeps its place and gets its problem."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import Floats, InputError
from simsets_core.hypertension.cohort.columns import codes, drugs, measures, mentions
from simsets_core.hypertension.cohort.columns.choices import AS_RECOGNISED, Choices
from simsets_core.hypertension.cohort.columns.faults import Blank, Excluded, Fault
from simsets_core.hypertension.cohort.columns.fields import DOSES, EXCLUDING, FIELDS, unused_by
from simsets_core.hypertension.cohort.columns.interpreting import interpret
from simsets_core.hypertension.cohort.columns.questions import UnclearColumnsError
from simsets_core.hypertension.cohort.columns.readings import Reading
from simsets_core.hypertension.cohort.columns.values import values_of
from simsets_core.hypertension.cohort.sources import Sources, cohort_table
from simsets_core.hypertension.models import DEFAULT_EVIDENCE, EVIDENCE
from simsets_core.hypertension.models.model import Pressure
from simsets_core.hypertension.patient import FLAGS, Patient, PatientError
from simsets_core.hypertension.report.advice import urgent_care
from simsets_core.tables import Table
from simsets_core.text import abridged, quoted

_MOST_LISTED = 12
_DOSES_ASSUMED = (
    "Standard doses are assumed where there are none, and one drug where a yes is all that is known."
)


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """An entry for each row of the table. Where there is a problem, the patient is None."""

    table: Table
    evidence: str
    readings: dict[str, Reading]
    answers: Choices
    """The choices that it was read with, to save for the next such file."""
    ids: list[str]
    weights: Floats | None
    patients: list[Patient | None]
    goals: list[Pressure | None]
    """A patient's own BP goal, which comes before that of the settings."""
    problems: list[str]
    urgent: list[str]
    """Words for a BP that needs prompt care, in rows with a problem too."""
    other_medicines: list[list[str]]
    """What was passed over in each row's list of medicines, as not taken for BP."""
    undosed: int
    """How many rows have a problem that assuming standard doses would mend."""

    def __len__(self) -> int:
        return len(self.patients)

    def how_read(self) -> pd.DataFrame:
        """A row for each field that the evidence uses: its column, and how it was read or what was assumed."""
        return pd.DataFrame(
            [
                (name, reading.headings, reading.how)
                for name, reading in self.readings.items()
                if name not in unused_by(self.evidence)
            ],
            columns=["field", "column", "read_as"],
        )

    def assumed(self) -> str:
        """The absent columns, and what stands in for each."""
        unsaid = (*unused_by(self.evidence), "id", "weight", "goal", "avoid", "drugs")
        absent: dict[str, list[str]] = {}
        for name, reading in self.readings.items():
            if not reading.columns and name not in unsaid:
                absent.setdefault(FIELDS[name].if_absent or "", []).append(FIELDS[name].label)
        parts = [f"{', '.join(labels)} ({assumed})" for assumed, labels in absent.items()]
        return f"Absent, and so assumed: {'; '.join(parts)}." if parts else ""

    def notes(self) -> list[str]:
        """What was left out, and what the user may not expect."""
        found = {name: reading.columns for name, reading in self.readings.items()}
        known = {column for it in self.readings.values() for column in (*it.columns, *it.earlier)}
        listings = {
            f"Not used with the {self.evidence} evidence": [
                column.heading for name in unused_by(self.evidence) for column in found.get(name, [])
            ],
            "Columns not read": [column.heading for column in self.table.columns if column not in known],
            "No column gives the eGFR, but kidney disease is mentioned in": self._mentioning("egfr"),
            "No column says who smokes, but smoking is mentioned in": self._mentioning("smoker"),
            "Not counted as BP drugs": [
                name for name, _ in Counter(it for row in self.other_medicines for it in row).most_common()
            ],
            "Identifiers in several rows, each of which counts": [
                name for name, rows in Counter(self.ids).items() if name and rows > 1
            ],
        }
        return [
            *self.table.notes,
            *([_DOSES_ASSUMED] if self.answers.doses == "standard" else []),
            *(
                f"{words}: {abridged(map(quoted, names), _MOST_LISTED, counted=True)}."
                for words, names in listings.items()
                if names
            ),
        ]

    def _mentioning(self, absent: str) -> list[str]:
        """The headings of the free text that was read and speaks of a field which has no column."""
        if self.readings[absent].columns:
            return []
        texts = [
            it
            for name in mentions.READABLE
            for it in self.readings[name].columns
            if codes.is_free_text(name, it)
        ]
        return [column.heading for column in dict.fromkeys(texts) if mentions.in_column(absent, column)]

    def __repr__(self) -> str:
        rows = self.how_read().to_numpy().tolist()
        width = min(max(len(heading) for _, heading, _ in rows), 30)
        return "\n".join(
            [*(f"{name:<19}  {heading:<{width}}  {how}" for name, heading, how in rows), *self.notes()]
        )


def read_cohort(
    source: Sources,
    evidence: str = DEFAULT_EVIDENCE,
    choices: Choices = AS_RECOGNISED,
    *,
    name: str | None = None,
) -> Cohort:
    """The patients in `source`, with an entry for each of its rows.

    source: a DataFrame, a path, or bytes with their `name`. Several, in a list or in a mapping by name, are
        joined on their identifier.
    evidence: the clinical model to read for. A column that it does not use causes no question or problem.
    choices: the answers to what `UnclearColumnsError` asks, which is raised wherever a guess could be wrong.
    """
    unused = unused_by(checks.one_of("evidence", evidence, EVIDENCE))
    assume_standard = choices.doses == "standard"
    table = cohort_table(source, choices, name)
    found = interpret(table, choices, unused)
    if found.questions:
        raise UnclearColumnsError(found.questions)
    columns = {
        field: cells
        for reading in found.readings.values()
        if reading.columns and reading.field != "id"
        for field, cells in values_of(reading, assume_standard).items()
    }
    rows = table.rows.tolist()
    patients: list[Patient | None] = [None] * len(table)
    problems = [""] * len(table)
    undosed = 0
    for position, cells in enumerate(zip(*columns.values(), strict=True)):
        if position in table.faults:
            problems[position] = f"Row {rows[position]} {table.faults[position]}."
            continue
        try:
            patients[position] = _patient(dict(zip(columns, cells, strict=True)), unused, assume_standard)
        except InputError as error:
            cause = _outside_the_ages(columns["age"][position], evidence) or error
            problems[position] = row_problem(rows[position], cause)
            undosed += isinstance(cause, drugs.UndosedError)
    identifiers = found.readings["id"].columns
    ids = identifiers[0].text if identifiers else list(map(str, rows))
    weights = None
    if "weight" in columns:
        weights = np.array([math.nan if isinstance(cell, Fault) else cell for cell in columns["weight"]])
    urgent = [
        urgent_care(*(None if isinstance(cell, Fault) else cell for cell in pressures))
        for pressures in zip(columns["sbp"], columns["dbp"], strict=True)
    ]
    goals = [None if isinstance(cell, Fault) else cell for cell in columns.get("goal", [None] * len(table))]
    return Cohort(
        table,
        evidence,
        found.readings,
        found.answers,
        ids,
        weights,
        patients,
        goals,
        problems,
        urgent,
        drugs.other_medicines(listed) if (listed := found.readings["drugs"].columns) else [[]] * len(table),
        undosed,
    )


def _outside_the_ages(age: float | Fault, evidence: str) -> InputError | None:
    """A survey's children lack most values, and filling those in would not help."""
    youngest, oldest = EVIDENCE[evidence].ages
    if isinstance(age, Fault) or youngest <= age <= oldest:
        return None
    return InputError(f"aged {age:.0f}, and the model is for ages {youngest} to {oldest}.")


def row_problem(row: int, error: InputError) -> str:
    return f"Row {row}: {error.plain if isinstance(error, PatientError) else error}"


def _patient(row: dict[str, Any], unused: Collection[str], assume_standard: bool) -> Patient:
    for name in EXCLUDING:
        if isinstance(row.get(name), Excluded):
            raise InputError(row[name])
    for name in ("pregnant", "may_become_pregnant"):
        if row["sex"] == "male" or isinstance(row.get(name), Blank):
            row.pop(name, None)
    named, treated, count = row.pop("drugs", None), row.pop("on_bp_drugs", None), row.pop("count", 1)
    doses = [row.pop(name, None) for name in DOSES]
    row = {name: cell for name, cell in row.items() if not (name in unused and isinstance(cell, Fault))}
    if faults := [cell for cell in row.values() if isinstance(cell, Fault)]:
        raise InputError(" Also, ".join(dict.fromkeys(faults)))
    for name in ("weight", "goal", *EXCLUDING):
        row.pop(name, None)
    if "creatinine" in row:
        row["egfr"] = measures.egfr(row.pop("creatinine"), row["age"], row["sex"])
    flags = {name: row[name] == codes.YES for name in (*FLAGS, "may_become_pregnant") if name in row}
    return Patient(**row | flags, **drugs.taken(named, treated, doses, count if assume_standard else 0))
