"""The trial as a whole: its fit, who is in it, how to read the page, and the downloads."""

import streamlit as st

from simsets_core.multiobjective import wording
from simsets_core.multiobjective.fitting.fitted_q import fit_trial
from simsets_core.multiobjective.fitting.result import TrialResult
from simsets_core.multiobjective.trials.mapping import TrialMapping
from simsets_core.multiobjective.trials.reading import Trial, read_trial
from simsets_core.multiobjective.trials.responders import UnclearRespondersError
from simsets_core.ui.shell.drawing import show_table
from simsets_core.ui.shell.errors import AlreadySaid, naming
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.files import download_table
from simsets_core.ui.shell.html import labelled, show_html
from simsets_core.ui.shell.results import long_run, remembered
from simsets_core.ui.shell.widgets import pressed
from simsets_core.ui.trial.source import TrialTable
from simsets_core.ui.trial.state import Draft


def fitted_trial(source: TrialTable, mapping: TrialMapping, draft: Draft) -> TrialResult:
    with naming(source.name):
        inputs = (source.table, mapping.to_json())
        trial = _trial(source, mapping, draft)
        st.caption(plain(" ".join([wording.patients(trial), *trial.notes, source.about])))
        for doubt in trial.doubts:
            st.warning(plain(doubt))
        return long_run(
            "Finding every patient's set", inputs, lambda progress: fit_trial(trial, progress=progress)
        )


def _trial(source: TrialTable, mapping: TrialMapping, draft: Draft) -> Trial:
    try:
        return remembered(
            "trial", (source.table, mapping.to_json()), lambda: read_trial(source.table, mapping)
        )
    except UnclearRespondersError as error:
        stage = draft.stages[error.stage]
        st.warning(plain(error.question))
        with st.container(horizontal=True):
            if pressed("Yes, they are responders", type="primary"):
                stage.responders, stage.responder_values = error.suggestion.column, error.suggestion.values
                st.rerun()
            if pressed("No, they were randomised"):
                stage.responders = False
                st.rerun()
        raise AlreadySaid from None


def show_reading_guide(result: TrialResult) -> None:
    staged = len(result.stages) > 1
    lines = {"The set.": wording.screening(result)}
    if result.alpha:
        lines["Bars and ±."] = (
            "Each action's allowance for the trial's size. A rival must be better even with both at their bars' ends."
        )
    if staged:
        lines["Dots and ranges."] = (
            "What an action achieves under each later policy. If the policies were sampled, ranges are outer bounds."
        )
        lines["Later policies."] = (
            "A compatible one gives each patient an action that the estimates do not rule out. It is "
            f"feature-consistent if a linear rule in the tailoring terms would choose it. {wording.exactness(result)}"
        )
    if result.rule == "strong":
        lines["Only just."] = "Another action is clearly better in one outcome, and hardly worse in the rest."
    with st.expander("How to read this"):
        show_html(*(labelled(*line) for line in lines.items()))
        if staged:
            show_table(wording.policy_rows(result))


def show_downloads(result: TrialResult) -> None:
    if len(dropped := result.trial.dropped):
        with st.expander(f"Rows dropped for missing values: {len(dropped):,}"):
            st.dataframe(dropped, hide_index=True)
    settings = result.settings()
    with st.container(horizontal=True):
        download_table(
            "Download each patient's set", lambda: result.to_frame().assign(**settings), "trial-sets"
        )
        if len(result.trial.outcomes) == 2:
            download_table("Download every weighting", result.weightings, "trial-weightings")
        download_table(
            "Download the coefficients",
            lambda: result.coefficients().assign(**settings),
            "trial-coefficients",
        )
