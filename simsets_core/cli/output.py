"""Printing results."""

import json
import math
import shutil
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
import pandas as pd

from simsets_core.checks import Progress
from simsets_core.tables import write_to

_ROWS_AT_ONCE = 2000


def print_paragraphs(*paragraphs: str, err: bool = False) -> None:
    width = min(110, shutil.get_terminal_size().columns)
    for paragraph in filter(None, paragraphs):
        click.echo(textwrap.fill(paragraph, width, subsequent_indent="  ", break_on_hyphens=False), err=err)


def print_table(rows: pd.DataFrame, output: str, most_rows: int | None = None, **about: Any) -> None:
    """`most_rows` shortens the format for reading only. `about` goes into JSON, beside the rows."""
    if output == "table":
        click.echo(rows.to_string(index=False, max_rows=most_rows, float_format="{:.4g}".format))
    elif output == "csv":
        sys.stdout.flush()
        write_to(rows, sys.stdout.buffer, "csv")
        sys.stdout.flush()
    else:
        _print_json(rows, {"format_version": 1, **about})


def _print_json(rows: pd.DataFrame, about: dict[str, Any]) -> None:
    """A piece at a time: as Python objects, a table takes many times its own memory."""
    click.echo(json.dumps(about, allow_nan=False).removesuffix("}") + ', "rows": [', nl=False)
    names = list(rows.columns)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        columns = [_json_cells(column) for _, column in rows.iloc[start : start + _ROWS_AT_ONCE].items()]
        records = [dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True)]
        click.echo((", " if start else "") + json.dumps(records, allow_nan=False)[1:-1], nl=False)
    click.echo("]}")


def _json_cells(column: pd.Series) -> list[Any]:
    """Strict JSON: a missing number is null, and an infinite one the text "inf" or "-inf"."""
    cells = column.astype(object).where(column.notna(), None).tolist()
    return [str(cell) if isinstance(cell, float) and math.isinf(cell) else cell for cell in cells]


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yields a function to call with the fraction done. The bar shows on a terminal only, and not for quick work."""
    from tqdm import tqdm  # only long commands need it

    with tqdm(
        total=1, bar_format="{l_bar}{bar}| {remaining} left", delay=0.5, leave=False, disable=None
    ) as bar:
        yield lambda done: bar.update(done - bar.n)
