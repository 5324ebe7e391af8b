"""Printing results."""

import json
import shutil
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click
import pandas as pd

from simsets_core.tables import table_bytes


def print_paragraphs(*paragraphs: str, err: bool = False) -> None:
    width = min(110, shutil.get_terminal_size().columns)
    for paragraph in filter(None, paragraphs):
        click.echo(textwrap.fill(paragraph, width, subsequent_indent="  ", break_on_hyphens=False), err=err)


def print_table(rows: pd.DataFrame, output: str, most_rows: int | None = None, **about: Any) -> None:
    """`most_rows` shortens the format for reading only. `about` goes into JSON, beside the rows."""
    if output == "table":
        click.echo(rows.to_string(index=False, max_rows=most_rows, float_format="{:.4g}".format))
    elif output == "csv":
        click.echo(table_bytes(rows), nl=False)
    else:
        # Strict JSON: a missing number is null, and an infinite one the text "inf".
        cells = rows.astype(object).where(rows.notna(), None).replace({float("inf"): "inf"})
        click.echo(
            json.dumps({"format_version": 1, **about, "rows": cells.to_dict("records")}, allow_nan=False)
        )


@contextmanager
def progress_bar() -> Iterator[Callable[[float], object]]:
    """Yields a function to call with the fraction done. The bar shows on a terminal only, and not for quick work."""
    from tqdm import tqdm  # only long commands need it

    with tqdm(
        total=1, bar_format="{l_bar}{bar}| {remaining} left", delay=0.5, leave=False, disable=None
    ) as bar:
        yield lambda done: bar.update(done - bar.n)
