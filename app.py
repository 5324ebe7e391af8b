"""The dashboard's navigation. Start it with `simsets` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from simsets_core.ui.shell.errors import show_fault
from simsets_core.ui.shell.layout import page_frame
from simsets_core.ui.shell.origins import SameOriginOnly
from simsets_core.ui.shell.turns import InTurn

PAGES = Path(__file__).resolve().parent / "pages"
# The unnamed section's pages, the patient's, stand in the bar itself.
SECTIONS = {
    "": {"sets": "Sets", "plan": "Plan", "tradeoffs": "Trade-offs"},
    "Research": {
        "paper": "Paper",
        "tuning": "Tuning",
        "cohort": "Cohort",
        "model": "Your model",
        "trial": "Trial",
    },
}


def main() -> None:
    sections = {
        section: [st.Page(PAGES / f"{name}.py", title=title) for name, title in pages.items()]
        for section, pages in SECTIONS.items()
    }
    page = st.navigation(sections, position="top")
    with page_frame(page.title):
        page.run()


# With a pages/ folder, only st.App makes a deep link on a cold server go through main().
app = st.App(
    main,
    middleware=[Middleware(SameOriginOnly), Middleware(InTurn)],
    on_script_error=show_fault,
)
