"""The one state of a browser tab. Nothing about a patient or an upload is shared between tabs.

A page's inputs live in a dataclass, which `part` keeps in the tab. Widgets, the address and saved files only read
and write those. Streamlit's own widget state is never a place to keep anything: it is lost with the widget.
"""

import secrets
from collections.abc import Hashable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from simsets_core.ui.shell import link

Part = TypeVar("Part")


@dataclass
class Tab:
    unread_link: dict[str, str]
    """What the address held when the browser connected, less what a part has taken."""
    parts: dict[type, Any] = field(default_factory=dict)
    results: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)
    """Each with the inputs that made it."""
    stopped: dict[str, Hashable] = field(default_factory=dict)
    """The inputs of each long run that the user stopped."""
    name: str = field(default_factory=lambda: secrets.token_hex(6))
    page: str = ""
    widgets: dict[str, Any] = field(default_factory=dict)
    """What the browser shows in each widget of this page."""
    last_pages_widgets: dict[str, Any] = field(default_factory=dict)
    pressed: set[str] = field(default_factory=set)
    """Buttons whose click the page has not reached yet."""


# Each run has its own thread. Asking Streamlit for the tab every time took a twelfth of a repaint.
_this_run: ContextVar[Tab] = ContextVar("tab")


def tab() -> Tab:
    if (current := _this_run.get(None)) is None:
        if "tab" not in st.session_state:
            st.session_state["tab"] = Tab(st.query_params.to_dict())
        _this_run.set(current := st.session_state["tab"])
    return current


def part(kind: type[Part]) -> Part:
    """This tab's instance of the dataclass `kind`. It starts from its defaults and its `linked` fields' values."""
    current = tab()
    if kind not in current.parts:
        current.parts[kind] = kind(**link.take(kind, current.unread_link))
    found: Part = current.parts[kind]
    return found


def replace_part(new: object) -> None:
    """Start a part afresh. Its widgets do too, and an edit still on its way to the old one cannot reach it."""
    part(type(new))
    tab().parts[type(new)] = new


def enter_page(title: str) -> None:
    current = tab()
    if current.page != title:
        current.last_pages_widgets = current.widgets
        current.page, current.widgets, current.pressed = title, {}, set()


def update_address() -> None:
    """Every linked field that is not at its default, those of other pages too."""
    current = tab()
    wanted = dict(current.unread_link)
    for state in list(current.parts.values()):
        wanted |= link.written(state)
    if wanted != st.query_params.to_dict():
        st.query_params.from_dict(wanted)
