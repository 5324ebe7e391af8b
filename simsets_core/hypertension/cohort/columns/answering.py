"""The choices that follow from one more answer."""

from collections.abc import Sequence
from dataclasses import replace

from simsets_core.hypertension.cohort.columns import codes, drugs
from simsets_core.hypertension.cohort.columns.choices import Choices
from simsets_core.hypertension.cohort.columns.fields import SEVERAL
from simsets_core.hypertension.cohort.columns.readings import Reading
from simsets_core.tables import Column


def with_doubts_answered(
    choices: Choices, readings: dict[str, Reading], read_as: dict[str, str | None]
) -> Choices:
    """`choices`, with each heading of `read_as` read as that field, or ignored if it has None."""
    columns = dict(choices.columns)
    for name in dict.fromkeys(filter(None, read_as.values())):
        kept = [column.heading for column in readings[name].columns] if name in SEVERAL else []
        columns[name] = [*kept, *(heading for heading, field in read_as.items() if field == name)]
    ignored = [heading for heading, field in read_as.items() if field is None]
    return replace(choices, columns=columns, ignore=[*choices.ignore, *ignored])


def with_columns_chosen(
    choices: Choices, readings: dict[str, Reading], name: str, headings: Sequence[str]
) -> Choices:
    """`choices`, with the field `name` read from `headings`.

    A column leaves the field that it had, unless it is a list: that of diagnoses serves several at once.
    """
    before = [it.heading for it in readings[name].columns] if name in SEVERAL and name in readings else []
    # BP is read from one column or from two, so choosing one way drops the other.
    other_way = {"bp": ("sbp", "dbp"), "sbp": ("bp",), "dbp": ("bp",)}.get(name, ())
    columns = {
        field: [heading for heading in choices.headings_of(field) if heading not in headings]
        for field in choices.columns
        if field not in other_way
    }
    for field, reading in readings.items():
        lists = [it.heading for it in reading.columns if _is_a_list(field, it)]
        if not {*before, *headings}.isdisjoint(lists):
            columns[field] = [
                it.heading for it in reading.columns if it.heading in lists or it.heading not in headings
            ]
    return replace(
        choices,
        columns=columns | {name: headings},
        ignore=[heading for heading in dict.fromkeys([*choices.ignore, *before]) if heading not in headings],
        # Codes that were given for another field would not fit this one.
        codes={key: it for key, it in choices.codes.items() if key in before or key not in (name, *headings)},
    )


def _is_a_list(field: str, column: Column) -> bool:
    return drugs.lists_other_medicines(column) if field == "drugs" else codes.is_free_text(field, column)
