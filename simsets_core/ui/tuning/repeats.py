"""The whole analysis over many seeds: how often intervals hold the truth, and how often a cell is in the set."""

import numpy as np
import pandas as pd
import streamlit as st

from simsets_core.charts import tuning as charts
from simsets_core.charts.sets import share_heatmap
from simsets_core.charts.theme import LOOKS, REFERENCE, Look
from simsets_core.sets.quantiles import QUANTILES
from simsets_core.sets.result import CONTROL, IN_SET, NOT_ALLOWED
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.drawing import draw
from simsets_core.ui.shell.files import download_table
from simsets_core.ui.shell.html import key_html, show_html, tag
from simsets_core.ui.shell.widgets import bind
from simsets_core.ui.tuning.state import TuningInputs
from simsets_core.ui.tuning.subject import Subject

_RUNS = (20, 50, 100, 200, 500, 1000)
_COVERAGE_ALPHAS = (0.01, 0.05, 0.2)
_MOST_EPOCHS = _MOST_ACTIONS = 30


def _runs_control(inputs: TuningInputs, name: str) -> int:
    help = "How many times the whole analysis is repeated."
    runs: int = widgets.slider("Seeds", bind(inputs, name), _RUNS, width=300, help=help)
    return runs


def show_coverage(subject: Subject, inputs: TuningInputs) -> None:
    runs, alpha = _runs_control(inputs, "coverage_runs"), subject.study.alpha
    alphas = sorted({*_COVERAGE_ALPHAS, alpha})
    table = subject.measured(
        "Measuring coverage", lambda study: study.coverage(runs, alphas), runs, free=("margin",)
    )
    measured = pd.Series(
        [
            f"{row['coverage']:.1%} ± {2 * row['error']:.1%}"
            + (f", with {row['infinite']:.0%} infinitely wide" if row["infinite"] else "")
            for _, row in table.iterrows()
        ]
    )
    chosen = table["nominal"] == 1 - alpha
    key = [
        (Look("transparent", colour, sign), f"{quantile.capitalize()} quantile: {words}")
        for colour, sign, quantile, words in zip(
            charts.QUANTILE_COLOURS, "●■", table["quantile"][chosen], measured[chosen], strict=True
        )
    ]
    key += [(Look("transparent", REFERENCE, "╌"), f"As claimed: {100 * (1 - alpha):g}%")]
    title = f"How often all of one {subject.terms.epoch}'s intervals hold the exact differences"
    show_html(tag("b", title), key_html(key))
    points = table.assign(
        low=table["coverage"] - 2 * table["error"],
        high=(table["coverage"] + 2 * table["error"]).clip(upper=1),
        Quantile=table["quantile"],
        Measured=measured,
    )
    draw(charts.coverage, points, key="coverage", alt=title, quantiles=tuple(QUANTILES))
    st.caption(
        "Bars are two Monte Carlo standard errors. Below the dashed line, intervals miss more than they claim."
    )
    saved = table.assign(alpha=(1 - table["nominal"]).round(12), seeds=runs)
    download_table("Download the data", lambda: subject.described(saved), "coverage")


def show_stability(subject: Subject, inputs: TuningInputs) -> None:
    runs, terms = _runs_control(inputs, "stability_runs"), subject.terms
    table = subject.measured("Repeating", lambda study: study.membership(runs), runs)
    percent = (100 * table["share"]).round().astype(int).astype(str).to_numpy(str)
    signed = {CONTROL: table["control"], NOT_ALLOWED: ~table["allowed"], IN_SET: table["share"] == 1}
    sign = np.select(list(signed.values()), [LOOKS[status].sign for status in signed], percent)
    cells = pd.DataFrame(
        subject.grid()
        | {"share": table["share"], "sign": sign, "In the set": np.char.add(percent, "% of seeds")}
    )
    cells = _some_epochs(cells, inputs)
    # Rows that are never allowed are left out.
    best = cells[table["allowed"][cells.index]].groupby("rank")["share"].max()
    shown = best.nlargest(_MOST_ACTIONS).index
    cells = cells[cells["rank"].isin(shown)]
    named = {CONTROL: f"The choice of {terms.control}", IN_SET: "With every seed", NOT_ALLOWED: "Not allowed"}
    key = [
        (Look("transparent", "inherit", LOOKS[status].sign), words)
        for status, words in named.items()
        if LOOKS[status].sign in set(cells["sign"])
    ]
    title = f"Percent of {runs:,} seeds in which each cell is in the set"
    show_html(tag("b", title), key_html(key))
    with st.container(width=420 if subject.study.mdp.endless else "stretch"):
        draw(
            share_heatmap,
            cells,
            key="heatmap stability",
            alt=title,
            across=terms.across,
        )
    if shown.size < best.size:
        st.caption(
            f"These are the {shown.size} of {best.size:,} actions most often in the set. The download has all."
        )
    download_table("Download the data", lambda: subject.described(table.assign(seeds=runs)), "stability")


def _some_epochs(cells: pd.DataFrame, inputs: TuningInputs) -> pd.DataFrame:
    horizon = int(cells["epoch"].max())
    if horizon <= _MOST_EPOCHS:
        return cells
    spans = {
        first: f"{first:,} to {min(first + _MOST_EPOCHS - 1, horizon):,}"
        for first in range(1, horizon + 1, _MOST_EPOCHS)
    }
    first = widgets.select("Epochs", bind(inputs, "first_epoch"), spans, width=200)
    return cells[cells["epoch"].between(first, first + _MOST_EPOCHS - 1)]
