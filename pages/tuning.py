"""What α, B and K do, measured against the exact answer."""

import streamlit as st
from simsets_core.hypertension.model import HEALTHY

from simsets_core.charts.cells import model_grid, patient_grid
from simsets_core.hypertension import wording
from simsets_core.sets.comparisons import first_comparison
from simsets_core.sets.tuning import Study
from simsets_core.ui.model.source import model_sidebar, state_picker
from simsets_core.ui.patient.assumptions import show_changes
from simsets_core.ui.patient.consultation import consultation_sidebar
from simsets_core.ui.sets.figure import MODEL_TERMS, PATIENT_TERMS
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.errors import MissingInput
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind
from simsets_core.ui.tuning.state import PATIENT, SUBJECTS, TuningInputs
from simsets_core.ui.tuning.views import VIEWS, Subject

inputs = part(TuningInputs)
st.header("Tune α, B and K", anchor=False)
with st.sidebar:
    widgets.radio("Tune for", bind(inputs, "subject"), SUBJECTS, horizontal=True)
if inputs.subject == PATIENT:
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

view = widgets.segments("View", bind(inputs, "view"), list(VIEWS), label_visibility="collapsed")
VIEWS[view](subject)
