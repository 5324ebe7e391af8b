"""`simsets cohort`."""

import shlex
import signal
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from simsets_core.checks import InputError
from simsets_core.cli.options import FILE, choice
from simsets_core.cli.output import print_paragraphs, progress_bar
from simsets_core.cli.settings import settings_from, settings_options
from simsets_core.hypertension.cohort import (
    Choices,
    UnclearColumnsError,
    cohort_template,
    read_cohort,
    run_cohort,
    synthetic_cohort,
)
from simsets_core.hypertension.cohort.columns.choices import DOSES_ASSUMED, OTHERS
from simsets_core.hypertension.cohort.columns.codes import MEANINGS
from simsets_core.hypertension.cohort.columns.fields import FIELDS, SEVERAL
from simsets_core.hypertension.cohort.columns.questions import Needs, Question
from simsets_core.hypertension.cohort.running import MAX_WORKERS
from simsets_core.hypertension.cohort.sample import template_instructions
from simsets_core.hypertension.models import EVIDENCE
from simsets_core.hypertension.patient import UNITS
from simsets_core.hypertension.report.patient import DISCLAIMER, model_limits
from simsets_core.hypertension.report.sets import kind_explained
from simsets_core.tables import atomic_file, check_destination, write_table

_PATH = click.Path(path_type=Path)


@click.command("cohort", epilog=f"Fields: {', '.join(FIELDS)}.")
@click.argument("files", nargs=-1, type=_PATH)
@click.option("--out", required=True, type=_PATH, help="A .csv, .xlsx or .parquet file to write.")
@click.option("--years", type=click.IntRange(1), help="Write only the first years; 1 gives a row a patient.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=HEADING",
    help="Read a field from this column; with nothing after =, from none. Repeat it for several.",
)
@click.option("--ignore", multiple=True, metavar="HEADING", help="Do not read this column as anything.")
@click.option(
    "--others", type=choice(*OTHERS), help="Ignore the columns in doubt, or read them as suggested."
)
@click.option(
    "--codes",
    multiple=True,
    metavar="FIELD:CODE=MEANING,...",
    help="As in sex:1=male,2=female. Or name a column.",
)
@click.option("--units", type=choice(*UNITS), help="Of cholesterol, where its heading does not tell.")
@click.option("--doses", type=choice(*DOSES_ASSUMED), help="The dose to assume where a drug has none.")
@click.option("--sheet", help="The workbook's sheet to read.  [default: the one with the table]")
@click.option("--encoding", help="Of the text, such as cp1250.  [default: UTF-8, UTF-16 or cp1252]")
@click.option("--answers", type=FILE, help="Answers saved here or on the Cohort page. Options override them.")
@click.option(
    "--save-answers", type=_PATH, metavar="FILE.json", help="Save the answers, for the next such file."
)
@click.option(
    "--workers", type=click.IntRange(1, MAX_WORKERS), help="Processes to use.  [default: all cores]"
)
@click.option("--template", is_flag=True, help="Without FILES: write a table to fill in.")
@click.option("--sample", type=int, metavar="SIZE", help="Without FILES: write a synthetic cohort.")
@settings_options
def command(files: tuple[Path, ...], out: Path, template: bool, sample: int | None, **options: Any) -> None:
    """The sets of every patient in a CSV, Excel, Parquet, SAS, Stata or SPSS file.

    Several FILES are joined on their identifier.
    """
    if [bool(files), template, sample is not None].count(True) != 1:
        raise InputError("Give a FILE of patients, or --template, or --sample SIZE.")
    for file in files or [None]:
        check_destination(out, source=file)
    if files:
        _run(files, out, options)
    elif out.exists():
        raise InputError(f"{out.name!r} exists, and may be your list of patients. Choose another name.")
    elif sample is not None:
        write_table(synthetic_cohort(sample), out)
        click.echo(f"Wrote {out}. Its patients are synthetic.")
    else:
        write_table(cohort_template(), out, instructions=template_instructions())
        click.echo(f"{template_instructions().to_string(index=False)}\n\nWrote {out}.")


def _run(files: tuple[Path, ...], out: Path, options: dict[str, Any]) -> None:
    # A scheduler's stop is treated as Ctrl+C is, so that it leaves no partial file of patients' data.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, previous))
    settings = settings_from(options)
    if (saved := options["save_answers"]) and saved.suffix.lower() != ".json":
        raise InputError("--save-answers needs a name that ends in .json.")
    try:
        cohort = read_cohort(files, settings.evidence, _choices(options))
    except UnclearColumnsError as error:
        raise InputError(_asked(error.questions)) from None
    years = EVIDENCE[settings.evidence].years
    years = min(options["years"] or years, years)
    check_destination(out, rows=len(cohort) + (years - 1) * sum(map(bool, cohort.patients)))
    if saved:
        with atomic_file(saved) as file:
            file.write(cohort.answers.to_json().encode())
    click.echo(f"{cohort!r}\n")
    with progress_bar() as progress:
        result = run_cohort(cohort, settings, workers=options["workers"], progress=progress)
    write_table(result.to_frame(years=years, with_settings=True), out)
    click.echo(f"{result!r}\n")
    print_paragraphs(
        kind_explained(settings), model_limits(result.first_model) if result.ran.size else "", DISCLAIMER
    )
    click.echo(f"Wrote {out}." + (" Its column `problem` gives each cause." if any(result.problems) else ""))
    if cohort.undosed and not cohort.answers.doses:
        click.echo(f"--doses standard would score {cohort.undosed:,} more, who take drugs at unknown doses.")


def _choices(options: dict[str, Any]) -> Choices:
    saved = Choices.from_json(options["answers"].read_bytes()) if options["answers"] else Choices()
    columns: dict[str, list[str]] = {}
    for text in options["columns"]:
        field, heading = _split(text, "=", "--column", "sbp=Systolic")
        columns[field] = [*columns.get(field, []), heading] if field in SEVERAL else [heading]
    codes = {key: dict(given) for key, given in saved.codes.items()}
    for text in options["codes"]:
        usage = ("--codes", "sex:1=male,2=female")
        key, pairs = _split(text, ":", *usage)
        codes[key] = codes.pop(key, {}) | dict(_split(pair, "=", *usage) for pair in pairs.split(","))
    return replace(
        saved,
        columns={**saved.columns, **columns},
        codes=codes,
        ignore=[*saved.ignore, *options["ignore"]],
        **{
            name: options[name] for name in ("units", "others", "doses", "sheet", "encoding") if options[name]
        },
    )


def _split(text: str, mark: str, option: str, example: str) -> tuple[str, str]:
    before, found, after = text.partition(mark)
    if not found:
        raise InputError(f"{option} cannot use {text!r}. Write it as in {option} {example}")
    return before.strip(), after.strip()


def _asked(questions: list[Question]) -> str:
    """Every question at once, each with the option that answers it. One answer settles both cholesterols."""
    distinct = {_answer(question): question for question in reversed(questions)}
    return "\n".join(f"{question.words} {answer}" for answer, question in reversed(distinct.items()))


def _answer(question: Question) -> str:
    field = question.field
    match question.needs:
        case Needs.UNITS:
            return f"If so, add --units {question.options[0]}."
        case Needs.DOSES:
            return "Add --doses standard, or --doses none to leave them out."
        case Needs.CODES:
            pairs = ",".join(f"{code}={'|'.join(MEANINGS[field])}" for code in question.options[:4])
            key = question.heading if field in SEVERAL and ":" not in question.heading else field
            return f"Add --codes {shlex.quote(f'{key}:{pairs}')}, keeping one meaning for each."
        case Needs.OTHERS:
            read = "--others read to do as suggested, " if any(it.suggested for it in question.doubts) else ""
            return f"Add {read}--others ignore to read none, or --column FIELD=HEADING."
    heading = question.options[0] if question.options else "HEADING"
    answer = f"Add --column {f'{field}={heading}'!r}"
    return answer + (f", or --column {field}= for none." if FIELDS[field].if_absent else ".")
