"""Drawing charts quickly, and their keys and data."""

import json
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from html import escape
from typing import Any, Literal

import pandas as pd
import streamlit as st

from simsets_core.charts.theme import AnyChart, Look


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
    drawn: Any = st.vega_lite_chart(table, spec, width="stretch", key=key, alt=alt, on_select=on_select)  # type: ignore[arg-type]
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
    """A legend that wraps on a narrow screen, as a chart's own cannot."""
    items = "".join(
        f'<span><b style="background:{look.fill};color:{look.ink}">{look.sign}</b>{escape(words)}</span>'
        for look, words in entries
    )
    st.html(f'<div class="key">{items}</div>')


def show_table(rows: Sequence[Sequence[object]]) -> None:
    """A small table of text, the first row its header. It draws far sooner than st.dataframe."""
    head, *body = ([escape(str(cell)) for cell in row] for row in rows)
    lines = "".join(
        f'<tr><th scope="row">{first}</th><td>{"</td><td>".join(rest)}</td></tr>' for first, *rest in body
    )
    st.html(
        f'<div class="table"><table><thead><tr><th>{"</th><th>".join(head)}</th></tr></thead>{lines}</table></div>'
    )
