"""The options that describe one patient."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import click

from simsets_core.checks import InputError
from simsets_core.cli.options import FILE, choice, flag_of, given, together
from simsets_core.cli.settings import settings_from
from simsets_core.hypertension.drugs.formulary import REASONS
from simsets_core.hypertension.models.model import Change
from simsets_core.hypertension.patient import FLAGS, LABELS, SEXES, UNITS, Patient, cholesterol_in_mg_dl
from simsets_core.hypertension.plans.choosing import WrittenPlan, plan_of
from simsets_core.hypertension.profiles import PROFILES
from simsets_core.hypertension.report.patient import FIELD_HELP, MODEL_CHANGED
from simsets_core.hypertension.settings import DEFAULTS, Settings

_REQUIRED = ("age", "sex", "sbp", "dbp", "total_cholesterol", "hdl")


class Request(NamedTuple):
    patient: Patient
    settings: Settings
    plan: WrittenPlan | None = None
    changes: tuple[Change, ...] = ()
    notice: str = ""


def doses(text: str) -> tuple[int, int]:
    try:
        standard, half = map(int, text.split(","))
    except ValueError:
        raise InputError(f"{text!r} must be two counts, STANDARD,HALF, such as 1,0.") from None
    return standard, half


def read_plan(text: str) -> WrittenPlan:
    """Pairs of counts with spaces between, or regimens with semicolons between; "x3" after one repeats it."""
    if re.fullmatch(r"[\d,\s]*", text):
        return plan_of([doses(pair) for pair in text.split()])
    regimens: list[str | tuple[int, int]] = []
    for part in filter(str.strip, text.split(";")):
        regimen, *times = re.split(r"\s[x×]\s?(\d{1,2})\s*$", part)
        regimens += [doses(regimen) if re.fullmatch(r"[\d,\s]+", regimen) else regimen] * int(
            times[0] if times else 1
        )
    return plan_of(regimens)


patient_options = together(
    click.option("--profile", type=choice(*PROFILES), help="An example patient; other options change it."),
    click.option(
        "--case",
        type=FILE,
        help="A saved case; other options change it.",
    ),
    click.option("--sex", type=choice(*SEXES)),
    *(
        click.option(flag_of(field), type=float, help=f"{LABELS[field]}.")
        for field in (*_REQUIRED, "egfr")
        if field != "sex"
    ),
    click.option(
        "--units", type=choice(*UNITS), default="mg/dL", show_default=True, help="Of the cholesterol options."
    ),
    *(
        click.option(
            f"{flag_of(field)}/{flag_of(f'no_{field}')}",
            default=None,
            help=f"{LABELS[field]}. {FIELD_HELP.get(field, '')}",
        )
        for field in (*FLAGS, "may_become_pregnant")
    ),
    click.option("--drugs", multiple=True, help=FIELD_HELP["drugs"]),
    click.option("--avoid", multiple=True, help=f"Reasons or classes: {', '.join(REASONS)}."),
    click.option(
        "--regimen", type=doses, metavar="STANDARD,HALF", help="In place of --drugs: counts of unnamed ones."
    ),
)


def request_from(options: dict[str, Any]) -> Request:
    options = options | {
        name: ", ".join(options[name]) if options[name] else None for name in ("drugs", "avoid")
    }
    fields = cholesterol_in_mg_dl(given(options, Patient), options["units"])
    if "drugs" in fields or "regimen" in fields:
        # Either replaces whichever a profile or a case has.
        fields = {"drugs": "", "regimen": (0, 0)} | fields
    if options["case"] and options["profile"]:
        raise InputError("Give --case or --profile, not both.")
    if options["case"]:
        from simsets_core.hypertension.case import MAX_BYTES, read_case  # pydantic is slow to import

        with options["case"].open("rb") as file:
            case = read_case(file.read(MAX_BYTES + 1))
        plan = plan_of(case.plan) if case.plan else None
        settings, notice = settings_from(options, case.settings), MODEL_CHANGED if case.model_changed else ""
        return Request(replace(case.patient, **fields), settings, plan, case.changes, notice)
    if options["profile"]:
        fields = vars(PROFILES[options["profile"]].patient) | fields
    if missing := [flag_of(field) for field in _REQUIRED if field not in fields]:
        raise InputError(
            f"The patient needs {', '.join(missing)}. Or start from an example: --profile {next(iter(PROFILES))}"
        )
    return Request(Patient(**fields), settings_from(options, DEFAULTS))
