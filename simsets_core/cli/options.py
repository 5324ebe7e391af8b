"""Options that several commands share. One that is not given is None, so that a case file can fill it."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import click

from simsets_core.sets.comparisons import DEFAULT_ALPHA
from simsets_core.sets.kinds import KINDS
from simsets_core.sets.quantiles import QUANTILES
from simsets_core.sets.result import SIMILAR
from simsets_core.sets.simulation import DEFAULT_BATCHES

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def choice(*values: str) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


def flag_of(field: str) -> str:
    return f"--{field.replace('_', '-')}"


def given(options: dict[str, Any], of: Any) -> dict[str, Any]:
    """The options that were given and are fields of the dataclass `of`."""
    return {field.name: options[field.name] for field in fields(of) if options.get(field.name) is not None}


def simulation_options(default_size: str) -> Callable[[Command], Command]:
    return together(
        click.option(
            "--kind",
            type=choice(*KINDS),
            help=f"The kind of set.  [default: {SIMILAR}]",
        ),
        click.option("--alpha", type=float, help=f"Significance level.  [default: {DEFAULT_ALPHA}]"),
        click.option("-B", "--batches", type=int, help=f"Number of batches.  [default: {DEFAULT_BATCHES}]"),
        click.option("-K", "--batch-size", type=float, help=f"Draws in a batch.  [default: {default_size}]"),
        click.option("--seed", type=int, help="[default: 0]"),
        click.option("--quantile", type=choice(*QUANTILES), help="[default: calibrated]"),
    )


format_option = click.option(
    "--format", "output", type=choice("table", "csv", "json"), default="table", show_default=True
)
