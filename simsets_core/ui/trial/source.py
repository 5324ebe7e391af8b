"""The Trial page's table: the example, or the user's file."""

from typing import NamedTuple

import streamlit as st

from simsets_core.multiobjective.trials.mapping import TrialMapping, read_mapping
from simsets_core.multiobjective.trials.synthetic import SYNTHETIC_MAPPING, SYNTHETIC_NOTE, synthetic_trial
from simsets_core.tables import ENCODINGS, Table, read_table
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.errors import MissingInput, naming
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.files import Upload, download, download_table, upload
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.widgets import bind
from simsets_core.ui.trial.state import EXAMPLE, OWN, Draft, TrialInputs

_SOURCES = {EXAMPLE: "Synthetic, shaped like CATIE", OWN: "My own file"}


class TrialTable(NamedTuple):
    name: str
    about: str
    table: Table


def trial_source(inputs: TrialInputs) -> TrialTable:
    """Draws the choice of trial and the page's heading. The mapping outlives a change of file."""
    with st.sidebar:
        source = widgets.select("Trial", bind(inputs, "source"), _SOURCES)
    if source == EXAMPLE:
        st.header("A synthetic trial, shaped like CATIE", anchor=False)
        table = remembered("trial example", None, lambda: read_table(synthetic_trial()))
        return TrialTable("The synthetic trial", SYNTHETIC_NOTE, table)
    with st.sidebar:
        file = upload("Trial data", bind(inputs, "file"), help="One row a patient. It stays on this machine.")
        saved = upload(
            "Mapping (optional)", bind(inputs, "mapping_file"), ["json"], "One saved from this page."
        )
        with st.expander("Example files"):
            download_table("A synthetic trial", synthetic_trial, "synthetic-trial")
            download_mapping("Its mapping", SYNTHETIC_MAPPING, "synthetic-trial")
    st.header(plain(file.name) if file else "Your own trial", anchor=False)
    if saved and saved != inputs.opened_mapping:
        inputs.drafts[OWN] = Draft.of(read_mapping(saved.content, saved.name))
    inputs.opened_mapping = saved
    if file is None:
        raise MissingInput(
            "Choose a file in the sidebar, with one row a patient. The example files show the form."
        )
    with naming(file.name):
        return TrialTable(file.name, "", _table(file, inputs))


def _table(file: Upload, inputs: TrialInputs) -> Table:
    def read(sheet: str | None) -> Table:
        return read_table(
            file.content, file.name, expected=inputs.draft.columns, sheet=sheet, encoding=inputs.encoding
        )

    key, table = (file.id, inputs.encoding, inputs.opened_mapping), None
    try:
        table = remembered("trial table", key, lambda: read(None))
    finally:
        if table is None or table.encoding or inputs.encoding:
            with st.sidebar:
                widgets.select("Encoding", bind(inputs, "encoding"), {None: "As found"} | ENCODINGS)
    if len(table.sheets) < 2:
        return table
    with st.sidebar:
        sheet = widgets.select("Sheet", bind(inputs, "sheet"), table.sheets)
    return table if sheet == table.sheets[0] else remembered("trial sheet", (key, sheet), lambda: read(sheet))


def download_mapping(label: str, mapping: TrialMapping, name: str = "mapping") -> None:
    file_name = f"simsets-{name}.json"
    help = f"For this page, or for `simsets trial FILE --mapping {file_name}`."
    download(label, mapping.to_json, file_name, "application/json", help=help)
