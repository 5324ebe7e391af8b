"""A patient's result in a doctor's words. The dashboard, the command and the note all use these."""

import numpy as np

import simsets_core
from simsets_core.hypertension.analysis import PatientSets, bar_reason
from simsets_core.hypertension.assumptions import DAYS_A_YEAR
from simsets_core.hypertension.course import GOAL, STAGE_2
from simsets_core.hypertension.evidence import Evidence
from simsets_core.hypertension.model import HEALTHY, Bar, Model
from simsets_core.hypertension.patient import FLAGS, LABELS, UNITS, Patient
from simsets_core.hypertension.plans import extreme_plans, outcomes, years_in_words
from simsets_core.hypertension.regimens import ACTION_OF, CODES, MAX_DRUGS, NAMES, NO_DRUGS, Regimen
from simsets_core.hypertension.settings import Settings
from simsets_core.sets.comparisons import first_comparison
from simsets_core.sets.kinds import BUDGET, NEAR_OPTIMAL, SIMILAR
from simsets_core.text import listed

DISCLAIMER = (
    "A research model, not medical advice. It does not cover people with cardiovascular disease, "
    "pregnancy, or ages under 30 or over 79."
)
MODEL_BIAS = (
    "“Higher” is not “better”: the model ends healthy life at any heart attack or stroke, and counts drug harms "
    "(falls, kidney injury) only as a small dislike of medication. Both favour more treatment."
)
DOSES = (
    "A standard daily dose is, for example, amlodipine 5 mg, lisinopril 10, ramipril 2.5, losartan 50, "
    "valsartan 80 or hydrochlorothiazide 25; a larger dose counts as one standard dose. Only three first-line "
    "classes combine (ACE inhibitor or ARB, calcium-channel blocker, thiazide), so a fourth or fifth drug is "
    "second-line."
)
SECOND_LINE = "A fourth or fifth drug is second-line, and this model leaves out most drug harms."
HEALTHY_DAYS = (
    "Healthy days are the expected days of life before a heart attack, stroke or death, with later years "
    "discounted and the dislike of medication taken off."
)
REACHED = "A year's regimen is the one reached after that year's steps, not the one to start with."
GOAL_BP = f"{GOAL[0]}/{GOAL[1]}"
_URGENT_ABOVE = (180, 120)
# A reading under 40 is a slip, or in cmHg.
_URGENTLY_LOW = (40, 90)
_ELEVATED_SBP = 120
_MOST_LISTED = 3


def amount(days: float) -> str:
    """Two digits are all that the model can vouch for."""
    return f"{days:,.0f}" if abs(days) >= 9.95 else f"{days:.1f}" if abs(days) >= 0.095 else f"{days:.1g}"


def signed(days: float) -> str:
    return "0" if abs(days) < 0.005 else f"{'+' if days > 0 else '−'}{amount(abs(days))}"


def pressure(sbp: float, dbp: float) -> str:
    """Rounded down, so that a pressure under the goal never reads as the goal itself."""
    return f"{int(sbp)}/{int(dbp)}"


def who(patient: Patient) -> str:
    taking = "untreated" if patient.regimen == NO_DRUGS else f"on {Regimen(*patient.regimen).name}"
    sex = "Man" if patient.sex == "male" else "Woman"
    return f"{sex}, {patient.age}, BP {patient.sbp:g}/{patient.dbp:g} {taking}"


def risk_factors(patient: Patient, evidence: Evidence, units: str = "mg/dL") -> str:
    total, hdl = (f"{value / UNITS[units]:.3g}" for value in (patient.total_cholesterol, patient.hdl))
    kidneys = "eGFR normal or not known" if patient.egfr == Patient.egfr else f"eGFR {patient.egfr:g}"
    present = [LABELS[flag] for flag in FLAGS if getattr(patient, flag) and flag not in evidence.unused]
    absent = [
        words
        for flag, words in (("smoker", "Non-smoker"), ("diabetes", "No diabetes"))
        if not getattr(patient, flag)
    ]
    return ". ".join([f"Cholesterol {total}, HDL {hdl} {units}", kidneys, *present, *absent]) + "."


def urgent_care(sbp: float | None, dbp: float | None) -> str:
    """For pressures that are not yet checked. A blank one, or a reversed pair, raises no alarm."""
    if sbp and dbp and dbp >= sbp:
        return ""
    if (sbp or 0) > _URGENT_ABOVE[0] or (dbp or 0) > _URGENT_ABOVE[1]:
        finding = "BP over {} systolic or {} diastolic".format(*_URGENT_ABOVE)
    elif sbp and _URGENTLY_LOW[0] <= sbp < _URGENTLY_LOW[1]:
        finding = f"Systolic BP under {_URGENTLY_LOW[1]}"
    else:
        return ""
    return f"{finding} needs prompt clinical care. Do not wait on this model."


def stage(model: Model) -> str:
    patient = model.patient
    above_goal = patient.sbp >= GOAL[0] or patient.dbp >= GOAL[1]
    if patient.regimen != NO_DRUGS:
        return f"not at goal (the goal is under {GOAL_BP})" if above_goal else "at goal"
    if patient.sbp >= STAGE_2[0] or patient.dbp >= STAGE_2[1]:
        return "stage 2 hypertension"
    if above_goal:
        return "stage 1 hypertension"
    return "elevated BP" if patient.sbp >= _ELEVATED_SBP else "normal BP"


def headline(model: Model) -> str:
    words = stage(model)
    if model.too_low[0, ACTION_OF[Regimen(*model.patient.regimen)]]:
        low = "BP is low (the limits are {:g} systolic, {:g} diastolic)".format(*model.lowest)
        words = low if words == "at goal" else f"{low}, yet not at goal"
    return f"{who(model.patient)}: {words}"


def risk(model: Model) -> str:
    evidence, course = model.evidence, model.course
    basis = ""
    if model.patient.regimen != NO_DRUGS:
        basis = f", at an estimated untreated BP of {pressure(course.sbp[0, 0], course.dbp[0, 0])}"
    # The guideline may go by a wider outcome than the events that the model counts.
    counted = (
        ""
        if evidence.threshold_outcome == "ascvd"
        else f"; of the first two alone, {course.risks['ascvd'][0]:.1%}"
    )
    return (
        f"Ten-year risk of {evidence.threshold_outcome_name} without BP drugs: "
        f"{course.risks[evidence.threshold_outcome][0]:.1%}{counted} ({evidence.equation_name}{basis})."
    )


def guideline_advice(model: Model) -> str:
    """What our reading of the guideline does this year."""
    first, reached, started_for = model.guideline_years[0]
    action = ACTION_OF[reached]
    expected = f"expected BP {pressure(model.course.sbp[0, action], model.course.dbp[0, action])}"
    if first == NO_DRUGS:
        advice = "no drugs this year"
        for year, later in enumerate(model.guideline_years, 1):
            if later.started_for:
                return f"{advice}, and recheck BP; in this model they start in year {year}, for {later.started_for}."
        return f"{advice}, nor in the next nine."
    if ACTION_OF[first] > action:
        advice = f"step down gradually from {first.name}, rechecking BP, as far as {reached.name}"
    elif started_for:
        advice = f"start with {first.name}" + (f" (for {started_for})" if started_for != "stage 2" else "")
        advice += "" if first == reached else f", stepping up to {reached.name} if needed"
    else:
        advice = (
            f"stay on {first.name}"
            if first == reached
            else f"step up from {first.name}, as far as {reached.name} if needed"
        )
    caveats = [expected]
    if model.course.reaches(GOAL)[0, action]:
        blocked = reached.standard < MAX_DRUGS and model.too_low[0, ACTION_OF[reached.stronger()]]
        caveats.append(
            "still above goal" + (f", but a further step {bar_reason(model, Bar.TOO_LOW)}" if blocked else "")
        )
    if model.too_low[0, action]:
        caveats.append("under a lower limit ({:g} systolic, {:g} diastolic)".format(*model.lowest))
    return f"{advice}; {'; '.join(caveats)}."


def kind_explained(settings: Settings) -> str:
    return {
        SIMILAR: "Regimens that the simulation cannot tell from the guideline's choice.",
        NEAR_OPTIMAL: "Regimens that the simulation cannot show to be lower than the best one in this model.",
        BUDGET: f"Any plan inside these sets loses at most {settings.budget_days:g} healthy days "
        "against the guideline.",
    }[settings.kind]


SET_TITLES = {SIMILAR: "About as well", NEAR_OPTIMAL: "Near-optimal", BUDGET: "Within the budget"}


def alternatives(result: PatientSets) -> str:
    """This year's set, beside the guideline's choice."""
    model, guideline = result.model, result.guideline[0]
    if model.mdp.allowed[0, HEALTHY].sum() == 1:
        return f"none, as no other regimen is allowed this year: {_why_no_choice(model, [0])}."
    others = [a for a in model.evidence.by_strength if result.members[0, a] and a != guideline]
    if not others:
        return "no other regimen."
    names = [NAMES[action] for action in others]
    words = (
        listed(names, "or")
        if len(names) <= _MOST_LISTED
        else f"{len(names)} other regimens; the lightest is {names[0]}, and the strongest {names[-1]}"
    )
    misses = model.course.reaches(GOAL)[0, others]
    if count := int(misses.sum()):
        lightest = "The lightest" if count == 1 else f"The {count} lightest"
        which = lightest if misses[:count].all() else f"{count} of them"
        words += f". {'It' if len(others) == 1 else 'All' if misses.all() else which} would miss the BP goal"
    if not result.members[0, guideline]:
        words += ". The guideline's choice is not in the set"
    return f"{words}."


def resolution_days(result: PatientSets) -> float | None:
    """The largest half-width in the first year with a comparison."""
    year = first_comparison(result.model.mdp, HEALTHY)
    if year is None or result.run is None:
        return None
    return float(np.nanmax(result.sets.half_width[year, HEALTHY])) * DAYS_A_YEAR


def resolution(result: PatientSets) -> str:
    days = resolution_days(result)
    if days is None:
        return "" if result.run else "These sets are exact: no simulation, and no seed."
    if not np.isfinite(days):
        return "The published intervals are infinitely wide here; use a larger K or the calibrated quantile."
    return f"Differences under about {amount(days)} healthy days cannot be told apart."


def answer(result: PatientSets) -> dict[str, str]:
    """The two things to read first, under their headings."""
    return {
        "Our reading of the guideline": guideline_advice(result.model),
        f"{SET_TITLES[result.settings.kind]} this year": f"{alternatives(result)} {resolution(result)}".strip(),
    }


def years_without_choice(model: Model) -> str:
    years = np.flatnonzero(model.mdp.allowed[:, HEALTHY].sum(axis=1) == 1)
    if not years.size:
        return ""
    return (
        f"In {years_in_words(years + 1)} only the guideline's choice is allowed: "
        f"{_why_no_choice(model, list(years))}."
    )


def _why_no_choice(model: Model, years: list[int]) -> str:
    subject = {Bar.NO_DRUG_NEEDED: "", Bar.TOO_LOW: "anything stronger ", Bar.TOO_HIGH: "anything lighter "}
    return listed(
        [words + bar_reason(model, bar) for bar, words in subject.items() if bar in model.bars[years]]
    )


def how_to_read(settings: Settings) -> str:
    control = "the best plan found" if settings.kind == NEAR_OPTIMAL else "the guideline"
    words = f"Each cell changes one year's treatment only, with {control} followed afterwards."
    if settings.kind != BUDGET:
        words += (
            f" α = {settings.alpha:g} holds for each year separately. A set's width is simulation noise, "
            "not clinical indifference: more batches narrow it."
        )
    return words


def range_of_plans(result: PatientSets) -> list[list[str]]:
    """The worst and the best plan inside the sets, as a table of text."""
    guideline = outcomes(result.model, result.guideline)
    worst, best = extreme_plans(result)
    plans = {"Worst inside the sets": worst, "Guideline": result.guideline, "Best inside the sets": best}
    return [
        [
            "Ten-year plan (S standard, H half dose)",
            "Healthy days",
            "Year 1",
            *map(str, range(2, len(best) + 1)),
        ],
        *(
            [
                title,
                signed(outcomes(result.model, plan).days_over(guideline)),
                *(CODES[a] for a in plan),
            ]
            for title, plan in plans.items()
        ),
    ]


def scored_at_limits(model: Model) -> str:
    names = {"age": "age", "sbp": "untreated systolic BP", "total_cholesterol": "total cholesterol"}
    beyond = [
        names.get(name, LABELS[name]) + (f" (from year {year})" if year > 1 else "")
        for name, year in model.course.beyond_equations.items()
    ]
    return (
        f"Outside the risk equation's range, and scored at its nearest limit: {listed(beyond)}."
        if beyond
        else ""
    )


def changed_assumptions(model: Model) -> str:
    changes = model.assumptions.changes(model.evidence.lowest_sbp)
    return f"Assumptions differ from the defaults. {'. '.join(changes)}." if changes else ""


def how_to_repeat(result: PatientSets) -> str:
    settings = result.settings
    method = f"budget {settings.budget_days:g} days"
    if result.run:
        method = (
            f"{settings.kind} sets, α {settings.alpha:g}, B {settings.batches}, "
            f"K {result.batch_size}, {settings.quantile} quantile"
        )
    return (
        f"SimSets {simsets_core.__version__}, {settings.evidence} evidence, {method}, seed {settings.seed}."
    )
