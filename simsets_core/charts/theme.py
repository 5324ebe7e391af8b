"""One look for all charts. Every colour reads on a light and on a dark page, so no chart needs the theme."""

from typing import NamedTuple

import altair as alt
import pandas as pd

from simsets_core.sets.result import CONTROL, HIGHER, IN_SET, LOWER, NOT_ALLOWED

AnyChart = alt.Chart | alt.LayerChart

SUBJECT = "#2f7fd6"
REFERENCE = "#858a97"
ACCENT = "#d9822b"
OUTLINE = "#e8452c"
SERIES = (SUBJECT, ACCENT, "#1b9e8a", "#9a72d1", "#d65a7f", REFERENCE)
DASHES = ([1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [12, 3], [4, 4])
ROW_HEIGHT = 20


class Look(NamedTuple):
    """A cell's colours, and a sign that says the same without them."""

    fill: str
    ink: str
    sign: str


LOOKS = {
    CONTROL: Look("#1565c0", "#ffffff", "★"),
    IN_SET: Look("#8fc1ee", "#0b3a6b", "●"),
    HIGHER: Look("rgba(230,159,0,0.2)", "#bf7a00", "▲"),
    LOWER: Look("rgba(150,110,200,0.18)", "#9670cf", "▼"),
    NOT_ALLOWED: Look("rgba(128,128,128,0.08)", REFERENCE, "×"),
}
BEST_SIGN = "◆"
CAUTION_SIGN = "!"


def tooltips(table: pd.DataFrame) -> list[alt.Tooltip]:
    return [alt.Tooltip(field=name, type="nominal") for name in table.columns if name[0].isupper()]
