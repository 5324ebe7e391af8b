"""The Cohort page's table: the user's files, or the synthetic sample."""

from collections.abc import Hashable
from typing import Any

import streamlit as st

from simsets_core.hypertension.cohort import Choices, cohort_template, synthetic_cohort
from simsets_core.hypertension.cohort.sample import template_instructions
from simsets_core.hypertension.cohort.sources import cohort_table
from simsets_core.tables import ENCODINGS, FORMATS, READ_SUFFIXES, Table, name_key, table_bytes
from simsets_core.tables.decoding import EncodingError
from simsets_core.text import abridged
from simsets_core.ui.cohort.state import CohortInputs
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.errors import naming, refusals
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.files import Upload, download, download_table
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import Bound, bind

UPLOAD = "Your patients, one to a row"


def file_controls() -> None:
    inputs = part(CohortInputs)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        # It is emptied after each upload: left to itself, it would join a mended file to the old one.
        st.file_uploader(
            UPLOAD,
            type=[*READ_SUFFIXES, "json"],
            accept_multiple_files=True,
            help="Age, sex, BP, total cholesterol and HDL are needed. Several files are joined on their "
            "identifier, and saved answers can be dropped here too. Files stay on this computer.",
            width=560,
            **widgets.connect(UPLOAD, Bound(None, _take)),
        )
        download("Template", _template, "simsets-cohort-template.xlsx", FORMATS["xlsx"])
        download_table("Synthetic sample", synthetic_cohort, "synthetic-cohort")
    if inputs.files:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Using {plain(file_names())}", width="content")
            widgets.checkbox("Join the next upload", bind(inputs, "adding"))
            st.button("Remove", type="tertiary", on_click=_remove)
    if saved := inputs.answers_file:
        inputs.answers_file = None
        with refusals(), naming(saved.name):
            inputs.choices, inputs.drafts, inputs.carried_over = Choices.from_json(saved.content), {}, False


def file_names() -> str:
    return abridged((file.name for file in part(CohortInputs).files), 12, counted=True)


def _template() -> bytes:
    return table_bytes(cohort_template(), "xlsx", instructions=template_instructions())


def _take(uploaded: list[Any]) -> None:
    inputs, new = part(CohortInputs), []
    for file in (Upload.of(file.name, file.getvalue()) for file in uploaded):
        if file.name.lower().endswith(".json"):
            inputs.answers_file = file
        else:
            new.append(file)
    if not new:
        return
    # One of several files that comes again has been mended, and the rest are still wanted.
    kept = {file.name: file for file in inputs.files}
    joins = inputs.adding or kept.keys() >= {file.name for file in new}
    inputs.files = tuple(((kept if joins else {}) | {file.name: file for file in new}).values())
    inputs.adding = False
    inputs.carried_over = inputs.has_answers


def _remove() -> None:
    part(CohortInputs).files = ()


def chosen_table() -> tuple[Table, Hashable]:
    """The table, and a key that changes whenever it does."""
    inputs = part(CohortInputs)
    if not inputs.files:
        return remembered("cohort table", None, lambda: cohort_table(synthetic_cohort())), None
    try:
        table: Table | None = _read("cohort table", Choices())
    except EncodingError:
        table = None
    with st.container(horizontal=True):
        sheet = encoding = None
        if table and len(table.sheets) > 1:
            sheet = widgets.select("Sheet", _answer("sheet"), table.sheets, width=280)
            sheet = None if sheet == table.sheets[0] else sheet
        if table is None or table.encoding:
            found = {None: ENCODINGS.get(table.encoding or "", "As found") if table else "Choose one"}
            others = {codec: name for codec, name in ENCODINGS.items() if name != found[None]}
            encoding = widgets.select("The text's encoding", _answer("encoding"), found | others, width=320)
    inputs.change(sheet=sheet, encoding=encoding)
    if table is None or sheet or encoding:
        table = _read("cohort table as chosen", inputs.choices)
    _fit_answers(table)
    return table, (*(file.id for file in inputs.files), sheet, encoding)


def _answer(name: str) -> Bound:
    inputs = part(CohortInputs)
    return Bound(getattr(inputs.choices, name), lambda value: inputs.change(**{name: value}))


def _read(slot: str, choices: Choices) -> Table:
    files = part(CohortInputs).files
    key = (*(file.id for file in files), choices.sheet, choices.encoding)
    return remembered(slot, key, lambda: cohort_table({file.name: file.content for file in files}, choices))


def _fit_answers(table: Table) -> None:
    """Answers pass to a mended file, which has most of the same columns, and to no other."""
    inputs = part(CohortInputs)
    before, now = (set(map(name_key, it)) for it in (inputs.choices.headings, table.headings))
    if before and 4 * len(before & now) < 3 * len(before):
        if inputs.has_answers:
            st.caption("Your earlier answers were about other columns, and are not used.")
        choices = inputs.choices
        inputs.forget_answers()
        inputs.change(sheet=choices.sheet, encoding=choices.encoding)
    if not inputs.choices.headings:
        inputs.change(headings=table.headings)
