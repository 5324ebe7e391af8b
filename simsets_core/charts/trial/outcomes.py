"""One patient of a trial: each action's outcomes, and the best at each weighting."""

import altair as alt
import numpy as np
import pandas as pd

from simsets_core.charts.theme import ROW_HEIGHT, tooltips
from simsets_core.charts.trial.looks import action_looks, axis_titles, verdict_words
from simsets_core.checks import Floats
from simsets_core.multiobjective.fitting.result import FittedArm
from simsets_core.multiobjective.fitting.verdicts import Verdicts
from simsets_core.multiobjective.fitting.weightings import WeightedFit
from simsets_core.multiobjective.wording import figure

_MOST_POINTS = 200


def cloud_points(
    fitted: FittedArm, state: Floats, verdicts: Verdicts, allowances: Floats, shown: dict[int, str]
) -> pd.DataFrame:
    """Each action's cloud at one state, then its centre, which has a `sign`.

    verdicts, allowances [K, D]: that state's. shown: one or two outcomes' names, by their places. With one, each
    action has a row of its own, and `up` is empty.
    """
    clouds = fitted.clouds_at(state)[:, :_MOST_POINTS, list(shown)]
    count, size = clouds.shape[:2]
    action = np.r_[np.arange(count).repeat(size), np.arange(count)]
    points = np.vstack([clouds.reshape(-1, len(shown)), clouds.mean(axis=1)])
    x, y = np.c_[points, -action].T[:2]
    x_bar, y_bar = np.c_[allowances[:, list(shown)], np.zeros(count)][action].T[:2]
    titles = [
        f"{name} ({'higher' if fitted.signs[at] > 0 else 'lower'} is better)" for at, name in shown.items()
    ]
    looks = action_looks(count)
    return pd.DataFrame(
        {
            "x": x,
            "y": y,
            "x_bar": x_bar,
            "y_bar": y_bar,
            "colour": [looks[at].fill for at in action],
            "sign": [""] * (count * size) + [look.sign for look in looks],
            "kept": verdicts.members[0][action],
            "across": titles[0],
            "up": "".join(titles[1:]),
            "Action": np.array(fitted.arm.actions, object)[action],
            "Verdict": verdict_words(verdicts)[0][action],
            "Expected": [" and ".join(map(figure, point)) for point in points.tolist()],
        }
    )


def clouds(points: pd.DataFrame, *, one_outcome: bool = False) -> alt.LayerChart:
    """From `cloud_points`. A centre is filled if its action is in the set, and its bars are the allowances."""
    scale, axis = alt.Scale(zero=False, nice=False, padding=24), alt.Axis(tickCount=6, title=None)
    across, up = (
        alt.X("x:Q", scale=scale, axis=axis),
        alt.Y("y:Q", scale=scale, axis=None if one_outcome else axis),
    )
    base = alt.Chart().encode(across, up, tooltip=tooltips(points))
    colour, centres = alt.value(alt.expr("datum.colour")), base.transform_filter("datum.sign")
    bars = [
        centres.transform_calculate(end=f"datum.{way} + datum.{way}_bar")
        .transform_calculate(**{way: f"datum.{way} - datum.{way}_bar"})
        .mark_rule(strokeWidth=2, opacity=0.7, aria=False)
        .encode(color=colour, **{f"{way}2": "end:Q"})
        for way in "xy"
    ]
    layers = [
        base.transform_filter("!datum.sign")
        .mark_circle(size=22, opacity=0.3, aria=False)
        .encode(color=colour),
        *bars,
        centres.mark_point(size=380, opacity=1, strokeWidth=2).encode(
            stroke=colour, fill=alt.value(alt.expr("datum.kept ? datum.colour : '#ffffff'"))
        ),
        centres.mark_text(fontWeight="bold", fontSize=12, baseline="middle", aria=False).encode(
            text="sign:N", color=alt.value(alt.expr("datum.kept ? '#ffffff' : datum.colour"))
        ),
    ]
    return alt.LayerChart(data=points, layer=[*layers, *axis_titles()], height=200 if one_outcome else 340)


def weight_strips(fit: WeightedFit, state: Floats, outcomes: list[str]) -> pd.DataFrame:
    """The range of the second outcome's weight over which each action is best at one state."""
    ranges, looks = fit.ranges(state[None]), action_looks(len(fit.arm.actions))
    return ranges[["start", "end"]].assign(
        colour=[looks[action].fill for action in ranges["action"]],
        sign=[looks[action].sign for action in ranges["action"]],
        across=f"0: only {outcomes[0]} counts. 1: only {outcomes[1]}",
        up="",
        Action=[fit.arm.actions[action] for action in ranges["action"]],
        Weight=[
            f"{start:.2f} to {end:.2f}" for start, end in zip(ranges["start"], ranges["end"], strict=True)
        ],
    )


def weight_chart(strips: pd.DataFrame) -> alt.LayerChart:
    """From `weight_strips`."""
    base = alt.Chart().encode(tooltip=tooltips(strips))
    weight = alt.X(
        "start:Q", scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(title=None, grid=False, tickCount=5)
    )
    signs = base.transform_filter("datum.end - datum.start > 0.03").transform_calculate(
        middle="(datum.start + datum.end) / 2"
    )
    layers = [
        base.mark_rect().encode(weight, x2="end:Q", color=alt.value(alt.expr("datum.colour"))),
        signs.mark_text(color="#ffffff", fontWeight="bold", aria=False).encode(x="middle:Q", text="sign:N"),
    ]
    return alt.LayerChart(data=strips, layer=[*layers, axis_titles()[0]], height=1.5 * ROW_HEIGHT)
