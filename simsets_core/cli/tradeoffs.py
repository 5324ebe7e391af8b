"""`simsets tradeoffs`."""

from typing import Any

import click

from simsets_core.cli.options import choice, format_option
from simsets_core.cli.output import print_paragraphs, print_table
from simsets_core.cli.patient import patient_options, request_from
from simsets_core.cli.settings import model_options
from simsets_core.hypertension.models import build_model
from simsets_core.hypertension.plans.fronts import DEFAULT_MEASURE, MEASURES, harm_front, plan_front
from simsets_core.hypertension.report import patient
from simsets_core.hypertension.report.advice import safety_lines
from simsets_core.hypertension.report.fronts import DAILY_UNITS, guideline_verdict, point_effect
from simsets_core.hypertension.report.plan import describe


@click.command("tradeoffs")
@patient_options
@model_options
@click.option(
    "--measure",
    type=choice(*MEASURES),
    default=DEFAULT_MEASURE,
    show_default=True,
    help="What counts as medication.",
)
@click.option("--all-regimens", is_flag=True, help="Include regimens that are not allowed.")
@click.option(
    "--show",
    type=choice("front", "harms", "preferences", "undominated"),
    default="front",
    show_default=True,
    help="`harms` is the front of events against serious harms.",
)
@click.option(
    "--matters-days", type=float, default=0, help="The smallest difference in healthy days that matters."
)
@click.option("--matters-burden", type=float, default=0, help="The same in dose-years or drug-years.")
@format_option
def command(
    measure: str,
    all_regimens: bool,
    show: str,
    matters_days: float,
    matters_burden: float,
    output: str,
    **options: Any,
) -> None:
    """One patient's exact trade-offs: healthy life against medication, and events against harms."""
    request = request_from(options)
    model = build_model(request.patient, request.settings.evidence, request.settings.assumptions)
    front = plan_front(model, measure, allowed_only=not all_regimens)
    shown = harm_front(model, allowed_only=not all_regimens) if show == "harms" else front
    tables = {
        "front": shown.to_frame,
        "harms": shown.to_frame,
        "preferences": front.preferences,
        "undominated": lambda: front.undominated(days=matters_days, burden=matters_burden),
    }
    table, dislike_days = tables[show](), model.assumptions.dislike_days
    notices = [request.notice, *patient.how_read(model), patient.scored_at_limits(model)]
    print_paragraphs(*(line.text for line in safety_lines(model)), *notices, err=output != "table")
    if output == "table":
        best = front.plans[front.preferred(dislike_days)]
        print_paragraphs(
            f"{patient.headline(model)}.",
            guideline_verdict(front),
            f"Highest in this model for someone who would give up {dislike_days:.3g} healthy days to avoid "
            f"{DAILY_UNITS[measure]} a day for ten years: {describe(model, best)}.",
            point_effect(model, best),
            patient.model_limits(model),
            patient.DISCLAIMER,
        )
        if show in ("front", "harms"):
            # Ten columns of names would not fit a terminal.
            table = table.iloc[:, :2].join(table[["year_1", table.columns[-1]]])
    else:
        matters = {"matters_days": matters_days, "matters_burden": matters_burden}
        table = shown.with_settings(table, **(matters if show == "undominated" else {}))
    print_table(table, output, most_rows=20 if show in ("front", "harms") else None)
