"""Charts that act as buttons."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from simsets_core.charts.sets import CLICKED
from simsets_core.charts.theme import AnyChart
from simsets_core.ui.shell.drawing import draw
from simsets_core.ui.shell.state import part


@dataclass
class Clicks:
    so_far: Counter[str] = field(default_factory=Counter)
    last: dict[str, Any] = field(default_factory=dict)


def draw_clickable(
    chart: Callable[..., AnyChart],
    table: pd.DataFrame,
    on_click: Callable[[dict[str, Any]], None],
    *,
    key: str,
    alt: str,
    **options: Hashable,
) -> None:
    """As `draw`; `on_click` gets the fields that the chart selects as CLICKED, which must include `clicks`.

    A selection that repeats the last one sends no event, so each carries the number of clicks so far.
    """
    clicks = part(Clicks)

    def on_select() -> None:
        for fields in st.session_state[key].selection.get(CLICKED) or ():
            if fields != clicks.last.get(key):
                clicks.so_far[key] += 1
                clicks.last[key] = fields
                on_click(fields)

    draw(
        chart,
        table.assign(clicks=np.int32(clicks.so_far[key])),
        key=key,
        on_select=on_select,
        alt=alt,
        **options,
    )
