"""Sets from several outcomes, learned from a sequentially randomised trial."""

import streamlit as st

from simsets_core.multiobjective.trial_wording import NO_SAMPLING_ERROR
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.trial.columns import mapping_form
from simsets_core.ui.trial.patient import (
    patient_picker,
    show_clouds,
    show_patient_set,
    show_plane,
    show_verdicts,
    show_weightings,
)
from simsets_core.ui.trial.source import (
    describe_trial,
    fitted_trial,
    show_downloads,
    show_policies,
    trial_sidebar,
)

source = trial_sidebar()
st.header(plain(source.title), anchor=False)
summary = st.empty()
result = fitted_trial(source, mapping_form(source.table, source.mapping, source.key))
summary.markdown(describe_trial(source, result))

chosen = patient_picker(result)
show_patient_set(chosen)
left, right = st.columns(2, gap="medium")
with left, st.container(key="wide"):
    show_clouds(chosen)
with right:
    show_verdicts(chosen)
    show_weightings(chosen)

show_plane(chosen)
show_policies(result)
show_downloads(result)
st.caption(NO_SAMPLING_ERROR)
