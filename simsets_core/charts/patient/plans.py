"""What a plan leads to: events and harms among 100 people, the path of BP, and what its gain hangs on."""

import altair as alt
import numpy as np
import pandas as pd

from simsets_core.charts.patient.cells import patient_cells
from simsets_core.charts.patient.regimens import with_doses
from simsets_core.charts.theme import (
    ACCENT,
    DASHES,
    EVENTS,
    GOOD,
    HARMS,
    INK,
    REFERENCE,
    SUBJECT,
    Look,
    tint,
    tooltips,
)
from simsets_core.hypertension.analysis import sets_of_model
from simsets_core.hypertension.plans.review import SHOWN, THIS_PLAN, PlanReview
from simsets_core.hypertension.report.numbers import in_100, signed
from simsets_core.hypertension.report.patient import events
from simsets_core.hypertension.report.plan import FIGURE_TITLES, comparison_rows

PLAN_COLOURS = [REFERENCE, SUBJECT, ACCENT]
"""For each of SHOWN."""
_PERSON = "M-.32-.68a.32.32 0 1 0 .64 0a.32.32 0 1 0-.64 0M-.55.95V.2Q-.55-.25 0-.25Q.55-.25.55.2V.95Z"
_GROUP_WIDTH = 11.5
_HARM_FILL = tint(HARMS, 0.55)


def plan_cells(review: PlanReview) -> pd.DataFrame:
    """`patient_cells` with the plan's marked as `planned`. A regimen that only the plan holds joins the comparison."""
    result, model = review.result, review.model
    cells = with_doses(
        patient_cells(result if model is result.model else sets_of_model(model, result.settings)), model
    )
    return cells.assign(planned=cells["action"] == np.array(model.names)[review.plan[cells["epoch"] - 1]])


def comparison_cells(review: PlanReview) -> list[list[str]]:
    """`comparison_rows` for a narrow table: a line may break before a range, but not inside it."""
    return [
        [heading, *(cell.replace(" to ", "\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}") for cell in cells)]
        for heading, *cells in comparison_rows(review)
    ]


def people_table(review: PlanReview) -> pd.DataFrame:
    """A row for each of 100 people on each plan shown, with whether they have an `event` and a serious `harm`.

    Events fill a group from its start and harms from its end, as the model does not say who has both.
    """
    outcomes = [review.outcomes[name] for name in SHOWN]
    shares = {"events": [outcome.events for outcome in outcomes]}
    if review.model.counts_harms:
        shares["harms"] = [outcome.harms for outcome in outcomes]
    counts = [[f"{count} {noun}" for count in in_100(*values)] for noun, values in shares.items()]
    captions = np.array(["|".join(lines) for lines in zip(SHOWN, *counts, strict=True)], object)
    group, person = np.indices((len(SHOWN), 100)).reshape(2, -1)
    return pd.DataFrame(
        {
            "x": group * _GROUP_WIDTH + person % 10,
            "y": (person // 10).astype(float),
            "event": person < np.round([100 * outcome.events for outcome in outcomes])[group],
            "harm": 99 - person < np.round([100 * outcome.harms for outcome in outcomes])[group],
            "caption": np.where(person == 0, captions[group], ""),
        }
    )


def people_key(review: PlanReview) -> list[tuple[Look, str]]:
    key = [(Look("transparent", EVENTS, "●"), events(review.model).capitalize())]
    harm = (Look(_HARM_FILL, INK, ""), "Serious harm; most such harms pass")
    return [*key, harm] if review.model.counts_harms else key


def people(table: pd.DataFrame) -> alt.LayerChart:
    """The picture of 100 people, from `people_table`."""
    span = 2 * _GROUP_WIDTH + 10
    base = alt.Chart().encode(
        alt.X("x:Q", axis=None, scale=alt.Scale(domain=[-0.5, span - 0.5], nice=False)),
        alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[9.5, -4], nice=False)),
    )
    step = f"min(width / {span}, 15)"
    harms = base.transform_filter("datum.harm").mark_rect(
        color=_HARM_FILL, width=alt.expr(f"width / {span}"), height=alt.expr("height / 13.5"), aria=False
    )
    figures = base.mark_point(
        shape=_PERSON,
        filled=True,
        size=alt.expr(f"pow({step}, 2) * 0.9"),
        opacity=1,
        strokeWidth=0,
        aria=False,
    ).encode(
        color=alt.when(alt.datum.event).then(alt.value(EVENTS)).otherwise(alt.value(tint(REFERENCE, 0.4)))
    )
    lines = base.transform_filter("datum.caption").transform_calculate(
        name="split(datum.caption, '|')[0]", counts="slice(split(datum.caption, '|'), 1)"
    )
    names = lines.mark_text(align="left", dx=-4, dy=-50, fontSize=13, fontWeight=600, color=INK).encode(
        text="name:N"
    )
    counts = lines.mark_text(align="left", dx=-4, dy=-34, fontSize=12, color=INK).encode(text="counts:N")
    return alt.LayerChart(data=table, layer=[harms, figures, names, counts], height=215)


def pressure_paths(table: pd.DataFrame) -> alt.LayerChart:
    """Each plan's BP by year, from `PlanReview.pressures`. The goals are dotted."""
    legend = alt.Legend(title=None, orient="bottom", offset=6, symbolType="stroke", symbolSize=400)
    y = alt.Y(
        "mmHg:Q",
        scale=alt.Scale(zero=False, nice=False, padding=8),
        axis=alt.Axis(grid=False, tickCount=5),
        title="BP, mmHg",
    )
    paths = (
        alt.Chart()
        .transform_fold(["systolic", "diastolic"], as_=["pressure", "mmHg"])
        .mark_line()
        .encode(
            alt.X("year:O", title="Year", axis=alt.Axis(labelAngle=0), scale=alt.Scale(padding=0.2)),
            y,
            alt.Color("plan:N", scale=alt.Scale(domain=SHOWN, range=PLAN_COLOURS), legend=legend),
            alt.StrokeDash(
                "plan:N",
                scale=alt.Scale(domain=SHOWN, range=[DASHES[4], DASHES[0], DASHES[1]]),
                legend=legend,
            ),
            detail="pressure:N",
        )
    )
    goals = (
        alt.Chart()
        .transform_filter((alt.datum.year == 1) & (alt.datum.plan == THIS_PLAN))
        .transform_fold(["systolic_goal", "diastolic_goal"], as_=["pressure", "mmHg"])
        .transform_calculate(label="'goal ' + datum.mmHg")
        .encode(y)
    )
    labels = goals.mark_text(color=GOOD, align="left", dx=3, x="width").encode(text="label:N")
    return alt.LayerChart(
        data=table, layer=[goals.mark_rule(color=GOOD, strokeDash=[1, 3]), labels, paths], height=250
    )


def sensitivity_table(review: PlanReview) -> pd.DataFrame:
    """`PlanReview.sensitivity` with a row for each end of each figure's range: the gain is `moved` from `days`."""
    rows = []
    for rank, row in enumerate(review.sensitivity().to_dict("records")):
        title, *meanings = FIGURE_TITLES.get(row["figure"], (row["figure"], "lower", "higher"))
        for meaning, moved in zip(meanings, (row["low"], row["high"]), strict=True):
            rows.append(
                (rank, row["days"], moved, meaning, title, f"{meaning}: {signed(moved)} healthy days")
            )
    return pd.DataFrame(rows, columns=["rank", "days", "moved", "meaning", "Figure", "If"])


def sensitivity_chart(table: pd.DataFrame) -> alt.LayerChart:
    """A bar for each figure, the most telling on top, from `sensitivity_table`. The solid line is no gain."""
    x = alt.X(
        "moved:Q",
        title="Healthy days gained",
        scale=alt.Scale(zero=True, nice=False, padding=55),
        axis=alt.Axis(grid=False, tickCount=5),
    )
    rows = alt.Y(
        "Figure:N",
        sort=alt.EncodingSortField("rank", op="min"),
        title=None,
        axis=alt.Axis(ticks=False, domain=False, labelLimit=0),
    )
    base = alt.Chart().encode(x, rows, tooltip=tooltips(table))
    gains = "datum.moved >= datum.days"
    bars = base.mark_bar(height=14).encode(
        x2="days:Q", color=alt.when(gains).then(alt.value(GOOD)).otherwise(alt.value(ACCENT))
    )
    meanings = base.transform_filter("abs(datum.moved - datum.days) > 0.005").mark_text(
        color=INK,
        fontSize=11,
        align=alt.expr(f"{gains} ? 'left' : 'right'"),
        dx=alt.expr(f"{gains} ? 4 : -4"),
    )
    nothing = (
        alt.Chart().transform_aggregate(rows="count()").mark_rule(color=REFERENCE).encode(x=alt.datum(0))
    )
    return alt.LayerChart(
        data=table, layer=[nothing, bars, meanings.encode(text="meaning:N")], height=alt.Step(30)
    )
