"""From the Cohort page's table to its patients: the questions, and how the columns were read."""

from collections.abc import Hashable

import streamlit as st

from simsets_core.hypertension.cohort import Cohort, read_cohort
from simsets_core.hypertension.cohort.columns.fields import FIELDS, unused_by
from simsets_core.hypertension.cohort.columns.interpreting import interpret
from simsets_core.hypertension.cohort.columns.questions import Needs
from simsets_core.hypertension.cohort.columns.readings import Reading
from simsets_core.tables import Table
from simsets_core.ui.cohort import questions
from simsets_core.ui.cohort.source import file_names
from simsets_core.ui.cohort.state import CohortInputs
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.drawing import show_table
from simsets_core.ui.shell.errors import naming
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.files import download
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind


def checked_cohort(table: Table, source: Hashable, evidence: str) -> tuple[Cohort | None, Hashable]:
    """The cohort, or None while a question is open; and a key that changes whenever the cohort does."""
    inputs, unused = part(CohortInputs), unused_by(evidence)
    if not inputs.files:
        return remembered("cohort", evidence, lambda: read_cohort(table, evidence)), evidence
    if inputs.carried_over:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Your earlier answers were kept.", width="content")
            st.button("Forget them", type="tertiary", on_click=inputs.forget_answers)
    choices = inputs.choices
    with naming(file_names()):
        found = remembered(
            "cohort readings", (source, evidence, repr(choices)), lambda: interpret(table, choices, unused)
        )
    # One answer settles the units of both cholesterols.
    for question in {it.needs if it.needs is Needs.UNITS else it: it for it in found.questions}.values():
        with st.container(border=True):
            questions.ask(question, found.readings, table)
    cohort, key = None, (source, evidence, repr(found.answers))
    if not found.questions:
        inputs.choices = found.answers
        cohort = remembered("cohort", key, lambda: read_cohort(table, evidence, found.answers))
        st.caption(plain(" ".join([cohort.assumed(), *cohort.notes()])))
    with st.expander("How the columns were read", key="cohort columns", on_change="rerun") as panel:
        if panel.open:
            _show_readings(found.readings, [name for name in FIELDS if name not in unused], table)
    return cohort, key


def _show_readings(readings: dict[str, Reading], names: list[str], table: Table) -> None:
    inputs = part(CohortInputs)
    rows = [
        (FIELDS[name].label, reading.headings, "see the question above" if reading.questions else reading.how)
        for name, reading in readings.items()
        if name in names
    ]
    show_table([("Field", "Column", "Read as"), *rows])
    labels = {name: FIELDS[name].label for name in names}
    if name := widgets.select(
        "Correct", bind(inputs, "correcting"), labels, placeholder="Choose a field", width=320
    ):
        questions.correction_controls(name, readings, table)
    if inputs.has_answers:
        with st.container(horizontal=True):
            download(
                "Save my answers",
                inputs.choices.to_json,
                "simsets-answers.json",
                "application/json",
                help="Upload them with the next such file, or give them to `simsets cohort --answers`.",
            )
            st.button("Undo my answers", on_click=inputs.forget_answers, type="tertiary")
