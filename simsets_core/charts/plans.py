"""What a plan leads to: events among 100 people, and the path of blood pressure."""

import altair as alt
import numpy as np
import pandas as pd

from simsets_core.charts.theme import ACCENT, DASHES, REFERENCE, SERIES, SUBJECT
from simsets_core.hypertension.plans import GUIDELINE, NO_TREATMENT, THIS_PLAN, Outcomes

PLANS = [THIS_PLAN, GUIDELINE, NO_TREATMENT]
PLAN_COLOURS = [SUBJECT, ACCENT, REFERENCE]
FATES = {"Heart attack": "#d1453b", "Stroke": SERIES[3], "Neither": "rgba(128,128,128,0.25)"}
_PERSON = "M-.32-.68a.32.32 0 1 0 .64 0a.32.32 0 1 0-.64 0M-.55.95V.2Q-.55-.25 0-.25Q.55-.25.55.2V.95Z"
_GROUP_WIDTH = 11.5


def people_table(outcomes: dict[str, Outcomes]) -> pd.DataFrame:
    """A row for each of 100 people on each plan."""
    fates, captions = [], []
    for name, outcome in outcomes.items():
        # The total is rounded first, so that the picture agrees with the stated chance.
        events = round(100 * outcome.events)
        heart_attacks = round(events * outcome.heart_attacks / outcome.events) if events else 0
        fates.append(np.repeat(list(FATES), [heart_attacks, events - heart_attacks, 100 - events]))
        captions += [f"{name}|{events or 'under 1'} in 100", *[""] * 99]
    group, row, column = np.indices((len(outcomes), 10, 10)).reshape(3, -1)
    return pd.DataFrame(
        {
            "x": group * _GROUP_WIDTH + column,
            "y": row.astype(float),
            "fate": np.concatenate(fates),
            "caption": captions,
        }
    )


def people(table: pd.DataFrame) -> alt.LayerChart:
    """From `people_table`."""
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[-0.5, 2 * _GROUP_WIDTH + 9.5], nice=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[9.5, -3], nice=False))
    fate = alt.Color(
        "fate:N",
        scale=alt.Scale(domain=list(FATES), range=list(FATES.values())),
        legend=alt.Legend(title=None, orient="bottom", offset=6),
    )
    figures = (
        alt.Chart()
        .mark_point(shape=_PERSON, filled=True, size=190, opacity=1, strokeWidth=0, aria=False)
        .encode(x, y, fate)
    )
    captions = (
        alt.Chart()
        .transform_filter("datum.caption")
        .mark_text(align="left", dx=-4, dy=-34, lineBreak="|", fontSize=13, fontWeight=600, color=REFERENCE)
        .encode(x, y, text="caption:N")
    )
    return alt.LayerChart(data=table, layer=[figures, captions], height=200)


def pressure_paths(table: pd.DataFrame) -> alt.LayerChart:
    """From `PlanReview.pressures`. The goals are dotted."""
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
            alt.Color("plan:N", scale=alt.Scale(domain=PLANS, range=PLAN_COLOURS), legend=legend),
            alt.StrokeDash(
                "plan:N",
                scale=alt.Scale(domain=PLANS, range=[DASHES[0], DASHES[1], DASHES[4]]),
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
    labels = goals.mark_text(color=REFERENCE, align="left", dx=3, x="width").encode(text="label:N")
    return alt.LayerChart(
        data=table, layer=[goals.mark_rule(color=REFERENCE, strokeDash=[1, 3]), labels, paths], height=250
    )
