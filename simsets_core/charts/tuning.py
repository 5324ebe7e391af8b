"""What a setting does to the sets, and how often intervals hold the truth."""

import altair as alt
import pandas as pd

from simsets_core.charts.theme import (
    ACCENT,
    GOOD,
    HARMS,
    INK,
    LOOKS,
    REFERENCE,
    SUBJECT,
    inline,
    tooltips,
)
from simsets_core.sets.result import TOO_CLOSE

HEIGHT = 190
QUANTILE_COLOURS = (SUBJECT, HARMS)


def half_widths(points: pd.DataFrame, *, setting: str, ticks: tuple[float, ...]) -> alt.LayerChart:
    """Half-width against a `setting`, both on log scales.

    points: `value`, `half_width`, whether it is `chosen`, and its `label`; the `law` and the `margin`, or NaN;
    and the `lowest` and `highest` half-width that the axis must hold, so that charts side by side share it.
    """
    scale = alt.Scale(type="log", nice=False, padding=10)
    decades = alt.expr("abs(log(datum.value) / LN10 - round(log(datum.value) / LN10)) < 1e-6 ? 1 : 0")
    axis = alt.Axis(title=None, format=",~r", tickCount=3, minExtent=34, gridOpacity=decades)
    up = alt.Y("half_width:Q", scale=scale, axis=axis)
    base = alt.Chart().encode(_across(setting, ticks))
    margin = alt.Chart().transform_aggregate(margin="max(margin)").transform_filter("datum.margin > 0")
    layers = [
        _held_to("lowest", "highest"),
        margin.mark_rule(color=GOOD, strokeWidth=1.5).encode(y="margin:Q"),
        base.mark_line(color=REFERENCE, strokeDash=[4, 4], strokeWidth=1.5, clip=True).encode(y="law:Q"),
        *_marked_line(base.encode(up), points, "label"),
    ]
    return alt.LayerChart(data=inline(points), layer=layers, height=HEIGHT)


def set_sizes(points: pd.DataFrame, *, setting: str, ticks: tuple[float, ...]) -> alt.LayerChart:
    """Mean set size against a `setting`, with the part that is too close to call shaded.

    points: `value`, `set_size`, its `settled` part, whether it is `chosen`, its `size_label`, and the `largest` size
    that the axis must hold.
    """
    axis = alt.Axis(title=None, tickCount=4, tickMinStep=1, format="d", minExtent=34)
    base = alt.Chart().encode(_across(setting, ticks), alt.Y("set_size:Q", axis=axis))
    layers = [
        _held_to("largest"),
        base.mark_area(color=LOOKS[TOO_CLOSE].fill, opacity=1, aria=False).encode(y2="settled:Q"),
        *_marked_line(base, points, "size_label"),
    ]
    return alt.LayerChart(data=inline(points), layer=layers, height=HEIGHT)


def _across(setting: str, ticks: tuple[float, ...]) -> alt.X:
    labels = "datum.value >= 1e6 ? datum.value / 1e6 + ' million' : format(datum.value, ',~r')"
    axis = alt.Axis(grid=False, values=list(ticks), labelExpr=labels, labelFlush=False)
    return alt.X("value:Q", title=setting, scale=alt.Scale(type="log", nice=False, padding=16), axis=axis)


def _held_to(*columns: str) -> alt.Chart:
    ends = alt.Chart().transform_fold(list(columns), as_=["which", "end"])
    return ends.mark_point(opacity=0, aria=False).encode(y="end:Q")


def _marked_line(base: alt.Chart, points: pd.DataFrame, label: str) -> list[alt.Chart]:
    chosen = base.transform_filter("datum.chosen")
    return [
        base.mark_line(color=SUBJECT),
        base.mark_circle(color=SUBJECT, size=36, opacity=1).encode(tooltip=tooltips(points)),
        chosen.mark_circle(color=ACCENT, size=150, opacity=1).encode(tooltip=tooltips(points)),
        chosen.mark_text(color=INK, fontWeight="bold", dy=-15, aria=False).encode(text=f"{label}:N"),
    ]


def coverage(table: pd.DataFrame, *, quantiles: tuple[str, ...]) -> alt.LayerChart:
    """`Study.coverage`'s table with `low` and `high`. The one dashed line is where coverage is as claimed."""
    scale = alt.Scale(zero=False, nice=False, padding=12)
    base = alt.Chart().encode(
        alt.X(
            "nominal:Q",
            title="Claimed (1 − α)",
            scale=scale,
            axis=alt.Axis(format="~%", grid=False, tickCount=5),
        )
    )
    up = alt.Y("coverage:Q", title="Measured", scale=scale, axis=alt.Axis(format="~%", tickCount=5))
    colour = alt.Color("quantile:N", scale=alt.Scale(domain=quantiles, range=QUANTILE_COLOURS), legend=None)
    shape = alt.Shape(
        "quantile:N", scale=alt.Scale(domain=quantiles, range=["circle", "square"]), legend=None
    )
    measured = base.encode(colour)
    layers = [
        base.mark_line(color=REFERENCE, strokeDash=[4, 4], strokeWidth=1.5).encode(y="nominal:Q"),
        measured.mark_line().encode(up),
        measured.mark_rule().encode(y="low:Q", y2="high:Q"),
        measured.mark_point(filled=True, size=70, opacity=1).encode(up, shape, tooltip=tooltips(table)),
    ]
    return alt.LayerChart(data=inline(table), layer=layers, height=320)
