"""Columns that must not be guessed at, in either direction."""

import re
from collections.abc import Collection

import numpy as np

from simsets_core.hypertension.cohort.columns import avoiding, codes, drugs, fields, measures, mentions
from simsets_core.hypertension.cohort.columns.fields import EXCLUDING, FIELDS, SEVERAL
from simsets_core.hypertension.cohort.columns.questions import Doubt
from simsets_core.tables import Column, Table, name_key

_BODY_WEIGHTS = (30, 450)
"""An adult's weight, in kilograms or in pounds."""
_LIGHTEST_IN_STONES = 5
_NOT_THE_PATIENTS = re.compile(r"family|relative|mother|father|parent|sibling|^(fh|fam ?hx?)")
_NO_CONDITION = re.compile(r"risk|score|^time|age when")
_FOLLOW_UP = re.compile(
    r"^time.|timeto|followup|censor|death|died|incident|surviv|outcome|event|year(chd|cvd)"
)
_PAST = re.compile(r"prev|prior|hist|\b(hx|ever|had|has|past|known|baseline)\b")
_NEGATED = re.compile(r"\b(no|not|non|never|free|without|absent|absence)\b|^non")
_MEDICINES = re.compile(r"\b(meds?|medic(ation|ine)s?|drugs?|rx|repeats?|prescri\w+)\b")
_NOT_TAKEN = re.compile(r"\b(past|previous|prior|former|old|stopped|discontinued|tried|planned|history)\b")
_NOT_NOW = re.compile(r"pregnancies|\b(ever|previous|prior|past|last|number|times|gestational)\b")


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
    if field == "egfr":
        # Creatinine is measured in urine too, and is often there for only a few.
        return not fields.is_creatinine(column.heading)
    if field == "on_bp_drugs":
        return not (drugs.names_a_drug(column) or _holds_names(column))
    if field != "cvd" or fields.rank(field, column.heading) == 0:
        return True
    found = set(codes.meanings(field, column).values())
    # MI is also a middle initial.
    if key == "mi" and None in found:
        return False
    return found <= {codes.NO} or not _has_follow_up(column.table)


def _has_follow_up(table: Table) -> bool:
    """In such a study, a bare "CVD" or "Stroke" may be what happened later."""
    return any(_FOLLOW_UP.search(name_key(heading)) for heading in table.headings)


def _is_likely_an_outcome(column: Column, words: str) -> bool:
    """The study says "previous" where it means that, and does not say it here."""
    marks_the_past = any(fields.rank("cvd", heading) == 0 for heading in column.table.headings)
    return marks_the_past and _has_follow_up(column.table) and not _PAST.search(words)


def _holds_names(column: Column) -> bool:
    """Under "BP meds" there may be names or a yes and no; under "Medication", names of any drugs."""
    rank = fields.rank("drugs", column.heading)
    if rank is not None and drugs.names_a_drug(column):
        return fields.is_for_bp_drugs(column.heading) or not drugs.lists_other_medicines(column)
    only_noes = set(codes.meanings("on_bp_drugs", column).values()) <= {codes.NO}
    return rank is not None and (only_noes or (rank == 0 and not codes.is_yes_or_no(column)))


def doubts_about(
    columns: list[Column], absent: Collection[str], several: Collection[str], settled: dict[str, set[str]]
) -> list[Doubt]:
    """Which of these unread `columns` might matter.

    absent: the fields that count and have no column.
    several: the fields that count and can take one more.
    settled: for each field that the user has chosen columns for, the headings that they passed over.
    """
    doubts: list[Doubt] = []
    for column in columns:
        fields_open = [
            name for name in (*several, *absent) if name not in settled or column.heading not in settled[name]
        ]
        if any(column.text) and (doubt := _doubt(column, fields_open, absent)):
            taken = doubt.about not in SEVERAL and any(it[1:] == doubt[1:] for it in doubts)
            doubts.append(doubt._replace(suggested=False) if taken else doubt)
    return doubts


def _doubt(column: Column, fields_open: list[str], absent: Collection[str]) -> Doubt | None:
    words = fields.words_of(column)
    if _NOT_THE_PATIENTS.search(words):
        return None
    # The drugs under "Allergies" or "Stopped" are not being taken.
    if not avoiding.lists_bad_drugs(column) and "drugs" in fields_open:
        if _holds_doses(column, words):
            return Doubt(column, "drugs", True)
        if drugs.names_a_drug(column):
            is_a_list = bool(_MEDICINES.search(words)) or drugs.is_a_list(column)
            # Notes that name a drug may name a stroke too, and that matters more.
            if is_a_list or not any(
                mentions.in_column(name, column) for name in (*EXCLUDING, "avoid") if name in fields_open
            ):
                return Doubt(column, "drugs", is_a_list and not _NOT_TAKEN.search(words))
    is_flag = codes.is_yes_or_no(column)
    # Under "CVD free", a no is what matters.
    only_noes = (
        is_flag and not _NEGATED.search(words) and set(codes.meanings("", column).values()) == {codes.NO}
    )
    topics = _topics(column, words)
    for name, resembles in topics.items():
        if name not in fields_open:
            continue
        if name == "weight":
            matters = fields.rank(name, column.heading) is not None or (
                _cannot_be_bodies(column) and not is_flag
            )
        elif name in EXCLUDING:
            matters = not only_noes and (is_flag or not _NO_CONDITION.search(words))
        elif name == "avoid":
            matters = not only_noes
            resembles = avoiding.is_readable(column)
        else:
            matters = name in absent or (resembles and is_flag and not only_noes)
        if matters:
            return Doubt(column, name, resembles and _is_suggested(name, column, words, is_flag))
    if is_flag:
        # NHANES labels every variable in the words that are known here.
        explained = topics or (column.description and "SEQN" in column.table)
        lacking = any(name in codes.MEANINGS and name in fields_open for name in absent)
        return Doubt(column) if lacking and not (explained or only_noes) else None
    for name in mentions.SOUGHT:
        sought = (
            name in fields_open and name not in topics and (name in (*EXCLUDING, "avoid") or name in absent)
        )
        if sought and mentions.in_column(name, column):
            return Doubt(column, name, name in mentions.READABLE)
    return None


def _topics(column: Column, words: str) -> dict[str, bool]:
    """The fields that the column's words bear on, and for each whether the column may be that field."""
    found = {}
    for name, field in FIELDS.items():
        has_its_heading = name != "drugs" and fields.rank(name, column.heading) is not None
        if has_its_heading or (field.resembles and re.search(field.resembles, words)):
            found[name] = True
        elif field.related and re.search(field.related, words):
            found[name] = False
    return found


def _holds_doses(column: Column, words: str) -> bool:
    return bool(re.search(fields.DOSE_WORDS, words)) and any(map(drugs.names_a_drug, column.table.columns))


def _is_suggested(field: str, column: Column, words: str, is_flag: bool) -> bool:
    """Whether reading the column as `field` is the likelier answer."""
    if _NEGATED.search(words) or (field in ("pregnant", "smoker", "diabetes") and _NOT_NOW.search(words)):
        return False
    if field == "cvd" and _is_likely_an_outcome(column, words):
        return False
    if field == "avoid":
        return True
    if is_flag or field not in codes.MEANINGS:
        return is_flag == (field in codes.MEANINGS)
    found = list(codes.meanings(field, column).values())
    return 2 * found.count(None) < len(found)
