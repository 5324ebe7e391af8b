"""From the files and options of `simsets mdp` to its question."""

import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from simsets_core.checks import InputError
from simsets_core.cli.mdp.answers import SETS, Question
from simsets_core.cli.options import flag_of, given
from simsets_core.mdp.policies import Control
from simsets_core.mdp.uncertain.episodes import UnclearEnding
from simsets_core.sets.result import BUDGET, NEAR_OPTIMAL, PLAUSIBLE
from simsets_core.tables.models import open_model
from simsets_core.tables.models.discounts import DoubtfulDiscount, discount_from
from simsets_core.tables.models.parsing.fields import MissingColumn
from simsets_core.tables.models.parsing.labels import indices
from simsets_core.tables.models.parsing.spelling import Misspelling
from simsets_core.tables.models.policies import open_policies
from simsets_core.tables.models.problem import Problem, SetSettings
from simsets_core.text import quoted


def read_question(path: Path, options: dict[str, Any]) -> tuple[Question, list[str]]:
    """What is asked, and notes on how the files were read."""
    problem, notes = _problem(path, options)
    state = None if options["state"] is None else _state_index(problem, options["state"])
    compared = [problem.policy_name(name) for name in options["compare"]] or problem.default_compared
    return Question(problem, _settings(problem, options), state, compared), notes


def _problem(path: Path, options: dict[str, Any]) -> tuple[Problem, list[str]]:
    encoding, meant = options["encoding"], options["meant"]
    last_step = options["last_step"] and options["last_step"].replace("-", " ")
    discounts = {
        name: _discount(options[name], flag_of(name), meant)
        for name in ("discount", "cost_discount", "qaly_discount")
        if options[name] is not None
    }
    with _reading(path, takes_columns=True):
        file = open_model(
            path,
            columns=dict(map(_column, options["columns"])),
            encoding=encoding,
            meant=meant,
            last_step=last_step,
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
    except UnclearEnding as doubt:
        raise InputError(
            f"{path.name}: {doubt.question} Give --last-step ends or --last-step cut-off, or add a column 'done'."
        ) from None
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
