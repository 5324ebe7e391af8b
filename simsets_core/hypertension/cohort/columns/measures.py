"""Measurements from their cells, which may carry units or hold both pressures."""

import re

import numpy as np

from simsets_core.checks import Floats
from simsets_core.hypertension.cohort.columns.fields import OTHER_UNITS, UNIT_PATTERNS
from simsets_core.tables import Column
from simsets_core.tables.numbers import tidy

Faults = dict[int, str]

_TRAILING_UNITS = re.compile(rf"(?<=\d) *({'|'.join(UNIT_PATTERNS.values())}|{OTHER_UNITS})$")
_CREATININE = (0.2, 20)
"""What a serum creatinine can be, in mg/dL."""
_MICROMOLES = 88.4
"""In a litre, for each mg/dL of creatinine."""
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


def creatinine(column: Column) -> tuple[Floats, Faults]:
    """In mg/dL. Its two units differ 88-fold, so the column's median tells them apart."""
    values, faults = amounts(column)
    known = values[~np.isnan(values)]
    if known.size and np.median(known) > _CREATININE[1]:
        values /= _MICROMOLES
    for position in np.flatnonzero((values < _CREATININE[0]) | (values > _CREATININE[1])).tolist():
        faults[position] = column.fault(position, "cannot be a serum creatinine in its column's units")
    return values, faults


def egfr(creatinine: float, age: float, sex: str) -> float:
    """CKD-EPI 2021 (Inker et al., N Engl J Med 2021;385:1737), from serum creatinine in mg/dL."""
    kappa, alpha, scale = (0.7, -0.241, 1.012) if sex == "female" else (0.9, -0.302, 1)
    ratio = creatinine / kappa
    return float(round(142 * ratio ** (alpha if ratio < 1 else -1.2) * 0.9938**age * scale))


def pressure(column: Column, part: int) -> tuple[Floats, Faults]:
    """The systolic (0) or diastolic (1) part of cells such as 148/88."""
    pairs = [_PRESSURES.fullmatch(_without_units(text)) for text in column.text]
    values, _ = column.with_cells([(pair and pair[part + 1]) or "" for pair in pairs]).parse_numbers()
    wrong = np.flatnonzero(np.isnan(values) & ~np.array(column.missing)).tolist()
    return values, {position: column.fault(position, "is not a BP; write it as 148/88") for position in wrong}
