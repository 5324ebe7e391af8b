"""`simsets trial`."""

import shlex
from pathlib import Path
from typing import Any

import click
import pandas as pd

from simsets_core.checks import InputError
from simsets_core.cli.options import FILE, choice, format_option
from simsets_core.cli.output import print_paragraphs, print_table, progress_bar
from simsets_core.multiobjective import wording
from simsets_core.multiobjective.fitting.fitted_q import fit_trial
from simsets_core.multiobjective.fitting.result import TrialResult
from simsets_core.multiobjective.trials.mapping import (
    DEFAULT_ALPHA,
    DEFAULT_BUDGET,
    TRIAL_RULES,
    Responders,
    TrialMapping,
    read_mapping,
)
from simsets_core.multiobjective.trials.reading import Trial, read_trial
from simsets_core.multiobjective.trials.responders import UnclearRespondersError
from simsets_core.multiobjective.trials.synthetic import SYNTHETIC_MAPPING, SYNTHETIC_NOTE, synthetic_trial
from simsets_core.tables import atomic_file, check_destination, write_table
from simsets_core.text import quoted

_TABLES = {
    "sets": TrialResult.to_frame,
    "weightings": TrialResult.weightings,
    "coefficients": TrialResult.coefficients,
    "dropped": lambda result: result.trial.dropped,
}
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("trial")
@click.argument("file", type=FILE, required=False)
@click.option("--mapping", type=FILE, help="Which columns are what.  [default: FILE's name with .json]")
@click.option("--rule", type=choice(*TRIAL_RULES), help="How actions are screened.  [default: the mapping's]")
@click.option(
    "--alpha",
    metavar="LEVEL|none",
    help="An action is out only with confidence 1 − LEVEL; none is the published screening.  "
    f"[default: the mapping's, or {DEFAULT_ALPHA}]",
)
@click.option(
    "--responders",
    metavar="COLUMN=VALUE|none",
    help="Those who were not randomised at stage 2.  [default: the mapping's]",
)
@click.option(
    "--patient",
    multiple=True,
    metavar="COLUMN=VALUE",
    help="Give the sets of a new patient instead; once for each term.",
)
@click.option("--patients", type=FILE, help="Give the sets of the new patients in this table instead.")
@click.option(
    "--budget",
    type=int,
    help=f"The most policies to list for an arm.  [default: the mapping's, or {DEFAULT_BUDGET:,}]",
)
@click.option("--seed", default=0, show_default=True, help="For the policies sampled past the budget.")
@click.option("--sheet", help="The sheet of a workbook.")
@click.option("--encoding", help="Of a text file, such as cp1250.  [default: UTF-8, or else Windows-1252]")
@click.option("--show", type=choice(*_TABLES), help="The table to print or write.  [default: sets]")
@click.option("--out", type=_NEW_FILE, help="Write the table to this .csv, .xlsx or .parquet file.")
@click.option(
    "--write-example", type=_NEW_FILE, help="Write a synthetic trial here, and its mapping beside it."
)
@format_option
def command(
    file: Path | None,
    show: str | None,
    out: Path | None,
    write_example: Path | None,
    output: str,
    **options: Any,
) -> None:
    """Sets from one or more outcomes, for a sequentially randomised trial with one row a patient."""
    if write_example and not file:
        _write_example(write_example)
        return
    if write_example or not file:
        raise InputError("Give either a trial's FILE, or --write-example trial.csv to get one to try.")
    if options["patient"] and options["patients"]:
        raise InputError("Give --patient or --patients, not both.")
    new = options["patients"] or dict(_pair("--patient", text) for text in options["patient"])
    if new and show not in (None, "sets"):
        raise InputError(f"--show {show} is for the trial's own patients. Leave it out, or the new patients.")
    if out:
        for source in (file, options["patients"]):
            check_destination(out, source=source)
    alpha = _alpha(options["alpha"])
    trial = _read(file, options)
    with progress_bar() as progress:
        result = fit_trial(
            trial,
            options["rule"],
            alpha=alpha,
            budget=options["budget"],
            rng=options["seed"],
            progress=progress,
        )
    table = result.sets_for(new) if new else _TABLES[show or "sets"](result)
    # A file says what made it. JSON does so once, at its head.
    saved = table.assign(**result.settings()) if show in (None, "sets", "coefficients") else table
    if out:
        write_table(saved, out)
    if output != "table":
        click.echo(
            " ".join([wording.patients(trial), *trial.notes, *trial.doubts, wording.exactness(result)]),
            err=True,
        )
        counts = {"patients": len(trial), "dropped": len(trial.dropped)}
        print_table(
            saved if output == "csv" else table, output, **result.settings(), exact=result.exact, **counts
        )
        return
    print_paragraphs(wording.patients(trial), *trial.notes, *trial.doubts, wording.screening(result))
    if not new:
        _print_summary(result)
    if out:
        click.echo(f"Wrote {out}.")
    elif show or new:
        click.echo()
        print_table(wording.for_reading(table, trial) if new else table, output)
    else:
        click.echo("For each patient's set, add --out sets.csv.")


def _pair(option: str, text: str) -> tuple[str, str]:
    column, found, value = text.partition("=")
    if not found:
        raise InputError(f"{option} cannot use {quoted(text)}. Write it as COLUMN=VALUE.")
    return column.strip(), value.strip()


def _alpha(text: str | None) -> Any:
    if text is None:
        return "mapping"
    try:
        return None if text.lower() == "none" else float(text)
    except ValueError:
        raise InputError(f"--alpha must be a number such as 0.05, or none, not {quoted(text)}.") from None


def _read(file: Path, options: dict[str, Any]) -> Trial:
    path = options["mapping"] or file.with_suffix(".json")
    if not path.is_file():
        raise InputError(
            f"{quoted(file.name)} needs a mapping of its columns: give --mapping, "
            f"or put {quoted(path.name)} beside it."
            "\nThe dashboard's Trial page saves one, and --write-example trial.csv shows the form."
        )
    mapping = _with_responders(read_mapping(path), options["responders"])
    try:
        return read_trial(file, mapping, sheet=options["sheet"], encoding=options["encoding"])
    except UnclearRespondersError as error:
        if error.stage > 1:
            raise
        answer = shlex.quote(f"{error.suggestion.column}={error.suggestion.values[0]}")
        raise InputError(
            f"{error.question}\nIf so, add --responders {answer}; if not, --responders none."
        ) from None


def _with_responders(mapping: TrialMapping, text: str | None) -> TrialMapping:
    if text is None:
        return mapping
    if len(mapping.stages) == 1:
        raise InputError("--responders is for a second stage, and the mapping has only one.")
    if text.lower() == "none":
        return mapping.with_responders(1, False)
    column, value = _pair("--responders", text)
    return mapping.with_responders(1, Responders(column=column, values=(value,)))


def _print_summary(result: TrialResult) -> None:
    header, *rows = wording.policy_rows(result)
    if rows:
        click.echo("\n" + pd.DataFrame(rows, columns=header).to_string(index=False))
    click.echo(f"\nPatients, by each action's verdict:\n{result!r}\n")
    print_paragraphs(wording.exactness(result))


def _write_example(path: Path) -> None:
    check_destination(path)
    mapping = path.with_suffix(".json")
    for taken in filter(Path.exists, (path, mapping)):
        raise InputError(f"{quoted(taken.name)} exists, and may be your own trial's. Choose another name.")
    write_table(synthetic_trial(), path)
    with atomic_file(mapping) as file:
        file.write(SYNTHETIC_MAPPING.to_json().encode())
    click.echo(f"Wrote {path} and {mapping}, a synthetic trial of CATIE's shape. {SYNTHETIC_NOTE}")
