"""Results that carry their inputs, and long runs that can be stopped."""

import time
from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from simsets_core.checks import Progress
from simsets_core.ui.shell.errors import AlreadySaid
from simsets_core.ui.shell.state import tab

Result = TypeVar("Result")
_SECONDS_BETWEEN_REPORTS = 0.2


def remembered(slot: str, inputs: Hashable, compute: Callable[[], Result]) -> Result:
    """`compute()`, or its last result while `inputs` are the same. A slot holds one result, so memory stays flat."""
    results = tab().results
    kept = results.get(slot)
    if kept is None or kept[0] != inputs:
        kept = results[slot] = (object(), None)
        kept = results[slot] = (inputs, compute())
    result: Result = kept[1]
    return result


def long_run(task: str, inputs: Hashable, compute: Callable[[Progress], Result], slot: str = "") -> Result:
    """As `remembered`, with a progress bar named `task` and a Stop button. The slot is `task` unless given.

    The last results are hidden meanwhile. After Stop the page ends here, with a button to run it again.
    """
    stopped, slot, place = tab().stopped, slot or task, st.empty()

    def forget_stop() -> None:
        stopped.pop(slot, None)

    if slot in stopped and stopped[slot] == inputs:
        with place.container(horizontal=True, vertical_alignment="center"):
            st.info(f"{task}: stopped.")
            st.button("Run again", key=f"again {slot}", type="primary", on_click=forget_stop)
        raise AlreadySaid
    forget_stop()

    def run() -> Result:
        with place.container(horizontal=True, vertical_alignment="bottom", key=f"running {slot}"):
            bar = st.progress(0.0, task)
            st.button("Stop", key=f"stop {slot}", on_click=lambda: stopped.update({slot: inputs}))
        try:
            return compute(_reporter(task, bar))
        finally:
            place.empty()

    return remembered(slot, inputs, run)


def _reporter(task: str, bar: DeltaGenerator) -> Progress:
    """Streamlit ends a run at its next drawing call, so reporting is also what lets the work be interrupted."""
    started = shown = time.monotonic()

    def report(done: float) -> None:
        nonlocal shown
        now = time.monotonic()
        if now - shown >= _SECONDS_BETWEEN_REPORTS and done > 0:
            shown, left = now, (now - started) * (1 - done) / done
            remaining = f"{left / 60:.0f} min" if left > 90 else f"{max(left, 1):.0f} s"
            bar.progress(min(float(done), 1.0), f"{task}: about {remaining} left")

    return report
