"""What a patient takes, from up to three things: drugs by name, counts of doses, and a yes or no."""

import re
from typing import Any

from simsets_core.checks import InputError
from simsets_core.hypertension.cohort.columns import codes, medicines
from simsets_core.hypertension.cohort.columns.faults import Blank, Fault, is_blank
from simsets_core.hypertension.cohort.columns.fields import DRUG_NAMES, is_for_bp_drugs
from simsets_core.hypertension.drugs.formulary import name_of
from simsets_core.hypertension.drugs.reading import MissingDoseError, read_drugs
from simsets_core.tables import Column, label_key
from simsets_core.text import quoted


class Undosed(Fault):
    """The fault of drugs that are named without a dose."""


class UndosedError(InputError):
    """The row would run if standard doses were assumed."""


_LONGEST_ANSWER = 16
"""No yes or no is longer, so most lists need no second look."""
_MEND = "Write drugs with doses, as in 'lisinopril 20', or assume standard doses."


def names_a_drug(column: Column) -> bool:
    return bool(re.search(DRUG_NAMES, column.all_text))


def lists_other_medicines(column: Column) -> bool:
    return any(_sorted(text)[1] for text in set(column.text))


def is_a_list(column: Column) -> bool:
    """Whether most of the cells that name a BP drug can be read, as those of a clinician's notes cannot."""
    naming = [text for text in dict.fromkeys(column.text[:1000]) if re.search(DRUG_NAMES, text.lower())]
    return 2 * sum(isinstance(_read(_sorted(text)[0], True), Fault) for text in naming) <= len(naming) > 0


def _sorted(text: str) -> tuple[str, list[str]]:
    return (text, []) if _is_an_answer(text) else medicines.sort_medicines(text)


def _is_an_answer(text: str) -> bool:
    return len(text) < _LONGEST_ANSWER and (_says_none(text) or bool(codes.word_meaning("on_bp_drugs", text)))


def _read(text: str, assume_standard: bool) -> str:
    """Tidy drug text, NO, YES if the drugs are not named, or a Fault."""
    if _says_none(text):
        return codes.NO
    if label_key(text) == "1" or codes.word_meaning("on_bp_drugs", text) == codes.YES:
        return codes.YES
    try:
        return name_of(read_drugs(medicines.without_labelling(text), assume_standard=assume_standard))
    except MissingDoseError as error:
        return Undosed(error)
    except InputError as error:
        return Fault(error)


def _entries(columns: list[Column]) -> list[tuple[str, list[str]] | None]:
    """For each row that is not empty, the text of its BP drugs and the names of its other medicines.

    Several columns are read from left to right, as one text. Under "BP meds", nothing is another medicine.
    """
    columns = sorted(columns, key=columns[0].table.columns.index)
    nones = {text for column in columns for text in set(column.text) if _says_none(text)}
    rows = [
        tuple(it.text[position] for it in columns if it.text[position] in nones or not is_blank(it, position))
        for position in range(len(columns[0].cells))
    ]
    is_strict = all(is_for_bp_drugs(column.heading) for column in columns if names_a_drug(column))
    is_strict &= any(is_for_bp_drugs(column.heading) for column in columns)

    def entries(row: tuple[str, ...]) -> tuple[str, list[str]]:
        cells = [cell for cell in row if cell not in nones]
        return (" ".join(cells), []) if is_strict else _sorted("|".join(cells))

    found = {row: entries(row) for row in set(rows) if row}
    return [found.get(row) for row in rows]


def other_medicines(columns: list[Column]) -> list[list[str]]:
    """For each row, the medicines that were passed over as not taken for BP."""
    return [row[1] if row else [] for row in _entries(columns)]


def named_drugs(columns: list[Column], assume_standard: bool) -> list[str]:
    """Each row's drugs, as `_read` gives them.

    An empty cell is no drugs, unless the file has a word for that: then it is a gap.
    """
    headings = quoted(", ".join(column.heading for column in columns))
    rows = _entries(columns)
    found = {
        text: _read(text, assume_standard) if text else codes.NO for text in {it[0] for it in rows if it}
    }
    for text, read in found.items():
        if isinstance(read, Fault):
            found[text] = type(read)(f"column {headings} {read}")
    first = min(columns, key=columns[0].table.columns.index)
    gap = Blank(f"column {headings} has no value; write the drugs, or none.")
    empty = gap if any(map(_says_none, set(first.text))) else ""
    return [found[row[0]] if row else empty for row in rows]


def _says_none(text: str) -> bool:
    return len(text) < _LONGEST_ANSWER and (
        label_key(text) in ("0", "no drugs") or codes.word_meaning("on_bp_drugs", text) == codes.NO
    )


def counted_drugs(column: Column, found: codes.Codes) -> list[int]:
    """How many drugs each yes stands for: one, unless the column counts them from 0."""
    counts = {code: int(code) for code in "2345" if found.get(code) == codes.YES and "0" in found}
    return [counts.get(label_key(text), 1) for text in column.labels]


def taken(named: str | None, treated: str | None, doses: list[Any], assumed: int) -> dict[str, Any]:
    """The `drugs` or the `regimen` of one patient. The sources must agree, and each may fill another's gap.

    assumed: the number of standard doses to assume where a yes is all that is known; 0 to refuse.
    """
    counted = any(dose for dose in doses if not isinstance(dose, Fault))
    if named and not isinstance(named, Blank):
        says = codes.NO if named == codes.NO else codes.YES
        if treated in (codes.YES, codes.NO) and treated != says:
            raise InputError("the mark for BP drugs and their list disagree; correct one or the other.")
        if isinstance(named, Fault) and not counted:
            raise (UndosedError if isinstance(named, Undosed) else InputError)(named)
        if not isinstance(named, Fault) and named != says:
            return {"drugs": named}
        treated = says
    elif named is not None and (treated is None or isinstance(treated, Blank)):
        treated = named or treated or (None if counted else codes.NO)
    if treated == codes.YES and not counted:
        if not assumed:
            raise UndosedError(f"on BP drugs, but without doses. {_MEND}")
        return {"regimen": (assumed, 0)}
    if treated == codes.NO and counted:
        raise InputError("marked as not on BP drugs, but with doses; correct one or the other.")
    if treated == codes.NO:
        doses = [0 if isinstance(dose, Blank) else dose for dose in doses]
    if isinstance(treated, Fault) and not counted and not (isinstance(treated, Blank) and doses == [0, 0]):
        raise InputError(treated)
    for dose in doses:
        if isinstance(dose, Fault):
            raise InputError(dose)
    return {"regimen": (doses[0] or 0, doses[1] or 0)}
