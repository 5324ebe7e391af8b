"""Which column holds what, in which codes and units, and what is left to ask."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from simsets_core.checks import InputError
from simsets_core.hypertension.cohort.columns import (
    avoiding,
    codes,
    doubts,
    drugs,
    fields,
    measures,
    mentions,
    questions,
)
from simsets_core.hypertension.cohort.columns.answering import with_doubts_answered
from simsets_core.hypertension.cohort.columns.choices import Choices
from simsets_core.hypertension.cohort.columns.fields import DOSES, FIELDS, SEVERAL
from simsets_core.hypertension.cohort.columns.questions import Doubt, Question
from simsets_core.hypertension.cohort.columns.readings import Reading
from simsets_core.hypertension.patient import CHOLESTEROLS, POSSIBLE, UNITS
from simsets_core.tables import Column, Table, name_key
from simsets_core.text import listed, quoted


@dataclass
class Interpretation:
    """answers: the choices with every doubt that they answered spelt out, to save for the next such file."""

    readings: dict[str, Reading]
    questions: list[Question]
    answers: Choices


def interpret(table: Table, choices: Choices, unused: Collection[str] = ()) -> Interpretation:
    """A reading for each field that matters here. Nothing is asked about the `unused` fields."""
    _check_names(table, choices)
    ignored = set(map(name_key, choices.ignore))
    chosen = {name: _chosen(name, table, choices) for name in choices.columns}
    free = [
        column
        for column in table.columns
        if name_key(column.heading) not in ignored and not any(column in it.columns for it in chosen.values())
    ]
    readings = {name: chosen.get(name) or _recognised(name, free) for name in FIELDS}
    _drop_other_ways(readings, chosen)
    _search_lists(readings, chosen, ignored, unused)
    for name, reading in readings.items():
        _complete(reading, table, choices, readings)
        if name in unused and reading.questions:
            readings[name] = Reading(name, [])
    doubted = _doubted(free, readings, choices, unused)
    if doubted and choices.others:
        read_as = {
            it.column.heading: it.about if it.suggested and choices.others == "read" else None
            for it in doubted
        }
        return interpret(table, with_doubts_answered(choices, readings, read_as), unused)
    asked = [question for reading in readings.values() for question in reading.questions]
    if readings["drugs"].columns and not (doubted or choices.doses):
        asked += _about_doses(readings)
    if doubted:
        return Interpretation(readings, [*asked, questions.about_others(doubted)], choices)
    return Interpretation(readings, asked, replace(choices, others=None, headings=table.headings))


def _check_names(table: Table, choices: Choices) -> None:
    """A misspelt name must not pass for an answer. Saved answers may name columns that have gone."""
    for name in [*choices.ignore, *(key for key in choices.codes if key not in codes.MEANINGS)]:
        if name not in table and not choices.headings:
            raise InputError(f"There is no column {quoted(name)}. {table.listing()}")


def _chosen(name: str, table: Table, choices: Choices) -> Reading:
    headings = choices.headings_of(name)
    if lacking := [heading for heading in headings if heading not in table]:
        return Reading(name, [], questions=[questions.no_column(name, table, lacking[0])])
    return Reading(name, [table[heading] for heading in headings])


def _recognised(name: str, columns: list[Column]) -> Reading:
    ranks = {column: rank for column in columns if (rank := fields.rank(name, column.heading)) is not None}
    if not ranks and FIELDS[name].if_absent is None:
        # In a survey, "q7" may be explained only by its label.
        ranks = {it: rank for it in columns if (rank := fields.rank(name, it.description)) is not None}
    if FIELDS[name].if_absent is not None:
        ranks = {column: rank for column, rank in ranks.items() if any(column.text)}
    bodies = [column for column in ranks if name == "weight" and doubts.is_body_weight(column)]
    ranks = {column: rank for column, rank in ranks.items() if doubts.is_sure(name, column)}
    if not ranks:
        return Reading(
            name, [], remark=f" ({quoted(bodies[0].heading)} looks like body weight)" if bodies else ""
        )
    if name in SEVERAL:
        return Reading(name, list(ranks))
    best = [column for column, rank in ranks.items() if rank == min(ranks.values())]
    if fields.heading_key(best[0].heading).startswith("bpx"):
        return Reading(name, best, remark="the mean of the readings")
    units = {fields.units_in(column.heading) for column in best} - {None}
    in_both_units = name in CHOLESTEROLS and len(units) == len(best)
    if name == "id" or in_both_units or all(column.text == best[0].text for column in best):
        return Reading(name, best[:1])
    if len({column.heading.casefold() for column in best}) < len(best):
        headings = listed([quoted(column.heading) for column in best])
        raise InputError(f"Columns {headings} have one heading, but differ. Rename or remove one.")
    return Reading(name, best[:1], questions=[questions.which_column(name, best)])


def _drop_other_ways(readings: dict[str, Reading], chosen: dict[str, Reading]) -> None:
    """BP comes from one column or from two, and the mark "on BP drugs" is not missed beside drugs."""
    picked = {name for name, reading in chosen.items() if reading.columns}
    both_found = readings["sbp"].columns and readings["dbp"].columns
    apart = (both_found or picked & {"sbp", "dbp"}) and "bp" not in picked
    for name in ("sbp", "dbp") if readings["bp"].columns and not apart else ("bp",):
        del readings[name]
    if not any(readings[name].columns or readings[name].questions for name in DOSES):
        for name in DOSES:
            del readings[name]
    marked = readings["on_bp_drugs"]
    if not (marked.columns or marked.questions) and (readings["drugs"].columns or DOSES[0] in readings):
        del readings["on_bp_drugs"]


def _search_lists(
    readings: dict[str, Reading], chosen: dict[str, Reading], ignored: set[str], unused: Collection[str]
) -> None:
    """A list of diagnoses that is read for strokes is read for gout too, and one of medicines for a statin."""
    diagnoses = [
        column
        for name in mentions.READABLE
        for column in readings[name].columns
        if codes.is_free_text(name, column)
    ]
    medicines = readings["drugs"].columns
    diagnoses = [it for it in diagnoses if it not in medicines and not avoiding.lists_bad_drugs(it)]
    lists = {"diabetes": [*diagnoses, *medicines], "statin": medicines}
    for name in mentions.READABLE:
        reading = readings[name]
        has_its_own = name == "diabetes" and any(not codes.is_free_text(name, it) for it in reading.columns)
        is_full = reading.columns and name not in SEVERAL
        if name in unused or has_its_own or is_full or (name in chosen and not reading.columns):
            continue
        reading.columns += [
            column
            for column in dict.fromkeys(lists.get(name, diagnoses))
            if column not in reading.columns
            and not (name in chosen and name_key(column.heading) in ignored)
            and codes.is_free_text(name, column)
        ]


def _complete(reading: Reading, table: Table, choices: Choices, readings: dict[str, Reading]) -> None:
    if reading.questions:
        return
    if not reading.columns:
        if FIELDS[reading.field].if_absent is None:
            reading.questions.append(questions.no_column(reading.field, table))
    elif reading.field in codes.MEANINGS:
        _find_codes(reading, choices)
    elif reading.field in CHOLESTEROLS:
        _find_units(reading, choices.units, readings)


def _find_codes(reading: Reading, choices: Choices) -> None:
    name = reading.field
    for column in reading.columns:
        given = choices.meanings(name, column.heading)
        found = codes.meanings(name, column, given)
        # Several columns need not share their codes, so the field's go only to those that need them.
        if len(reading.columns) == 1 or codes.is_unclear(name, column, found, given):
            given = choices.meanings(name, column.heading, name)
            found = codes.meanings(name, column, given)
        reading.codes.append(found)
        if codes.is_unclear(name, column, found, given):
            unknown_first = sorted(filter(None, found), key=lambda code: found[code] is not None)
            reading.questions.append(questions.which_codes(name, column, tuple(unknown_first)))
    if pattern := FIELDS[name].asked_after:
        reading.earlier = [
            column
            for column in reading.columns[0].table.columns
            if column not in reading.columns and re.fullmatch(pattern, fields.heading_key(column.heading))
        ]


def _find_units(reading: Reading, given: str | None, readings: dict[str, Reading]) -> None:
    """The heading's units come first, but units in which most values are impossible are never taken."""
    column, (low, high) = reading.columns[0], POSSIBLE[reading.field]
    values = measures.amounts(column)[0]
    with_units = set(filter(fields.units_in, set(column.text)))
    values = values[~np.isnan(values) & [text not in with_units for text in column.text]]
    fitting = [
        units
        for units, size in UNITS.items()
        if 2 * np.sum((low <= values * size) & (values * size <= high)) > values.size
    ]
    stated = [fields.units_in(column.heading) or fields.units_in(column.description), given]
    if not any(stated):
        stated = [readings["total_cholesterol"].units, "mg/dL"]
    candidates = [units for units in stated if units]
    reading.units = next((units for units in candidates if units in fitting), candidates[0])
    if fitting and reading.units not in fitting:
        reading.questions.append(questions.which_units(reading.field, column, fitting[0], reading.units))


def _about_doses(readings: dict[str, Reading]) -> list[Question]:
    """Counts of doses, where the file has them, stand in for doses that the names lack."""
    named = drugs.named_drugs(readings["drugs"].columns, assume_standard=False)
    count = sum(isinstance(it, drugs.Undosed) for it in named)
    return [questions.about_doses(count)] if count and DOSES[0] not in readings else []


def _doubted(
    free: list[Column], readings: dict[str, Reading], choices: Choices, unused: Collection[str]
) -> list[Doubt]:
    taken = {column for reading in readings.values() for column in (*reading.columns, *reading.earlier)}
    strangers = [column for column in free if column not in taken and not doubts.is_body_weight(column)]
    absent = [
        name
        for name, reading in readings.items()
        if not reading.columns and name not in unused and FIELDS[name].if_absent and name != "id"
    ]
    seen = set(choices.headings or [column.heading for column in free])
    settled = dict.fromkeys(choices.columns, seen)
    for name in SEVERAL:
        if choices.columns.get(name):
            # Naming one more such column must not quietly drop those that were recognised.
            settled[name] = seen - {column.heading for column in _recognised(name, free).columns}
    return doubts.doubts_about(strangers, absent, [name for name in SEVERAL if name not in unused], settled)
