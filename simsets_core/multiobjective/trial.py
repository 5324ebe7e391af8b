"""A sequentially randomised trial, read from a table with one row a patient."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from simsets_core.checks import MAX_REWARD, Flags, Floats, InputError, Ints
from simsets_core.multiobjective.arm import Arm
from simsets_core.multiobjective.mapping import MappingSource, Stage, TrialMapping, read_mapping
from simsets_core.multiobjective.policies import MAX_ACTIONS
from simsets_core.tables import Column, Source, Table, label_key, read_table
from simsets_core.text import quoted

MAX_PATIENTS = 20_000
MAX_ARMS = 12


@dataclass(frozen=True, eq=False)
class Trial:
    """The complete rows of a trial.

    ids, rows: each patient's identifier (by default the row number) and row in the file.
    rewards: [n, D], the outcomes times `signs`, so that larger is better.
    stages: each stage's arms. dropped: the rows left out, and the columns in which they have no value.
    """

    mapping: TrialMapping
    ids: list[str] = field(repr=False)
    rows: Ints = field(repr=False)
    rewards: Floats = field(repr=False)
    stages: list[list[Arm]]
    dropped: pd.DataFrame = field(repr=False)
    notes: list[str]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def outcomes(self) -> list[str]:
        return [outcome.column for outcome in self.mapping.outcomes]

    @property
    def signs(self) -> Floats:
        return _signs(self.mapping)


def read_trial(
    source: Source, mapping: MappingSource, name: str | None = None, *, sheet: str | None = None
) -> Trial:
    """A patient with no action at a later stage stopped before it, and needs none of its terms.

    A row with any other value missing is dropped, and listed in `Trial.dropped`.
    """
    mapping = read_mapping(mapping)
    table = read_table(source, name, expected=mapping.knows, sheet=sheet)
    if len(table) > MAX_PATIENTS:
        raise InputError(f"The trial has {len(table):,} rows, and the limit is {MAX_PATIENTS:,} patients.")
    ids = np.array(_identifiers(table, mapping.id), object)
    outcomes = _numbers(table, [outcome.column for outcome in mapping.outcomes], np.ones(len(table), bool))
    gaps = list(zip((outcome.column for outcome in mapping.outcomes), np.isnan(outcomes).T, strict=True))
    readings: list[tuple[np.ndarray, np.ndarray, Floats]] = []
    for number, stage in enumerate(mapping.stages):
        actions = _labels(
            table[stage.action], blank_means_stopped=number > 0 and stage.actions is None, listed=stage
        )
        reached = (actions != "") | (number == 0)
        if number > 1 and (skipped := reached & (readings[-1][0] == "")).any():
            raise table[stage.action].error(
                int(skipped.argmax()), f"follows no action at stage {number}; fill that in"
            )
        arms = _labels(table[stage.arm]) if stage.arm else np.full(len(table), "", object)
        states = _numbers(table, stage.terms, reached)
        gaps += [(stage.action, reached & (actions == ""))]
        gaps += [(stage.arm, reached & (arms == ""))] if stage.arm else []
        gaps += zip(stage.terms, np.isnan(states).T & reached, strict=True)
        readings.append((actions, arms, states))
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
        _arms(number, stage, kept, *reading)
        for number, (stage, reading) in enumerate(zip(mapping.stages, readings, strict=True))
    ]
    if mapping.earlier_actions:
        given = [
            (stage.action, reading[0][kept]) for stage, reading in zip(mapping.stages, readings, strict=True)
        ]
        stages = [[arm.with_history(given[: arm.stage]) for arm in arms] for arms in stages]
    dropped = pd.DataFrame({"row": table.rows[~kept], "id": ids[~kept], "missing": missing})
    rewards = outcomes[kept] * _signs(mapping)
    return Trial(mapping, ids[kept].tolist(), table.rows[kept], rewards, stages, dropped, table.notes)


def _signs(mapping: TrialMapping) -> Floats:
    return np.array([1.0 if outcome.better == "higher" else -1.0 for outcome in mapping.outcomes])


def _identifiers(table: Table, heading: str | None) -> list[str]:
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


def _numbers(table: Table, headings: list[str], needed: Flags) -> Floats:
    """[n, columns], NaN where a value is missing. Text is refused in the rows that are needed."""
    values = np.empty((len(table), len(headings)))
    for at, heading in enumerate(headings):
        values[:, at], faults = table[heading].parse_numbers()
        huge = np.flatnonzero(np.abs(values[:, at]) > MAX_REWARD).tolist()
        for position, words in (faults | dict.fromkeys(huge, "is too large; use larger units")).items():
            if needed[position]:
                hint = ", and code categories as 0/1 columns" * words.endswith("digits only")
                raise table[heading].error(position, words + hint)
    return values


def _labels(column: Column, blank_means_stopped: bool = False, listed: Stage | None = None) -> np.ndarray:
    """Each label in its commonest spelling, and "" where there is none."""
    spellings: dict[str, str] = {}
    for label, _ in Counter(column.labels).most_common():
        spellings.setdefault(label_key(label), label)
    # "None" and "-" mark a gap in a column of numbers, but here they may well be treatments.
    offered = listed and listed.actions
    if offered:
        lists = offered.values() if isinstance(offered, dict) else [offered]
        meant = {label_key(action) for actions in lists for action in actions}
    else:
        meant = {"none", "-"} if "+" in spellings else {"none"}
    if blank_means_stopped and "none" in spellings:
        raise column.error(
            column.labels.index(spellings["none"]),
            "could be a treatment or mean that the patient stopped; rename the treatment, or empty the cell",
        )
    keys = {label: label_key(label) for label in set(column.labels)}
    cells = zip(map(keys.__getitem__, column.labels), column.missing, strict=True)
    return np.array(["" if gap and key not in meant else spellings[key] for key, gap in cells], object)


def _arms(
    number: int, stage: Stage, kept: Flags, actions: np.ndarray, arms: np.ndarray, states: Floats
) -> list[Arm]:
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
                "Check the column, and leave it empty for those who were not randomised."
            )
        received = np.array([place[label_key(action)] for action in actions[members]], np.intp)
        if not (counts := np.bincount(received, minlength=len(offered))).all():
            raise InputError(
                f"In {where}, nobody with complete values received {quoted(offered[counts.argmin()])}. "
                "Remove that action, or fill in its rows."
            )
        tailoring = list(dict.fromkeys(stage.tailoring_terms))
        patients = np.flatnonzero(members[kept])
        found.append(
            Arm(
                number,
                name,
                stage.action,
                offered,
                stage.terms,
                tailoring,
                patients,
                received,
                states[members],
            )
        )
    return found


def _offered(stage: Stage, arm: str) -> list[str]:
    if not isinstance(stage.actions, dict):
        return list(stage.actions or ())
    return next(
        (list(actions) for name, actions in stage.actions.items() if label_key(name) == label_key(arm)), []
    )
