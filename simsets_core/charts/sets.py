"""Heatmaps of sets, and one epoch's intervals."""

from typing import Any

import altair as alt
import pandas as pd

from simsets_core.charts.theme import ACCENT, LOOKS, OUTLINE, REFERENCE, ROW_HEIGHT, SUBJECT, inline, tooltips
from simsets_core.sets.result import CONTROL, IN_SET, NOT_ALLOWED

CLICKED = "clicked"
YEAR_AND_AGE = "Year, and age"
# Nearly transparent, so that a rare cell is faint on a dark page too.
_FAINT = "rgba(21,101,192,0.12)"
_ROWS = alt.Y(
    "action:N",
    sort=alt.EncodingSortField("rank", op="min"),
    title=None,
    axis=alt.Axis(
        labelLimit=190, labelOverlap=False, labelFlush=False, ticks=False, domain=False, labelPadding=6
    ),
)


def heatmap(
    cells: pd.DataFrame,
    *,
    across: str = YEAR_AND_AGE,
    legend: bool = True,
    clickable: bool = False,
    row_labels: bool = True,
) -> alt.LayerChart:
    """From `patient_cells` or `model_cells`; a column `planned` outlines cells. A click is selected as CLICKED."""
    signs = ", ".join(f"'{status}': '{look.sign} {status}'" for status, look in LOOKS.items())
    fill = alt.Fill(
        "status:N",
        scale=alt.Scale(domain=list(LOOKS), range=[look.fill for look in LOOKS.values()]),
        legend=alt.Legend(title=None, orient="bottom", labelExpr=f"({{{signs}}})[datum.value]")
        if legend
        else None,
    )
    ink = alt.Color("status:N", scale=_by_status(), legend=None)
    return _grid(cells, fill, ink, across, clickable, row_labels)


def share_heatmap(cells: pd.DataFrame, *, across: str = YEAR_AND_AGE) -> alt.LayerChart:
    """Cells shaded by `share`, from 0 to 1, with `sign` written in each."""
    shades = alt.Scale(domain=[0, 1], range=[_FAINT, LOOKS[CONTROL].fill], interpolate="rgb")
    never, always = LOOKS[NOT_ALLOWED], LOOKS[CONTROL]
    fill = (
        alt.when(alt.datum.share > 0)
        .then(alt.Fill("share:Q", scale=shades, legend=None))
        .otherwise(alt.value(never.fill))
    )
    ink = alt.value(
        alt.expr(f"datum.share > 0.7 ? '{always.ink}' : datum.share > 0 ? 'currentColor' : '{never.ink}'")
    )
    return _grid(cells, fill, ink, across, clickable=False, row_labels=True)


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
        (_ROWS if row_labels else _ROWS.axis(None)).scale(**bands),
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
    """One epoch's rows of the cells: each estimate with its simultaneous interval, and the exact value."""
    ink = alt.Color("status:N", scale=_by_status(**{CONTROL: SUBJECT, IN_SET: SUBJECT}), legend=None)
    base = alt.Chart().encode(_ROWS, tooltip=tooltips(cells))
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
