"""Settings in the page's address, so that a link or a reload restores them.

The address lands in the browser's history: never put a patient's values in it. It is read once, when the
browser connects. Streamlit's own `bind="query-params"` ties a setting to one page, and resets it on Back.
"""

from collections.abc import Callable, Collection
from typing import Any

import streamlit as st

from simsets_core import checks

Reader = Callable[[str], Any]


def in_link(key: str, default: object, read: Reader) -> dict[str, Any]:
    """The options for a widget that a link can set. `read` raises ValueError for a value that it cannot take."""
    st.session_state.setdefault("link defaults", {})[key] = default
    if (text := _unread().pop(key, None)) is not None:
        try:
            st.session_state[key] = read(text)
        except ValueError:
            st.toast(f"The link's value of `{key}` cannot be used, so it has its default.", duration="long")
    return {"key": key, "persist_state": "session"}


def linked_value(key: str, default: object, read: Reader) -> Any:
    """A linked widget's value, before it is drawn or while it is not."""
    in_link(key, default, read)
    return st.session_state.get(key, default)


def one_of(choices: Collection[str]) -> Reader:
    return lambda text: checks.one_of("", text, choices)


def number(low: float = 0, high: float = 1e9) -> Reader:
    return lambda text: checks.number("", float(text), low, high)


def whole_number(low: int, high: int) -> Reader:
    return lambda text: checks.whole_number("", float(text), low, high)


def update_address() -> None:
    """Every setting that is not at its default, those of other pages too."""
    state, wanted = st.session_state, dict(_unread())
    for key, default in state.get("link defaults", {}).items():
        if (value := state.get(key, default)) not in (default, None):
            wanted[key] = value if isinstance(value, str) else f"{value:.12g}"
    if wanted != st.query_params.to_dict():
        st.query_params.from_dict(wanted)


def _unread() -> dict[str, str]:
    if "link unread" not in st.session_state:
        st.session_state["link unread"] = st.query_params.to_dict()
    return st.session_state["link unread"]
