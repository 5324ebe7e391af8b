"""The Trial page's input, its fit, and what it says of the trial as a whole."""

from typing import NamedTuple

import streamlit as st

from simsets_core.multiobjective import trial_wording as wording
from simsets_core.multiobjective.fitted_q import DEFAULT_BUDGET, fit_trial
from simsets_core.multiobjective.mapping import TrialMapping, read_mapping
from simsets_core.multiobjective.result import TrialResult
from simsets_core.multiobjective.synthetic import SYNTHETIC_MAPPING, SYNTHETIC_NOTE, synthetic_trial
from simsets_core.multiobjective.trial import read_trial
from simsets_core.tables import Table, read_table
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.drawing import show_table
from simsets_core.ui.shell.errors import MissingInput
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.files import download, download_table, upload
from simsets_core.ui.shell.results import long_run, remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind
from simsets_core.ui.trial.state import TrialInputs

_EXAMPLE, _OWN = "Synthetic, shaped like CATIE", "My own file"
_BUDGETS = (100, 300, 1_000, 3_000, DEFAULT_BUDGET, 30_000, 100_000)


class TrialInput(NamedTuple):
    key: str
    """Changes whenever the table or its starting mapping does."""
    title: str
    about: str
    table: Table
    mapping: TrialMapping | None


def trial_sidebar() -> TrialInput:
    inputs = part(TrialInputs)
    with st.sidebar:
        source = widgets.select("Trial", bind(inputs, "source"), [_EXAMPLE, _OWN])
        if source == _EXAMPLE:
            table = remembered("trial table", source, lambda: read_table(synthetic_trial()))
            return TrialInput(
                "example", "A synthetic trial, shaped like CATIE", SYNTHETIC_NOTE, table, SYNTHETIC_MAPPING
            )
        file = upload("Trial data", bind(inputs, "file"), help="One row a patient. It stays on this machine.")
        saved = upload(
            "Mapping (optional)", bind(inputs, "mapping_file"), ["json"], "One that was saved from this page."
        )
    if file is None:
        with st.container(horizontal=True):
            download_table("Synthetic trial, as an example", synthetic_trial, "synthetic-trial")
            _download_mapping("Its mapping", SYNTHETIC_MAPPING)
        raise MissingInput(
            "Choose a trial in the sidebar, with one row a patient. The example shows the form."
        )
    mapping = read_mapping(saved.content, saved.name) if saved else None
    key = f"{file.id} {saved and saved.id}"

    def read(sheet: str | None = None) -> Table:
        return read_table(file.content, file.name, expected=mapping.knows if mapping else (), sheet=sheet)

    table = remembered("trial table", key, read)
    if len(sheets := table.sheets) > 1:
        with st.sidebar:
            sheet = widgets.select("Sheet", bind(inputs, "sheet"), sheets)
        if sheet != sheets[0]:
            key += f" {sheets.index(sheet)}"
            table = remembered("trial sheet", key, lambda: read(sheet))
    return TrialInput(key, file.name, "", table, mapping)


def fitted_trial(source: TrialInput, mapping: TrialMapping) -> TrialResult:
    budget = DEFAULT_BUDGET
    with st.sidebar:
        if len(mapping.stages) > 1:
            budget = widgets.slider(
                "Most policies to list for an arm",
                bind(part(TrialInputs), "budget"),
                _BUDGETS,
                "{:,}".format,
                help="Past this budget the later policies are sampled, and an action may be undetermined.",
            )
        _download_mapping("Save the mapping", mapping)

    return long_run(
        "Finding every patient's set",
        (source.key, mapping.to_json(), budget),
        lambda progress: fit_trial(read_trial(source.table, mapping), budget=budget, progress=progress),
    )


def _download_mapping(label: str, mapping: TrialMapping) -> None:
    download(
        label,
        mapping.to_json,
        "simsets-mapping.json",
        "application/json",
        help="For this page, or for `simsets trial FILE --mapping simsets-mapping.json`.",
    )


def describe_trial(source: TrialInput, result: TrialResult) -> str:
    return " ".join([wording.patients(result.trial, plain), *map(plain, result.trial.notes), source.about])


def show_policies(result: TrialResult) -> None:
    if len(result.stages) > 1:
        st.subheader("The later policies considered", anchor=False)
        show_table(wording.policy_rows(result))
        st.caption(
            "A compatible policy gives each patient an action from their set. "
            "It is feature-consistent if a linear rule "
            f"in the tailoring terms would choose it. {wording.exactness(result)}"
        )


def show_downloads(result: TrialResult) -> None:
    if len(dropped := result.trial.dropped):
        with st.expander(f"Rows dropped for missing values: {len(dropped):,}"):
            st.dataframe(dropped, hide_index=True)
    with st.container(horizontal=True):
        download_table("Download each patient's set", result.to_frame, "trial-sets")
        if len(result.trial.outcomes) == 2:
            download_table("Download every weighting", result.weightings, "trial-weightings")
        download_table("Download the coefficients", result.coefficients, "trial-coefficients")
