"""The main page: the answer in a sentence, then each year's set beside the convergence curve."""

from dataclasses import replace

import streamlit as st

from simsets_core.charts.cells import patient_cells, patient_key
from simsets_core.hypertension import wording
from simsets_core.hypertension.model import HEALTHY
from simsets_core.sets.comparisons import first_comparison
from simsets_core.ui.patient.consultation import consultation_sidebar, patient_sets, show_patient
from simsets_core.ui.patient.robustness import SetsView, show_robustness
from simsets_core.ui.sets.figure import PATIENT_TERMS, show_details, show_heatmap
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.controls import control_bar, kind_controls
from simsets_core.ui.shell.files import download_table
from simsets_core.ui.shell.html import key_html, labelled, show_html, table_html, tag
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind

consultation = consultation_sidebar()
model = consultation.model()

answer = st.container()
bar = control_bar()
settings = replace(consultation.settings, **kind_controls(bar))
with bar:
    robust = widgets.toggle(
        "Check robustness",
        bind(part(SetsView), "robust"),
        help="Do the sets hold if the dislike of medication, the drugs' effect or the risk is half or twice as large?",
    )
result = patient_sets(consultation.patient, settings)
with answer:
    answers = (labelled(f"{heading}:", words) for heading, words in wording.answer(result).items())
    show_patient(model, tag("p", wording.risk(model)), *answers)

plans = ""
if first_comparison(model.mdp, HEALTHY) is None:
    st.info(f"There is nothing to compare. {wording.years_without_choice(model)}")
else:
    cells, plans = patient_cells(result), table_html(wording.range_of_plans(result))
    meaning = tag("p", f"{wording.kind_explained(settings)} {wording.years_without_choice(model)}")
    left, right = st.columns([13, 7], gap="medium")
    with left:
        if robust:
            year = None
            show_robustness(result, meaning)
        else:
            show_html(meaning, key_html(patient_key(settings.kind)))
            year = show_heatmap(cells, PATIENT_TERMS)
    with right:
        show_details(cells, year, result.run, HEALTHY, settings.alpha, PATIENT_TERMS)
        show_html(
            tag("small", wording.MODEL_BIAS),
            tag(
                "small",
                f"{wording.REACHED} Point at a cell for its figures, or click for its year's intervals.",
            ),
        )

notes = (wording.scored_at_limits(model), wording.how_to_read(settings), wording.HEALTHY_DAYS, wording.DOSES)
show_html(plans, *(tag("small", note) for note in notes))
download_table("Download the table (CSV)", lambda: result.to_frame(with_settings=True), "sets")
