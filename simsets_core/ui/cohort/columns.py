"""How a cohort's columns were read, and the controls that correct it or answer a question about it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from simsets_core.hypertension.cohort import Choices, Cohort, read_cohort
from simsets_core.hypertension.cohort.codes import MEANINGS
from simsets_core.hypertension.cohort.columns import Reading, interpret
from simsets_core.hypertension.cohort.fields import FIELDS
from simsets_core.hypertension.evidence import EVIDENCE
from simsets_core.hypertension.patient import UNITS
from simsets_core.tables import Table
from simsets_core.ui.cohort.state import CohortInputs
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.drawing import show_table
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import Bound, bind

NO_COLUMN = "(no column)"
UNKNOWN = "not known"
_MOST_CODES = 24


def checked_cohort(table: Table, source: str, evidence: str) -> tuple[Cohort | None, str]:
    """The cohort, or None while a question is open; and a key that changes whenever the cohort does."""
    inputs = part(CohortInputs)
    if inputs.answered_for != source:
        inputs.answered_for, inputs.choices = source, Choices()
    choices = inputs.choices
    key, unused = repr((source, evidence, choices)), EVIDENCE[evidence].unused
    readings = remembered("cohort readings", key, lambda: interpret(table, choices, unused))
    questions = [reading for reading in readings.values() if reading.question]
    # One answer settles the units of both cholesterols.
    for reading in {"units" if it.needs == "units" else it.field: it for it in questions}.values():
        with st.container(border=True):
            st.warning(plain(reading.question))
            _controls(reading, table, f"ask {key}")
    cohort = None if questions else remembered("cohort", key, lambda: read_cohort(table, evidence, choices))
    with st.expander(
        "How the columns were read, and how to correct it", key="cohort columns", on_change="rerun"
    ) as panel:
        if panel.open:
            _show_readings({name: readings.get(name) for name in FIELDS if name not in unused}, table, key)
    if cohort and (notes := [cohort.assumed(), *cohort.notes()]) != [""]:
        st.caption(plain(" ".join(notes)))
    return cohort, key


def _show_readings(readings: dict[str, Reading | None], table: Table, key: str) -> None:
    rows = [
        (FIELDS[name].label, reading.headings, "see the question above" if reading.question else reading.how)
        for name, reading in readings.items()
        if reading
    ]
    show_table([("Field", "Column", "Read as"), *rows])
    inputs = part(CohortInputs)
    name = widgets.select(
        "Field to correct",
        bind(inputs, "correcting"),
        readings,
        lambda name: FIELDS[name].label,
        placeholder="",
        width=320,
    )
    if name:
        _controls(readings[name] or Reading(name, []), table, f"correct {key}")
    st.button("Undo my corrections", on_click=setattr, args=(inputs, "choices", Choices()), type="tertiary")


def _controls(reading: Reading, table: Table, key: str) -> None:
    name, key = reading.field, f"{key} {reading.field}"
    options = [*dict.fromkeys(table.headings), *([] if FIELDS[name].if_absent is None else [NO_COLUMN])]
    current = reading.columns[0].heading if reading.columns else NO_COLUMN
    settled = current in options and not (reading.question and reading.needs == "columns")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.select(
            f"Column for “{FIELDS[name].label}”",
            Bound(current if settled else None, lambda heading: _choose_column(name, heading), key),
            options,
            placeholder="",
            width=320,
        )
        if reading.units:
            units = Bound(
                None if reading.question else reading.units, lambda units: _change(units=units), key
            )
            widgets.radio("Units", units, list(UNITS), required=False, horizontal=True)
    if reading.codes:
        _code_controls(reading, key)


def _code_controls(reading: Reading, key: str) -> None:
    options = [*MEANINGS[reading.field], UNKNOWN]
    # What is not understood comes first, in case there are too many to show.
    codes = sorted(reading.codes, key=lambda code: reading.codes[code] is not None)[:_MOST_CODES]
    keys = {code: f"{key} code {code}" for code in codes}
    with st.form(f"{key} codes", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        for code in codes:
            meaning = reading.codes[code]
            index = options.index(meaning) if meaning else None
            st.selectbox(
                f"“{plain(code[:30])}” means", options, index, key=keys[code], placeholder="", width=150
            )
        st.form_submit_button("Use these meanings", on_click=_choose_codes, args=(reading.field, keys))


def _choices() -> Choices:
    return part(CohortInputs).choices


def _change(**changes: Any) -> None:
    part(CohortInputs).choices = replace(_choices(), **changes)


def _choose_column(name: str, heading: str) -> None:
    choices = _choices()
    # BP is read from one column or from two, so choosing one way drops the other.
    other_way = {"bp": ("sbp", "dbp"), "sbp": ("bp",), "dbp": ("bp",)}.get(name, ())
    _change(
        columns={field: chosen for field, chosen in choices.columns.items() if field not in other_way}
        | {name: None if heading == NO_COLUMN else heading},
        codes={field: codes for field, codes in choices.codes.items() if field != name},
    )


def _choose_codes(name: str, keys: dict[str, str]) -> None:
    answers = {code: st.session_state[key] for code, key in keys.items()}
    meanings = {code: None if answer == UNKNOWN else answer for code, answer in answers.items() if answer}
    _change(codes={**_choices().codes, name: meanings})
