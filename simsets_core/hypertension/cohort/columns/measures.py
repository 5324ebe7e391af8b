"""Measurements from their cells, which may carry units or hold both pressures."""

import re

import numpy as np

from simsets_core.checks import Floats
from simsets_core.hypertension.cohort.columns.fields import OTHER_UNITS, UNIT_PATTERNS
from simsets_core.tables import Column
from simsets_core.tables.numbers import tidy

Faults = dict[int, str]

_TRAILING_UNITS = re.compile(rf"(?<=\d) *({'|'.join(UNIT_PATTERNS.values())}|{OTHER_UNITS})$")
_PRESSURES = re.compile(r"([\d.,]+) *(?:(?:[/\\]|over) *([\d.,]*))?")


def _without_units(text: str) -> str:
    return _TRAILING_UNITS.sub("", tidy(text))


def amounts(column: Column) -> tuple[Floats, Faults]:
    """NaN where a cell is missing or faulty; the faulty ones are listed by position."""
    bare = {cell: _without_units(cell) for cell in set(column.cells) if isinstance(cell, str)}
    cells = [bare[cell] if isinstance(cell, str) else cell for cell in column.cells]
    values, faults = column.with_cells(cells).parse_numbers()
    return values, {position: column.fault(position, words) for position, words in faults.items()}


def mean_of_readings(columns: list[Column]) -> tuple[Floats, Faults]:
    """NHANES takes up to four readings, and writes 0 where no diastolic sound was heard."""
    parsed = [amounts(column) for column in columns]
    readings = np.ma.masked_less(np.nan_to_num([values for values, _ in parsed]), 1)
    faults = {position: fault for _, found in parsed for position, fault in found.items()}
    return np.ma.filled(readings.mean(axis=0), np.nan), faults


def pressure(column: Column, part: int) -> tuple[Floats, Faults]:
    """The systolic (0) or diastolic (1) part of cells such as 148/88."""
    pairs = [_PRESSURES.fullmatch(_without_units(text)) for text in column.text]
    values, _ = column.with_cells([(pair and pair[part + 1]) or "" for pair in pairs]).parse_numbers()
    wrong = np.flatnonzero(np.isnan(values) & ~np.array(column.missing)).tolist()
    return values, {position: column.fault(position, "is not a BP; write it as 148/88") for position in wrong}
