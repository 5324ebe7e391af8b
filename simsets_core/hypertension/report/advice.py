"""What to do today, in a prescriber's words: safety lines, the next step and the tiles."""

from typing import NamedTuple

from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.drugs.formulary import CLASSES, FORMULARY, MRA, UNSAFE_IN_PREGNANCY
from simsets_core.hypertension.findings import (
    URGENT_ABOVE,
    URGENTLY_LOW,
    YOUNG_ONSET_AGE,
    Alert,
    DoseChange,
    Severity,
    dose_changes,
    findings,
    low_on_drugs,
    nothing_left,
    reasons_against,
    urgency,
    waits_on_pregnancy,
)
from simsets_core.hypertension.models.model import (
    DANGEROUSLY_LOW_SBP,
    NO_TREATMENT_ACTION,
    SEVERE_KIDNEY_DISEASE_EGFR,
    STAGE_2,
    Hold,
    Indication,
    Model,
    Regimen,
    reaches,
)
from simsets_core.hypertension.patient import Patient
from simsets_core.hypertension.plans.choosing import as_now, lightest_plan
from simsets_core.hypertension.plans.outcomes import outcome_of
from simsets_core.hypertension.report.numbers import counted, in_100, pressure, span
from simsets_core.hypertension.report.patient import events
from simsets_core.text import listed

HARMS_PASS = (
    "Serious harms are fainting, low BP, kidney injury or an electrolyte upset. Most such harms pass."
)
_PROMPT_CARE = "needs prompt clinical care. Do not wait on this model."
_ALERTS = {
    Alert.VERY_HIGH: f"BP over {URGENT_ABOVE[0]} systolic or {URGENT_ABOVE[1]} diastolic {_PROMPT_CARE}",
    Alert.VERY_LOW: f"Systolic BP under {URGENTLY_LOW[1]} {_PROMPT_CARE}",
    Alert.LOW_ON_DRUGS: f"Systolic BP is under {DANGEROUSLY_LOW_SBP} on BP drugs: review them now.",
    Alert.SLOW_HEART: "{every} together risk a slow heart and heart block.",
    Alert.TAKES_AVOIDED: "Taken now, but to be avoided{why}: {every}.",
    Alert.RAISES_POTASSIUM: "{every} together can raise potassium dangerously.",
    Alert.UNSAFE_IN_PREGNANCY: "Not safe in pregnancy: {every}. Discuss contraception.",
    Alert.UNSAFE_IF_PLANS_CHANGE: "Not safe in pregnancy, should that become possible: {every}.",
    Alert.PREGNANCY_UNANSWERED: "May she become pregnant? Until that is answered, no ACE inhibitor, ARB or "
    "spironolactone is added or raised.",
    Alert.KIDNEY_SPECIALIST: f"eGFR is under {SEVERE_KIDNEY_DISEASE_EGFR}: seek specialist advice.",
    Alert.RESISTANT: "Over goal on three first-line drugs: check adherence and home BP; test for aldosteronism.",
    Alert.NO_DRUG_LEFT: "No drug is left to add: refer if BP stays over the goal.",
    Alert.LOW_DIASTOLIC: "Diastolic BP is likely to end low: go slowly, and check standing BP.",
    Alert.KIDNEYS_UNPROTECTED: "Albuminuria without an ACE inhibitor or ARB: consider one, if it is safe.",
    Alert.YOUNG_ONSET: f"Stage 2 under age {YOUNG_ONSET_AGE}: look for a secondary cause.",
    Alert.PREGNANCY_POSSIBLE: "May become pregnant: no ACE inhibitor, ARB or spironolactone.",
    Alert.CONFIRM_DIAGNOSIS: "Confirm a new diagnosis with home readings.",
    Alert.BLOOD_TEST: "Check potassium and creatinine before, and 2–4 weeks after, starting or raising {any}.",
}
INDICATIONS = {
    Indication.ALREADY_TREATED: "BP over the goal on treatment",
    Indication.STAGE_2: "stage 2",
    Indication.RISK: "the ten-year risk",
    Indication.DIABETES: "diabetes",
    Indication.KIDNEY_DISEASE: "kidney disease",
    Indication.AGE: "age",
    Indication.LASTING: "BP that stays up despite lifestyle change",
}
_HOLDS = {
    Hold.TOO_LOW: "over the goal, but more would take BP too low",
    Hold.NO_DRUG_LEFT: "over the goal, but no drug is left to add",
    Hold.NEAR_GOAL: "over the goal, but not by enough for another drug",
    Hold.STEPS_USED: "still over the goal, so more will be needed",
}


class SafetyLine(NamedTuple):
    severity: Severity
    text: str


class NextStep(NamedTuple):
    action: str
    """As in "Add amlodipine 2.5 mg"."""
    review: str
    """As in "review in a month"."""
    likely_end: str
    """A sentence on where the year's steps end."""

    def __str__(self) -> str:
        return f"{self.action}; {self.review}."


class Tile(NamedTuple):
    label: str
    value: str
    detail: str
    help: str


def urgent_care(sbp: float | None, dbp: float | None) -> str:
    """For pressures that are not yet checked; empty if they raise no alarm."""
    alert = urgency(sbp, dbp)
    return _ALERTS[alert] if alert else ""


def safety_lines(model: Model, planned: Regimen | None = None) -> list[SafetyLine]:
    """Only those that apply, the most pressing first. `planned` is year 1's regimen, by default the guideline's."""
    lines = []
    for alert, severity, drugs in findings(model, planned):
        names = {"every": listed(drugs), "any": listed(drugs, "or")} if drugs else {}
        words = _ALERTS[alert].format(why=_why_avoided(model.patient, drugs), **names)
        lines.append(SafetyLine(severity, _sentence(words)))
    return lines


def _why_avoided(patient: Patient, drugs: tuple[str, ...]) -> str:
    classes = {FORMULARY[name].drug_class for name in drugs}
    reasons = [
        reason.replace("-", " ") for reason in reasons_against(patient, drugs) if reason not in CLASSES
    ]
    if patient.may_become_pregnant and classes & set(UNSAFE_IN_PREGNANCY):
        reasons.append("may become pregnant")
    if MRA in classes and patient.egfr < SEVERE_KIDNEY_DISEASE_EGFR:
        reasons.append(f"eGFR under {SEVERE_KIDNEY_DISEASE_EGFR}")
    return f" ({', '.join(reasons)})" if reasons else ""


def next_step(model: Model) -> NextStep:
    """Today's step by our reading of the guideline."""
    now, first = model.regimens[model.now], model.course.first_step
    if first == now:
        action, review = _without_a_step(model)
    else:
        action, review = _sentence(step_between(model, now, first)), "review in a month"
    if any(finding.severity is Severity.URGENT for finding in findings(model)):
        review = "review within days"
    return NextStep(action, review, _likely_end(model))


def _without_a_step(model: Model) -> tuple[str, str]:
    patient, over_goal = model.patient, model.over_goal[0, model.now]
    if waits_on_pregnancy(model):
        return "Ask about pregnancy before the next drug", "review in a month"
    if model.kept and low_on_drugs(model):
        return f"Reconsider {listed([dose.name for dose in model.kept])}", "review in a month"
    if not (patient.treated or over_goal):
        return "No drug needed", "recheck BP in a year"
    high = over_goal and reaches(patient.sbp, patient.dbp, STAGE_2)
    if high and nothing_left(model):
        return "Refer to a specialist", "review in a month"
    action = "Continue as now" if patient.treated else "Lifestyle change; no drug yet"
    return action, "review in a month" if high else "review in 3–6 months"


def step_between(model: Model, before: Regimen, after: Regimen) -> str:
    if not model.evidence.names_drugs:
        if not before.drugs:
            return f"start {after.name}"
        return f"step {'up' if after.dose > before.dose else 'down gradually'} to {after.name}"
    changes = dose_changes(before, after)
    stopped = {FORMULARY[change.name].slot: change.name for change in changes if not change.after}
    steps: dict[str, list[str]] = {}
    for change in changes:
        if change.after:
            verb, words = _dose_change(model, change, stopped.pop(FORMULARY[change.name].slot, ""))
            steps.setdefault(verb, []).append(words)
    stops = {"stop": list(stopped.values())} if stopped else {}
    return "; ".join(f"{verb} {listed(drugs)}" for verb, drugs in (stops | steps).items())


def _dose_change(model: Model, change: DoseChange, replaces: str) -> tuple[str, str]:
    name, before, after = change
    if replaces:
        return "change", f"{replaces} to {name} {after:g} mg"
    if not before:
        return "add" if model.patient.treated else "start", f"{name} {after:g} mg"
    return "raise" if after > before else "lower", f"{name} to {after:g} mg"


def _likely_end(model: Model) -> str:
    action, (first, start, hold) = model.guideline_plan[0], model.course
    if action == model.now == NO_TREATMENT_ACTION and not hold:
        if start is None:
            return f"In this model no drug is added in {span(model.years)}."
        return f"In this model a drug starts in year {start[0]}, for {INDICATIONS[start[1]]}."
    reached = f"BP about {pressure(model.sbp[0, action], model.dbp[0, action])}"
    if model.regimens[action] != first:
        reached = f"Likely to end on {model.names[action]}, with {reached}"
    if hold and model.over_goal[0, action] and not nothing_left(model):
        waiting = "over the goal, until pregnancy is asked about"
        return f"{reached}: {waiting if waits_on_pregnancy(model) else _HOLDS[hold]}."
    if model.too_low[0, action]:
        return f"{reached}: low, but less would miss the goal or leave the kidneys unprotected."
    return f"{reached}."


def tiles(result: PatientSets) -> list[Tile]:
    """The first screen's answer. It rests on exact values, so no seed changes it."""
    model, step = result.model, next_step(result.model)
    now, guideline = outcome_of(model, as_now(model)), outcome_of(model, model.guideline_plan)
    end, years = model.regimens[model.guideline_plan[0]], span(model.years)
    detail = f"{_sentence(step.review)}."
    if end != model.course.first_step:
        detail += f" Likely to need {counted(end.drugs, 'drug')}." if end.drugs else " Likely to need none."
    found = [
        Tile("Next step, by the guideline", step.action, detail, step.likely_end),
        Tile(
            f"Events in {years}, of 100",
            " → ".join(in_100(now.events, guideline.events)),
            "as now → guideline",
            f"People with a first {events(model)}.",
        ),
    ]
    if model.counts_harms:
        harms = " → ".join(in_100(now.harms, guideline.harms))
        found.append(Tile("Serious harms, per 100", harms, "as now → guideline", HARMS_PASS))
    return [*found, _lightest_tile(result)]


def _lightest_tile(result: PatientSets) -> Tile:
    model, action = result.model, lightest_plan(result)[0]
    reached = f"BP about {pressure(model.sbp[0, action], model.dbp[0, action])}"
    if action == model.guideline_plan[0]:
        reached = f"The guideline's own. {reached}"
    elif action == model.now:
        reached = f"As now. {reached}"
    return Tile(
        "Lightest that does about as well",
        "No BP drug" if action == NO_TREATMENT_ACTION and not model.kept else model.names[action],
        f"{reached}: over the goal" if model.over_goal[0, action] else reached,
        f"The fewest drugs, then the least dose, that loses no more than "
        f"{counted(result.settings.margin, 'healthy day')} this year against the guideline.",
    )


def _sentence(words: str) -> str:
    """With a capital, unless it begins with a name that has its own, such as eGFR."""
    return words if words[1].isupper() else words[0].upper() + words[1:]
