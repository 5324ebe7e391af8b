"""Patients who were not in a trial, as states of its arms."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.multiobjective.trials.arm import Arm
from simsets_core.multiobjective.trials.cells import labels_in, numbers_in
from simsets_core.multiobjective.trials.reading import MAX_PATIENTS, Trial, identifiers
from simsets_core.tables import Source, Table, label_key, read_table
from simsets_core.text import listed, quoted

NewPatients: TypeAlias = "Mapping[str, Any] | pd.Series | Source"


class Group(NamedTuple):
    """The new patients who face one arm's decision."""

    arm: Arm
    ids: np.ndarray
    rows: Ints
    states: Floats


def read_new_patients(trial: Trial, patients: NewPatients, name: str | None = None) -> Iterator[Group]:
    """A patient faces each stage whose inputs they have. One who has only some of a stage's own is refused."""
    mapping = trial.mapping
    if isinstance(patients, pd.Series):
        patients = patients.to_frame().T
    if isinstance(patients, Mapping):
        for column in (column for column in patients if not mapping.knows(column)):
            raise InputError(f"The mapping uses no column {quoted(column)}. {_first_needs(trial)}")
        patients = pd.DataFrame([{mapping.id or "new patient": "new", **patients}])
    table = read_table(patients, name, expected=mapping.knows)
    if len(table) > MAX_PATIENTS:
        raise InputError(f"There are {len(table):,} new patients, and the limit is {MAX_PATIENTS:,}.")
    ids = np.array(identifiers(table, mapping.id if mapping.id and mapping.id in table else None), object)
    served = np.zeros(len(table), bool)
    for number, (stage, arms) in enumerate(zip(mapping.stages, trial.stages, strict=True)):
        # What only this stage needs shows that it is asked for.
        others = [each for each in mapping.stages if each is not stage]
        shared = {column for each in others for column in (each.action, each.arm, *each.terms)}
        own = [each for each in (stage.arm, *stage.terms) if each and each not in shared]
        asked = _filled(table, own) > 0
        names = _categories(table, stage.arm, [arm.name for arm in arms], asked) if stage.arm else ""
        faced = np.zeros(len(table), bool)
        for arm in arms:
            rows = (_filled(table, list(arm.inputs)) == len(arm.inputs)) & (names == arm.name)
            if rows.any():
                inputs = {column: _values(table, arm, column, rows)[rows] for column in arm.inputs}
                yield Group(arm, ids[rows], table.rows[rows], arm.states_of(inputs, int(rows.sum())))
            faced |= rows
        for at in np.flatnonzero(asked & ~faced):
            needed = dict.fromkeys(
                filter(None, [stage.arm, *(column for arm in arms for column in arm.inputs)])
            )
            lacking = [quoted(column) for column in needed if not _filled(table, [column])[at]]
            raise InputError(f"For stage {number + 1}, {_who(table, at)} also needs {listed(lacking)}.")
        served |= faced
    for at in np.flatnonzero(~served):
        raise InputError(f"Too little is known of {_who(table, at)}. {_first_needs(trial)}")


def _who(table: Table, at: np.intp) -> str:
    return "the new patient" + (f" in row {table.rows[at]}" if len(table) > 1 else "")


def _first_needs(trial: Trial) -> str:
    first = trial.mapping.stages[0]
    return f"Stage 1 needs {listed([quoted(each) for each in (first.arm, *first.terms) if each] or ['nothing'])}."


def _filled(table: Table, columns: list[str]) -> Ints:
    """How many of the columns each row has a value in."""
    return sum(
        (labels_in(table[column]) != "" for column in columns if column in table),
        np.zeros(len(table), np.intp),
    )


def _values(table: Table, arm: Arm, column: str, needed: Flags) -> np.ndarray:
    if column in arm.categories:
        return _categories(table, column, arm.categories[column], needed)
    values = numbers_in(table[column], needed)
    for at in np.flatnonzero(needed & np.isnan(values)).tolist():
        raise table[column].error(at, "is not a number")
    return values


def _categories(table: Table, column: str, known: list[str], needed: Flags) -> np.ndarray:
    """In the trial's own spelling, and "" where there is none."""
    if column not in table:
        return np.full(len(table), "", object)
    spelling, labels = {label_key(label): label for label in known}, labels_in(table[column])
    found = np.array([spelling.get(label_key(label), "") for label in labels], object)
    for at in np.flatnonzero(needed & (labels != "") & (found == "")).tolist():
        raise table[column].error(at, f"is not in the trial; use {listed(list(map(quoted, known)), 'or')}")
    return found
