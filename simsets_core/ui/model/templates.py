"""A template to download for each form of file."""

import streamlit as st

from simsets_core.tables.models.templates import TEMPLATES
from simsets_core.ui.shell.files import download_table


def show_templates(*, folded: bool) -> None:
    with st.popover("Templates for your own model") if folded else st.container(horizontal=True):
        for name, (title, table) in TEMPLATES.items():
            download_table(title, table, f"{name}-template")
