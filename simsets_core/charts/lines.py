"""Line charts: the subject in colour, the reference dashed and grey."""

import altair as alt
import pandas as pd

from simsets_core.charts.theme import ACCENT, DASHES, REFERENCE, SERIES, SUBJECT, inline
from simsets_core.sets.comparisons import REFERENCE_BATCHES

HEIGHT = 260


def marked_curve(curve: pd.DataFrame, batches: int, scale: float = 1) -> pd.DataFrame:
    """`half_width_curve`'s table with the chosen B marked, and half-widths multiplied by `scale`."""
    counts = curve["batches"].to_numpy("int32")
    return pd.DataFrame(
        {"batches": counts, "half_width": curve["half_width"].to_numpy() * scale, "chosen": counts == batches}
    )


def convergence(curve: pd.DataFrame, *, title: str = "Largest half-width") -> alt.LayerChart:
    """From `half_width_curve` or `marked_curve`, with a line at the value for 500 batches."""
    x = alt.X(
        "batches:Q", title="Batches (B)", axis=alt.Axis(tickCount=4, grid=False), scale=alt.Scale(nice=False)
    )
    y = alt.Y("half_width:Q", title=title, axis=alt.Axis(tickCount=4))
    tooltip = [
        alt.Tooltip("batches:Q", title="Batches"),
        alt.Tooltip("half_width:Q", title=title, format=".3~r"),
    ]
    base = alt.Chart().encode(x, y, tooltip=tooltip)
    chosen = base.transform_filter("datum.chosen")
    return alt.LayerChart(
        data=inline(curve),
        layer=[
            alt.Chart()
            .transform_filter(alt.datum.batches == REFERENCE_BATCHES)
            .mark_rule(color=REFERENCE, strokeDash=[4, 4])
            .encode(y),
            base.mark_line(color=SUBJECT),
            chosen.mark_circle(color=ACCENT, size=110, opacity=1),
        ],
        height=HEIGHT,
    )


def lines(
    table: pd.DataFrame,
    *,
    x: str,
    y: str,
    x_title: str,
    y_title: str,
    series: str | None = None,
    names: tuple[str, ...] = (),
    reference: str | None = None,
    band: tuple[str, str] | None = None,
    log: str = "",
    x_format: str = ",~r",
    y_format: str = "~r",
) -> alt.LayerChart:
    """`y` against `x`, a line for each of the `names` in the column `series`.

    `reference` is a column drawn dashed, `band` a pair of columns drawn as error bars, and `log` the axes
    that are logarithmic, such as "xy".
    """
    scales = {
        axis: alt.Scale(type="log", nice=False, padding=8)
        if axis in log
        else alt.Scale(zero=False, padding=8)
        for axis in "xy"
    }
    across = alt.X(
        f"{x}:Q",
        title=x_title,
        scale=scales["x"],
        axis=alt.Axis(grid=False, format=x_format, tickCount=6, labelOverlap="greedy", labelSeparation=8),
    )
    up = alt.Y(f"{y}:Q", title=y_title, scale=scales["y"], axis=alt.Axis(format=y_format, tickCount=5))
    tooltip = [
        alt.Tooltip(f"{x}:Q", title=x_title, format=",~r"),
        alt.Tooltip(f"{y}:Q", title=y_title, format=".4~r"),
    ]
    base = alt.Chart().encode(across, color=alt.value(SUBJECT))
    line = base.mark_line()
    if series:
        legend = alt.Legend(title=None, orient="top", symbolType="stroke", symbolSize=500)
        colour = alt.Color(f"{series}:N", scale=alt.Scale(domain=names, range=SERIES), legend=legend)
        dash = alt.StrokeDash(f"{series}:N", scale=alt.Scale(domain=names, range=DASHES), legend=legend)
        base, line = base.encode(colour.legend(None)), line.encode(colour, dash)
        tooltip.insert(0, alt.Tooltip(f"{series}:N", title=series.capitalize()))
    layers = [line.encode(up), base.mark_circle(size=30, opacity=1).encode(up, tooltip=tooltip)]
    if band:
        layers.append(base.mark_rule().encode(y=f"{band[0]}:Q", y2=f"{band[1]}:Q"))
    if reference:
        layers.insert(
            0,
            alt.Chart()
            .mark_line(color=REFERENCE, strokeDash=[4, 4], strokeWidth=1.5)
            .encode(across, y=f"{reference}:Q"),
        )
    return alt.LayerChart(data=inline(table), layer=layers, height=HEIGHT).resolve_legend(
        color="independent", strokeDash="independent"
    )
