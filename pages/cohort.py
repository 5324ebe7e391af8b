"""Many patients at once: a spreadsheet in, everyone's sets out."""

from dataclasses import replace

import streamlit as st

from simsets_core.hypertension import wording
from simsets_core.ui.cohort import results as parts
from simsets_core.ui.cohort.columns import checked_cohort
from simsets_core.ui.cohort.source import chosen_table, file_controls
from simsets_core.ui.patient.assumptions import show_changes, sidebar_settings
from simsets_core.ui.shell.controls import kind_controls

st.header("Everyone's sets, from a clinic's list or a survey", anchor=False)
st.caption(wording.DISCLAIMER)
settings = sidebar_settings(cohort=True)
file_controls()
table, source = chosen_table()
cohort, key = checked_cohort(table, source, settings.evidence)
show_changes(settings.assumptions, settings.evidence, cohort=True)
if cohort:
    settings = replace(settings, **kind_controls())

if cohort and (result := parts.cohort_sets(cohort, key, settings)):
    if urgent := result.urgent_care():
        st.error(f"**{urgent}**")
    parts.show_problems(result)
    synthetic = "Synthetic sample, no real people: " if source is None else ""
    st.markdown(f"**{synthetic}{result.headline()}.** {result.answer()}")
    st.caption(wording.kind_explained(settings))
    if result.weights.any():
        parts.show_years(result)
        parts.show_outcomes(result)
    if result.ran.size:
        parts.show_patients(result)
    parts.show_downloads(result)
    st.caption(wording.how_to_read(settings))
