"""The options that describe one patient."""

from dataclasses import replace
from typing import Any, NamedTuple

import click

from simsets_core.checks import InputError
from simsets_core.cli.options import FILE, choice, flag_of, given, settings_from, together
from simsets_core.hypertension.patient import FLAGS, LABELS, SEXES, UNITS, Patient, cholesterol_in_mg_dl
from simsets_core.hypertension.plans import Plan, plan_of
from simsets_core.hypertension.profiles import PROFILES
from simsets_core.hypertension.settings import DEFAULTS, Settings

_REQUIRED = ("age", "sex", "sbp", "dbp", "total_cholesterol", "hdl")


class Request(NamedTuple):
    patient: Patient
    settings: Settings
    plan: Plan | None


def doses(text: str) -> tuple[int, int]:
    try:
        standard, half = map(int, text.split(","))
    except ValueError:
        raise InputError(f"{text!r} must be two counts, STANDARD,HALF, such as 1,0.") from None
    return standard, half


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
        click.option(f"{flag_of(field)}/{flag_of(f'no_{field}')}", default=None, help=f"{LABELS[field]}.")
        for field in FLAGS
    ),
    click.option(
        "--regimen", type=doses, metavar="STANDARD,HALF", help="Doses of BP drugs taken now.  [default: 0,0]"
    ),
)


def request_from(options: dict[str, Any]) -> Request:
    fields = cholesterol_in_mg_dl(given(options, Patient), options["units"])
    if options["case"] and options["profile"]:
        raise InputError("Give --case or --profile, not both.")
    if options["case"]:
        from simsets_core.hypertension.case import MAX_BYTES, read_case  # pydantic is slow to import

        with options["case"].open("rb") as file:
            case = read_case(file.read(MAX_BYTES + 1))
        plan = plan_of(case.plan) if case.plan else None
        return Request(replace(case.patient, **fields), settings_from(options, case.settings), plan)
    if options["profile"]:
        fields = vars(PROFILES[options["profile"]].patient) | fields
    if missing := [flag_of(field) for field in _REQUIRED if field not in fields]:
        raise InputError(
            f"The patient needs {', '.join(missing)}. Or start from an example: --profile {next(iter(PROFILES))}"
        )
    return Request(Patient(**fields), settings_from(options, DEFAULTS), None)
