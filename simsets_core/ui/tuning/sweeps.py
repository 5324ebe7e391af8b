"""Half-width and set size against α, B and K, with the user's choice marked."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from simsets_core import checks
from simsets_core.charts import tuning as charts
from simsets_core.charts.numbers import amount
from simsets_core.charts.theme import ACCENT, GOOD, LOOKS, REFERENCE, Look
from simsets_core.sets.result import TOO_CLOSE
from simsets_core.sets.simulation import run_bytes
from simsets_core.sets.tuning import SWEPT_BATCHES, Study
from simsets_core.ui.shell.drawing import draw
from simsets_core.ui.shell.errors import refusals
from simsets_core.ui.shell.files import download_table
from simsets_core.ui.shell.html import key_html, labelled, show_html, tag
from simsets_core.ui.tuning.sizes import show_size
from simsets_core.ui.tuning.state import TuningInputs
from simsets_core.ui.tuning.subject import Subject


class _Axis(NamedTuple):
    title: str
    ticks: tuple[float, ...]


_AXES = {
    "batches": _Axis("Batches (B)", (10, 100, 1000)),
    "batch_size": _Axis("Draws in a batch (K)", (100, 10_000, 1_000_000)),
    "alpha": _Axis("Significance level (α)", (0.001, 0.01, 0.1, 0.5)),
}


def show_sweeps(subject: Subject, inputs: TuningInputs) -> None:
    with st.container(), refusals():
        show_size(subject, inputs)
    table, terms, margin = _swept(subject), subject.terms, subject.study.margin * subject.terms.scale
    if not (table["half_width"] > 0).any():
        st.info("Nothing in this comparison is random, so its half-width is 0 at any α, B and K.")
        return
    points = _points(table, margin, terms.unit)
    key = [(Look("transparent", ACCENT, "⬤"), "Your choice"), (Look("transparent", REFERENCE, "╌"), "1/√N")]
    if margin:
        key += [(Look("transparent", GOOD, "━"), f"The margin, {amount(margin)}")]
    show_html(tag("b", f"Largest half-width, in {terms.unit}"), key_html(key))
    for column, (setting, axis) in zip(st.columns(len(_AXES)), _AXES.items(), strict=True):
        with column:
            own, alt = (
                points[(points["swept"] == setting) & (points["half_width"] > 0)],
                f"Half-width against {axis.title}",
            )
            draw(
                charts.half_widths, own, key=f"width {setting}", alt=alt, setting=axis.title, ticks=axis.ticks
            )
    mean = "" if subject.study.mdp.endless else f", mean over {terms.epoch}s"
    too_close = key_html([(LOOKS[TOO_CLOSE]._replace(sign=""), "Too close to call")]) if margin else ""
    show_html(tag("b", f"Actions in the set{mean}"), too_close)
    for column, (setting, axis) in zip(st.columns(len(_AXES)), _AXES.items(), strict=True):
        with column:
            own, alt = points[points["swept"] == setting], f"Set size against {axis.title}"
            draw(charts.set_sizes, own, key=f"size {setting}", alt=alt, setting=axis.title, ticks=axis.ticks)
    with st.expander("How to read this"):
        show_html(
            labelled(
                "Each chart", "changes one setting, and holds the others and the seed as in the sidebar."
            ),
            labelled(
                "Half-width", "is the smallest difference that can be told apart, in the first comparison."
            ),
            labelled("1/√N,", "with N = B × K, is drawn through the last point. Small batches lie above it."),
            labelled(
                "A larger K",
                "takes no longer to simulate, so the search keeps your B unless K runs out of range.",
            ),
        )
    download_table("Download the data", lambda: subject.described(table), "tuning")


def _swept(subject: Subject) -> pd.DataFrame:
    """A row for each point of each sweep, and for the choice in each, with half-widths in the page's unit."""
    study = subject.study
    fitting = [count for count in SWEPT_BATCHES if run_bytes(study.mdp, count) <= checks.MAX_RUN_BYTES]
    choice = subject.measured("Simulating your choice", lambda study: study.by_alpha([study.alpha]))
    sweeps = {
        "batches": subject.measured(
            "Sweeping B", lambda study: study.by_batches(fitting or SWEPT_BATCHES[:1]), free=("batches",)
        ),
        "batch_size": subject.measured("Sweeping K", Study.by_batch_size, free=("batch_size",)),
        "alpha": subject.measured("Sweeping α", Study.by_alpha, free=("alpha",)),
    }
    held = {setting: getattr(study, setting) for setting in _AXES}
    parts = []
    for setting, sweep in sweeps.items():
        others = {name: value for name, value in held.items() if name != setting}
        rows = (
            pd.concat([sweep.assign(**others), choice.assign(**held)])
            .drop_duplicates(setting)
            .sort_values(setting)
        )
        parts.append(rows.assign(swept=setting, chosen=rows[setting] == held[setting]))
    table = pd.concat(parts, ignore_index=True)
    table[["half_width", "law"]] *= subject.terms.scale
    return table[["swept", *_AXES, "chosen", "half_width", "law", "set_size", "too_close"]]


def _points(table: pd.DataFrame, margin: float, unit: str) -> pd.DataFrame:
    values = np.select(
        [table["swept"] == setting for setting in _AXES], [table[setting] for setting in _AXES]
    )
    widths = table["half_width"][table["half_width"] > 0]
    labels, sizes = table["half_width"].map(amount), table["set_size"].map("{:.1f}".format)
    return table[["swept", "chosen", "half_width", "set_size"]].assign(
        value=values,
        law=table["law"].where(table["law"] > 0),
        margin=margin or np.nan,
        lowest=widths.min(),
        highest=1.5 * widths.max(),
        # With no margin nothing in a set is ever settled, so the word would say nothing.
        settled=table["set_size"] - table["too_close"] if margin else table["set_size"],
        largest=1.12 * table["set_size"].max(),
        label=labels,
        size_label=sizes,
        At=[f"{value:,.12g}" for value in values],
        **{"Half-width": labels + f" {unit}", "Set size": sizes},
    )
