"""A trial's pictures: one patient's clouds and weightings, and the sets over the plane of two terms.

Axis titles are columns' names, so they travel in the table, as `across` and `up`, and not in the chart.
"""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from simsets_core.charts.theme import LOOKS, OUTLINE, REFERENCE, ROW_HEIGHT, SERIES, Look, tooltips
from simsets_core.checks import Floats
from simsets_core.multiobjective.result import FittedArm
from simsets_core.multiobjective.verdicts import Verdicts
from simsets_core.multiobjective.weightings import WeightedFit
from simsets_core.sets.result import IN_SET, LOWER

IN_WORDS, OUT_WORDS = "In the set", "Out"
VERDICT_LOOKS = {
    IN_WORDS: LOOKS[IN_SET],
    "Undetermined; the sample says in": Look("rgba(230,159,0,0.6)", "#5c3a00", "+"),
    "Undetermined; the sample says out": Look("rgba(230,159,0,0.25)", "#bf7a00", "−"),
    OUT_WORDS: LOOKS[LOWER]._replace(sign=""),
}
PLANE_STEPS = 16
_MOST_POINTS = 200


def verdict_words(verdicts: Verdicts) -> np.ndarray:
    index = np.where(verdicts.members, 1 - verdicts.certain, 2 + verdicts.certain)
    return np.array(list(VERDICT_LOOKS), object)[index]


def action_looks(count: int) -> list[Look]:
    """A number tells actions apart where colour cannot."""
    return [Look(SERIES[action % len(SERIES)], "#ffffff", str(action + 1)) for action in range(count)]


def cloud_points(
    fitted: FittedArm, state: Floats, verdicts: Verdicts, outcomes: list[str], axes: tuple[int, int] = (0, 1)
) -> pd.DataFrame:
    """Each action's cloud at one state, then its centre, which has a `sign`. `verdicts` are that state's."""
    clouds = fitted.clouds_at(state)[:, :_MOST_POINTS, list(axes)]
    count, size = clouds.shape[:2]
    action = np.r_[np.arange(count).repeat(size), np.arange(count)]
    x, y = np.vstack([clouds.reshape(-1, 2), clouds.mean(axis=1)]).T
    looks = action_looks(count)
    across, up = (
        f"{outcomes[at]} ({'higher' if fitted.signs[at] > 0 else 'lower'} is better)" for at in axes
    )
    return pd.DataFrame(
        {
            "x": x,
            "y": y,
            "colour": [looks[at].fill for at in action],
            "sign": [""] * (count * size) + [look.sign for look in looks],
            "kept": verdicts.members[0][action],
            "across": across,
            "up": up,
            "Action": np.array(fitted.arm.actions, object)[action],
            "Verdict": verdict_words(verdicts)[0][action],
            "Expected": [f"{first:.4g} and {second:.4g}" for first, second in zip(x, y, strict=True)],
        }
    )


def clouds(points: pd.DataFrame) -> alt.LayerChart:
    """From `cloud_points`. A centre is filled if its action is in the set."""
    scale, axis = alt.Scale(zero=False, nice=False, padding=24), alt.Axis(tickCount=6, title=None)
    base = alt.Chart().encode(
        alt.X("x:Q", scale=scale, axis=axis), alt.Y("y:Q", scale=scale, axis=axis), tooltip=tooltips(points)
    )
    colour, centres = alt.value(alt.expr("datum.colour")), base.transform_filter("datum.sign")
    layers = [
        base.transform_filter("!datum.sign")
        .mark_circle(size=22, opacity=0.35, aria=False)
        .encode(color=colour),
        centres.mark_point(size=380, opacity=1, strokeWidth=2).encode(
            stroke=colour, fill=alt.value(alt.expr("datum.kept ? datum.colour : '#ffffff'"))
        ),
        centres.mark_text(fontWeight="bold", fontSize=12, baseline="middle", aria=False).encode(
            text="sign:N", color=alt.value(alt.expr("datum.kept ? '#ffffff' : datum.colour"))
        ),
    ]
    return alt.LayerChart(data=points, layer=[*layers, *_axis_titles()], height=360)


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
    return alt.LayerChart(data=strips, layer=[*layers, _axis_titles()[0]], height=1.5 * ROW_HEIGHT)


def plane_states(fitted: FittedArm, terms: list[str], state: Floats) -> tuple[Floats, pd.DataFrame]:
    """A grid over the observed range of one or two terms, the others as in `state`; and its cells' edges."""
    arm = fitted.arm
    columns = [arm.terms.index(term) for term in terms]
    axes = [_steps(arm.states[:, column]) for column in columns] + [(np.zeros(1), np.array([0.0, 1.0]))]
    across, up = np.indices([len(centres) for centres, _ in axes[:2]]).reshape(2, -1)
    states = np.tile(state, (len(across), 1))
    for column, (centres, _), step in zip(columns, axes, (across, up), strict=False):
        states[:, column] = centres[step]
    (_, x), (_, y) = axes[:2]
    cells = {"x": x[across], "x2": x[across + 1], "y": y[up], "y2": y[up + 1]}
    where = [
        ", ".join(f"{term} {value:.4g}" for term, value in zip(terms, row, strict=True))
        for row in states[:, columns]
    ]
    return states, pd.DataFrame(cells | {"across": terms[0], "up": "".join(terms[1:]), "At": where})


def _steps(values: Floats) -> tuple[Floats, Floats]:
    """Centres and edges. A term with few values, such as a flag, gets a cell for each."""
    centres = np.unique(values)
    if len(centres) > PLANE_STEPS:
        centres = np.linspace(centres[0], centres[-1], PLANE_STEPS)
    middles = (centres[1:] + centres[:-1]) / 2
    return centres, np.r_[2 * centres[0] - middles[0], middles, 2 * centres[-1] - middles[-1]]


def plane_cells(cells: pd.DataFrame, verdicts: Verdicts, action: int, marked: Floats) -> pd.DataFrame:
    """`plane_states`' cells with one action's verdicts, and the values of the terms for a patient to mark."""
    x, y = [*marked, 0.5][:2]
    return cells.assign(Verdict=verdict_words(verdicts)[:, action], marked_x=x, marked_y=y)


def plane(cells: pd.DataFrame, *, strip: bool = False) -> alt.LayerChart:
    """From `plane_cells`; a `strip` has one term."""
    scale, axis = alt.Scale(zero=False, nice=False), alt.Axis(title=None, grid=False, tickCount=4)
    looks = list(VERDICT_LOOKS.values())
    fill, ink = (
        alt.Scale(domain=list(VERDICT_LOOKS), range=colours)
        for colours in ([look.fill for look in looks], [look.ink for look in looks])
    )
    grid = (
        alt.Chart()
        .mark_rect(aria=False)
        .encode(
            alt.X("x:Q", scale=scale, axis=axis),
            alt.Y("y:Q", scale=scale, axis=None if strip else axis),
            alt.Fill("Verdict:N", scale=fill, legend=None),
            x2="x2:Q",
            y2="y2:Q",
            tooltip=tooltips(cells),
        )
    )
    signs = ", ".join(f"'{words}': '{look.sign}'" for words, look in VERDICT_LOOKS.items())
    marks = (
        alt.Chart()
        .transform_calculate(
            x="(datum.x + datum.x2) / 2", y="(datum.y + datum.y2) / 2", sign=f"({{{signs}}})[datum.Verdict]"
        )
        .mark_text(fontSize=alt.expr(f"datum.Verdict == '{IN_WORDS}' ? 4 : 9"), baseline="middle", aria=False)
        .encode(
            alt.Color("Verdict:N", scale=ink, legend=None),
            x="x:Q",
            y="y:Q",
            text="sign:N",
            tooltip=tooltips(cells),
        )
    )
    patient = (
        alt.Chart()
        .transform_aggregate(x="max(marked_x)", y="max(marked_y)")
        .mark_point(size=110, color=OUTLINE, strokeWidth=2.5, opacity=1)
        .encode(x="x:Q", y="y:Q")
    )
    return alt.LayerChart(
        data=cells, layer=[grid, marks, patient, *_axis_titles()], height=2 * ROW_HEIGHT if strip else 160
    )


def _axis_titles() -> list[alt.Chart]:
    titles = alt.Chart().transform_aggregate(groupby=["across", "up"], rows="count()")
    style: dict[str, Any] = {"color": REFERENCE, "fontSize": 13, "aria": False}
    return [
        titles.mark_text(limit=alt.expr("width"), **style).encode(
            x=alt.value(alt.expr("width / 2")), y=alt.value(alt.expr("height + 36")), text="across:N"
        ),
        titles.mark_text(angle=270, limit=alt.expr("height"), **style).encode(
            x=alt.value(-44), y=alt.value(alt.expr("height / 2")), text="up:N"
        ),
    ]
