"""Columns that mark people whom the model does not cover."""

import re

from simsets_core.hypertension.cohort import codes, fields
from simsets_core.tables import Column, Table, label_key

_CONDITION = (
    "(as)?cvd|chd|cad|ihd|(cardiovascular|coronary(heart|artery)?|(ischa?emic)?heart)disease|angina|heartfailure"
    "|mi|myocardialinfarction|heartattack|stroke|cva|tia"
)
_HEADING = re.compile(
    rf"(has|had|prior|previous|prev|past|known|established|(history|hx)(of)?)?(({_CONDITION})(or|and)?)+(history|hx)?"
    "|(is)?pregnan(t|cy)"
)


def excluding_columns(table: Table) -> list[Column]:
    return [column for column in table.columns if _HEADING.fullmatch(fields.heading_key(column.heading))]


def excluded_rows(table: Table) -> dict[int, str]:
    """The cause, by position. Anything but a no or an empty cell counts, since it may be a date or a diagnosis."""
    cause = "is not a no, and the model does not cover cardiovascular disease or pregnancy"
    found = {}
    for column in excluding_columns(table):
        noes = {
            text
            for text in set(column.labels)
            if label_key(text) == "0" or codes.word_meaning("", text) == codes.NO
        }
        for position, (text, missing) in enumerate(zip(column.labels, column.missing, strict=True)):
            if not missing and text not in noes:
                found[position] = column.fault(position, cause)
    return found
