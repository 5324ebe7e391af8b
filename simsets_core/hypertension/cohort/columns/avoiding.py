"""Reasons to avoid a drug: from our own column, from allergies or diagnoses, or from a yes under "Gout"."""

import re

from simsets_core.checks import InputError
from simsets_core.hypertension.cohort.columns import codes, fields, medicines, mentions
from simsets_core.hypertension.cohort.columns.faults import Fault, is_blank
from simsets_core.hypertension.patient import read_avoid
from simsets_core.tables import Column
from simsets_core.text import quoted

Reasons = tuple[str, ...]


def meant_by_yes(column: Column) -> Reasons:
    """The reasons that the heading of a yes/no column names."""
    words = fields.words_of(column)
    # Spaced as words, "ACEi" and "MCQ160N" lose what tells them.
    return mentions.reasons(f"{words} {column.heading} {'gout' if 'mcq 160n' in words else ''}", False)


def lists_bad_drugs(column: Column) -> bool:
    return bool(re.search(mentions.NOT_TOLERATED, fields.words_of(column)))


def is_readable(column: Column) -> bool:
    if codes.is_yes_or_no(column):
        return bool(meant_by_yes(column)) and codes.YES in codes.meanings("", column).values()
    return lists_bad_drugs(column) or mentions.in_column("avoid", column)


def reasons_by_row(columns: list[Column]) -> list[Reasons | Fault]:
    """Each row's reasons, from all the columns together. An empty cell asks for nothing."""
    return [
        next((it for it in row if isinstance(it, Fault)), None) or tuple(it for cell in row for it in cell)
        for row in zip(*map(_of_column, columns), strict=True)
    ]


def _of_column(column: Column) -> list[Reasons | Fault]:
    is_ours, bad_drugs = fields.rank("avoid", column.heading) is not None, lists_bad_drugs(column)
    is_flag, by_yes = codes.is_yes_or_no(column), meant_by_yes(column)
    answers = codes.by_row(column, codes.meanings("", column))

    def read(position: int, text: str) -> Reasons | Fault:
        if is_blank(column, position) or answers[position] == codes.NO:
            return ()
        if is_flag and by_yes:
            return by_yes if answers[position] else Fault(column.fault(position, "is not a yes or a no"))
        if is_ours:
            try:
                return read_avoid(text)
            except InputError as error:
                return Fault(f"column {quoted(column.heading)} {error}")
        suspects = filter(medicines.is_unknown_bp_drug, re.split("[;,]", text) if bad_drugs else ())
        if answers[position] or not all(mentions.reasons(entry, True) for entry in suspects):
            return Fault(column.fault(position, "does not say which class to avoid; write it, as in 'ace'"))
        return mentions.reasons(text, bad_drugs)

    places = {text: position for position, text in enumerate(column.text)}
    found = {text: read(position, text) for text, position in places.items()}
    return [found[text] for text in column.text]
