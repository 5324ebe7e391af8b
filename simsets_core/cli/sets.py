"""`simsets sets`."""

from typing import Any

import click
import pandas as pd

from simsets_core.cli.options import format_option, settings_options
from simsets_core.cli.output import print_paragraphs, print_table
from simsets_core.cli.patient import doses, patient_options, request_from
from simsets_core.hypertension import wording
from simsets_core.hypertension.analysis import PatientSets, find_sets
from simsets_core.hypertension.note import plan_cautions, plan_effect
from simsets_core.hypertension.plans import Plan, describe, plan_of, review_plan
from simsets_core.hypertension.robustness import SCENARIOS, robustness


@click.command("sets")
@patient_options
@settings_options
@click.option(
    "--plan", metavar="'S,H ...'", help="Also price a plan: one STANDARD,HALF pair for all years, or ten."
)
@click.option(
    "--robustness",
    "robust",
    is_flag=True,
    help="Also count the scenarios in which each regimen is in the set.",
)
@format_option
def command(plan: str | None, robust: bool, output: str, **options: Any) -> None:
    """One patient's sets for the next ten years."""
    request = request_from(options)
    actions = plan_of([doses(pair) for pair in plan.split()]) if plan is not None else request.plan
    result = find_sets(request.patient, request.settings)
    table = result.to_frame(with_settings=output == "csv")
    if actions is not None:
        table["plan"] = table.index % (len(table) // len(actions)) == actions[table["year"] - 1]
    if robust:
        table["scenarios"] = robustness(result)["scenarios"]
    urgent = wording.urgent_care(request.patient.sbp, request.patient.dbp)
    if output == "table":
        print_paragraphs(urgent)
        _print_answer(result, actions)
        if robust:
            counts = table.pivot(index="regimen", columns="year", values="scenarios")
            order = table["regimen"].iloc[result.model.evidence.by_strength]
            click.echo(
                f"\nScenarios, of {len(SCENARIOS)}, in which each regimen is in the set:\n{counts.loc[order]}"
            )
        return
    print_paragraphs(urgent, wording.scored_at_limits(result.model), err=True)
    print_table(table, output, settings=result.provenance(), answer=wording.answer(result))


def _print_answer(result: PatientSets, plan: Plan | None) -> None:
    model = result.model
    print_paragraphs(
        f"{wording.headline(model)}.",
        wording.risk(model),
        wording.changed_assumptions(model),
        *(f"{heading}: {words}" for heading, words in wording.answer(result).items()),
    )
    click.echo(f"\n{result!r}\n")
    print_paragraphs(
        wording.kind_explained(result.settings),
        wording.years_without_choice(model),
    )
    head, *rows = wording.range_of_plans(result)
    click.echo(f"\n{head[0]}:\n{pd.DataFrame(rows, columns=['', *head[1:]]).to_string(index=False)}\n")
    if plan is not None:
        review = review_plan(result, plan)
        print_paragraphs(f"Your plan: {describe(plan)}.", plan_effect(review), *plan_cautions(review))
        click.echo()
    print_paragraphs(
        wording.scored_at_limits(model),
        wording.how_to_read(result.settings),
        wording.MODEL_BIAS,
        wording.how_to_repeat(result),
        wording.DISCLAIMER,
    )
