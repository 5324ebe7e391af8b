"""A trial's sets over the plane of two terms."""

import altair as alt
import numpy as np
import pandas as pd

from simsets_core.charts.theme import OUTLINE, ROW_HEIGHT, tooltips
from simsets_core.charts.trial.looks import VERDICT_LOOKS, axis_titles, verdict_words
from simsets_core.checks import Floats
from simsets_core.multiobjective.fitting.result import FittedArm
from simsets_core.multiobjective.fitting.verdicts import Verdicts
from simsets_core.multiobjective.wording import figure

PLANE_STEPS = 16


def plane_states(fitted: FittedArm, terms: list[str], state: Floats) -> tuple[Floats, pd.DataFrame]:
    """A grid over the observed range of one or two terms, the others as in `state`; and its cells' edges."""
    arm = fitted.arm
    columns = [arm.terms.index(term) for term in terms]
    axes = [_steps(arm.states[:, column]) for column in columns] + [(np.zeros(1), np.array([0.0, 1.0]))]
    across, up = np.indices([len(centres) for centres, _ in axes[:2]]).reshape(2, -1)
    states = np.tile(state, (len(across), 1))
    # A category's other 0/1 terms are off, so that 0 means its first value.
    varied = {arm.sources[column].column for column in columns}
    states[:, [term.column in varied for term in arm.sources]] = 0
    for column, (centres, _), step in zip(columns, axes, (across, up), strict=False):
        states[:, column] = centres[step]
    (_, x), (_, y) = axes[:2]
    cells = {"x": x[across], "x2": x[across + 1], "y": y[up], "y2": y[up + 1]}
    where = [
        ", ".join(f"{term} {figure(value)}" for term, value in zip(terms, row, strict=True))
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
        .transform_filter("datum.sign")
        .mark_text(fontSize=9, baseline="middle", aria=False)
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
        .mark_point(size=110, clip=True, color=OUTLINE, strokeWidth=2.5, opacity=1)
        .encode(x="x:Q", y="y:Q")
    )
    return alt.LayerChart(
        data=cells, layer=[grid, marks, patient, *axis_titles()], height=2 * ROW_HEIGHT if strip else 160
    )
