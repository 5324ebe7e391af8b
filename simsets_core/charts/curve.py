"""The convergence curve, by itself."""

import altair as alt
import pandas as pd

from simsets_core.charts.theme import REFERENCE, SUBJECT, inline
from simsets_core.sets.comparisons import REFERENCE_BATCHES

_HEIGHT = 260


def convergence(curve: pd.DataFrame, *, title: str = "Largest half-width") -> alt.LayerChart:
    """The half-width against the number of batches, with a dashed line at its value for 500.

    curve: from `half_width_curve`.
    title: of the upright axis.
    """
    x = alt.X(
        "batches:Q", title="Batches (B)", axis=alt.Axis(tickCount=4, grid=False), scale=alt.Scale(nice=False)
    )
    y = alt.Y("half_width:Q", title=title, axis=alt.Axis(tickCount=4))
    tooltip = [
        alt.Tooltip("batches:Q", title="Batches"),
        alt.Tooltip("half_width:Q", title=title, format=".3~r"),
    ]
    reference = alt.Chart().transform_filter(alt.datum.batches == REFERENCE_BATCHES)
    return alt.LayerChart(
        data=inline(curve),
        layer=[
            reference.mark_rule(color=REFERENCE, strokeDash=[4, 4]).encode(y),
            alt.Chart().mark_line(color=SUBJECT).encode(x, y, tooltip=tooltip),
        ],
        height=_HEIGHT,
    )
