"""Options that several commands share. One that is not given is None, so that a case file can fill it."""

from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

import click

from simsets_core.checks import InputError
from simsets_core.hypertension.assumptions import ASSUMPTIONS, DEFAULT_ASSUMPTIONS
from simsets_core.hypertension.evidence import EVIDENCE
from simsets_core.hypertension.settings import DEFAULTS, Settings
from simsets_core.sets.kinds import KINDS
from simsets_core.sets.quantiles import QUANTILES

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
        click.option("--kind", type=choice(*KINDS), help=f"The kind of set.  [default: {DEFAULTS.kind}]"),
        click.option("--alpha", type=float, help=f"Significance level.  [default: {DEFAULTS.alpha}]"),
        click.option("-B", "--batches", type=int, help=f"Number of batches.  [default: {DEFAULTS.batches}]"),
        click.option("-K", "--batch-size", type=float, help=f"Draws in a batch.  [default: {default_size}]"),
        click.option("--seed", type=int, help=f"[default: {DEFAULTS.seed}]"),
        click.option("--quantile", type=choice(*QUANTILES), help=f"[default: {DEFAULTS.quantile}]"),
    )


format_option = click.option(
    "--format", "output", type=choice("table", "csv", "json"), default="table", show_default=True
)

model_options = together(
    click.option("--evidence", type=choice(*EVIDENCE), help=f"[default: {DEFAULTS.evidence}]"),
    *(
        click.option(
            flag_of(name),
            type=float,
            help=assumption.help
            + (f"  [default: {default:g}]" if (default := getattr(DEFAULT_ASSUMPTIONS, name)) else ""),
        )
        for name, assumption in ASSUMPTIONS.items()
    ),
)
settings_options = together(
    simulation_options("the paper's"),
    click.option(
        "--budget-days", type=float, help=f"For --kind budget.  [default: {DEFAULTS.budget_days:g}]"
    ),
    model_options,
)


def settings_from(options: dict[str, Any], base: Settings = DEFAULTS) -> Settings:
    """`base`, changed by the `settings_options` that were given."""
    settings = replace(
        base,
        **given(options, Settings),
        assumptions=replace(base.assumptions, **given(options, DEFAULT_ASSUMPTIONS)),
    )
    if options.get("budget_days") is not None and settings.kind != "budget":
        raise InputError("--budget-days needs --kind budget.")
    return settings
