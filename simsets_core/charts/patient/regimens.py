"""A heatmap whose rows are prescriptions. A regimen's name is too long to label a row, so each drug has a column."""

import altair as alt
import numpy as np
import pandas as pd

from simsets_core.charts.sets import heatmap
from simsets_core.charts.theme import INK, REFERENCE, SUBJECT
from simsets_core.hypertension.models.model import Model

_COLUMN_WIDTH = 30


def with_doses(cells: pd.DataFrame, model: Model) -> pd.DataFrame:
    """`cells` of `model`'s `patient_grid`, with the columns that `regimen_heatmap` needs."""
    doses = np.array(["|".join(f"{mg:g}" if mg else "·" for mg in row) for row in model.doses], object)
    action = cells["cell"].to_numpy() % len(model.regimens)
    return cells.assign(doses=doses[action], drugs="|".join(model.dose_headings), now=action == model.now)


def regimen_heatmap(cells: pd.DataFrame, *, clickable: bool = False) -> alt.LayerChart:
    """As `heatmap`, from `with_doses`."""
    grid = heatmap(cells, legend=False, clickable=clickable, row_labels=False)
    rows = alt.Y("label:N", sort=alt.EncodingSortField("rank", op="min"), axis=None)
    first_year = alt.Chart().transform_filter(alt.datum.epoch == 1)
    columns = (
        first_year.transform_calculate(dose="split(datum.doses, '|')", drug="split(datum.drugs, '|')")
        .transform_calculate(before="sequence(length(datum.drug), 0, -1)")
        .transform_flatten(["dose", "drug", "before"])
    )
    x = alt.value(alt.expr(f"{_COLUMN_WIDTH} * (0.4 - datum.before)"))
    doses = columns.mark_text(fontSize=12, color=INK, aria=False).encode(rows, x=x, text="dose:N")
    drugs = (
        columns.transform_filter(alt.datum.rank == 0)
        .mark_text(fontSize=12, color=REFERENCE, angle=50, align="right", aria=False)
        .encode(x=x, y=alt.value(-5), text="drug:N")
    )
    now = (
        first_year.transform_filter("datum.now")
        .mark_text(text="now", fontSize=11, fontWeight=600, color=SUBJECT, align="right", aria=False)
        .encode(rows, x=alt.value(alt.expr(f"-{_COLUMN_WIDTH} * length(split(datum.drugs, '|')) - 2")))
    )
    grid.layer += [doses, drugs, now]
    return grid
