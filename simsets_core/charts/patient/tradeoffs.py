"""The fronts of plans, and which regimen is best at which preference."""

from collections.abc import Callable

import altair as alt
import numpy as np
import pandas as pd

from simsets_core.charts.patient.cells import patient_grid
from simsets_core.charts.patient.plans import PLAN_COLOURS
from simsets_core.charts.patient.regimens import with_doses
from simsets_core.charts.sets import CLICKED
from simsets_core.charts.theme import ACCENT, INK, LOOKS, SHADES, SUBJECT, tooltips
from simsets_core.checks import Floats, Ints
from simsets_core.hypertension.assumptions import ASSUMPTIONS
from simsets_core.hypertension.plans.choosing import Plan, as_now
from simsets_core.hypertension.plans.fronts import Front, HarmFront
from simsets_core.hypertension.plans.outcomes import outcome_of
from simsets_core.hypertension.plans.review import SHOWN, THIS_PLAN
from simsets_core.hypertension.report.numbers import amount, counted
from simsets_core.hypertension.report.plan import describe
from simsets_core.sets.result import CONTROL, IN_SET, LOWER, NOT_ALLOWED

# More points than this could not be clicked apart.
_MOST_POINTS = 30
MARGINAL_SIGN = "?"
DISLIKE_AXIS = (0.7, ASSUMPTIONS["dislike_days"].high * 1.1)
VERDICTS = {IN_SET: "Undominated", LOWER: "Dominated", NOT_ALLOWED: "Not allowed"}


def spread_along(costs: Floats) -> Ints:
    """The points of a front that are drawn, evenly along its rising `costs`."""
    return np.unique(np.searchsorted(costs, np.linspace(costs[0], costs[-1], _MOST_POINTS)))


def front_points(front: Front, chosen: Plan) -> pd.DataFrame:
    """For `front_chart`: medication across, and healthy days over staying as now up. `chosen` is marked."""
    now = front.locate(as_now(front.model)).healthy_days

    def place(plan: Plan) -> tuple[float, float]:
        days, burden = front.locate(plan)
        return burden, days - now

    return _points(
        front, front.burden, front.healthy_days - now, place, chosen, ("Medication", "Healthy days")
    )


def harm_points(front: HarmFront, chosen: Plan) -> pd.DataFrame:
    """For `front_chart`: serious harms across and events up, among 100 people. `chosen` is marked."""

    def place(plan: Plan) -> tuple[float, float]:
        outcome = outcome_of(front.model, plan)
        return 100 * outcome.harms, 100 * outcome.events

    return _points(front, 100 * front.harms, 100 * front.events, place, chosen, ("Serious harms", "Events"))


def _points(
    front: Front | HarmFront,
    across: Floats,
    up: Floats,
    place: Callable[[Plan], tuple[float, float]],
    chosen: Plan,
    titles: tuple[str, str],
) -> pd.DataFrame:
    """Points along the front, then the marked plans. `point` is the row of the front's `to_frame`, or -1."""
    model, spread = front.model, spread_along(across)
    marked = [as_now(model), model.guideline_plan, chosen]
    x, y = np.vstack([np.c_[across[spread], up[spread]], list(map(place, marked))]).T
    return pd.DataFrame(
        {
            "point": np.r_[spread, [-1] * len(marked)].astype(np.int32),
            "plan": [""] * spread.size + list(SHOWN),
            "x": x,
            "y": y,
            "Plan": [describe(model, plan) for plan in (*front.plans[spread], *marked)],
            titles[0]: [f"{value:.1f}" for value in x],
            titles[1]: [f"{value:.1f}" for value in y],
        }
    )


def front_chart(points: pd.DataFrame, *, across: str, up: str) -> alt.LayerChart:
    """A front with three plans marked.

    points: from `front_points` or `harm_points`. A click selects `point`, and `clicks` if there, as CLICKED.
    across, up: the axes' titles.
    """
    scale = alt.Scale(zero=False, nice=False, padding=14)
    base = alt.Chart().encode(
        alt.X("x:Q", title=across, axis=alt.Axis(grid=False, tickCount=6), scale=scale),
        alt.Y("y:Q", title=up, axis=alt.Axis(tickCount=5), scale=scale),
    )
    on_front, legend = base.transform_filter("!datum.plan"), alt.Legend(title=None, orient="top")
    dots = on_front.mark_circle(size=80, color=SUBJECT, opacity=0.7, cursor="pointer", aria=False)
    is_chosen = f"datum.plan == '{THIS_PLAN}'"
    marks = (
        base.transform_filter("datum.plan")
        .mark_point(size=alt.expr(f"{is_chosen} ? 420 : 150"), filled=False, strokeWidth=3, opacity=1)
        .encode(
            alt.Color("plan:N", scale=alt.Scale(domain=SHOWN, range=PLAN_COLOURS), legend=legend),
            alt.Shape(
                "plan:N", scale=alt.Scale(domain=SHOWN, range=["square", "diamond", "circle"]), legend=legend
            ),
            tooltip=tooltips(points),
        )
    )
    fields = [name for name in ("point", "clicks") if name in points]
    clickable = dots.encode(tooltip=tooltips(points)).add_params(
        alt.selection_point(CLICKED, fields=fields, toggle=False)
    )
    line = on_front.mark_line(color=SUBJECT, strokeWidth=1)
    return alt.LayerChart(data=points, layer=[line, marks, clickable], height=300)


def preference_strips(front: Front, dislike_days: float | None = None) -> pd.DataFrame:
    """`Front.preferences` cut to the chart's axis, with the slider's value in `marked`."""
    table = front.preferences().to_dict("list")
    low, high = (np.clip(table[name], *DISLIKE_AXIS) for name in ("dislike_from", "dislike_to"))
    regimens = list(map(front.model.regimen_of, table["regimen"]))
    spans = zip(table["dislike_from"], table["dislike_to"], strict=True)
    amounts = np.array([regimen.dose if front.measure == "dose" else regimen.drugs for regimen in regimens])
    strips = {
        "year": np.array(table["year"], np.int32),
        "low": low,
        "high": high,
        "middle": np.sqrt(low * high),
        "share": amounts / max(amounts.max(), 1),
        "name": [regimen.short_name for regimen in regimens],
        "count": [counted(regimen.drugs, "drug") for regimen in regimens],
        "marked": np.nan if dislike_days is None else float(np.clip(dislike_days, *DISLIKE_AXIS)),
        "Regimen": table["regimen"],
        "Highest at": [
            f"{amount(a)} days" + (f" to {amount(b)}" if b < np.inf else " or more") for a, b in spans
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
        "share:Q", scale=alt.Scale(domain=[0, 1], range=list(SHADES), interpolate="rgb"), legend=None
    )
    letters = "(scale('x', datum.high) - scale('x', datum.low) - 4) / 5.6"
    longest_that_fits = (
        f"{letters} > length(datum.name) ? datum.name : {letters} > length(datum.count) ? datum.count : ''"
    )
    marked = (
        alt.Chart()
        .transform_aggregate(at="max(marked)")
        .transform_filter("datum.at")
        .mark_rule(color=ACCENT, strokeWidth=2)
        .encode(x="at:Q")
    )
    return alt.LayerChart(
        data=strips,
        layer=[
            base.mark_rect(stroke=INK, strokeOpacity=0.4, strokeWidth=0.5, aria=False).encode(
                alt.X("low:Q", scale=scale, axis=axis), shade, x2="high:Q"
            ),
            marked,
            base.mark_text(fontSize=11, color=INK, aria=False, text=alt.expr(longest_that_fits)).encode(
                x="middle:Q"
            ),
        ],
        height=300,
    )


def undominated_cells(front: Front, table: pd.DataFrame, rule: str) -> pd.DataFrame:
    """`Front.undominated`'s table for `regimen_heatmap`, by the rule "some" or "every"."""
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
    return with_doses(pd.DataFrame(patient_grid(front.model) | cells), front.model)
