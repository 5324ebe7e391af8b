"""Drawing charts quickly."""

import json
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, Literal

import pandas as pd
import pyarrow as pa
import streamlit as st

from simsets_core.charts.figure.chart import figure_chart
from simsets_core.charts.figure.tables import Figure
from simsets_core.charts.theme import AnyChart, Look
from simsets_core.ui.shell.html import key_html, show_html, table_html


def draw(
    chart: Callable[..., AnyChart],
    table: pd.DataFrame,
    *,
    key: str | None = None,
    on_select: Literal["ignore", "rerun"] | Callable[[], None] = "ignore",
    alt: str | None = None,
    **options: Hashable,
) -> Any:
    """Draw `chart(table, **options)`, and return its selections unless `on_select` is "ignore".

    Building an Altair chart costs more than the simulation, and a changed spec makes the browser start
    over. So each spec is built once, without rows. Keep what varies in the table and out of `options`;
    specs are shared by all users.
    """
    spec = json.loads(_spec(chart, tuple(table.columns), tuple(options.items())))
    drawn: Any = st.vega_lite_chart(table, spec, width="stretch", key=key, alt=alt, on_select=on_select)
    return {} if on_select == "ignore" else drawn.selection


@lru_cache(maxsize=256)
def _spec(
    chart: Callable[..., AnyChart], columns: tuple[str, ...], options: tuple[tuple[str, Any], ...]
) -> str:
    return _without_data(chart(pd.DataFrame(columns=list(columns)), **dict(options)))


def show_figure(figure: Figure, alt: str) -> None:
    """A page has at most one. The browser redraws only what depends on a table that changed."""
    tables = {name: pa.table(columns) for name, columns in figure.tables.items()}
    spec = json.loads(_figure_spec(figure.playable)) | {"datasets": tables}
    st.vega_lite_chart(spec=spec, width="stretch", alt=alt)


@cache
def _figure_spec(playable: bool) -> str:
    return _without_data(figure_chart(playable))


def _without_data(chart: AnyChart) -> str:
    spec = chart.to_dict(validate=False)
    for unwanted in ("data", "datasets", "config"):
        spec.pop(unwanted, None)
    return json.dumps(spec | {"autosize": {"type": "fit-x", "contains": "padding"}})


def show_key(entries: Iterable[tuple[Look, str]]) -> None:
    show_html(key_html(entries))


def show_table(rows: Sequence[Sequence[object]]) -> None:
    show_html(table_html(rows))
