"""`simsets mdp`."""

from pathlib import Path
from typing import Any

import click

from simsets_core.cli.mdp.answers import (
    POLICIES,
    RANGES,
    SETS,
    policies_answer,
    print_record,
    ranges_answer,
    sets_answer,
)
from simsets_core.cli.mdp.reading import read_question
from simsets_core.cli.options import FILE, choice, format_option, simulation_options
from simsets_core.cli.output import print_paragraphs, print_table
from simsets_core.tables import check_destination, write_table
from simsets_core.tables.models import wording
from simsets_core.tables.models.parsing.fields import HEADINGS
from simsets_core.tables.models.problem import SetSettings, with_record

_DEFAULT = SetSettings()


@click.command("mdp", epilog=f"Fields for --column: {', '.join(HEADINGS)}.")
@click.argument("file", type=FILE)
@click.option(
    "--horizon", type=float, help="The number of epochs, or inf for none; unless the file tells it."
)
@click.option("--discount", help="A factor such as 0.97, or a rate such as 3%.  [default: 1, or the file's]")
@click.option(
    "--policy", type=FILE, help="A table of state and action; optionally probability, epoch and policy."
)
@click.option(
    "--against",
    metavar="NAME",
    help="Compare with this policy of the table, or with always taking this action.  "
    "[default: the table's first; else the optimal policy, or the behaviour in counts or a log]",
)
@click.option("--state", help="Show only the state with this label.")
@simulation_options(f"{_DEFAULT.batch_size:,}")
@click.option(
    "--margin", type=float, help="Differences up to this, in units of reward, do not matter.  [default: 0]"
)
@click.option("--budget", type=float, help="The loss allowed by --kind budget, in units of reward.")
@click.option(
    "--draws", type=int, help=f"Models to draw from counts or a log.  [default: {_DEFAULT.draws:,}]"
)
@click.option(
    "--rewards", type=FILE, help="A table of rewards by state, action or epoch, added to the model's."
)
@click.option("--terminal", type=FILE, help="A table of each state's reward after the last epoch.")
@click.option("--willingness", type=float, help="To pay for a QALY, for a table with cost and qaly.")
@click.option("--cost-discount", help="[default: --discount]")
@click.option("--qaly-discount", help="[default: --discount]")
@click.option(
    "--compare", multiple=True, metavar="NAME", help="A policy to price, as for --against. Repeat it."
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=HEADING",
    help="Read a field from this column; with nothing after =, from none.",
)
@click.option(
    "--meant", multiple=True, metavar="TEXT", help="A label or a discount that was questioned, and is right."
)
@click.option(
    "--last-step",
    type=choice("ends", "cut-off"),
    help="In a log, whether an action with no next state ends the episode, or the record was cut off there.",
)
@click.option("--encoding", help="Of text files that are not UTF-8, such as cp1250.")
@click.option("--workers", type=int, help="[default: all cores, for a large model]")
@click.option(
    "--show",
    type=choice(SETS, POLICIES, RANGES),
    default=SETS,
    show_default=True,
    help="With costs, also the policies' incremental ratios, or each action's range of willingness.",
)
@format_option
@click.option(
    "--out", type=click.Path(path_type=Path), help="Write the table to this .csv, .xlsx or .parquet file."
)
def command(file: Path, show: str, output: str, out: Path | None, **options: Any) -> None:
    """Sets for your own model: a table of transitions, draws, counts or logged steps; or an .npz file.

    Draws, counts and logs give plausible sets by default.
    """
    for source in (file, options["policy"], options["rewards"], options["terminal"]):
        if out and source:
            check_destination(out, source=source)
    question, notes = read_question(file, options | {"show": show})
    print_paragraphs(*notes, wording.ends(question.problem), wording.caveat(question.problem), err=True)
    if show == SETS:
        answer = sets_answer(question, options["workers"], every_row=out is None)
    else:
        answer = policies_answer(question) if show == POLICIES else ranges_answer(question)
    if output == "table":
        answer.print_report()
        print_record(answer.record)
    if out:
        write_table(with_record(answer.rows(), answer.record), out)
        click.echo(f"Wrote {out}.")
    elif output == "json":
        print_table(answer.rows(), output, description=answer.description, **answer.record)
    elif output == "csv":
        print_table(with_record(answer.rows(), answer.record), output)
