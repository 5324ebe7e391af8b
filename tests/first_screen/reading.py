"""What a figure shows: read from its tables, from an AppTest page, or from the browser."""

import numpy as np
import pandas as pd
import pyarrow as pa

from simsets_core.charts.figure.looks import LETTERS, MEANINGS

SIGNS = {
    "control": "★",
    "as good": "●",
    "too close to call": "○",
    "higher": "▲",
    "lower": "▼",
    "not allowed": "×",
}


class Tables:
    def __init__(self, tables):
        self.labels, self.cells, self.side = (
            pd.DataFrame(tables[name]) for name in ("labels", "cells", "side")
        )
        self.shape = pd.DataFrame(tables["shape"]).iloc[0]

    def grid(self, column):
        """[columns, rows]"""
        return self.cells[column].to_numpy().reshape(self.shape["columns"], self.shape["rows"])

    def meanings(self, frame=None):
        """[columns, rows], in the chosen frame or another."""
        frame = self.shape["frame"] if frame is None else frame
        return np.vectorize(lambda looks: MEANINGS[LETTERS.index(looks[frame])])(self.grid("looks"))

    @property
    def row_names(self):
        return [title.split(": ", 1)[1] for title in self.grid("title")[0]]

    @property
    def batches(self):
        notes = self.side.text.str.extract(r"^At ([\d,]+) batches")[0].dropna()
        return [int(note.replace(",", "")) for note in notes]

    def under(self, heading):
        """The texts of the column with this heading."""
        start = self.labels.index[(self.labels.row == -1) & (self.labels.text == heading)][0] + 1
        return self.labels.text[start : start + self.shape["rows"]].tolist()


def figure_of(page):
    """An AppTest page's figure, or None."""
    for chart in page.get("vega_lite_chart"):
        if tables := {
            part.name: pa.ipc.open_stream(part.data.data).read_pandas() for part in chart.proto.datasets
        }:
            return Tables(tables)
    return None


def signs_in(tab):
    """The signs in the browser's cells, column by column."""
    return tab.locator(".signs_marks text").evaluate_all(
        """signs => signs.map(sign => [sign.__data__.datum.cell, sign.textContent])
                         .sort((one, other) => one[0] - other[0]).map(sign => sign[1])"""
    )


def curve_points(tab):
    """Where the curve's points are on the screen, from the fewest batches."""
    return tab.locator(".points_marks path").evaluate_all(
        """points => points.map(point => point.getBoundingClientRect())
                           .map(box => [box.x + box.width / 2, box.y + box.height / 2])
                           .sort((one, other) => one[0] - other[0])"""
    )
