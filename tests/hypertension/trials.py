"""`python -m tests.hypertension.trials` sets the default model beside published trials."""

import math

import numpy as np

from simsets_core.hypertension import Patient, build_model
from simsets_core.hypertension.models.practice.baseline import years_left
from simsets_core.hypertension.models.practice.figures import FIGURES
from simsets_core.hypertension.models.practice.pricing import counted_fall
from simsets_core.hypertension.plans.choosing import with_plan

# SBP in the two arms, and the hazard ratio with its 95% interval.
OUTCOME_TRIALS = {
    "SPRINT": (134.6, 121.5, 0.73, 0.63, 0.86),
    "ACCORD-BP": (133.5, 119.3, 0.88, 0.73, 1.06),
    "STEP": (135.3, 127.5, 0.74, 0.60, 0.92),
    "ESPRIT": (134.8, 119.1, 0.88, 0.78, 0.99),
    "BPROAD": (133.2, 121.6, 0.79, 0.69, 0.90),
    "HOPE-3": (134, 128, 0.93, 0.79, 1.10),
}
EVENT_MIX = np.array([0.3, 0.3, 0.4])
# The SBP before, the regimens that are averaged, and the fall that was found.
PRESSURE_TRIALS = {
    "amlodipine 5 from 153 (Exforge trial)": (153, ["amlodipine 5"], 8.6),
    "spironolactone 25–50 from 157 (PATHWAY-2)": (157, ["spironolactone 25", "spironolactone 50"], 9.9),
    "valsartan 320 + amlodipine 5 from 153 (Exforge trial)": (153, ["valsartan 320 + amlodipine 5"], 16),
    "a half-dose triple from 138 (GMRx2)": (138, ["telmisartan 20 + amlodipine 2.5 + indapamide 1.25"], 9.5),
}


def hazard_ratio(before, after):
    return float(EVENT_MIX @ FIGURES.relative_risks ** (counted_fall(before, after, FIGURES) / 10))


def chi_squared(model_ratio):
    return sum(
        (math.log(model_ratio(before, after) / ratio) / (math.log(high / low) / 3.92)) ** 2
        for before, after, ratio, low, high in OUTCOME_TRIALS.values()
    )


def systolic_fall(sbp, regimen):
    patient = Patient(age=55, sex="male", sbp=sbp, dbp=95, total_cholesterol=200, hdl=50)
    model, plan = with_plan(build_model(patient), regimen)
    return sbp - model.sbp[0, plan[0]]


def share_kept_after_stroke(sex, age=72):
    after, without = (years_left(sex, ratio, 1.0, FIGURES)[age] for ratio in (FIGURES.mortality_after[1], 1))
    return after / without


def rows():
    for name, (before, after, ratio, low, high) in OUTCOME_TRIALS.items():
        ours = hazard_ratio(before, after)
        verdict = "fitted; inside the interval" if low <= ours <= high else "fitted; **outside the interval**"
        found = f"{ratio:.2f} ({low:.2f}–{high:.2f})"
        yield f"hazard ratio, SBP {before:g} against {after:g} ({name})", f"{ours:.2f}", found, verdict
    full = chi_squared(lambda before, after: EVENT_MIX @ FIGURES.relative_risks ** ((before - after) / 10))
    yield (
        "χ² over those six",
        f"{chi_squared(hazard_ratio):.0f}",
        "",
        f"{full:.0f} if every mmHg counted in full",
    )
    for drugs, found in ((1.8, 0.77), (2.8, 1.44)):
        ours = 100 * FIGURES.harm_rate * drugs
        yield f"serious harms, % a year, on {drugs} drugs at 68 (SPRINT)", f"{ours:.2f}", f"{found}", "fitted"
    for name, (sbp, regimens, found) in PRESSURE_TRIALS.items():
        ours = np.mean([systolic_fall(sbp, regimen) for regimen in regimens])
        verdict = "within 2 mmHg" if abs(ours - found) <= 2 else f"**missed by {ours - found:.0f} mmHg**"
        yield f"systolic fall, {name}", f"{ours:.1f}", f"{found:g}", verdict
    low, high = sorted(share_kept_after_stroke(sex) for sex in ("female", "male"))
    verdict = "the ranges overlap" if low <= 0.64 and high >= 0.61 else "**missed**"
    yield (
        "life expectancy kept by a stroke survivor of 72 (Sweden)",
        f"{low:.2f}–{high:.2f}",
        "0.61–0.64",
        verdict,
    )


def table():
    lines = [("what", "model", "published", ""), ("---",) * 4, *rows()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    print(table())
