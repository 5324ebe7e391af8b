"""Opening a saved case."""

from dataclasses import dataclass

import streamlit as st

from simsets_core.checks import InputError
from simsets_core.hypertension.plans.choosing import plan_of
from simsets_core.ui.patient.assumptions import set_assumptions
from simsets_core.ui.patient.state import open_patient
from simsets_core.ui.shell.controls import check_offered, set_controls
from simsets_core.ui.shell.files import Upload, upload
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import Bound


@dataclass
class Opening:
    refusal: InputError | None = None


def open_case_control() -> InputError | None:
    """Returns why the file just chosen was not opened, if it was not."""
    with st.sidebar.expander("Open a saved case", key="case panel", on_change="rerun") as panel:
        if panel.open:
            # The file is not kept: once the form is edited, its name would stand beside another patient.
            upload(
                "Case file", Bound(None, _open_case), ["json"], "Save a case at the foot of the Plan page."
            )
    opening = part(Opening)
    refusal, opening.refusal = opening.refusal, None
    return refusal


def _open_case(file: Upload | None) -> None:
    from simsets_core.hypertension.case import read_case  # pydantic would slow the first page

    if file is None:
        return
    try:
        case = read_case(file.content)
        check_offered(case.settings)
    except InputError as error:
        part(Opening).refusal = InputError(f"{file.name}: {error} The current case is unchanged.")
        return
    visit = open_patient(case.patient, case.units)
    set_controls(**vars(case.settings))
    set_assumptions(case.settings.assumptions)
    visit.plan.changes, visit.from_earlier_model = case.changes, case.model_changed
    if case.plan:
        visit.plan.keep(case.settings.evidence, plan_of(case.plan))
