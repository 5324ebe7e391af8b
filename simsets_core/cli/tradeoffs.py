"""`simsets tradeoffs`."""

from typing import Any

import click

from simsets_core.cli.options import choice, format_option, model_options
from simsets_core.cli.output import print_paragraphs, print_table
from simsets_core.cli.patient import patient_options, request_from
from simsets_core.hypertension import wording
from simsets_core.hypertension.model import build_model
from simsets_core.hypertension.plans import describe
from simsets_core.hypertension.tradeoffs import (
    BURDENS,
    DAILY_UNITS,
    DEFAULT_MEASURE,
    guideline_verdict,
    plan_front,
)


@click.command("tradeoffs")
@patient_options
@model_options
@click.option(
    "--measure",
    type=choice(*BURDENS),
    default=DEFAULT_MEASURE,
    show_default=True,
    help="What counts as medication.",
)
@click.option("--all-regimens", is_flag=True, help="Include regimens that are not allowed.")
@click.option(
    "--show", type=choice("front", "preferences", "undominated"), default="front", show_default=True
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
    """One patient's exact trade-off between healthy life and medication."""
    patient, settings, _ = request_from(options)
    model = build_model(patient, settings.evidence, settings.assumptions)
    front = plan_front(model, measure, allowed_only=not all_regimens)
    tables = {
        "front": front.to_frame,
        "preferences": front.preferences,
        "undominated": lambda: front.undominated(days=matters_days, burden=matters_burden),
    }
    table, dislike_days = tables[show](), settings.assumptions.dislike_days
    print_paragraphs(
        wording.urgent_care(patient.sbp, patient.dbp), wording.scored_at_limits(model), err=output != "table"
    )
    if output == "table":
        best = describe(front.plans[front.preferred(dislike_days)])
        print_paragraphs(
            f"{wording.headline(model)}.",
            guideline_verdict(front),
            f"Highest in this model for someone who would give up {dislike_days:.3g} healthy days to avoid "
            f"{DAILY_UNITS[measure]} a day for ten years: {best}.",
            wording.MODEL_BIAS,
            wording.DISCLAIMER,
        )
    print_table(table, output, most_rows=20 if show == "front" else None)
