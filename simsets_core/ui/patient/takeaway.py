"""The note, the printable summary and the case file."""

import streamlit as st

from simsets_core.charts.summary import printable_summary
from simsets_core.hypertension.note import record_note
from simsets_core.hypertension.plans import PlanReview
from simsets_core.hypertension.regimens import REGIMENS
from simsets_core.ui.shell.files import download


def show_takeaway(review: PlanReview, units: str) -> None:
    def case_file() -> str:
        from simsets_core.hypertension.case import Case  # pydantic would slow the first page

        plan = [REGIMENS[action] for action in review.plan]
        return Case(
            patient=review.result.model.patient, settings=review.result.settings, units=units, plan=plan
        ).to_json()

    st.subheader("Take it away", anchor=False)
    with st.container(horizontal=True):
        download(
            "Printable summary", lambda: printable_summary(review, units), "simsets-summary.html", "text/html"
        )
        download("Save the case", case_file, "simsets-case.json", "application/json")
    st.caption("A note for the record. Copy it with the button in its corner.")
    st.code(record_note(review, units), language=None, wrap_lines=True)
