"""The options that choose a clinical model and its sets, for one patient or a cohort."""

from dataclasses import replace
from typing import Any

import click

from simsets_core.checks import InputError
from simsets_core.cli.options import choice, flag_of, given, simulation_options, together
from simsets_core.hypertension.assumptions import ASSUMPTIONS, DEFAULT_ASSUMPTIONS, read_goal
from simsets_core.hypertension.models import EVIDENCE
from simsets_core.hypertension.settings import DEFAULTS, Settings
from simsets_core.sets.result import BUDGET

model_options = together(
    click.option(
        "--evidence", type=choice(*EVIDENCE), help=f"2017 is the paper's.  [default: {DEFAULTS.evidence}]"
    ),
    click.option(
        "--goal", metavar="SBP/DBP", help="BP should be under this.  [default: 130/80, or 140/90 if frail]"
    ),
    click.option(
        "--prefer",
        metavar="DRUGS",
        help="Drugs to offer in place of the usual ones, as in ramipril,indapamide.",
    ),
    *(
        click.option(
            flag_of(name),
            type=float,
            help=assumption.help
            + (f"  [default: {default:g}]" if (default := getattr(DEFAULT_ASSUMPTIONS, name)) else ""),
        )
        for name, assumption in ASSUMPTIONS.items()
        if name not in ("goal_sbp", "goal_dbp")
    ),
)
settings_options = together(
    simulation_options("the model's"),
    click.option(
        "--margin-days",
        type=float,
        help="The healthy days by which a year's choice may differ and be as good.  [default: 1; 0 for 2017]",
    ),
    click.option(
        "--budget-days", type=float, help=f"For --kind budget.  [default: {DEFAULTS.budget_days:g}]"
    ),
    model_options,
)


def settings_from(options: dict[str, Any], base: Settings = DEFAULTS) -> Settings:
    """`base`, changed by the `settings_options` that were given."""
    assumptions = given(options, DEFAULT_ASSUMPTIONS)
    if options.get("goal") is not None:
        assumptions["goal_sbp"], assumptions["goal_dbp"] = read_goal(options["goal"])
    settings = replace(base, **given(options, Settings), assumptions=replace(base.assumptions, **assumptions))
    if options.get("budget_days") is not None and settings.kind != BUDGET:
        raise InputError("--budget-days needs --kind budget.")
    return settings
