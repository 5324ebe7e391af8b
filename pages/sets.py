"""The main page: the answer in a sentence, then each year's set beside the convergence curve."""

from dataclasses import replace

import streamlit as st

from simsets_core.charts.cells import patient_cells, patient_key
from simsets_core.hypertension import wording
from simsets_core.hypertension.model import HEALTHY
from simsets_core.mdp.comparisons import first_comparison
from simsets_core.ui.consultation import consultation_sidebar, patient_sets, show_patient
from simsets_core.ui.controls import kind_controls
from simsets_core.ui.drawing import show_key, show_table
from simsets_core.ui.files import download_table
from simsets_core.ui.layout import labelled
from simsets_core.ui.robustness import show_robustness
from simsets_core.ui.sets import PATIENT_TERMS, show_details, show_heatmap

consultation = consultation_sidebar()
model = consultation.model()
first_year = first_comparison(model.mdp, HEALTHY)

answer = st.container()
with st.container(horizontal=True, vertical_alignment="center"):
    settings = replace(consultation.settings, **kind_controls())
    robust = st.toggle(
        "Check robustness",
        key="robust",
        persist_state="session",
        help="Do the sets hold if the dislike of medication, the drugs' effect or the risk is half or twice as large?",
    )
result = patient_sets(consultation.patient, settings)
with answer:
    show_patient(model)
    st.markdown(f"{wording.risk(model)}  \n{labelled(wording.answer(result))}")

if first_year is None:
    st.info(f"There is nothing to compare. {wording.years_without_choice(model)}")
else:
    st.markdown(
        f"{wording.kind_explained(settings)} {wording.years_without_choice(model)} :gray[Click a year for its intervals.]"
    )
    cells = patient_cells(result)
    left, right = st.columns([13, 7], gap="medium")
    with left:
        year = None
        if robust:
            show_robustness(result)
        else:
            show_key(patient_key(settings.kind))
            year = show_heatmap(cells, PATIENT_TERMS)
    with right:
        show_details(cells, year, result.run, HEALTHY, settings.alpha, PATIENT_TERMS)
        st.caption(wording.MODEL_BIAS)
    show_table(wording.range_of_plans(result))

notes = [wording.scored_at_limits(model), wording.how_to_read(settings), wording.HEALTHY_DAYS, wording.DOSES]
st.caption("\n\n".join(filter(None, notes)))
download_table("Download the table (CSV)", lambda: result.to_frame(with_settings=True), "sets")
