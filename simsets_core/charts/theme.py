"""One palette for all charts and pages.

Fills are translucent and ink is the page's own text colour, so no chart needs to know whether the page is light
or dark. Colours that stand side by side differ for every kind of colour blindness, and a sign repeats each.
"""

from typing import Any, NamedTuple

import altair as alt
import pandas as pd

from simsets_core.sets.result import CONTROL, HIGHER, IN_SET, LOWER, NOT_ALLOWED, TOO_CLOSE, TOO_FEW_DATA

AnyChart = alt.Chart | alt.LayerChart

INK = "currentColor"
SUBJECT = "#2b7bdb"
REFERENCE = "#808694"
ACCENT = "#d97a12"
"""The user's own choice: the B on a curve, a point on a front."""
GOOD = "#12957d"
"""A goal that is met, the margin, events prevented."""
EVENTS = "#d8434e"
HARMS = "#a070dc"
OUTLINE = INK
SERIES = (SUBJECT, ACCENT, GOOD, HARMS, EVENTS, REFERENCE)
DASHES = ([1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [12, 3], [4, 4])
ROW_HEIGHT = 20


def tint(colour: str, opacity: float) -> str:
    """A "#rrggbb" `colour` that lets the page show through, in CSS."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2g})"


SHADES = (tint(SUBJECT, 0.08), tint(SUBJECT, 0.75))
"""The range of a colour scale from little to much, interpolated in "rgb". INK reads on all of it."""


class Look(NamedTuple):
    """A cell's colours, and a sign that says the same without them."""

    fill: str
    ink: str
    sign: str


LOOKS = {
    CONTROL: Look("#1c66c9", "#ffffff", "★"),
    IN_SET: Look(tint(SUBJECT, 0.58), INK, "●"),
    TOO_CLOSE: Look(tint(SUBJECT, 0.24), INK, "○"),
    HIGHER: Look(tint(GOOD, 0.4), INK, "▲"),
    LOWER: Look(tint(ACCENT, 0.26), INK, "▼"),
    NOT_ALLOWED: Look(tint(REFERENCE, 0.08), REFERENCE, "×"),
    TOO_FEW_DATA: Look(tint(REFERENCE, 0.22), INK, "?"),
}
BEST_SIGN = "◆"


def inline(table: pd.DataFrame) -> Any:
    """`table` as a chart's data. Given a DataFrame of over 5,000 rows, Altair would refuse to draw it."""
    return alt.to_values(table)


def tooltips(table: pd.DataFrame) -> list[alt.Tooltip]:
    """A tooltip's line for each column of `table` that begins with a capital letter."""
    return [alt.Tooltip(field=name, type="nominal") for name in table.columns if name[0].isupper()]
