"""The sets of a user's own model."""

from functools import partial

import streamlit as st

from simsets_core.ui.model import results
from simsets_core.ui.model.source import model_sidebar, model_title, state_picker
from simsets_core.ui.model.templates import show_templates
from simsets_core.ui.sets.model import show_model_sets
from simsets_core.ui.shell.errors import refusals
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.files import download_table

st.header(plain(model_title()), anchor=False)
table = None
with refusals():
    own, controls = model_sidebar(any_kind=True)
    problem = own.problem
    results.show_about(own)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        state = state_picker(problem.model)
        settings = results.kind_settings(own, controls)
        results.show_guide(settings.kind)
    sets, run = results.model_sets(own, settings)

    if problem.has_choice[state]:
        results.show_headline(own, sets, settings, state)
        show_model_sets(sets, run, state, alpha=settings.alpha)
    else:
        st.info("There is no choice to make in this state. Choose another.")
    results.show_details(own, sets, state)
    results.show_map(own, sets, state)
    if problem.has_costs:
        results.show_policies(own)

    table = partial(problem.sets_table, sets, settings)

with st.container(horizontal=True):
    if table:
        download_table("Download all states (CSV)", table, "model-sets")
    show_templates(has_results=table is not None)
