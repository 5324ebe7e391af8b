"""What surrounds every page."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

import streamlit as st

from simsets_core.ui.shell.brand import MARK, show_brand
from simsets_core.ui.shell.errors import refusals
from simsets_core.ui.shell.files import offstage
from simsets_core.ui.shell.state import enter_page, tab, update_address

_FOLDER = files("simsets_core.ui.shell")
_STYLE = "".join(
    (_FOLDER / name).read_text("utf-8") for name in ("style.css", "behaviour.css", "controls.css")
)
_SCRIPT = (_FOLDER / "behaviour.js").read_text("utf-8")


@contextmanager
def page_frame(title: str) -> Iterator[None]:
    """A page refuses by raising InputError: the message is shown, and nothing after it."""
    st.set_page_config(page_title=f"{title} · SimSets", page_icon=MARK, layout="wide")
    show_brand()
    st.html(f"<style>{_STYLE}</style>")
    offstage.set(st.container(key="offstage"))
    offstage.get().html(
        f"<script>{_SCRIPT}; simsets.begin('{tab().name}')</script>", unsafe_allow_javascript=True
    )
    enter_page(title)
    # Before the page, which may take long or be cut short; and after it, as it may change the state.
    update_address()
    with refusals():
        yield
    tab().pressed.clear()
    update_address()
