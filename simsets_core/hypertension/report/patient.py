"""Who the patient is, their risk, and what the model made of their values."""

from dataclasses import fields, replace

from simsets_core.hypertension.assumptions import ASSUMPTIONS, DEFAULT_ASSUMPTIONS
from simsets_core.hypertension.drugs.counts import Counts
from simsets_core.hypertension.drugs.formulary import REASONS, name_of
from simsets_core.hypertension.findings import Stage, low_on_drugs, stage_of
from simsets_core.hypertension.models.model import EVENTS, NO_TREATMENT_ACTION, Evidence, Model
from simsets_core.hypertension.patient import FLAGS, LABELS, UNITS, Patient
from simsets_core.hypertension.report.numbers import pressure
from simsets_core.text import listed

DISCLAIMER = (
    "A research model, not medical advice. It does not cover people with cardiovascular disease, "
    "pregnancy, or ages under 30 or over 79."
)
MODEL_CHANGED = (
    "This case was saved under an earlier model. Today's names drugs and counts their harms and life after an "
    "event, so its numbers differ. Enter the drugs by name."
)
EVENT_NAMES = dict(zip(EVENTS, ("heart attack", "stroke", "heart failure"), strict=True))
FIELD_HELP = {
    "statin": "Tick only if the cholesterol was measured on it. To try starting one, see Plan.",
    "albuminuria": "Urine albumin of 30 mg/g (3 mg/mmol) or more.",
    "frail": "Moderate or severe frailty, repeated falls, or dizziness on standing.",
    "may_become_pregnant": "Until this is answered, no ACE inhibitor, ARB or spironolactone is added or raised.",
    "drugs": "BP drugs taken now, in mg a day, as in “lisinopril 20, amlodipine 5”.",
}
_STAGES = {
    Stage.NORMAL: "normal BP",
    Stage.ELEVATED: "elevated BP",
    Stage.STAGE_1: "stage 1 hypertension",
    Stage.STAGE_2: "stage 2 hypertension",
    Stage.AT_GOAL: "at goal",
    Stage.NOT_AT_GOAL: "over the goal of {}",
}


def goal(model: Model) -> str:
    return "{:g}/{:g}".format(*model.goal)


def who(patient: Patient) -> str:
    """As in "Man, 58: 143/86 on lisinopril 20 mg"."""
    taking = f"on {Counts(*patient.regimen).name}" if patient.treated else "untreated"
    if patient.drugs:
        taking = f"on {patient.drugs} mg"
    sex = "Man" if patient.sex == "male" else "Woman"
    return f"{sex}, {patient.age}: {patient.sbp:g}/{patient.dbp:g} {taking}"


def stage(model: Model) -> str:
    found = stage_of(model)
    words = _STAGES[found].format(goal(model))
    if not low_on_drugs(model):
        return words
    low = "BP is low (the limits are {:g} systolic, {:g} diastolic)".format(*model.lowest)
    return low if found is Stage.AT_GOAL else f"{low}, yet {words}"


def headline(model: Model) -> str:
    return f"{who(model.patient)}; {stage(model)}"


def risk_factors(patient: Patient, evidence: Evidence, units: str = "mg/dL") -> str:
    total, hdl = (f"{value / UNITS[units]:.3g}" for value in (patient.total_cholesterol, patient.hdl))
    kidneys = "eGFR normal or not known" if patient.egfr == Patient.egfr else f"eGFR {patient.egfr:g}"
    flags = (*FLAGS, "may_become_pregnant")
    present = [LABELS[flag] for flag in flags if getattr(patient, flag) and flag not in evidence.unused]
    denied = (("smoker", "Non-smoker"), ("diabetes", "No diabetes"))
    absent = [words for flag, words in denied if not getattr(patient, flag)]
    reasons = [REASONS[reason].label for reason in patient.avoid]
    return ". ".join([f"Cholesterol {total}, HDL {hdl} {units}", kidneys, *present, *absent, *reasons]) + "."


def events(model: Model) -> str:
    """As in "heart attack, stroke or heart failure"."""
    return listed([words for name, words in EVENT_NAMES.items() if name in model.quantities], "or")


def risk(model: Model) -> str:
    """With any value that was scored at a limit, since that qualifies it."""
    evidence, basis = model.evidence, ", as now"
    if not evidence.names_drugs:
        untreated = pressure(model.sbp[0, NO_TREATMENT_ACTION], model.dbp[0, NO_TREATMENT_ACTION])
        basis = (
            f" without BP drugs, at an estimated {untreated}"
            if model.patient.treated
            else " without BP drugs"
        )
    words = f"Ten-year risk of {events(model)}{basis}: {model.risk.total[0]:.1%} ({evidence.equation})."
    return f"{words} {scored_at_limits(model)}".strip()


def scored_at_limits(model: Model) -> str:
    names = {"age": "age", "sbp": "systolic BP", "total_cholesterol": "total cholesterol"}
    beyond = [
        names.get(name, LABELS[name]) + (f" (from year {year})" if year > 1 else "")
        for name, year in model.risk.beyond_equations.items()
    ]
    return (
        f"Outside the risk equation's range, and scored at its nearest limit: {listed(beyond)}."
        if beyond
        else ""
    )


def how_read(model: Model) -> list[str]:
    """What the model assumed about the drugs, and what it was given but leaves out."""
    patient, lines = model.patient, []
    if model.taken and not patient.drugs:
        lines.append(f"The drugs were not named, so these are assumed: {name_of(model.taken)} mg.")
    if model.kept:
        lines.append(f"Kept as now in every regimen: {name_of(model.kept)} mg.")
    if patient.drugs and not model.evidence.names_drugs:
        lines.append(f"This model counts the drugs as {model.names[model.now]}.")
    labels = {name: assumption.label for name, assumption in ASSUMPTIONS.items()} | LABELS
    labels |= {"avoid": "Drugs to avoid", "prefer": "Preferred drugs"}
    given = [
        labels[field.name]
        for source in (patient, model.assumptions)
        for field in fields(source)
        if field.name in model.evidence.unused and getattr(source, field.name) not in (field.default, False)
    ]
    # Race is no term of today's equation, by design; nothing is lost by leaving it out.
    if given := [label.lower() for label in given if label != LABELS["black"]]:
        lines.append(f"This model leaves out: {listed(given)}.")
    return lines


def changed_assumptions(model: Model) -> str:
    """The goal and the preferred drugs are choices that a page shows anyway, and are not listed."""
    chosen = model.assumptions
    names = [
        name for name in ASSUMPTIONS if not name.startswith("goal_") and name not in model.evidence.unused
    ]
    if all(getattr(chosen, name) == getattr(DEFAULT_ASSUMPTIONS, name) for name in names):
        return ""
    usual = replace(DEFAULT_ASSUMPTIONS, goal_sbp=chosen.goal_sbp, goal_dbp=chosen.goal_dbp)
    defaults = vars(usual) | model.evidence.build(model.evidence, model.patient, usual).resolved_assumptions
    changes = [
        f"{ASSUMPTIONS[name].label}: {value:g} (default: {defaults[name]:.3g})"
        for name in names
        if (value := getattr(chosen, name)) not in (None, defaults[name])
    ]
    return f"Assumptions differ from the defaults. {'. '.join(changes)}." if changes else ""


def model_limits(model: Model) -> str:
    if model.counts_harms:
        return (
            "Drugs are taken as prescribed and work as in the average person. Lasting damage from years of raised "
            "BP is not counted, which understates the benefit for the young. No clinician has reviewed the model."
        )
    return (
        "“Higher” is not “better”: the paper's model ends healthy life at any heart attack or stroke, and counts drug "
        "harms (falls, kidney injury) only as a small dislike of medication. Both favour more treatment."
    )


def healthy_days(model: Model) -> str:
    if model.counts_harms:
        return (
            "Healthy days are the expected days of life, weighted for their quality: less after an event, and a "
            "little less for each tablet, symptom and harm. Later years are discounted."
        )
    return (
        "Healthy days are the expected days of life before a heart attack, stroke or death, with later years "
        "discounted and the dislike of medication taken off."
    )


def doses(model: Model) -> str:
    if model.evidence.names_drugs:
        return "Doses are in mg a day."
    return (
        "A standard daily dose is, for example, amlodipine 5 mg, lisinopril 10 or losartan 50; a larger dose counts "
        "as one standard dose. A fourth or fifth drug is second-line."
    )
