"""What α, B and K do, measured against the exact answer."""

import streamlit as st

from simsets_core.charts.cells import model_grid, patient_grid
from simsets_core.hypertension import wording
from simsets_core.hypertension.model import HEALTHY
from simsets_core.sets.comparisons import first_comparison
from simsets_core.sets.tuning import Study
from simsets_core.ui.model.source import model_sidebar, state_picker
from simsets_core.ui.patient.assumptions import show_changes
from simsets_core.ui.patient.consultation import consultation_sidebar
from simsets_core.ui.sets.figure import MODEL_TERMS, PATIENT_TERMS
from simsets_core.ui.shell.layout import MissingInput, plain
from simsets_core.ui.shell.link import in_link, one_of
from simsets_core.ui.tuning.views import VIEWS, Subject

PATIENT = "The patient"
SUBJECTS = (PATIENT, "Your model")
FIRST_VIEW = next(iter(VIEWS))

st.header("Tune α, B and K", anchor=False)
if (
    st.sidebar.radio("Tune for", SUBJECTS, horizontal=True, **in_link("subject", PATIENT, one_of(SUBJECTS)))
    == PATIENT
):
    consultation = consultation_sidebar()
    model, settings = consultation.model(), consultation.settings
    st.markdown(f"{wording.headline(model)}. These are the sets similar to the guideline.")
    show_changes(model.assumptions, settings.evidence)
    if first_comparison(model.mdp, HEALTHY) is None:
        raise MissingInput(f"There is nothing to tune. {wording.years_without_choice(model)}")
    study = Study(
        model.mdp,
        model.guideline,
        HEALTHY,
        alpha=settings.alpha,
        batches=settings.batches,
        batch_size=settings.batch_size or model.batch_size,
        seed=settings.seed,
    )
    subject = Subject(
        (model.patient, settings.evidence, model.assumptions), study, PATIENT_TERMS, patient_grid(model)
    )
else:
    own, controls = model_sidebar()
    st.markdown(f"{plain(own.title)}. These are the sets similar to {own.policy_name}.")
    state = state_picker(own.mdp)
    subject = Subject(
        (own.key, state), Study(own.mdp, own.policy, state, **controls), MODEL_TERMS, model_grid(own.mdp)
    )

view = st.segmented_control(
    "View",
    VIEWS,
    default=FIRST_VIEW,
    required=True,
    label_visibility="collapsed",
    **in_link("view", FIRST_VIEW, one_of(VIEWS)),
)
VIEWS[view](subject)
