"""`simsets sets`."""

from typing import Any

import click
import pandas as pd

from simsets_core.cli.options import choice, format_option
from simsets_core.cli.output import print_paragraphs, print_table
from simsets_core.cli.patient import patient_options, read_plan, request_from
from simsets_core.cli.settings import settings_options
from simsets_core.hypertension.analysis import PatientSets, find_sets
from simsets_core.hypertension.models.model import Change
from simsets_core.hypertension.plans.review import PlanReview, review_plan
from simsets_core.hypertension.report import advice, patient, plan, sets
from simsets_core.hypertension.robustness import robustness, scenarios


@click.command("sets")
@patient_options
@settings_options
@click.option(
    "--plan",
    "plan_text",
    metavar="REGIMENS",
    help="Also price a plan: one regimen for all years, or ten, as in 'losartan 50 x3; losartan 50 + amlodipine 5 x7'. "
    "STANDARD,HALF pairs count unnamed drugs.",
)
@click.option(
    "--with",
    "changes",
    multiple=True,
    type=choice(*(change.value for change in Change)),
    help="Add this to the plan, or to the guideline's.",
)
@click.option(
    "--robustness",
    "robust",
    is_flag=True,
    help="Also count the scenarios in which each regimen is in the set.",
)
@format_option
def command(
    plan_text: str | None, changes: tuple[str, ...], robust: bool, output: str, **options: Any
) -> None:
    """One patient's next step, and sets for the next ten years."""
    request = request_from(options)
    written = request.plan if plan_text is None else read_plan(plan_text)
    result = find_sets(request.patient, request.settings)
    model, review, notices = result.model, None, [request.notice, *patient.how_read(result.model)]
    # A case's changes that a further option has made moot, such as --no-smoker, are dropped.
    wanted = changes or [change for change in request.changes if change in model.changes_offered]
    if written is not None or wanted:
        review = review_plan(result, result.guideline if written is None else written, wanted)
        if any(isinstance(regimen, tuple) for regimen in written or ()):
            notices.append(plan.assumed_for_plan(review))
    table = result.to_frame(with_settings=output == "csv")
    if review:
        # The plan's regimen need not be one of the table's.
        planned = [review.model.names[review.plan[year - 1]] for year in table["year"]]
        table["plan"], table["plan_regimen"] = table["regimen"] == planned, planned
    if robust:
        table["scenarios"] = robustness(result)["scenarios"]
    safety = [line.text for line in advice.safety_lines(model)]
    if output != "table":
        print_paragraphs(*safety, *notices, patient.scored_at_limits(model), err=True)
        about: dict[str, Any] = {
            "settings": result.provenance(),
            "safety": safety,
            "answer": sets.answer(result),
        }
        if review:
            about["plan"] = {"regimens": plan.describe_review(review), "effect": plan.plan_effect(review)}
        print_table(table, output, **about)
        return
    print_paragraphs(*safety, f"{patient.headline(model)}.", patient.risk(model), *notices)
    _print_sets(result)
    if review:
        _print_plan(review)
    if robust:
        counts = table.pivot(index="regimen", columns="year", values="scenarios")
        order = [model.names[action] for action in model.by_strength]
        click.echo(
            f"Scenarios, of {len(scenarios(model))}, in which each regimen is in the set:\n{counts.loc[order]}\n"
        )
    print_paragraphs(patient.model_limits(model), sets.how_to_repeat(result), patient.DISCLAIMER)


def _print_sets(result: PatientSets) -> None:
    print_paragraphs(
        patient.changed_assumptions(result.model),
        *(f"{heading}: {words}" for heading, words in sets.answer(result).items()),
        *(f"{tile.label}: {tile.value} ({tile.detail})." for tile in advice.tiles(result)[1:-1]),
    )
    click.echo(f"\n{result!r}\n")
    print_paragraphs(
        sets.kind_explained(result.settings),
        sets.resolution(result),
        sets.years_without_choice(result.model),
        sets.how_to_read(result.settings),
        sets.range_of_plans(result),
    )
    click.echo()


def _print_plan(review: PlanReview) -> None:
    print_paragraphs(
        f"Your plan: {plan.describe_review(review)}.", plan.plan_effect(review), *plan.plan_cautions(review)
    )
    for rows in filter(None, (plan.comparison_rows(review), plan.option_rows(review))):
        table = pd.DataFrame(rows[1:], columns=rows[0]).set_index(rows[0][0])
        click.echo(f"\n{table.rename_axis(index=None, columns=rows[0][0]).to_string()}")
    click.echo()
