"""The controls that answer a question about a cohort's file, or correct how it was read."""

from collections.abc import Sequence

import streamlit as st

from simsets_core.hypertension.cohort.columns import codes
from simsets_core.hypertension.cohort.columns.answering import with_columns_chosen, with_doubts_answered
from simsets_core.hypertension.cohort.columns.fields import EXCLUDING, FIELDS, SEVERAL
from simsets_core.hypertension.cohort.columns.questions import Doubt, Needs, Question
from simsets_core.hypertension.cohort.columns.readings import Reading
from simsets_core.hypertension.patient import UNITS
from simsets_core.tables import Column, Table
from simsets_core.text import abridged
from simsets_core.ui.cohort.state import CohortInputs
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import Bound, bind, pressed

NO_COLUMN = "(no column)"
UNKNOWN = "not known"
_MOST_CODES = 24
_MOST_DOUBTS = 12


def ask(question: Question, readings: dict[str, Reading], table: Table) -> None:
    if question.needs is Needs.OTHERS:
        st.warning("These columns could exclude a patient or change the results. What are they?")
        _doubt_controls(question.doubts, readings)
        return
    st.warning(plain(question.words))
    if question.needs is Needs.DOSES:
        doses_control("ask", None)
    elif question.needs is Needs.UNITS:
        _column_control("ask units", question.field, readings, table, settled=True)
        if pressed(f"Yes, it is {question.options[0]}", "units", type="primary"):
            part(CohortInputs).change(units=question.options[0])
            st.rerun()
    else:
        reading = readings[question.field]
        _column_control(
            "ask " + question.heading, question.field, readings, table, settled=question.needs is Needs.CODES
        )
        for column, found in zip(reading.columns, reading.codes, strict=False):
            if column.heading == question.heading:
                _code_controls("ask", reading.field, column, found)


def correction_controls(name: str, readings: dict[str, Reading], table: Table) -> None:
    _column_control("correct", name, readings, table, settled=True)
    reading = readings.get(name, Reading(name, []))
    if reading.units:
        bound = Bound(reading.units, lambda units: part(CohortInputs).change(units=units))
        widgets.radio("Units", bound, UNITS.keys(), horizontal=True)
    for column, found in zip(reading.columns, reading.codes, strict=False):
        if not codes.is_free_text(reading.field, column):
            _code_controls("correct", reading.field, column, found)


def doses_control(place: str, value: str | None) -> None:
    options = {"standard": "Assume standard doses", "none": "Leave those patients out"}
    bound = Bound(value, lambda doses: part(CohortInputs).change(doses=doses), place)
    widgets.radio("Drugs without a dose", bound, options, required=False, horizontal=True)


def _column_control(place: str, name: str, readings: dict[str, Reading], table: Table, settled: bool) -> None:
    def choose(chosen: Sequence[str]) -> None:
        inputs = part(CohortInputs)
        inputs.choices = with_columns_chosen(inputs.choices, readings, name, chosen)

    reading, label = readings.get(name, Reading(name, [])), FIELDS[name].label
    now, headings = tuple(column.heading for column in reading.columns), list(dict.fromkeys(table.headings))
    if name in SEVERAL:
        bound = Bound(now, choose, place)
        widgets.several(f"Columns for “{label}”", bound, headings, placeholder=NO_COLUMN, width=560)
        if not settled and pressed("Read no column", f"none for {name}"):
            choose(())
            st.rerun()
        return
    bound = Bound(
        (now[0] if now else NO_COLUMN) if settled else None,
        lambda chosen: choose(() if chosen in (NO_COLUMN, None) else (chosen,)),
        place,
    )
    options = headings if FIELDS[name].if_absent is None else [*headings, NO_COLUMN]
    widgets.select(f"Column for “{label}”", bound, options, placeholder="Choose a column", width=320)


def _code_controls(place: str, field: str, column: Column, found: dict[str, str | None]) -> None:
    inputs, name = part(CohortInputs), f"{place} {field} {column.heading}"
    draft = inputs.drafts.setdefault(name, {})
    # What is not understood comes first, in case there are too many to show.
    shown = sorted(found, key=lambda code: found[code] is not None)[:_MOST_CODES]
    if field not in EXCLUDING and field != "sex" and codes.EMPTY not in shown and "" in column.text:
        shown.append(codes.EMPTY)
    answers = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for code in shown:
            answers[code] = widgets.select(
                f"“{plain(code[:30])}” means" if code else "Empty means",
                bind(draft, code, found.get(code))._replace(name=f"{name} {code}"),
                [*codes.MEANINGS[field], UNKNOWN],
                placeholder="",
                width=150,
            )
        if not pressed("Use these meanings", name):
            return
    given = {code: None if answer == UNKNOWN else answer for code, answer in answers.items() if answer}
    if codes.is_unclear(field, column, {**found, **given}, given):
        st.error("Say which means {}, and which {}.".format(*codes.MEANINGS[field]))
        return
    others = {key: it for key, it in inputs.choices.codes.items() if key != column.heading}
    inputs.change(codes=others | {column.heading: given})
    inputs.drafts.clear()
    st.rerun()


def _doubt_controls(doubts: Sequence[Doubt], readings: dict[str, Reading]) -> None:
    inputs = part(CohortInputs)
    draft = inputs.drafts.setdefault("doubts", {})
    open_fields = [name for name, it in readings.items() if name in SEVERAL or not it.columns]
    options = {None: "Not needed"} | {name: FIELDS[name].label for name in open_fields if name != "id"}
    doubts = sorted(doubts, key=lambda doubt: (not doubt.suggested, doubt.about is None))
    read_as = {doubt.column.heading: doubt.about if doubt.suggested else None for doubt in doubts}
    with st.container(horizontal=True):
        for doubt in doubts[:_MOST_DOUBTS]:
            column = doubt.column
            examples = abridged(dict.fromkeys(text[:30] for text in column.text if text), 4)
            read_as[column.heading] = widgets.select(
                plain(column.heading[:40]),
                bind(draft, column.heading, read_as[column.heading]),
                options,
                help=plain(f"{column.description} It holds {examples}".strip()),
                width=260,
            )
    if rest := [doubt.column.heading for doubt in doubts[_MOST_DOUBTS:]]:
        read_as |= dict.fromkeys(rest)
        st.caption(plain(f"Not needed either, unless you correct it below: {', '.join(rest)}."))
    chosen = [name for name in read_as.values() if name and name not in SEVERAL]
    with st.container(horizontal=True):
        accepted = pressed("That is right", type="primary")
        ignored = any(read_as.values()) and pressed("None is needed")
    if accepted and (twice := [name for name in chosen if chosen.count(name) > 1]):
        st.error(f"Choose one column for “{FIELDS[twice[0]].label}”.")
    elif accepted or ignored:
        answer = read_as if accepted else dict.fromkeys(read_as)
        inputs.choices = with_doubts_answered(inputs.choices, readings, answer)
        inputs.drafts.clear()
        st.rerun()
