"""`simsets mdp`."""

import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import pandas as pd

from simsets_core.checks import InputError
from simsets_core.cli.options import FILE, choice, flag_of, format_option, given, simulation_options
from simsets_core.cli.output import print_paragraphs, print_table, progress_bar
from simsets_core.mdp.policies import Control
from simsets_core.sets.plausible import PlausibleSets
from simsets_core.sets.result import BUDGET, NEAR_OPTIMAL, PLAUSIBLE, ActionSets
from simsets_core.tables import check_destination, write_table
from simsets_core.tables.models import open_model, wording
from simsets_core.tables.models.discounts import DoubtfulDiscount, discount_from
from simsets_core.tables.models.fields import HEADINGS, MissingColumn
from simsets_core.tables.models.labels import indices
from simsets_core.tables.models.policies import open_policies
from simsets_core.tables.models.problem import Problem, SetSettings, with_record
from simsets_core.tables.models.spelling import Misspelling
from simsets_core.text import quoted

SETS, POLICIES, RANGES = "sets", "policies", "ranges"
_DEFAULT = SetSettings()
_MOST_ROWS = 2000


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
    problem, notes = _read(file, options | {"show": show})
    print_paragraphs(*notes, wording.ends(problem), wording.caveat(problem), err=True)
    state = None if options["state"] is None else _state_index(problem, options["state"])
    settings = _settings(problem, options)
    compared = [problem.policy_name(name) for name in options["compare"]] or problem.default_compared
    reading = output == "table"
    about: dict[str, Any] = {}
    if show == SETS:
        problem.check_table_size(state)
        with progress_bar() as progress:
            sets, _ = problem.sets(settings, workers=options["workers"], progress=progress)
        print_paragraphs(wording.too_few(problem, sets), err=True)
        record, about["description"] = problem.record(settings), sets.description
        rows = partial(sets.to_frame, state, allowed_only=True)
        if reading:
            print_paragraphs(sets.description, wording.outline(problem), wording.scope(problem, settings))
            _print_sets(problem, sets, state, every_row=out is None)
    elif show == POLICIES:
        record = problem.record() | {"start": problem.outline.state_labels[state or 0]}
        rows = partial(problem.compare, compared, state or 0)
    else:
        at = problem.first_with_choice if state is None else state
        record = problem.record() | {"state": problem.outline.state_labels[at], "margin": settings.margin}
        record["up_to"], rows = problem.most_willingness, partial(problem.ranges, at, settings.margin)
    if reading:
        _print_prices(problem, show, state, compared, settings.margin)
        click.echo("\n" + ", ".join(f"{name} {_shown(value)}" for name, value in record.items()))
    if out:
        write_table(with_record(rows(), record), out)
        click.echo(f"Wrote {out}.")
    elif not reading:
        print_table(rows() if output == "json" else with_record(rows(), record), output, **about, **record)


def _read(path: Path, options: dict[str, Any]) -> tuple[Problem, list[str]]:
    """The model and its policies, and notes on how their files were read."""
    encoding, meant = options["encoding"], options["meant"]
    discounts = {
        name: _discount(options[name], flag_of(name), meant)
        for name in ("discount", "cost_discount", "qaly_discount")
        if options[name] is not None
    }
    with _reading(path, takes_columns=True):
        file = open_model(
            path, columns=dict(map(_column, options["columns"])), encoding=encoding, meant=meant
        )
    if source := options["rewards"]:
        with _reading(source):
            file = file.with_rewards(source, encoding=encoding)
    if source := options["terminal"]:
        with _reading(source):
            file = file.with_terminal(source, encoding=encoding)
    if options["horizon"] is None and file.horizon is None:
        raise InputError(
            "The file does not tell the horizon. Give --horizon: the number of decisions, or inf."
        )
    with _reading(path, takes_columns=True):
        model = file.model(options["horizon"], **discounts)
    needs_costs = options["willingness"] is not None or options["compare"] or options["show"] != SETS
    if needs_costs and not file.has_costs:
        raise InputError(
            "--willingness, --compare and --show need a table with 'cost' and 'qaly' in place of 'reward'. "
            "Name them with --column cost=HEADING --column qaly=HEADING."
        )
    if file.has_costs and options["willingness"] is None and options["show"] == SETS:
        raise InputError("The model has costs and QALYs. Give --willingness: the most that a QALY may cost.")
    named: dict[str, Control] = {}
    notes = file.notes
    if source := options["policy"]:
        with _reading(source):
            named, about_policies = open_policies(source, model, encoding=encoding)
        notes += [f"Policy: {note}" for note in about_policies]
    problem = Problem(model, options["willingness"], named)
    return replace(problem, against=options["against"] and problem.policy_name(options["against"])), notes


@contextmanager
def _reading(path: Path, *, takes_columns: bool = False) -> Iterator[None]:
    """A refusal names the file, and the option that answers it."""
    try:
        yield
    except InputError as error:
        answer = ""
        if isinstance(error, Misspelling):
            answer = " To keep it, add " + " ".join(
                f"--meant={shlex.quote(label)}" for label in error.labels[:5]
            )
        elif isinstance(error, MissingColumn) and takes_columns:
            answer = f" Use --column {error.field}=HEADING."
        raise InputError(f"{path.name}: {error}{answer}") from None


def _column(text: str) -> tuple[str, str]:
    field, equals, heading = text.partition("=")
    if not equals:
        raise InputError(f"--column {quoted(text)} needs a field and a heading, as in --column state=From.")
    return "_".join(field.lower().replace("-", " ").split()), heading.strip()


def _discount(text: str, flag: str, meant: Collection[str]) -> float:
    try:
        return discount_from(text, meant=text in meant)
    except DoubtfulDiscount as doubt:
        raise InputError(f"{doubt} If so, write {flag} {doubt.rate}; if not, add --meant {text}") from None


def _state_index(problem: Problem, label: str) -> int:
    (index,) = indices([label], problem.outline.state_labels).tolist()
    return index if index >= 0 else problem.outline.state_index(label)


def _settings(problem: Problem, options: dict[str, Any]) -> SetSettings:
    settings = replace(SetSettings(problem.kinds[0]), **given(options, SetSettings))
    kind = settings.kind
    if (kind == BUDGET) != (options["budget"] is not None):
        raise InputError("--kind budget and --budget go together.")
    if kind == NEAR_OPTIMAL and (options["policy"] or options["against"]):
        raise InputError("--kind near-optimal finds its own policy. Leave out --policy and --against.")
    if kind == BUDGET and settings.margin:
        raise InputError("--kind budget has its budget in place of a margin. Leave out --margin.")
    if kind == PLAUSIBLE and (options["batches"] or options["batch_size"] or options["quantile"]):
        raise InputError(
            "Plausible sets simulate nothing. Leave out -B, -K and --quantile, or choose a --kind."
        )
    if options["draws"] is not None and problem.counts is None:
        raise InputError("--draws is for a table of counts or a log. The draws in a table are all used.")
    return settings


def _print_sets(problem: Problem, sets: ActionSets, state: int | None, *, every_row: bool) -> None:
    if every_row:
        rows = sets.summary(state)
        print_table(rows.drop(columns="epoch") if sets.mdp.endless else rows, "table", _MOST_ROWS)
        if len(rows) > _MOST_ROWS:
            click.echo("For all rows, use --out or --format csv; for one state, --state.")
    if isinstance(sets, PlausibleSets):
        at = problem.first_with_choice if state is None else state
        _print_titled(wording.chances_title(problem, at), wording.chances_table(problem, sets, at))


def _print_prices(problem: Problem, show: str, state: int | None, compared: list[str], margin: float) -> None:
    if not problem.has_costs:
        return
    if show != RANGES:
        table = wording.policies_table(problem.compare(compared, state or 0))
        _print_titled(wording.policies_title(problem, state or 0), table)
    if show == RANGES or (show == SETS and problem.counts is None):
        at = problem.first_with_choice if state is None else state
        table = wording.ranges_table(problem.ranges(at, margin), problem.most_willingness)
        _print_titled(wording.ranges_title(problem, at, margin), table)


def _print_titled(title: str, table: pd.DataFrame) -> None:
    click.echo(f"\n{title}")
    print_table(table, "table")


def _shown(value: object) -> object:
    return f"{value:.10g}" if isinstance(value, float) else value
