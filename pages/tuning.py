"""What α, B and K do, measured against the exact answer."""

import streamlit as st

from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind
from simsets_core.ui.tuning.repeats import show_coverage, show_stability
from simsets_core.ui.tuning.sizes import show_hoeffding
from simsets_core.ui.tuning.state import (
    COVERAGE,
    HOEFFDING,
    PATIENT,
    STABILITY,
    SUBJECTS,
    SWEEPS,
    VIEWS,
    TuningInputs,
)
from simsets_core.ui.tuning.subject import model_subject, patient_subject
from simsets_core.ui.tuning.sweeps import show_sweeps

SHOW = {SWEEPS: show_sweeps, COVERAGE: show_coverage, STABILITY: show_stability, HOEFFDING: show_hoeffding}

inputs = part(TuningInputs)
with st.container(horizontal=True, vertical_alignment="center"):
    st.header("Tune α, B and K", anchor=False)
    view = widgets.segments("View", bind(inputs, "view"), VIEWS, label_visibility="collapsed")
with st.sidebar:
    widgets.radio("Tune for", bind(inputs, "subject"), SUBJECTS, horizontal=True)
SHOW[view](patient_subject() if inputs.subject == PATIENT else model_subject(), inputs)
