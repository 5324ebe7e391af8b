"""What `simsets mdp` can show: each as a table for programs, and as a report to read."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import click
import numpy as np
import pandas as pd

from simsets_core.cli.output import print_paragraphs, print_table, progress_bar
from simsets_core.sets.plausible import PlausibleSets
from simsets_core.tables.models import wording
from simsets_core.tables.models.problem import Problem, SetSettings

SETS, POLICIES, RANGES = "sets", "policies", "ranges"
_MOST_ROWS = 2000


class Question(NamedTuple):
    problem: Problem
    settings: SetSettings
    state: int | None
    """None for all states."""
    compared: list[str]
    """The names of the policies to price."""

    @property
    def in_detail(self) -> int:
        """The state for the tables that are about one."""
        return self.problem.first_with_choice if self.state is None else self.state


class Answer(NamedTuple):
    description: str
    rows: Callable[[], pd.DataFrame]
    record: dict[str, Any]
    print_report: Callable[[], None]


def sets_answer(question: Question, workers: int | None, *, every_row: bool) -> Answer:
    """The report lists the sets only with `every_row`, and leaves out the states that have no choice."""
    problem, settings, state, _ = question
    problem.check_table_size(state)
    with progress_bar() as progress:
        sets, _ = problem.sets(settings, workers=workers, progress=progress)
    print_paragraphs(wording.too_few(problem, sets, question.in_detail), err=True)

    def print_report() -> None:
        print_paragraphs(sets.description, wording.outline(problem), wording.scope(problem, settings))
        if every_row:
            rows = sets.brief(state)
            if state is None and problem.has_choice.any():
                rows = rows[np.tile(problem.has_choice, sets.mdp.n_epochs)]
            print_table(rows, "table", _MOST_ROWS)
            if len(rows) > _MOST_ROWS:
                click.echo("For all rows, use --out or --format csv; for one state, --state.")
        if isinstance(sets, PlausibleSets):
            at = question.in_detail
            _print_titled(wording.chances_title(problem, at), wording.chances_table(problem, sets, at))
        if problem.has_costs:
            policies_answer(question).print_report()
        if problem.has_ranges:
            ranges_answer(question).print_report()

    rows = partial(sets.to_frame, state, allowed_only=True)
    return Answer(sets.description, rows, problem.record(settings), print_report)


def policies_answer(question: Question) -> Answer:
    problem, start = question.problem, question.state or 0
    title, rows = wording.policies_title(problem, start), problem.compare(question.compared, start)
    record = problem.record() | {"start": problem.outline.state_labels[start]}
    return Answer(title, lambda: rows, record, lambda: _print_titled(title, wording.policies_table(rows)))


def ranges_answer(question: Question) -> Answer:
    problem, state, margin = question.problem, question.in_detail, question.settings.margin
    title, rows = wording.ranges_title(problem, state, margin), problem.ranges(state, margin)
    most = problem.most_willingness
    record = problem.record() | {
        "state": problem.outline.state_labels[state],
        "margin": margin,
        "up_to": most,
    }
    return Answer(title, lambda: rows, record, lambda: _print_titled(title, wording.ranges_table(rows, most)))


def print_record(record: dict[str, Any]) -> None:
    values = {name: f"{value:.10g}" if isinstance(value, float) else value for name, value in record.items()}
    # A log's caveat has had a line of its own.
    values.pop("caveat", None)
    click.echo()
    print_paragraphs(", ".join(f"{name} {value}" for name, value in values.items()))


def _print_titled(title: str, table: pd.DataFrame) -> None:
    if len(table):
        click.echo(f"\n{title}")
        print_table(table, "table")
