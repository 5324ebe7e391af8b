"""Many patients at once: a spreadsheet in, everyone's sets out."""

from dataclasses import replace

import streamlit as st

from simsets_core.hypertension.cohort import report
from simsets_core.hypertension.report.patient import DISCLAIMER
from simsets_core.ui.cohort import results
from simsets_core.ui.cohort.columns import checked_cohort
from simsets_core.ui.cohort.source import chosen_table, file_controls
from simsets_core.ui.patient.assumptions import show_changes, sidebar_settings
from simsets_core.ui.shell.controls import kind_controls

st.header("Everyone's sets, from a clinic's list or a survey", anchor=False)
file_controls()
settings = sidebar_settings(cohort=True)
table, source = chosen_table()
cohort, key = checked_cohort(table, source, settings.evidence)
show_changes(settings.assumptions, settings.evidence, cohort=True)
if cohort:
    settings = replace(settings, **kind_controls())

if cohort and (result := results.cohort_sets(cohort, key, settings)):
    results.show_problems(result)
    st.markdown(
        f"**{report.headline(result)}**" + (": a synthetic sample, no real people" if source is None else "")
    )
    if result.weights.any():
        results.show_answer(result)
        results.show_years(result)
        results.show_outcomes(result)
    if result.ran.size:
        results.show_patients(result)
    results.show_downloads(result)
    if result.ran.size:
        results.show_how_to_read(result)
st.caption(DISCLAIMER)
