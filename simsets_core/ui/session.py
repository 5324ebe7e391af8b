"""One browser's own state. Nothing about a patient or an upload is shared between browsers."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

Result = TypeVar("Result")
IN_LINK: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}
"""Widget options that keep a value in the page's address, and so in the browser's history: never a patient's."""


def remembered(slot: str, key: Hashable, compute: Callable[[], Result]) -> Result:
    """`compute()`, or its last result while `key` is the same. A slot holds one result, so memory stays flat."""
    memory = st.session_state.setdefault("remembered", {})
    if slot not in memory or memory[slot][0] != key:
        memory.pop(slot, None)
        memory[slot] = (key, compute())
    result: Result = memory[slot][1]
    return result
