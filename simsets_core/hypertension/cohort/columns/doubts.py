"""Columns that must not be guessed at, in either direction."""

import re
from collections.abc import Collection

import numpy as np

from simsets_core.hypertension.cohort.columns import codes, drugs, fields, measures
from simsets_core.hypertension.cohort.columns.fields import EXCLUDING, FIELDS, SEVERAL
from simsets_core.hypertension.cohort.columns.questions import Doubt
from simsets_core.tables import Column, name_key

_BODY_WEIGHTS = (30, 450)
"""An adult's weight, in kilograms or in pounds."""
_LIGHTEST_IN_STONES = 5
_NOT_THE_PATIENTS = re.compile(r"family|relative|mother|father|parent|sibling|^(fh|fam ?hx?)")
_NO_CONDITION = re.compile(r"risk|score|^time|age when")
_FOLLOW_UP = re.compile(r"^time.|timeto|followup|censor|death|died|incident|surviv|outcome|event")
_IN_CELLS = {"cvd": fields.DISEASE_WORDS, "pregnant": fields.PREGNANCY_WORDS}


def is_body_weight(column: Column) -> bool:
    """Beyond doubt. In a clinic's file "Weight" is the patient's, while "weight" is also our own heading."""
    if fields.heading_key(column.heading) not in ("weight", "wt"):
        return False
    values = _weights(column)
    measured = any(re.match("height|bmi", name_key(heading)) for heading in column.table.headings)
    typical = np.sum((values >= _BODY_WEIGHTS[0]) & (values <= _BODY_WEIGHTS[1])) >= 0.9 * values.size
    return bool(values.size and typical and (measured or column.heading != "weight"))


def _weights(column: Column) -> np.ndarray:
    values = measures.amounts(column)[0]
    return values[~np.isnan(values)]


def _cannot_be_bodies(column: Column) -> bool:
    """Survey weights are in the thousands, or scaled to about 1."""
    values = _weights(column)
    values = values[values > 0]
    return bool(values.size) and not _LIGHTEST_IN_STONES <= np.median(values) <= _BODY_WEIGHTS[1]


def is_sure(field: str, column: Column) -> bool:
    """Whether a column with one of the field's headings can be taken for it unasked."""
    key = fields.heading_key(column.heading)
    if field == "weight" and key in ("weight", "wt"):
        return _cannot_be_bodies(column)
    if field == "drugs":
        return _holds_names(column)
    if field == "on_bp_drugs":
        return not (drugs.names_a_drug(column) or _holds_names(column))
    if field != "cvd" or fields.rank(field, column.heading) == 0:
        return True
    found = set(codes.meanings(field, column).values())
    # MI is also a middle initial.
    if key == "mi" and None in found:
        return False
    # In a study, a bare "CVD" or "Stroke" may be what happened later.
    headings = column.table.headings
    study = any(
        _FOLLOW_UP.search(name_key(it)) or name_key(it).startswith(("preval", "prevchd")) for it in headings
    )
    return found <= {codes.NO} or not study


def _holds_names(column: Column) -> bool:
    """Under "BP meds" there may be names or a yes and no; under "Medication", names of any drugs."""
    rank = fields.rank("drugs", column.heading)
    if rank is not None and drugs.names_a_drug(column):
        return rank == 0 or drugs.lists_only_bp_drugs(column)
    only_noes = set(codes.meanings("on_bp_drugs", column).values()) <= {codes.NO}
    return rank is not None and (only_noes or (rank == 0 and not codes.is_yes_or_no(column)))


def doubts_about(columns: list[Column], absent: Collection[str], settled: dict[str, set[str]]) -> list[Doubt]:
    """Which of these unread `columns` might matter.

    absent: the fields that count and have no column.
    settled: for each field that the user has chosen columns for, the headings that they passed over.
    """
    doubts: list[Doubt] = []
    for column in columns:
        fields_open = [
            name for name in (*SEVERAL, *absent) if name not in settled or column.heading not in settled[name]
        ]
        if any(column.text) and (doubt := _doubt(column, fields_open, absent)):
            taken = doubt.about not in SEVERAL and any(it[1:] == doubt[1:] for it in doubts)
            doubts.append(doubt._replace(suggested=False) if taken else doubt)
    return doubts


def _doubt(column: Column, fields_open: list[str], absent: Collection[str]) -> Doubt | None:
    words = fields.words_of(column)
    if _NOT_THE_PATIENTS.search(words):
        return None
    if "drugs" in fields_open and (drugs.names_a_drug(column) or _holds_doses(column, words)):
        return Doubt(column, "drugs", not drugs.names_a_drug(column) or drugs.lists_only_bp_drugs(column))
    is_flag = codes.is_yes_or_no(column)
    only_noes = is_flag and all(
        code == "0" or codes.word_meaning("", code) == codes.NO for code in codes.counted("", column)
    )
    explained = False
    for name, field in FIELDS.items():
        resembles, related = (bool(it and re.search(it, words)) for it in (field.resembles, field.related))
        resembles |= name != "drugs" and fields.rank(name, column.heading) is not None
        explained |= resembles or related
        if name not in fields_open or not (resembles or related):
            continue
        if name == "weight":
            if fields.rank(name, column.heading) is not None or (_cannot_be_bodies(column) and not is_flag):
                return Doubt(column, name, True)
        elif name not in EXCLUDING or not (only_noes or (_NO_CONDITION.search(words) and not is_flag)):
            return Doubt(column, name, resembles and _could_be_read(name, column, is_flag))
    if is_flag:
        # NHANES labels every variable in the words that are known here.
        explained |= bool(column.description) and "SEQN" in column.table
        lacking = any(name in codes.MEANINGS and name in fields_open for name in absent)
        return Doubt(column) if lacking and not (explained or only_noes) else None
    mentioned = (
        name
        for name, pattern in _IN_CELLS.items()
        if name in fields_open and re.search(pattern, column.all_text)
    )
    return next((Doubt(column, name) for name in mentioned), None)


def _holds_doses(column: Column, words: str) -> bool:
    return bool(re.search(fields.DOSE_WORDS, words)) and any(map(drugs.names_a_drug, column.table.columns))


def _could_be_read(field: str, column: Column, is_flag: bool) -> bool:
    if is_flag or field not in codes.MEANINGS:
        return is_flag == (field in codes.MEANINGS)
    found = list(codes.meanings(field, column).values())
    return 2 * found.count(None) < len(found)
