"""Opening a saved case."""

import streamlit as st

from simsets_core.checks import InputError
from simsets_core.hypertension.plans import plan_of
from simsets_core.ui.patient.form import set_patient
from simsets_core.ui.patient.plan import set_plan
from simsets_core.ui.shell.controls import check_offered, set_controls
from simsets_core.ui.shell.layout import show_refusal


def open_case_control() -> None:
    refusal = st.session_state.pop("case refusal", None)
    with st.sidebar.expander("Open a saved case", key="case panel", on_change="rerun") as panel:
        if panel.open:
            st.file_uploader(
                "Case file",
                type="json",
                key="case file",
                on_change=_open_case,
                help="Save a case at the foot of the Plan page.",
            )
    if refusal:
        show_refusal(InputError(f"{refusal} The current case is unchanged."))


def _open_case() -> None:
    from simsets_core.hypertension.case import read_case  # pydantic would slow the first page

    if (file := st.session_state["case file"]) is None:
        return
    try:
        case = read_case(file.getvalue())
        check_offered(case.settings)
    except ValueError as error:
        st.session_state["case refusal"] = error
        return
    set_patient(case.patient, case.units)
    set_controls(**vars(case.settings))
    set_plan(plan_of(case.plan) if case.plan else None)
