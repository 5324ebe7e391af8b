"""What surrounds every page, and how a page refuses."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

import streamlit as st

from simsets_core.checks import InputError
from simsets_core.hypertension.patient import PatientError
from simsets_core.ui.shell.link import update_address

_STYLE = f"<style>{(files('simsets_core.ui.shell') / 'style.css').read_text()}</style>"
_SCRIPT = f"<script>{(files('simsets_core.ui.shell') / 'history.js').read_text()}</script>"


class MissingInput(InputError):
    """Nothing is wrong, but the page has nothing to show yet."""


@contextmanager
def page_frame(title: str) -> Iterator[None]:
    """A page refuses by raising ValueError: the message is shown, and nothing after it."""
    st.set_page_config(page_title=f"{title} · SimSets", page_icon="🩺", layout="wide")
    st.html(_STYLE)
    try:
        yield
    except ValueError as error:
        show_refusal(error)
    update_address()
    st.html(_SCRIPT, unsafe_allow_javascript=True)


def show_refusal(error: ValueError) -> None:
    show = st.info if isinstance(error, MissingInput) else st.error
    show(plain(error.plain if isinstance(error, PatientError) else error))


def plain(text: object) -> str:
    """`text` as Markdown that shows it to the letter. Use it on anything from a user or a file."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(str(text).split()))
    # Bare addresses and :shortcodes: are found after escapes are undone; a word joiner hides them.
    return re.sub(r"(\\[:@]|www)(?=\S)", "\\1\u2060", escaped)
