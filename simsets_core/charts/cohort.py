"""A cohort's summaries: years across, as in a patient's heatmap, and a row for each group."""

from typing import Any

import altair as alt
import pandas as pd

from simsets_core.charts.theme import INK, ROW_HEIGHT, SHADES


def set_sizes(table: pd.DataFrame) -> alt.LayerChart:
    """From `CohortSets.by_year`: the mean number of regimens in the set."""
    return _grid(
        table,
        "set_size",
        "Mean set size",
        ".1f",
        "format(datum.set_size, datum.set_size < 9.95 ? '.1f' : '.0f')",
    )


def fewer_drugs(table: pd.DataFrame) -> alt.LayerChart:
    """From `CohortSets.by_year`: the percentage whose set holds a regimen with fewer drugs than the guideline's."""
    return _grid(
        table,
        "could_take_fewer",
        "Could take fewer drugs",
        ".0%",
        "format(100 * datum.could_take_fewer, '.0f')",
    )


def _grid(table: pd.DataFrame, measure: str, title: str, format: str, text: str) -> alt.LayerChart:
    """`text` is the expression for a cell, at most three characters long so that it fits on a phone."""
    value = f"{measure}:Q"
    cells = (
        alt.Chart()
        .transform_calculate(label="datum.group + ' (' + format(datum.patients, ',') + ')'", text=text)
        .encode(
            alt.X("year:O", title="Year", axis=alt.Axis(orient="top", labelAngle=0, titlePadding=4)),
            alt.Y("label:N", sort=None, title=None, axis=alt.Axis(labelOverlap=False, labelFlush=False)),
            tooltip=[
                alt.Tooltip("label:N", title="Group"),
                alt.Tooltip("year:O", title="Year"),
                alt.Tooltip(value, title=title, format=format),
                alt.Tooltip("treated:Q", title="Given drugs by the guideline", format=".0%"),
            ],
        )
    )
    extent: dict[str, Any] = {"domain": [0, 1]} if format.endswith("%") else {}
    shade = alt.Color(
        value, scale=alt.Scale(range=list(SHADES), interpolate="rgb", zero=True, **extent), legend=None
    )
    layers = [
        cells.mark_rect(
            cornerRadius=2, width=alt.RelativeBandSize(0.95), height=alt.RelativeBandSize(0.92)
        ).encode(shade),
        cells.mark_text(color=INK, fontSize=alt.ExprRef("width < 280 ? 10 : 12")).encode(text="text:N"),
    ]
    return alt.LayerChart(data=table, layer=layers, height=alt.Step(ROW_HEIGHT + 6))
