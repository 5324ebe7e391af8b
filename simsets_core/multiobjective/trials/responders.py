"""Noticing patients who have a later action in the table, and yet were not randomised again.

Taken as randomised, they would distort that stage's model. Dropped for its empty terms, they would leave the
first stage with only those whom its treatment failed.
"""

import json
import re
from collections.abc import Iterator

import numpy as np

from simsets_core.checks import Flags, InputError
from simsets_core.multiobjective.trials.cells import labels_in
from simsets_core.multiobjective.trials.mapping import Responders, Stage
from simsets_core.tables import Column, Table, name_key
from simsets_core.text import quoted

_FEWEST = 5
_MOST_VALUES = 4
_NEARLY_ALL = 0.9
_TELLING_HEADING = re.compile(r"resp|remi[ts]|rand|^r\d?$")
_TELLING_ACTION = re.compile(
    r"^(none|same|stay|continu\w*|maint\w*|nochange|unchanged|respon\w*|notr?e?rand\w*)$"
)


class UnclearRespondersError(InputError):
    """The rows of `suggestion` look as if they were not randomised at `stage`, which counts from 0."""

    def __init__(self, stage: int, suggestion: Responders, count: int) -> None:
        self.stage, self.suggestion = stage, suggestion
        value, column = suggestion.values[0], quoted(suggestion.column)
        who = f"{quoted(value)} in column {column}" if value else f"nothing in column {column}"
        self.question = (
            f"It looks as if the {count:,} with {who} were not randomised at stage {stage + 1}. "
            "Are they responders, who count in the stages before it only?"
        )
        answer = json.dumps(suggestion.model_dump(), ensure_ascii=False)
        super().__init__(
            f'{self.question}\nIf so, give that stage "responders": {answer} in the mapping; if not, false.'
        )


def ask_about_responders(
    table: Table, number: int, stage: Stage, actions: np.ndarray, earlier: np.ndarray, gaps: dict[str, Flags]
) -> None:
    """Raises UnclearRespondersError if some look so.

    actions, earlier: each row's label at this stage and the one before. gaps: the empty rows of this stage's
    own terms.
    """
    treated = actions != ""
    lacking = np.any([np.zeros(len(table), bool), *gaps.values()], axis=0)
    action_column, arm_column = table[stage.action], table[stage.arm] if stage.arm else None

    def is_fixed(rows: Flags) -> bool:
        return len(set(actions[rows])) == 1 or bool((actions[rows] == earlier[rows]).all())

    def explains_gaps(rows: Flags, others: Flags) -> bool:
        return rows.sum() >= _FEWEST and lacking[rows].mean() >= _NEARLY_ALL > 0.5 > lacking[others].mean()

    def looks_so(column: Column, value: str, rows: Flags, others: Flags) -> bool:
        if len(set(actions[others])) < 2:
            # Without them nobody would have been randomised.
            return False
        if explains_gaps(rows, others):
            return True
        if column is action_column:
            return stage.actions is None and bool(_TELLING_ACTION.match(name_key(value)))
        telling = rows.sum() >= _FEWEST and _TELLING_HEADING.search(name_key(column.heading))
        if not (telling or column is arm_column) or not is_fixed(rows):
            return False
        # A column that only recodes the action has one action for each of its values.
        pairs = set(zip(labels_in(column)[others], actions[others], strict=True))
        return len(pairs) > len({label for label, _ in pairs})

    for column, value, rows in _groups(table, treated, [action_column, arm_column]):
        if looks_so(column, value, rows, treated & ~rows):
            raise UnclearRespondersError(
                number, Responders(column=column.heading, values=(value,)), rows.sum()
            )
    for term, empty in gaps.items():
        rows = empty & treated
        if _FEWEST <= rows.sum() < treated.sum() and (is_fixed(rows) or rows.sum() > treated.sum() / 4):
            raise UnclearRespondersError(number, Responders(column=term, values=("",)), rows.sum())


def _groups(table: Table, treated: Flags, mapped: list[Column | None]) -> Iterator[tuple[Column, str, Flags]]:
    """The treated rows with each value of each column that has few values; telling headings come first."""
    for column in sorted(
        table.columns, key=lambda column: not _TELLING_HEADING.search(name_key(column.heading))
    ):
        # Spellings may differ, so this first look allows for more.
        if column in mapped or len(set(column.cells)) <= 3 * _MOST_VALUES:
            labels = labels_in(column)
            values = sorted(set(labels[treated]))
            if len(values) > 1 and (column in mapped or len(values) <= _MOST_VALUES):
                yield from ((column, value, treated & (labels == value)) for value in values if value)
