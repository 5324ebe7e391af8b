"""Fields of the tab's state in the page's address, so that a link or a reload restores them.

The address lands in the browser's history: never put a patient's values in it. It is read once, when the
browser connects. Streamlit's own `bind="query-params"` ties a setting to one page, and resets it on Back.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import field, fields
from typing import Any, TypeVar

import streamlit as st

from simsets_core import checks

Value = TypeVar("Value")
Reader = Callable[[str], Any]
"""Raises ValueError for text that it cannot take."""


def linked(name: str, default: Value, read: Reader, unless: Callable[[Any], bool] | None = None) -> Value:
    """A dataclass field that the address holds as `name`, except while `unless(the dataclass)`."""
    return field(default=default, metadata={"link": name, "read": read, "unless": unless})


def one_of(choices: Collection[str]) -> Reader:
    return lambda text: checks.one_of("", text, choices)


def number(low: float = 0, high: float = 1e9) -> Reader:
    return lambda text: checks.number("", float(text), low, high)


def whole_number(low: int, high: int) -> Reader:
    return lambda text: checks.whole_number("", float(text), low, high)


def take(kind: Any, address: dict[str, str]) -> dict[str, Any]:
    """The values of the dataclass `kind`'s linked fields, which are removed from `address`."""
    values, refused = {}, []
    for each in fields(kind):
        if (name := each.metadata.get("link")) in address:
            try:
                values[each.name] = each.metadata["read"](address.pop(name))
            except ValueError:
                refused.append(name)
    for name in refused:
        st.toast(f"The link's value of `{name}` cannot be used, so it has its default.", duration="long")
    return values


def written(state: Any) -> dict[str, str]:
    """The linked fields of `state` that are not at their defaults, and could be read back."""
    address = {}
    for each in fields(state):
        value, link = getattr(state, each.name), each.metadata
        if (
            "link" in link
            and value not in (each.default, None)
            and not (link["unless"] and link["unless"](state))
        ):
            text = value if isinstance(value, str) else f"{value:.12g}"
            with suppress(ValueError):
                link["read"](text)
                address[link["link"]] = text
    return address
