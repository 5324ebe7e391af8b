"""Sets from one or more outcomes, learned from a sequentially randomised trial."""

import streamlit as st

from simsets_core.ui.shell.errors import refusals
from simsets_core.ui.shell.state import part
from simsets_core.ui.trial.decision import (
    show_answer,
    show_clouds,
    show_plane,
    show_verdicts,
    show_weightings,
)
from simsets_core.ui.trial.form import mapping_form
from simsets_core.ui.trial.picker import pick_decision
from simsets_core.ui.trial.source import download_mapping, trial_source
from simsets_core.ui.trial.state import TrialInputs
from simsets_core.ui.trial.whole import fitted_trial, show_downloads, show_reading_guide

inputs = part(TrialInputs)
source = trial_source(inputs)
mapping = mapping_form(source, inputs)
with st.sidebar:
    download_mapping("Save the mapping", mapping)
result = fitted_trial(source, mapping, inputs.draft)

with st.container(), refusals():
    decision = pick_decision(result, inputs.view)
    show_answer(decision)
    left, right = st.columns(2, gap="medium")
    with left, st.container(key="wide"):
        show_clouds(decision, inputs.view)
    with right:
        show_verdicts(decision)
        show_weightings(decision)
    show_plane(decision, inputs.view)

show_reading_guide(result)
show_downloads(result)
