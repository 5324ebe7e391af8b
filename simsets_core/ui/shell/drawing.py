"""Drawing charts quickly."""

import json
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any, Literal

import pandas as pd
import streamlit as st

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
    spec = chart(pd.DataFrame(columns=list(columns)), **dict(options)).to_dict(validate=False)
    for unwanted in ("data", "datasets", "config"):
        spec.pop(unwanted, None)
    return json.dumps(spec | {"autosize": {"type": "fit-x", "contains": "padding"}})


def show_key(entries: Iterable[tuple[Look, str]]) -> None:
    show_html(key_html(entries))


def show_table(rows: Sequence[Sequence[object]]) -> None:
    show_html(table_html(rows))
