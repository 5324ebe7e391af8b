"""From a patient to their sets, beside the random draws alone."""

import subprocess
import sys
from dataclasses import replace

import numpy as np

from simsets_core import Study
from simsets_core.hypertension import (
    PROFILES,
    Settings,
    build_model,
    find_sets,
    harm_front,
    optimum,
    plan_front,
    review_plan,
)
from simsets_core.hypertension.report.plan import comparison_rows, option_rows
from tests.benchmarks.measure import Row, ratio, side_by_side
from tests.browser import SIMSETS
from tests.hypertension.patients import nhanes_adults


def hypertensive_adults():
    """NHANES adults at 130/80 or more, and their survey weights."""
    patients, weights = nhanes_adults()
    raised = np.array([patient.sbp >= 130 or patient.dbp >= 80 for patient in patients])
    return np.array(patients)[raised], weights[raised]


def beside_its_multinomials(patient, repeats):
    model, rng = build_model(patient), np.random.default_rng(0)
    chances = [amount for name, amount in model.quantities.items() if name != "harms"]
    allowed = np.stack([*chances, model.stays_healthy], axis=-1)[model.allowed]
    return side_by_side(
        lambda: find_sets(patient),
        lambda: rng.multinomial(model.batch_size, allowed[:, None], (len(allowed), 300)),
        repeats=repeats,
    )


def beside_its_binomials(patient):
    model, settings, rng = build_model(patient, "2017"), Settings(evidence="2017"), np.random.default_rng(0)
    # Batches last: NumPy's fastest order, since it keeps the set-up of a repeated binomial.
    size, leaves = model.batch_size, 1 - model.stays_healthy[..., None]
    return side_by_side(
        lambda: find_sets(patient, settings), lambda: rng.binomial(size, leaves, (10, 21, 300)), repeats=31
    )


def every_transition(model):
    rng, size = np.random.default_rng(0), model.batch_size
    for t, action in np.argwhere(model.allowed):
        worth = (rng.random((300, size)) < model.stays_healthy[t, action]) * 30.0
        worth.mean(axis=1), worth.var(axis=1, ddof=1)


def default_model():
    adults = hypertensive_adults()[0][::5]
    times = sorted(
        (beside_its_multinomials(adult, 5) for adult in adults), key=lambda pair: pair[0] / pair[1]
    )
    name = f"Patient to sets / its multinomial draws, median of {len(times)} hypertensive NHANES adults"
    yield ratio(name, *times[len(times) // 2], at_most=2)

    pairs = [
        side_by_side(
            *(
                lambda adult=adult, kind=kind: find_sets(adult, Settings(kind=kind))
                for kind in ("plausible", "similar")
            )
        )
        for adult in adults
    ]
    name = "Sets given the evidence (1,000 draws) / similar sets, median of the same adults"
    yield ratio(name, *sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2], at_most=2)

    patient = PROFILES["one-drug"].patient
    result = find_sets(patient)

    def plan_with_ranges():
        review = review_plan(result, "lisinopril 40 + felodipine 5", ["statin"])
        comparison_rows(review), option_rows(review), review.sensitivity()

    usual, large_k, large_b, plan, fronts = side_by_side(
        lambda: find_sets(patient),
        lambda: find_sets(patient, Settings(batch_size=10**7)),
        lambda: find_sets(patient, Settings(batches=3000)),
        plan_with_ranges,
        lambda: (plan_front(result.model), harm_front(result.model)),
        repeats=21,
    )
    yield ratio("K = 10^7 / the default K", large_k, usual, at_most=1.5)
    yield ratio("B = 3,000 / B = 300", large_b, usual)
    yield ratio("A plan with its ranges, options and sensitivity / similar sets", plan, usual)
    yield ratio("Both fronts / similar sets", fronts, usual)


def papers_model():
    times = [
        beside_its_binomials(profile.patient) for profile in PROFILES.values() if profile.patient.age >= 40
    ]
    name = f"The paper's model: patient to sets / its 63,000 binomial draws, worst of {len(times)} examples"
    yield ratio(name, *max(times, key=lambda pair: pair[0] / pair[1]), at_most=2.5)

    patient, settings = PROFILES["stage2"].patient, Settings(evidence="2017")
    model = build_model(patient, "2017")
    (usual,) = side_by_side(lambda: find_sets(patient, settings), repeats=31)
    (slow,) = side_by_side(lambda: every_transition(model), repeats=1)
    yield ratio("The paper's model: NumPy drawing every transition / SimSets", slow, usual, at_least=250)

    study = Study(model.mdp, model.guideline, batch_size=model.batch_size)
    yield ratio(
        "The paper's model: a coverage study of 200 runs / 200 single runs",
        *side_by_side(
            lambda: study.coverage(200),
            lambda: [find_sets(patient, replace(settings, seed=seed)) for seed in range(200)],
            repeats=3,
        ),
        at_most=1.2,
    )


def advice_in_nhanes():
    adults, weights = hypertensive_adults()
    stage_2 = np.array([adult.sbp >= 140 or adult.dbp >= 90 for adult in adults])
    shares = {}
    for evidence in ("2025", "2017"):
        models = [build_model(adult, evidence) for adult in adults]
        three = np.array([model.drugs[model.guideline_plan[0]] >= 3 for model in models])
        shares[evidence] = {
            "the optimum is four or more drugs": [model.drugs[optimum(model)[0]] >= 4 for model in models],
            "the guideline is within a day of the best": [
                model.exact_days[0][model.allowed[0]].max() <= 1 for model in models
            ],
        }
        shares[evidence] = {
            name: np.average(holds, weights=weights) for name, holds in shares[evidence].items()
        }
        shares[evidence]["in stage 2, the guideline reaches three drugs"] = np.average(
            three[stage_2], weights=weights[stage_2]
        )
    for name, share in shares["2025"].items():
        yield Row(
            f"{len(adults)} hypertensive NHANES adults, year 1: {name}",
            100 * share,
            "%",
            detail=f"the paper's model: {shares['2017'][name]:.0%}",
        )


def rows():
    yield from default_model()
    yield from papers_model()
    command, imports = side_by_side(
        lambda: subprocess.run([*SIMSETS, "sets", "--profile", "one-drug"], check=True, capture_output=True),
        lambda: subprocess.run([sys.executable, "-c", "import pandas, scipy.special, click"], check=True),
    )
    yield ratio("`simsets sets`, whole command / importing its libraries", command, imports)
    yield from advice_in_nhanes()
