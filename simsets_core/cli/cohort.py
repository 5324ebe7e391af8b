"""`simsets cohort`."""

import signal
import sys
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from simsets_core.checks import InputError
from simsets_core.cli.options import choice, settings_from, settings_options
from simsets_core.cli.output import print_paragraphs
from simsets_core.hypertension import wording
from simsets_core.hypertension.assumptions import YEARS
from simsets_core.hypertension.cohort import (
    Choices,
    UnclearColumnsError,
    cohort_template,
    read_cohort,
    run_cohort,
    synthetic_cohort,
)
from simsets_core.hypertension.cohort.codes import MEANINGS
from simsets_core.hypertension.cohort.columns import Reading
from simsets_core.hypertension.cohort.fields import FIELDS
from simsets_core.hypertension.cohort.running import MAX_WORKERS
from simsets_core.hypertension.patient import UNITS
from simsets_core.tables import check_destination, write_table


@click.command("cohort", epilog=f"Fields: {', '.join(FIELDS)}.")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="A .csv, .xlsx or .parquet file to write."
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=HEADING",
    help="Read a field from this column; with nothing after =, from none.",
)
@click.option("--codes", multiple=True, metavar="FIELD:CODE=MEANING,...", help="As in sex:1=male,2=female.")
@click.option("--units", type=choice(*UNITS), help="Of cholesterol, where its heading does not tell.")
@click.option("--sheet", help="The workbook's sheet to read.  [default: the one with the table]")
@click.option(
    "--workers", type=click.IntRange(1, MAX_WORKERS), help="Processes to use.  [default: all cores]"
)
@click.option("--template", is_flag=True, help="Without FILE: write a table to fill in.")
@click.option("--sample", type=int, metavar="SIZE", help="Without FILE: write a synthetic cohort.")
@settings_options
def command(file: Path | None, out: Path, template: bool, sample: int | None, **options: Any) -> None:
    """The sets of every patient in a CSV, Excel or Parquet FILE."""
    if (file is not None) + template + (sample is not None) != 1:
        raise InputError("Give a FILE of patients, or --template, or --sample SIZE.")
    check_destination(out, source=file)
    if file is None:
        if out.exists():
            raise InputError(f"{out.name!r} exists, and may be your list of patients. Choose another name.")
        write_table(cohort_template() if sample is None else synthetic_cohort(sample), out)
        click.echo(f"Wrote {out}. Its patients are synthetic.")
        return
    # A scheduler's stop is treated as Ctrl+C is, so that it too leaves no worker and no partial file.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, previous))
    settings = settings_from(options)
    try:
        cohort = read_cohort(file, settings.evidence, _choices(options), sheet=options["sheet"])
    except UnclearColumnsError as error:
        raise InputError(_asked(error.questions)) from None
    patients = sum(patient is not None for patient in cohort.patients)
    check_destination(out, rows=len(cohort) + (YEARS - 1) * patients)
    click.echo(f"{cohort!r}\n")
    # In a log the bar cannot redraw itself, so there it is written seldom, and only in a long run.
    pause = 0.1 if sys.stderr.isatty() else 10
    with tqdm(total=patients, unit=" patients", mininterval=pause, delay=pause, leave=False) as bar:
        result = run_cohort(
            cohort, settings, workers=options["workers"], progress=lambda done, _: bar.update(done - bar.n)
        )
    write_table(result.to_frame(with_settings=True), out)
    click.echo(f"{result!r}\n")
    print_paragraphs(wording.kind_explained(settings), wording.MODEL_BIAS, wording.DISCLAIMER)
    click.echo(f"Wrote {out}." + (" Its column `problem` gives each cause." if result.left_out() else ""))


def _choices(options: dict[str, Any]) -> Choices:
    columns = dict(_split(text, "=", "--column", "sbp=Systolic") for text in options["columns"])
    codes: dict[str, dict[str, str]] = {}
    for text in options["codes"]:
        usage = ("--codes", "sex:1=male,2=female")
        field, pairs = _split(text, ":", *usage)
        codes.setdefault(field, {}).update(_split(pair, "=", *usage) for pair in pairs.split(","))
    return Choices(columns, codes, options["units"])


def _split(text: str, mark: str, option: str, example: str) -> tuple[str, str]:
    before, found, after = text.partition(mark)
    if not found:
        raise InputError(f"{option} cannot use {text!r}. Write it as in {option} {example}")
    return before.strip(), after.strip()


def _asked(questions: list[Reading]) -> str:
    first, *others = questions
    field = first.field
    if first.needs == "units":
        answer = f"If so, add --units {first.suggestion}."
    elif first.needs == "codes":
        pairs = ",".join(f"{code}={'|'.join(MEANINGS[field])}" for code in list(first.codes)[:4])
        answer = f"Add --codes {f'{field}:{pairs}'!r}, keeping one meaning for each."
    else:
        answer = f"Add --column {f'{field}={first.suggestion}'!r}"
        answer += f", or --column {field}= for none." if FIELDS[field].if_absent else "."
    also = f" Also unclear: {', '.join(reading.field for reading in others)}." if others else ""
    return f"{first.question}\n{answer}{also}"
