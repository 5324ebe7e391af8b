"""Heatmaps of sets, and one epoch's intervals."""

from typing import Any

import altair as alt
import pandas as pd

from simsets_core.charts.theme import (
    ACCENT,
    INK,
    LOOKS,
    OUTLINE,
    REFERENCE,
    ROW_HEIGHT,
    SHADES,
    SUBJECT,
    inline,
    tooltips,
)
from simsets_core.sets.result import CONTROL, IN_SET, NOT_ALLOWED

CLICKED = "clicked"
YEAR_AND_AGE = "Year, and age"


def heatmap(
    cells: pd.DataFrame,
    *,
    across: str = YEAR_AND_AGE,
    legend: bool = True,
    clickable: bool = False,
    row_labels: bool = True,
) -> alt.LayerChart:
    """The sets as a grid of any size, with a row for each action.

    cells: from `patient_cells` or `model_cells`. A column `planned` outlines cells.
    across: the title over the columns.
    legend, row_labels: whether to draw them.
    clickable: a click is selected as CLICKED.
    """
    signs = ", ".join(f"'{status}': '{look.sign} {status}'" for status, look in LOOKS.items())
    fill = alt.Fill(
        _looks(cells),
        scale=alt.Scale(domain=list(LOOKS), range=[look.fill for look in LOOKS.values()]),
        legend=alt.Legend(title=None, orient="bottom", columns=3, labelExpr=f"({{{signs}}})[datum.value]")
        if legend
        else None,
    )
    ink = alt.Color(_looks(cells), scale=_by_status(), legend=None)
    return _grid(cells, fill, ink, across, clickable, row_labels)


def share_heatmap(cells: pd.DataFrame, *, across: str = YEAR_AND_AGE) -> alt.LayerChart:
    """As `heatmap`, with `cells` shaded by their `share`, from 0 to 1, and `sign` written in each."""
    shades = alt.Scale(domain=[0, 1], range=list(SHADES), interpolate="rgb")
    never = LOOKS[NOT_ALLOWED]
    fill = (
        alt.when(alt.datum.share > 0)
        .then(alt.Fill("share:Q", scale=shades, legend=None))
        .otherwise(alt.value(never.fill))
    )
    ink = alt.when(alt.datum.share > 0).then(alt.value(INK)).otherwise(alt.value(never.ink))
    return _grid(cells, fill, ink, across, clickable=False, row_labels=True)


def _looks(cells: pd.DataFrame) -> str:
    return "look:N" if "look" in cells else "status:N"


def _rows(cells: pd.DataFrame) -> alt.Y:
    axis = alt.Axis(
        labelLimit=0, labelOverlap=False, labelFlush=False, ticks=False, domain=False, labelPadding=6
    )
    order = alt.EncodingSortField("rank", op="min")
    return alt.Y("label:N" if "label" in cells else "action:N", sort=order, title=None, axis=axis)


def _by_status(**instead: str) -> alt.Scale:
    return alt.Scale(
        domain=list(LOOKS), range=[instead.get(status, look.ink) for status, look in LOOKS.items()]
    )


def _grid(
    cells: pd.DataFrame, fill: Any, ink: Any, across: str, clickable: bool, row_labels: bool
) -> alt.LayerChart:
    axis = alt.Axis(
        orient="top",
        labelAngle=0,
        labelExpr="split(datum.value, '|')",
        labelOverlap="greedy",
        labelBaseline="top",
        labelPadding=30 if across == YEAR_AND_AGE else 16,
        titlePadding=4,
        ticks=False,
        domain=False,
    )
    bands: dict[str, Any] = {"paddingInner": 0.06}
    base = alt.Chart().encode(
        alt.X(
            "heading:N", sort=alt.EncodingSortField("epoch", op="min"), title=across, axis=axis, scale=bands
        ),
        (_rows(cells) if row_labels else _rows(cells).axis(None)).scale(**bands),
        tooltip=tooltips(cells),
        # With a key, new data restyles the cells that are there, which is much quicker than making them anew.
        key="cell:N",
    )
    boxes = base.mark_rect(aria=False, cursor="pointer" if clickable else "default").encode(fill=fill)
    signs = base.mark_text(aria=False, fontSize=alt.expr("min(11, 0.7 * bandwidth('x'))")).encode(
        text="sign:N", color=ink
    )
    if clickable:
        fields = ["epoch", "action", "clicks"] if "clicks" in cells else ["epoch"]
        boxes = boxes.add_params(alt.selection_point(CLICKED, fields=fields, toggle=False))
    layers = [boxes, signs]
    if "planned" in cells:
        outline = base.mark_rect(fill=None, stroke=OUTLINE, strokeWidth=3, cornerRadius=2, aria=False)
        layers.append(outline.transform_filter("datum.planned"))
    return alt.LayerChart(data=inline(cells), layer=layers, height=alt.Step(ROW_HEIGHT))


def intervals(cells: pd.DataFrame, *, title: str = "Healthy days against the guideline") -> alt.LayerChart:
    """Each estimate with its simultaneous interval, and the exact difference as a bar.

    cells: one epoch's rows of `patient_cells` or `model_cells`.
    title: of the axis.
    """
    ink = alt.Color(
        "status:N",
        scale=_by_status(**dict.fromkeys(LOOKS, REFERENCE) | {CONTROL: SUBJECT, IN_SET: SUBJECT}),
        legend=None,
    )
    base = alt.Chart().encode(_rows(cells), tooltip=tooltips(cells))
    return alt.LayerChart(
        data=inline(cells),
        layer=[
            alt.Chart().mark_rule(color=REFERENCE, aria=False).encode(x=alt.datum(0)),
            base.mark_rule(strokeWidth=2).encode(alt.X("low:Q", title=title), x2="high:Q", color=ink),
            base.mark_circle(size=55, opacity=1).encode(x="difference:Q", color=ink),
            base.mark_tick(color=ACCENT, thickness=2, size=12, opacity=1).encode(x="exact:Q"),
        ],
        height=alt.Step(ROW_HEIGHT),
    ).transform_filter(alt.datum.status != NOT_ALLOWED)
