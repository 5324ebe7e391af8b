"""A progress bar for long work."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

_QUIET_SECONDS = 0.2


@contextmanager
def progress_bar(task: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with the fraction done. Quick work shows no bar.

    Streamlit stops a script at its next drawing call once a control has changed, so reporting progress
    is also what lets the work be interrupted.
    """
    place = st.empty()
    started = shown = time.monotonic()

    def report(done: float) -> None:
        nonlocal shown
        now = time.monotonic()
        if now - shown >= _QUIET_SECONDS and done > 0:
            shown, left = now, (now - started) * (1 - done) / done
            remaining = f"{left / 60:.0f} min" if left > 90 else f"{max(left, 1):.0f} s"
            place.progress(min(float(done), 1.0), f"{task}: about {remaining} left")

    try:
        yield report
    finally:
        place.empty()
