"""A template to download for each form of file."""

from functools import partial

import streamlit as st

from simsets_core.tables.models.templates import TEMPLATES
from simsets_core.ui.shell.files import download_table


def show_templates(*, folded: bool) -> None:
    row = partial(st.container, horizontal=True, vertical_alignment="center")
    with st.popover("Templates for your own model") if folded else row():
        if not folded:
            st.markdown("Templates:", width="content")
        for name, (title, table) in TEMPLATES.items():
            download_table(title, table, f"{name}-template")
