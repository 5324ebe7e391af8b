"""A template to download for each form of file."""

from functools import partial

import streamlit as st

from simsets_core.tables.models.templates import TEMPLATES
from simsets_core.ui.model.state import OWN, ModelInputs
from simsets_core.ui.shell.files import download_table
from simsets_core.ui.shell.state import part


def show_templates(*, has_results: bool) -> None:
    """In full view while the user's own file is missing or at fault."""
    folded = has_results or part(ModelInputs).source != OWN
    row = partial(st.container, horizontal=True, vertical_alignment="center")
    with st.popover("Templates for your own model") if folded else row():
        if not folded:
            st.markdown("Templates:", width="content")
        for name, (title, table) in TEMPLATES.items():
            download_table(title, table, f"{name}-template")
