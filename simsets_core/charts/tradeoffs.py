"""The front of plans, and which regimen is best at which preference."""

import altair as alt
import numpy as np
import pandas as pd

from simsets_core.charts.cells import patient_grid
from simsets_core.charts.plans import PLAN_COLOURS, PLANS
from simsets_core.charts.sets import CLICKED
from simsets_core.charts.theme import LOOKS, OUTLINE, REFERENCE, SUBJECT, tooltips
from simsets_core.hypertension import wording
from simsets_core.hypertension.assumptions import ASSUMPTIONS
from simsets_core.hypertension.model import HEALTHY
from simsets_core.hypertension.plans import GUIDELINE, NO_TREATMENT, THIS_PLAN, no_treatment
from simsets_core.hypertension.regimens import Regimen
from simsets_core.hypertension.tradeoffs import Front
from simsets_core.sets.result import CONTROL, IN_SET, LOWER, NOT_ALLOWED

# More points than this could not be clicked apart.
MOST_POINTS = 60
MARGINAL_SIGN = "?"
DISLIKE_AXIS = (0.7, ASSUMPTIONS["dislike_days"].high * 1.1)
VERDICTS = {IN_SET: "Undominated", LOWER: "Dominated", NOT_ALLOWED: "Not allowed"}


def front_points(front: Front, chosen: int) -> pd.DataFrame:
    """Points spread along the front, then the marked plans. `point` is the row of `Front.to_frame`."""
    spread = np.unique(
        np.searchsorted(front.burden, np.linspace(front.burden[0], front.burden[-1], MOST_POINTS))
    )
    marked = {
        THIS_PLAN: (front.healthy_days[chosen], front.burden[chosen]),
        NO_TREATMENT: front.locate(no_treatment()),
        GUIDELINE: front.locate(front.model.guideline[:, HEALTHY]),
    }
    days, burden = np.vstack(
        [np.c_[front.healthy_days[spread], front.burden[spread]], list(marked.values())]
    ).T
    return pd.DataFrame(
        {
            "point": np.r_[spread, chosen, -1, -1].astype(np.int32),
            "plan": [""] * spread.size + list(marked),
            "healthy_days": days,
            "burden": burden,
            "Healthy days gained": list(map(wording.amount, days)),
            "Medication": [f"{value:.1f}" for value in burden],
        }
    )


def front_chart(points: pd.DataFrame, *, unit: str = "drug-years") -> alt.LayerChart:
    """From `front_points`. A click selects `point`, under the name CLICKED."""
    base = alt.Chart().encode(
        alt.X(
            "burden:Q",
            title=f"Medication over ten years, {unit}",
            axis=alt.Axis(grid=False, tickCount=6),
            scale=alt.Scale(nice=False, padding=10),
        ),
        alt.Y(
            "healthy_days:Q",
            title="Healthy days gained",
            axis=alt.Axis(tickCount=5),
            scale=alt.Scale(nice=False, padding=10),
        ),
        tooltip=tooltips(points),
    )
    on_front, legend = base.transform_filter("!datum.plan"), alt.Legend(title=None, orient="top")
    dots = on_front.mark_circle(size=60, color=SUBJECT, opacity=0.45, cursor="pointer", aria=False)
    marks = (
        base.transform_filter("datum.plan")
        .mark_point(size=alt.expr(f"datum.plan == '{THIS_PLAN}' ? 300 : 150"), filled=True, opacity=1)
        .encode(
            alt.Color(
                "plan:N", scale=alt.Scale(domain=PLANS, range=[OUTLINE, *PLAN_COLOURS[1:]]), legend=legend
            ),
            alt.Shape(
                "plan:N", scale=alt.Scale(domain=PLANS, range=["circle", "diamond", "square"]), legend=legend
            ),
        )
    )
    clickable = dots.add_params(alt.selection_point(CLICKED, fields=["point"], toggle=False))
    return alt.LayerChart(
        data=points, layer=[on_front.mark_line(color=SUBJECT, strokeWidth=1), clickable, marks], height=340
    )


def preference_strips(front: Front, dislike_days: float | None = None) -> pd.DataFrame:
    """`Front.preferences` cut to the chart's axis, with the slider's value in `marked`."""
    table = front.preferences().to_dict("list")
    low, high = (np.clip(table[name], *DISLIKE_AXIS) for name in ("dislike_from", "dislike_to"))
    regimens = list(map(Regimen, table["standard"], table["half"]))
    spans = zip(table["dislike_from"], table["dislike_to"], strict=True)
    strips = {
        "year": np.array(table["year"], np.int32),
        "low": low,
        "high": high,
        "middle": np.sqrt(low * high),
        "dose": [regimen.standard + regimen.half / 2 for regimen in regimens],
        "code": [regimen.code for regimen in regimens],
        "marked": np.nan if dislike_days is None else float(np.clip(dislike_days, *DISLIKE_AXIS)),
        "Regimen": table["regimen"],
        "Highest at": [
            f"{wording.amount(a)} days" + (f" to {wording.amount(b)}" if b < np.inf else " or more")
            for a, b in spans
        ],
    }
    return pd.DataFrame(strips)[high > low]


def preference_chart(strips: pd.DataFrame) -> alt.LayerChart:
    """From `preference_strips`. Darker is more medication."""
    scale = alt.Scale(type="log", domain=DISLIKE_AXIS, nice=False)
    axis = alt.Axis(
        values=[1, 3, 10, 30, 100, 300], grid=False, title="Healthy days given up to avoid a tablet"
    )
    base = alt.Chart().encode(alt.Y("year:O", title="Year"), tooltip=tooltips(strips))
    shade = alt.Fill(
        "dose:Q", scale=alt.Scale(domain=[0, 5], range=["#eef4fb", "#0d4a8f"], interpolate="rgb"), legend=None
    )
    ink = alt.value(alt.expr(f"datum.dose > 2.5 ? '{LOOKS[CONTROL].ink}' : '{LOOKS[IN_SET].ink}'"))
    roomy = "scale('x', datum.high) - scale('x', datum.low) > 3 + 6 * length(datum.code)"
    marked = (
        alt.Chart()
        .transform_aggregate(at="max(marked)")
        .transform_filter("datum.at")
        .mark_rule(color=OUTLINE, strokeWidth=2)
        .encode(x="at:Q")
    )
    return alt.LayerChart(
        data=strips,
        layer=[
            base.mark_rect(stroke=REFERENCE, strokeWidth=0.4, aria=False).encode(
                alt.X("low:Q", scale=scale, axis=axis), shade, x2="high:Q"
            ),
            marked,
            base.mark_text(fontSize=10, aria=False, text=alt.expr(f"{roomy} ? datum.code : ''")).encode(
                x="middle:Q", color=ink
            ),
        ],
        height=340,
    )


def undominated_cells(front: Front, table: pd.DataFrame, rule: str) -> pd.DataFrame:
    """`Front.undominated`'s table for `heatmap`, by the rule "some" or "every"."""
    stays, guideline = table[rule].to_numpy(), table["guideline"].to_numpy()
    status = np.select([stays, front.usable.ravel()], [IN_SET, LOWER], NOT_ALLOWED)
    marginal = stays & ~table[f"{rule}_practical"].to_numpy()
    signs = np.where(guideline, LOOKS[CONTROL].sign, [LOOKS[cell].sign for cell in status])
    cells = {
        "status": np.where(guideline & stays, CONTROL, status),
        "sign": signs + np.where(marginal, MARGINAL_SIGN, ""),
        "Verdict": [VERDICTS[cell] for cell in status]
        + np.where(marginal, ", but only just", "")
        + np.where(guideline, "; the guideline's choice", ""),
    }
    return pd.DataFrame(patient_grid(front.model) | cells)
