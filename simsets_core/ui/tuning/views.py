"""The Tuning page's views. Each runs one sweep and draws it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from simsets_core import checks
from simsets_core.charts.cells import Columns
from simsets_core.charts.lines import lines
from simsets_core.charts.sets import share_heatmap
from simsets_core.charts.theme import LOOKS
from simsets_core.sets.quantiles import QUANTILES
from simsets_core.sets.result import CONTROL, NOT_ALLOWED
from simsets_core.sets.simulation import run_bytes
from simsets_core.sets.sizing import hoeffding_size, value_range
from simsets_core.sets.tuning import SWEPT_BATCHES, Study
from simsets_core.ui.sets.figure import Terms, visible_cells
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.controls import BATCH_SIZES, BATCHES, set_controls
from simsets_core.ui.shell.drawing import draw
from simsets_core.ui.shell.errors import whole_form
from simsets_core.ui.shell.files import download_table
from simsets_core.ui.shell.results import long_run
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind, pressed
from simsets_core.ui.tuning.state import TuningInputs

_RUNS = (20, 50, 100, 200, 500, 1000)
_COVERAGE_ALPHAS = (0.01, 0.05, 0.2)


class Subject(NamedTuple):
    key: Hashable
    """Changes whenever the model, the policy or the state does."""
    study: Study
    terms: Terms
    grid: Columns

    def measured(self, task: str, sweep: Callable[[Study], Any], *extra: Hashable, free: str = "") -> Any:
        """The result of `sweep`, which does not depend on the setting `free`."""
        settings = [
            getattr(self.study, name) for name in ("alpha", "batches", "batch_size", "seed") if name != free
        ]
        return long_run(
            task,
            (self.key, *settings, *extra),
            lambda progress: sweep(replace(self.study, progress=progress)),
        )

    def in_units(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(
            **{name: table[name] * self.terms.scale for name in ("half_width", "law") if name in table}
        )


def _chart(table: pd.DataFrame, name: str, title: str, **options: Any) -> None:
    st.markdown(f"**{title}**")
    draw(lines, table, key=name, alt=title, **options)
    download_table("Download the data", lambda: table, name)


def _by_batches(subject: Subject) -> pd.DataFrame:
    fitting = [
        count for count in SWEPT_BATCHES if run_bytes(subject.study.mdp, count) <= checks.MAX_RUN_BYTES
    ]
    table = subject.measured(
        "Sweeping B", lambda study: study.by_batches(fitting or SWEPT_BATCHES[:1]), free="batches"
    )
    return subject.in_units(table)


def show_resolution(subject: Subject) -> None:
    terms = subject.terms
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = widgets.number(
            f"The resolution you want, in {terms.unit}",
            bind(part(TuningInputs).resolutions, terms.unit, 1.0),
            width=280,
            help=f"The largest half-width in the first {terms.epoch} with a comparison. "
            "Smaller differences cannot be told apart.",
        )
        checks.positive("The resolution", wanted)
        ranges = {"batch_sizes": (BATCH_SIZES[0], BATCH_SIZES[-1]), "batches": (BATCHES[0], BATCHES[-1])}
        # The search starts from a fixed K, so that applying its answer does not change the answer.
        size = subject.measured(
            "Searching",
            lambda study: replace(study, batch_size=10_000).size_for(wanted / terms.scale, **ranges),
            wanted,
            free="batch_size",
        )
        applied = (size.batches, size.batch_size) == (subject.study.batches, subject.study.batch_size)
        if pressed(
            "In use" if applied else "Apply B and K", "apply", type="secondary" if applied else "primary"
        ):
            set_controls(batches=size.batches, batch_size=size.batch_size)
            st.rerun()
    st.success(
        f"**B = {size.batches:,} and K = {size.batch_size:,}** give a resolution of "
        f"{size.half_width * terms.scale:.2g} "
        f"{terms.unit}, measured with your α and seed."
    )
    st.caption("A larger K takes no longer to simulate, so B stays as you set it unless K runs out of range.")


def show_half_widths(subject: Subject) -> None:
    shared = {
        "y": "half_width",
        "y_title": f"Largest half-width, {subject.terms.unit}",
        "reference": "law",
        "log": "xy",
    }
    by_batches = _by_batches(subject)
    if not (by_batches["half_width"] > 0).any():
        st.info("Nothing in this comparison is random, so its half-width is 0 at any B and K.")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        _chart(
            by_batches,
            "half-width-by-B",
            "Half-width against B",
            x="batches",
            x_title="Batches (B)",
            **shared,
        )
    with right:
        table = subject.in_units(subject.measured("Sweeping K", Study.by_batch_size, free="batch_size"))
        _chart(
            table,
            "half-width-by-K",
            "Half-width against K",
            x="batch_size",
            x_title="Draws in a batch (K)",
            **shared,
        )
    st.caption(
        "The dashed line is the 1/√N law, with N = B × K, drawn through the last point. "
        "Small batches lie above it, as the calibration widens them."
    )


def show_set_sizes(subject: Subject) -> None:
    shared = {"y": "set_size", "y_title": f"Set size, mean over {subject.terms.epoch}s", "log": "x"}
    left, right = st.columns(2, gap="medium")
    with left:
        table = subject.in_units(subject.measured("Sweeping α", Study.by_alpha, free="alpha"))
        _chart(
            table,
            "set-size-by-alpha",
            "Set size against α",
            x="alpha",
            x_title="Significance level (α)",
            **shared,
        )
    with right:
        _chart(
            _by_batches(subject),
            "set-size-by-B",
            "Set size against B",
            x="batches",
            x_title="Batches (B)",
            **shared,
        )


def _runs_control(name: str) -> int:
    runs: int = widgets.slider(
        "Seeds",
        bind(part(TuningInputs), name),
        _RUNS,
        width=300,
        help="How many times the whole analysis is repeated.",
    )
    return runs


def show_coverage(subject: Subject) -> None:
    runs, alpha = _runs_control("coverage_runs"), subject.study.alpha
    alphas = sorted({*_COVERAGE_ALPHAS, alpha})
    table = subject.measured("Measuring coverage", lambda study: study.coverage(runs, alphas), runs)
    table = table.assign(
        low=table["coverage"] - 2 * table["error"],
        high=(table["coverage"] + 2 * table["error"]).clip(upper=1),
    )
    findings = [
        f"**{row.quantile}** {row.coverage:.1%} ± {2 * row.error:.1%}"
        + (f" (with {row.infinite:.0%} infinitely wide)" if row.infinite else "")
        for row in table[table["nominal"] == 1 - alpha].itertuples()
    ]
    st.markdown(f"At a nominal {100 * (1 - alpha):g}%: {', and '.join(findings)}.")
    _chart(
        table,
        "coverage",
        f"How often all of one {subject.terms.epoch}'s intervals hold the exact differences",
        x="nominal",
        x_title="Nominal level (1 − α)",
        y="coverage",
        y_title="Measured coverage",
        x_format="~%",
        y_format="~%",
        series="quantile",
        names=tuple(QUANTILES),
        reference="nominal",
        band=("low", "high"),
    )
    st.caption(
        "Bars are two Monte Carlo standard errors. Below the dashed line, intervals miss more often than they claim."
    )


def show_stability(subject: Subject) -> None:
    runs = _runs_control("stability_runs")
    table = subject.measured("Repeating", lambda study: study.membership(runs), runs)
    percent = (100 * table["share"]).round().astype(int).astype(str).to_numpy(str)
    sign = np.select(
        [table["control"], table["allowed"]], [LOOKS[CONTROL].sign, percent], LOOKS[NOT_ALLOWED].sign
    )
    cells = pd.DataFrame(
        subject.grid
        | {"share": table["share"], "sign": sign, "In the set": np.char.add(percent, "% of seeds")}
    )
    st.markdown(
        f"**Percent of {runs} seeds in which each cell is in the set** (★ {subject.terms.control}, × not allowed)"
    )
    draw(
        share_heatmap,
        visible_cells(cells, table["share"].to_numpy()),
        key="heatmap stability",
        across=subject.terms.across,
    )
    download_table("Download the data", lambda: table, "stability")


def show_hoeffding(subject: Subject) -> None:
    unit, kappa = subject.terms.reward_unit, value_range(subject.study.mdp)  # type: ignore[arg-type]
    with st.container(horizontal=True), whole_form():
        beta = widgets.number("Chance of missing (β)", bind(part(TuningInputs), "beta"), width=280)
        delta = widgets.number(f"Error allowed (δ), in {unit}", bind(part(TuningInputs), "delta"), width=280)
    size = hoeffding_size(kappa, beta=beta, delta=delta)
    st.success(
        f"**{size:,} draws** put one estimate within {delta:g} {unit} of the truth with probability {1 - beta:g}."
    )
    offered = BATCH_SIZES[0] <= size <= BATCH_SIZES[-1]
    if pressed("Use as K", disabled=not offered) and offered:
        set_controls(batch_size=size)
        st.rerun()
    st.caption(
        "Hoeffding's bound, κ² ln(2/β) / (2δ²), "
        f"where κ = {kappa:,.4g} is the range of the total reward. The paper takes it "
        "as K, with β = 0.01 and δ = 0.5. It bounds the worst case for one estimate, "
        "and says little about a set's resolution."
    )


VIEWS = {
    "Find B and K": show_resolution,
    "Half-width": show_half_widths,
    "Set size": show_set_sizes,
    "Coverage": show_coverage,
    "Stability": show_stability,
    "Hoeffding size": show_hoeffding,
}
