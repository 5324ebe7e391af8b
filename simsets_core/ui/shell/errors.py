"""How a page refuses. Only InputError is the user's mistake; anything else is a fault of ours."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import streamlit as st

from simsets_core.checks import InputError
from simsets_core.faults import APOLOGY, fault_report
from simsets_core.hypertension.patient import PatientError
from simsets_core.ui.shell.escaping import plain

_LOG = logging.getLogger("simsets")
_held: ContextVar[list[InputError] | None] = ContextVar("held", default=None)


class MissingInput(InputError):
    """Nothing is wrong, but the page has nothing to show yet."""


class AlreadySaid(InputError):
    """The page cannot go on, and has said why."""


@contextmanager
def refusals() -> Iterator[None]:
    """An error ends this block and is shown in its place. What follows the block is still drawn."""
    try:
        yield
    except InputError as error:
        show_refusal(error)
    except Exception as error:
        show_fault(error)


def show_fault(error: Exception) -> bool:
    """The error's message is left out, as it may quote a patient's values. True tells Streamlit that it is shown."""
    report = fault_report(error)
    _LOG.error(report)
    st.error(APOLOGY)
    st.code(report, language=None)
    return True


def show_refusal(error: InputError) -> None:
    if not isinstance(error, AlreadySaid):
        show = st.info if isinstance(error, MissingInput) else st.error
        show(plain(error.plain if isinstance(error, PatientError) else error))


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Refusals from this block begin with `source`, such as "The policy, mine.csv"."""
    try:
        yield
    except (MissingInput, AlreadySaid):
        raise
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


@contextmanager
def whole_form() -> Iterator[None]:
    """A mistyped field refuses at the end of the outermost such block, so that the other fields are drawn."""
    if _held.get() is not None:
        yield
        return
    held: list[InputError] = []
    token = _held.set(held)
    try:
        yield
    finally:
        _held.reset(token)
    if held:
        raise held[0]


def refuse_field(error: InputError) -> None:
    """Raise `error` now, or at the end of `whole_form`."""
    if (held := _held.get()) is None:
        raise error
    held.append(error)
