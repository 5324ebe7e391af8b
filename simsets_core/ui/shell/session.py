"""One browser's own state. Nothing about a patient or an upload is shared between browsers."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st

Result = TypeVar("Result")


def remembered(slot: str, key: Hashable, compute: Callable[[], Result]) -> Result:
    """`compute()`, or its last result while `key` is the same. A slot holds one result, so memory stays flat."""
    memory = st.session_state.setdefault("remembered", {})
    if slot not in memory or memory[slot][0] != key:
        memory.pop(slot, None)
        memory[slot] = (key, compute())
    result: Result = memory[slot][1]
    return result
