"""Uploads and downloads."""

import hashlib
import secrets
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple, Self

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from simsets_core.tables import FORMATS, READ_SUFFIXES, table_bytes
from simsets_core.ui.shell.errors import refusals
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.widgets import Bound, connect, pressed

offstage: ContextVar[DeltaGenerator] = ContextVar("offstage")
"""A hidden place on the page, from which the browser fetches a file."""


class Upload(NamedTuple):
    id: str
    """Differs with the name or the content: an input for `remembered`."""
    name: str
    content: bytes

    @classmethod
    def of(cls, name: str, content: bytes) -> Self:
        return cls(hashlib.sha256(repr(name).encode() + content).hexdigest(), name, content)


def upload(
    label: str, bound: Bound, types: Sequence[str] = READ_SUFFIXES, help: str | None = None
) -> Upload | None:
    """The user's file, kept in `bound`. It outlives a change of page, which Streamlit's own uploader does not."""
    connection = connect(label, bound, lambda file: file and Upload.of(file.name, file.getvalue()))
    kept: Upload | None = bound.value
    if st.file_uploader(label, type=list(types), help=help, **connection) is None and kept:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Using {plain(kept.name)}", width="content")
            st.button("Remove", key=f"remove {label}", type="tertiary", on_click=bound.set, args=(None,))
    return kept


def download(
    label: str, content: Callable[[], bytes | str], file_name: str, mime: str, key: str = "", **more: Any
) -> None:
    """A button that makes its file on the click, from the inputs then on the screen.

    Streamlit's own button gives the file of the run that drew it, which is stale straight after typing.
    So the click runs the page, and the page then clicks a hidden one.
    """
    if pressed(label, key or file_name, **more):
        with refusals(), st.spinner("Making the file"):
            name = f"file-{secrets.token_hex(6)}"
            data, place = content(), offstage.get()
            place.download_button("File", data, file_name, mime, key=name, on_click="ignore")
            place.html(f"<script>simsets.fetchFile('{name}')</script>", unsafe_allow_javascript=True)


def download_table(label: str, table: Callable[[], pd.DataFrame], name: str, format: str = "csv") -> None:
    download(label, lambda: table_bytes(table(), format), f"simsets-{name}.{format}", FORMATS[format])
