"""`simsets trial`."""

from pathlib import Path

import click
import pandas as pd

from simsets_core.checks import InputError
from simsets_core.cli.options import FILE, choice, format_option
from simsets_core.cli.output import print_paragraphs, print_table, progress_bar
from simsets_core.multiobjective import trial_wording as wording
from simsets_core.multiobjective.fitted_q import DEFAULT_BUDGET, fit_trial
from simsets_core.multiobjective.mapping import TRIAL_RULES
from simsets_core.multiobjective.result import TrialResult
from simsets_core.multiobjective.synthetic import SYNTHETIC_MAPPING, SYNTHETIC_NOTE, synthetic_trial
from simsets_core.multiobjective.trial import read_trial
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
    "--budget", default=DEFAULT_BUDGET, show_default=True, help="The most policies to list for an arm."
)
@click.option("--seed", default=0, show_default=True, help="For the policies sampled past the budget.")
@click.option("--sheet", help="The sheet of a workbook.")
@click.option("--show", type=choice(*_TABLES), help="The table to print or write.  [default: sets]")
@click.option("--out", type=_NEW_FILE, help="Write the table to this .csv, .xlsx or .parquet file.")
@click.option(
    "--write-example", type=_NEW_FILE, help="Write a synthetic trial here, and its mapping beside it."
)
@format_option
def command(
    file: Path | None,
    mapping: Path | None,
    rule: str | None,
    budget: int,
    seed: int,
    sheet: str | None,
    show: str | None,
    out: Path | None,
    write_example: Path | None,
    output: str,
) -> None:
    """Sets from several outcomes, for a sequentially randomised trial with one row a patient."""
    if write_example and not file:
        _write_example(write_example)
        return
    if write_example or not file:
        raise InputError("Give either a trial's FILE, or --write-example trial.csv to get one to try.")
    mapping = mapping or file.with_suffix(".json")
    if not mapping.is_file():
        raise InputError(
            f"{quoted(file.name)} needs a mapping of its columns: give --mapping, "
            f"or put {quoted(mapping.name)} beside it."
            "\nThe dashboard's Trial page saves one, and --write-example trial.csv shows the form."
        )
    if out:
        check_destination(out, source=file)
    trial = read_trial(file, mapping, sheet=sheet)
    with progress_bar() as progress:
        result = fit_trial(trial, rule, budget=budget, rng=seed, progress=progress)
    table = _TABLES[show or "sets"](result)
    if out:
        write_table(table, out)
    if output == "table":
        _print_summary(result)
        if out:
            click.echo(f"Wrote {out}.")
        elif show:
            click.echo()
            print_table(table, output)
        else:
            click.echo("For each patient's set, add --out sets.csv.")
        return
    click.echo(" ".join([wording.patients(trial), *trial.notes, wording.exactness(result)]), err=True)
    print_table(
        table, output, rule=result.rule, exact=result.exact, patients=len(trial), dropped=len(trial.dropped)
    )


def _print_summary(result: TrialResult) -> None:
    screening = f"{wording.RULE_TITLES[result.rule]} screening. {wording.RULES_EXPLAINED[result.rule]}"
    print_paragraphs(wording.patients(result.trial), *result.trial.notes, screening)
    header, *rows = wording.policy_rows(result)
    if rows:
        click.echo("\n" + pd.DataFrame(rows, columns=header).to_string(index=False))
    click.echo(f"\nPatients, by each action's verdict:\n{result!r}\n")
    print_paragraphs(wording.exactness(result), wording.NO_SAMPLING_ERROR)


def _write_example(path: Path) -> None:
    check_destination(path)
    mapping = path.with_suffix(".json")
    for taken in filter(Path.exists, (path, mapping)):
        raise InputError(f"{quoted(taken.name)} exists, and may be your own trial's. Choose another name.")
    write_table(synthetic_trial(), path)
    with atomic_file(mapping) as file:
        file.write(SYNTHETIC_MAPPING.to_json().encode())
    click.echo(f"Wrote {path} and {mapping}, a synthetic trial of CATIE's shape. {SYNTHETIC_NOTE}")
