"""The sets of a user's own model."""

import streamlit as st

from simsets_core.charts.cells import key, model_cells
from simsets_core.sets.comparisons import first_comparison
from simsets_core.tables.models import model_template
from simsets_core.ui.model.source import (
    describe_model,
    describe_state,
    model_kind_controls,
    model_sets,
    model_sidebar,
    state_picker,
)
from simsets_core.ui.sets.figure import MODEL_TERMS, show_details, show_heatmap, visible_cells
from simsets_core.ui.shell.drawing import show_key
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.files import download_table

own, controls = model_sidebar()
st.header(plain(own.title), anchor=False)
st.markdown(describe_model(own))
with st.container(horizontal=True, vertical_alignment="bottom"):
    state = state_picker(own.mdp)
    kind = model_kind_controls()
sets, run = model_sets(own, kind | controls)

if first_comparison(own.mdp, state) is None:
    st.info("This state never has more than one action, so there is nothing to compare. Choose another.")
else:
    st.markdown(describe_state(own, sets, state, kind))
    cells = visible_cells(model_cells(sets, state), sets.exact_difference[:, state].ravel())
    left, right = st.columns([13, 7], gap="medium")
    with left:
        show_key(key(kind["kind"], "Policy's choice", ""))
        epoch = show_heatmap(cells, MODEL_TERMS)
        st.caption(
            "Click an epoch for its intervals. Each cell changes one epoch's action only, "
            "with the starred policy followed afterwards."
            + " α holds for each epoch and state separately, and a set's width is simulation noise."
            * bool(run)
        )
    with right:
        show_details(cells, epoch, run, state, controls["alpha"], MODEL_TERMS)

with st.container(horizontal=True):
    download_table("Download all states (CSV)", lambda: sets.to_frame(allowed_only=True), "model-sets")
    download_table("Template for your own model", model_template, "model-template")
