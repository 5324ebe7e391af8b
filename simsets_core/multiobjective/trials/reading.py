"""A sequentially randomised trial, read from a table with one row a patient."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.multiobjective.policies.listing import MAX_ACTIONS
from simsets_core.multiobjective.trials.arm import Arm, categories_in, terms_of
from simsets_core.multiobjective.trials.cells import holding, is_empty, labels_in, numbers_in, term_in
from simsets_core.multiobjective.trials.mapping import MappingSource, Stage, TrialMapping, read_mapping
from simsets_core.multiobjective.trials.notes import category_notes, doubts_about
from simsets_core.multiobjective.trials.responders import ask_about_responders
from simsets_core.tables import Source, Table, label_key, name_key, read_table
from simsets_core.text import abridged, quoted

MAX_PATIENTS = 20_000
MAX_ARMS = 12


@dataclass(frozen=True, eq=False)
class Trial:
    """The complete rows of a trial.

    ids, rows: each patient's identifier (by default the row number) and row in the file.
    rewards: [n, D], the outcomes times `signs`, so that larger is better.
    stages: each stage's arms. dropped: the rows left out, and the columns in which they have no value.
    notes: how the table was read. doubts: what may make the sets wrong, with its mend.
    """

    mapping: TrialMapping
    ids: list[str] = field(repr=False)
    rows: Ints = field(repr=False)
    rewards: Floats = field(repr=False)
    stages: list[list[Arm]]
    dropped: pd.DataFrame = field(repr=False)
    notes: list[str]
    doubts: list[str]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def outcomes(self) -> list[str]:
        return [outcome.column for outcome in self.mapping.outcomes]

    @property
    def signs(self) -> Floats:
        return _signs(self.mapping)


class _Reading(NamedTuple):
    """One stage's columns, for every row of the table. Those who were not randomised have the action ""."""

    actions: np.ndarray
    arms: np.ndarray
    inputs: dict[str, np.ndarray]
    responded: Flags
    gaps: list[tuple[str, Flags]]


def read_trial(
    source: Source,
    mapping: MappingSource,
    name: str | None = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Trial:
    """The trial in a table with one row a patient.

    source: a path, a DataFrame, or a file's bytes with their `name`. sheet, encoding: as for `read_table`.
    mapping: which columns are what; a TrialMapping, a dictionary or a JSON file.

    A patient with no action at a later stage, or named among its responders, needs none of its terms.
    A row with any other value missing is dropped, and listed in `Trial.dropped`. Where patients look like
    responders and the mapping does not say, UnclearRespondersError asks.
    """
    mapping = read_mapping(mapping)
    table = read_table(source, name, expected=mapping.knows, sheet=sheet, encoding=encoding)
    if len(table) > MAX_PATIENTS:
        raise InputError(f"The trial has {len(table):,} rows, and the limit is {MAX_PATIENTS:,} patients.")
    ids = np.array(identifiers(table, mapping.id), object)
    everyone = np.ones(len(table), bool)
    outcomes = np.column_stack([numbers_in(table[outcome.column], everyone) for outcome in mapping.outcomes])
    readings: list[_Reading] = []
    for _ in mapping.stages:
        readings.append(_read_stage(table, mapping, readings))
    gaps = list(zip((outcome.column for outcome in mapping.outcomes), np.isnan(outcomes).T, strict=True))
    gaps += [gap for reading in readings for gap in reading.gaps]
    kept = ~np.any([flags for _, flags in gaps], axis=0)
    missing = [
        ", ".join(dict.fromkeys(name for name, flags in gaps if flags[at])) for at in np.flatnonzero(~kept)
    ]
    if not kept.any():
        emptiest = max(gaps, key=lambda gap: gap[1].sum())[0]
        raise InputError(
            f"Every row lacks a value, most often in column {quoted(emptiest)}. Fill it in or leave it out."
        )
    for outcome, values in zip(mapping.outcomes, outcomes[kept].T, strict=True):
        if not np.ptp(values):
            raise InputError(
                f"Column {quoted(outcome.column)} is the same for every patient. Choose another outcome."
            )
    stages = [
        _arms(number, stage, kept, reading)
        for number, (stage, reading) in enumerate(zip(mapping.stages, readings, strict=True))
    ]
    if mapping.earlier_actions:
        given = [
            (stage.action, reading.actions[kept])
            for stage, reading in zip(mapping.stages, readings, strict=True)
        ]
        stages = [[arm.with_history(given[: arm.stage]) for arm in arms] for arms in stages]
    dropped = pd.DataFrame({"row": table.rows[~kept], "id": ids[~kept], "missing": missing})
    rewards = outcomes[kept] * _signs(mapping)
    notes = table.notes + category_notes(stages, mapping)
    doubts = doubts_about(stages, rewards, mapping)
    return Trial(mapping, ids[kept].tolist(), table.rows[kept], rewards, stages, dropped, notes, doubts)


def _read_stage(table: Table, mapping: TrialMapping, earlier: list[_Reading]) -> _Reading:
    number = len(earlier)
    stage = mapping.stages[number]
    lists = stage.actions.values() if isinstance(stage.actions, dict) else [stage.actions or ()]
    actions = labels_in(table[stage.action], [action for offered in lists for action in offered])
    responded = _responders(table, stage) | (earlier[-1].responded if earlier else False)
    actions[responded] = ""
    reached = (actions != "") | (number == 0)
    if number > 1 and (skipped := reached & (earlier[-1].actions == "")).any():
        raise table[stage.action].error(
            int(skipped.argmax()), f"follows no action at stage {number}; fill that in"
        )
    if earlier and stage.responders is None:
        known = {term for reading in earlier for term in reading.inputs}
        own = [term for term in (stage.arm, *stage.terms) if term and term not in known]
        empty = {term: np.array(table[term].missing) for term in own}
        ask_about_responders(table, number, stage, actions, earlier[-1].actions, empty)
    arms = labels_in(table[stage.arm]) if stage.arm else np.full(len(table), "", object)
    coded = set(map(name_key, mapping.categories))
    inputs = {term: term_in(table[term], reached, name_key(term) in coded) for term in stage.terms}
    needed = {stage.action: actions} | ({stage.arm: arms} if stage.arm else {}) | inputs
    gaps = [(column, reached & is_empty(values)) for column, values in needed.items()]
    return _Reading(actions, arms, inputs, responded, gaps)


def _responders(table: Table, stage: Stage) -> Flags:
    if not stage.responders:
        return np.zeros(len(table), bool)
    column = table[stage.responders.column]
    for value in stage.responders.values:
        if not holding(column, [value]).any():
            raise InputError(
                f"The responders are to have {quoted(value)} in column {quoted(column.heading)}, and nobody does. "
                f"Its values are {abridged(map(quoted, categories_in(labels_in(column))), 6)}."
            )
    return holding(column, stage.responders.values)


def _signs(mapping: TrialMapping) -> Floats:
    return np.array([1.0 if outcome.better == "higher" else -1.0 for outcome in mapping.outcomes])


def identifiers(table: Table, heading: str | None) -> list[str]:
    """Each row's, from the column under `heading`, or else its number."""
    if heading is None:
        return list(map(str, table.rows))
    column = table[heading]
    seen: dict[str, int] = {}
    for position, text in enumerate(column.text):
        if text and seen.setdefault(text, position) != position:
            raise column.error(
                position, f"is also in row {table.rows[seen[text]]}; give each patient one row"
            )
    return [text or f"row {row}" for text, row in zip(column.text, table.rows, strict=True)]


def _arms(number: int, stage: Stage, kept: Flags, reading: _Reading) -> list[Arm]:
    actions, arms = reading.actions, reading.arms
    present = kept & (actions != "")
    if not present.any():
        raise InputError(f"Nobody with complete values has an action in column {quoted(stage.action)}.")
    names = sorted(set(arms[actions != ""]) - {""}) if stage.arm else [""]
    if len(names) > MAX_ARMS:
        raise InputError(
            f"Column {quoted(stage.arm or '')} has {len(names):,} arms, and the limit is {MAX_ARMS}."
        )
    found = []
    for name in names:
        members = present & (arms == name)
        where = f"column {quoted(stage.action)}" + (f", arm {quoted(name)}" if name else "")
        given = sorted(set(actions[(arms == name) & (actions != "")]), key=str.casefold)
        offered = _offered(stage, name) or given
        place = {label_key(action): at for at, action in enumerate(offered)}
        if unlisted := [action for action in given if label_key(action) not in place]:
            raise InputError(
                f"In {where}, {quoted(unlisted[0])} is not among the mapping's actions. Add it there."
            )
        if not 2 <= len(offered) <= MAX_ACTIONS:
            raise InputError(
                f"In {where}, the number of actions is {len(offered):,}; it must be from 2 to {MAX_ACTIONS}. "
                "Check the column, and name those who were not randomised as responders."
            )
        received = np.array([place[label_key(action)] for action in actions[members]], np.intp)
        if not (counts := np.bincount(received, minlength=len(offered))).all():
            raise InputError(
                f"In {where}, nobody with complete values received {quoted(offered[counts.argmin()])}. "
                "Remove that action, or fill in its rows."
            )
        tailoring = list(dict.fromkeys(stage.tailoring_terms))
        patients = np.flatnonzero(members[kept])
        inputs = {column: values[members] for column, values in reading.inputs.items()}
        terms = [term for column, values in inputs.items() for term in terms_of(column, values)]
        found.append(Arm(number, name, stage.action, offered, terms, tailoring, patients, received, inputs))
    return found


def _offered(stage: Stage, arm: str) -> list[str]:
    if not isinstance(stage.actions, dict):
        return list(stage.actions or ())
    return next(
        (list(actions) for name, actions in stage.actions.items() if label_key(name) == label_key(arm)), []
    )
