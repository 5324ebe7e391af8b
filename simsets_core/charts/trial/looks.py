"""What a trial's charts share: the looks of verdicts and actions, and axis titles."""

from typing import Any

import altair as alt
import numpy as np

from simsets_core.charts.theme import INK, LOOKS, REFERENCE, SERIES, Look, tint
from simsets_core.multiobjective.fitting.verdicts import Verdicts
from simsets_core.sets.result import IN_SET, LOWER, TOO_CLOSE

IN_WORDS, OUT_WORDS = "In the set", "Out"
VERDICT_LOOKS = {
    IN_WORDS: LOOKS[IN_SET]._replace(sign=""),
    "Undetermined; the sample says in": LOOKS[TOO_CLOSE]._replace(sign="+"),
    "Undetermined; the sample says out": Look(tint(REFERENCE, 0.25), INK, "−"),
    OUT_WORDS: LOOKS[LOWER]._replace(sign=""),
}


def verdict_words(verdicts: Verdicts) -> np.ndarray:
    index = np.where(verdicts.members, 1 - verdicts.certain, 2 + verdicts.certain)
    return np.array(list(VERDICT_LOOKS), object)[index]


def action_looks(count: int) -> list[Look]:
    """A number tells actions apart where colour cannot."""
    return [Look(SERIES[action % len(SERIES)], "#ffffff", str(action + 1)) for action in range(count)]


def axis_titles() -> list[alt.Chart]:
    """They are columns' names, so they travel in the table, as `across` and `up`, and not in the chart."""
    titles = alt.Chart().transform_aggregate(groupby=["across", "up"], rows="count()")
    style: dict[str, Any] = {"color": REFERENCE, "fontSize": 13, "aria": False}
    return [
        titles.mark_text(limit=alt.expr("width"), **style).encode(
            x=alt.value(alt.expr("width / 2")), y=alt.value(alt.expr("height + 36")), text="across:N"
        ),
        # Beside the axis it would run into long numbers.
        titles.mark_text(align="left", limit=alt.expr("width + 30"), **style).encode(
            x=alt.value(-30), y=alt.value(-12), text="up:N"
        ),
    ]
