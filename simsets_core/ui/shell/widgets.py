"""Widgets that show a value of the tab's state, and write the user's changes back to it.

Each takes a label, a `Bound` value and any of Streamlit's own options, and returns the value shown.

The state goes to the browser as the widget's default, and a widget whose value was changed by code gets a new
key. Setting a value under the old key would be lost if that run were cut short, and the browser would then send
the old value back as if the user had chosen it. Keys are random, so none outlives a restart of the server.
"""

import math
import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.ui.shell.errors import refuse_field
from simsets_core.ui.shell.state import tab
from simsets_core.ui.shell.typed_numbers import Mistyped, read_typed, typed_text

Shown = Callable[[Any], str]


class Bound(NamedTuple):
    """A value and the way to change it. `bind` makes one for a field; make your own for a derived value."""

    value: Any
    set: Callable[[Any], None]
    name: str = ""
    """Tells apart widgets that have one label."""
    owner: object = None
    """When this is another object, the widget starts afresh."""


def bind(owner: Any, name: Any, default: Any = None, then: Callable[[], None] | None = None) -> Bound:
    """The attribute `name` of `owner`, or its item if it is a dict (`default` while absent).

    `then` is called after the user changes it.
    """

    def write(value: Any) -> None:
        if isinstance(owner, dict):
            owner[name] = value
        else:
            setattr(owner, name, value)
        if then:
            then()

    value = owner.get(name, default) if isinstance(owner, dict) else getattr(owner, name)
    return Bound(value, write, str(name), owner)


@dataclass
class _InBrowser:
    key: str
    value: Any
    bound: Bound
    read: Callable[[Any], Any]
    touched: bool = False


def connect(label: str, bound: Bound, read: Callable[[Any], Any] = lambda raw: raw) -> dict[str, Any]:
    """The key and callback of a widget whose default is `bound.value`. `read` turns its value into ours."""
    widgets, name = tab().widgets, f"{label} {bound.name}"
    shown = widgets.get(name)
    if shown is None or shown.bound.owner is not bound.owner or not _same(shown.value, bound.value):
        shown = widgets[name] = _InBrowser(f"field {secrets.token_hex(6)}", bound.value, bound, read)
    shown.bound, shown.read = bound, read
    # Streamlit keeps every callback that it was ever given, so this one holds nothing but the key.
    return {"key": shown.key, "on_change": partial(_changed, shown.key)}


def _changed(key: str) -> None:
    """A value typed just before a click on another page arrives after that page, with all its neighbours' values.

    Streamlit then calls every one's callback, changed or not.
    """
    current, raw = tab(), st.session_state[key]
    for shown in (*current.widgets.values(), *current.last_pages_widgets.values()):
        if shown.key == key and (shown.touched or raw is not None):
            value = shown.read(raw)
            if not _same(value, shown.value):
                shown.value, shown.touched = value, True
                shown.bound.set(value)


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, Mistyped) and isinstance(other, Mistyped):
        return one.text == other.text
    return one is other or bool(one == other)


class _Choices:
    """Streamlit is given the options' words, so that an option can be anything, None included."""

    def __init__(self, options: Iterable[Any], shown: Shown | None) -> None:
        self.values = list(options)
        self.words = list(
            map(shown or (options.__getitem__ if isinstance(options, Mapping) else str), self.values)
        )

    def place(self, value: Any, required: bool = True) -> int | None:
        if value in self.values:
            return self.values.index(value)
        return 0 if required and self.values else None

    def at(self, place: int | None) -> Any:
        return None if place is None else self.values[place]

    def read(self, words: str | None) -> Any:
        """What the user types, where `accept_new_options` lets them, comes as that text."""
        return self.values[self.words.index(words)] if words in self.words else words

    def connect(self, label: str, bound: Bound, place: int | None) -> dict[str, Any]:
        return connect(label, bound._replace(value=self.at(place)), self.read)


def select(label: str, bound: Bound, options: Iterable[Any], shown: Shown | None = None, **more: Any) -> Any:
    """A drop-down list. `options` may be a dict of value to words, here and in the other choices.

    A value that is not on offer shows as the first option or, given a `placeholder`, as None. The state keeps
    it, for when it is on offer again. Offer None itself for a choice that can be unset.
    """
    choices = _Choices(options, shown)
    place = choices.place(bound.value, required="placeholder" not in more)
    st.selectbox(label, choices.words, place, **choices.connect(label, bound, place), **more)
    return choices.at(place)


def radio(
    label: str,
    bound: Bound,
    options: Iterable[Any],
    shown: Shown | None = None,
    required: bool = True,
    **more: Any,
) -> Any:
    choices = _Choices(options, shown)
    place = choices.place(bound.value, required)
    st.radio(label, choices.words, place, **choices.connect(label, bound, place), **more)
    return choices.at(place)


def segments(
    label: str, bound: Bound, options: Iterable[Any], shown: Shown | None = None, **more: Any
) -> Any:
    choices = _Choices(options, shown)
    place = choices.place(bound.value) or 0
    connection = choices.connect(label, bound, place)
    st.segmented_control(
        label, choices.words, default=choices.words[place], required=True, **connection, **more
    )
    return choices.at(place)


def slider(label: str, bound: Bound, options: Iterable[Any], shown: Shown | None = None, **more: Any) -> Any:
    choices = _Choices(options, shown)
    place = choices.place(bound.value) or 0
    st.select_slider(
        label, choices.words, choices.words[place], **choices.connect(label, bound, place), **more
    )
    return choices.at(place)


def several(
    label: str,
    bound: Bound,
    options: Iterable[Any],
    shown: Shown | None = None,
    pills: bool = False,
    **more: Any,
) -> tuple[Any, ...]:
    """Any number of `options`, as a tuple: in a drop-down list, or all in view as `pills`."""
    choices = _Choices(options, shown)
    chosen = tuple(value for value in bound.value or () if value in choices.values)
    default = [choices.words[choices.values.index(value)] for value in chosen]
    more |= connect(label, bound._replace(value=chosen), lambda words: tuple(map(choices.read, words)))
    if pills:
        st.pills(label, choices.words, default=default, selection_mode="multi", **more)
    else:
        st.multiselect(label, choices.words, default, **more)
    return chosen


def checkbox(label: str, bound: Bound, **more: Any) -> bool:
    st.checkbox(label, bool(bound.value), **connect(label, bound), **more)
    return bool(bound.value)


def toggle(label: str, bound: Bound, **more: Any) -> bool:
    st.toggle(label, bool(bound.value), **connect(label, bound), **more)
    return bool(bound.value)


def text(label: str, bound: Bound, **more: Any) -> str:
    st.text_input(label, bound.value or "", autocomplete="off", **connect(label, bound), **more)
    return bound.value or ""


def number(
    label: str,
    bound: Bound,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    whole: bool = False,
    optional: bool = False,
    called: str | None = None,
    **more: Any,
) -> Any:
    """A number from `low` to `high`, or None if it is `optional` and empty.

    Anything else stays in the field, and is refused as `called` (by default, the label): see `whole_form`.
    It is a text field because a browser's number field drops a decimal comma, and reads 5,2 as 52.
    """
    value, name = bound.value, called or label
    st.text_input(label, typed_text(value), autocomplete="off", **connect(label, bound, read_typed), **more)
    try:
        if isinstance(value, Mistyped):
            raise InputError(f"{name} {value.problem}")
        if value is None and not optional:
            raise InputError(f"{name} is empty. Type a number.")
        if value is not None and whole:
            return checks.whole_number(name, value, int(max(low, -1e15)), int(min(high, 1e15)))
        if value is not None:
            checks.number(name, value, low, high)
    except InputError as error:
        refuse_field(error)
    return value


def pressed(label: str, key: str | None = None, **more: Any) -> bool:
    """A button that is true in the run that has all the inputs now on the screen, also one just typed.

    Use it for whatever saves or applies a result: an `on_click` holds the values of the run before.
    After changing the state, call `st.rerun()`.
    """
    waiting, key = tab().pressed, key or label
    st.button(label, key=f"button {key}", on_click=waiting.add, args=(key,), **more)
    clicked = key in waiting
    waiting.discard(key)
    return clicked
