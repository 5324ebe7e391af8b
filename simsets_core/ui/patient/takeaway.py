"""The note, the printable summary and the case file."""

import streamlit as st

from simsets_core.charts.patient.summary import printable_summary
from simsets_core.hypertension.plans.choosing import names_of
from simsets_core.hypertension.plans.review import PlanReview
from simsets_core.hypertension.report.note import record_note
from simsets_core.ui.shell.files import download


def show_takeaway(review: PlanReview, units: str) -> None:
    def case_file() -> str:
        from simsets_core.hypertension.case import Case  # pydantic would slow the first page

        return Case(
            patient=review.model.patient,
            settings=review.result.settings,
            units=units,
            plan=list(names_of(review.model, review.plan)),
            changes=review.changes,
        ).to_json()

    with st.container(horizontal=True):
        download(
            "Printable summary", lambda: printable_summary(review, units), "simsets-summary.html", "text/html"
        )
        download("Save the case", case_file, "simsets-case.json", "application/json")
    with st.expander("Note for the record", key="note panel", on_change="rerun") as panel:
        if panel.open:
            st.code(record_note(review, units), language=None, wrap_lines=True)
