"""Uploads and downloads."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd
import streamlit as st

from simsets_core.tables import FORMATS, READ_SUFFIXES, table_bytes
from simsets_core.ui.shell.layout import plain


class Upload(NamedTuple):
    id: str
    """Differs for each upload: a key for `remembered`."""
    name: str
    content: bytes


def upload(
    label: str, key: str, types: Sequence[str] = READ_SUFFIXES, help: str | None = None
) -> Upload | None:
    """The user's file. It outlives a change of page, which Streamlit's own uploader does not."""
    kept = f"{key} kept"

    def keep() -> None:
        file = st.session_state[key]
        st.session_state[kept] = file and Upload(file.file_id, file.name, file.getvalue())

    shown = st.file_uploader(label, type=list(types), key=key, on_change=keep, help=help)
    if shown is None and (earlier := st.session_state.get(kept)):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Using {plain(earlier.name)}", width="content")
            st.button(
                "Remove", key=f"{key} remove", type="tertiary", on_click=st.session_state.pop, args=(kept,)
            )
    return st.session_state.get(kept)


def download_table(label: str, table: Callable[[], pd.DataFrame], name: str, format: str = "csv") -> None:
    """`table` runs on the click only, and cannot use st.session_state."""
    st.download_button(
        label,
        lambda: table_bytes(table(), format),
        f"simsets-{name}.{format}",
        FORMATS[format],
        key=f"download {name} {format}",
        on_click="ignore",
    )
