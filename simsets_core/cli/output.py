"""Printing results."""

import json
import shutil
import textwrap
from typing import Any

import click
import pandas as pd


def print_paragraphs(*paragraphs: str) -> None:
    width = min(110, shutil.get_terminal_size().columns)
    for paragraph in filter(None, paragraphs):
        click.echo(textwrap.fill(paragraph, width, subsequent_indent="  ", break_on_hyphens=False))


def print_json(rows: pd.DataFrame, **about: Any) -> None:
    """Strict JSON: a missing number is null, and an infinite one the text "inf"."""
    cells = rows.astype(object).where(rows.notna(), None).replace({float("inf"): "inf"})
    click.echo(json.dumps({"format_version": 1, **about, "rows": cells.to_dict("records")}, allow_nan=False))
