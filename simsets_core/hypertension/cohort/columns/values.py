"""Each field's value in each row, or why the row has none."""

import math
import re
from typing import Any

import numpy as np

from simsets_core.checks import Floats, InputError
from simsets_core.hypertension.assumptions import Assumptions, read_goal
from simsets_core.hypertension.cohort.columns import avoiding, codes, drugs, fields, measures
from simsets_core.hypertension.cohort.columns.faults import Blank, Excluded, Fault, is_blank
from simsets_core.hypertension.cohort.columns.fields import DOSES, EXCLUDING, FIELDS
from simsets_core.hypertension.cohort.columns.readings import Reading
from simsets_core.hypertension.patient import PatientError, in_mg_dl
from simsets_core.tables import Column
from simsets_core.text import quoted

_OVER_90 = re.compile("(>=?|≥) *90")
_OUTSIDE = {"cvd": "past cardiovascular disease", "pregnant": "pregnancy"}


def values_of(reading: Reading, assume_standard: bool) -> dict[str, list[Any]]:
    """The field's value or `Fault` in each row. A BP column gives two fields."""
    name, column = reading.field, reading.columns[0]
    if name in EXCLUDING:
        return {name: _exclusions(reading)}
    if name == "drugs":
        return {name: drugs.named_drugs(reading.columns, assume_standard)}
    if name == "avoid":
        return {name: avoiding.reasons_by_row(reading.columns)}
    if name == "goal":
        return {name: _goals(column)}
    mend = (
        " (0 for none)." if name in DOSES else ", or leave the column out." if FIELDS[name].if_absent else "."
    )
    empty = Blank(f"column {quoted(reading.headings)} has no value; fill it in{mend}")
    if name == "on_bp_drugs":
        return {name: _meanings(reading, empty), "count": drugs.counted_drugs(column, reading.codes[0])}
    if name in codes.MEANINGS:
        return {name: _meanings(reading, empty)}
    if name == "bp":
        parsed = {"sbp": measures.pressure(column, 0), "dbp": measures.pressure(column, 1)}
    elif fields.heading_key(column.heading).startswith("bpx"):
        parsed = {name: measures.mean_of_readings(reading.columns)}
    elif name == "egfr" and fields.is_creatinine(column.heading):
        parsed = {"creatinine": measures.creatinine(column)}
    else:
        parsed = {name: _amounts(reading)}
    return {
        field: [
            Fault(faults[position]) if position in faults else empty if math.isnan(value) else value
            for position, value in enumerate(values.tolist())
        ]
        for field, (values, faults) in parsed.items()
    }


def _amounts(reading: Reading) -> tuple[Floats, measures.Faults]:
    name, column = reading.field, reading.columns[0]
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
    return np.floor(values) if name == "age" else values, faults


def _to_mg_dl(reading: Reading, units: str, values: Floats, faults: measures.Faults) -> None:
    """In place. A cell's own units come before its column's."""
    texts, name = reading.columns[0].text, reading.field
    own_units = {text: fields.units_in(text) or units for text in set(texts)}
    for position in np.flatnonzero(~np.isnan(values)).tolist():
        try:
            values[position] = in_mg_dl(name, values[position], own_units[texts[position]])
        except PatientError as error:
            faults[position] = error.plain


def _meanings(reading: Reading, empty: Blank) -> list[str]:
    """Among several columns, a yes in any counts, and an empty cell does not if another has an answer."""
    order = (codes.YES, Fault, codes.NO, Blank)
    each = [
        _column_meanings(reading, *pair, empty) for pair in zip(reading.columns, reading.codes, strict=True)
    ]
    if len(each) == 1:
        return each[0]
    return [
        min(row, key=lambda it: order.index(type(it) if isinstance(it, Fault) else it))
        for row in zip(*each, strict=True)
    ]


def _column_meanings(reading: Reading, column: Column, found: codes.Codes, empty: Blank) -> list[str]:
    unknown = "is not understood; write {} or {}".format(*codes.MEANINGS[reading.field])
    earlier = [codes.by_row(it, codes.meanings("", it)) for it in reading.earlier]

    def without_meaning(position: int) -> str:
        if not is_blank(column, position):
            return Fault(column.fault(position, unknown))
        return codes.NO if any(answers[position] == codes.NO for answers in earlier) else empty

    return [
        meaning or without_meaning(position) for position, meaning in enumerate(codes.by_row(column, found))
    ]


def _goals(column: Column) -> list[Any]:
    """An empty cell is None: it asks for nothing."""
    found: dict[str, Any] = {}
    for position, text in enumerate(column.labels):
        if text not in found:
            try:
                found[text] = None if is_blank(column, position) else _goal(text)
            except InputError as error:
                found[text] = Fault(f"column {quoted(column.heading)}: {error}")
    return [found[text] for text in column.labels]


def _goal(text: str) -> tuple[float, float]:
    sbp, dbp = read_goal(text)
    Assumptions(goal_sbp=sbp, goal_dbp=dbp)
    return sbp, dbp


def _exclusions(reading: Reading) -> list[str]:
    """Here an empty cell is a no, since such columns are often filled only for those concerned."""
    found = [codes.NO] * len(reading.columns[0].cells)
    outside = f"marks {_OUTSIDE[reading.field]}, which the model does not cover"
    unknown = f"does not rule out {_OUTSIDE[reading.field]}, which the model does not cover; write yes or no"
    for column, meanings in zip(reading.columns, reading.codes, strict=True):
        for position, meaning in enumerate(codes.by_row(column, meanings)):
            if meaning == codes.YES:
                found[position] = Excluded(column.fault(position, outside))
            elif found[position] != codes.NO or meaning:
                continue
            elif position in column.absent:
                found[position] = Fault(column.fault(position, "is in a file that lacks this patient"))
            elif not is_blank(column, position):
                found[position] = Fault(column.fault(position, unknown))
    return found
