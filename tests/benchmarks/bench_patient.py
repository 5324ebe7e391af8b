"""From a patient to their sets, beside the random draws alone."""

import subprocess
import sys
from dataclasses import replace

import numpy as np

from simsets_core import Study
from simsets_core.hypertension import PROFILES, Patient, Settings, build_model, find_sets
from tests.benchmarks.measure import Row, duration, ratio, side_by_side
from tests.browser import SIMSETS


def random_patients(count):
    rng = np.random.default_rng(2027)
    for index in range(count):
        patient = Patient(
            age=int(rng.integers(40, 80)),
            sex=str(rng.choice(["female", "male"])),
            sbp=rng.uniform(125, 175),
            dbp=rng.uniform(70, 100),
            total_cholesterol=rng.uniform(140, 280),
            hdl=rng.uniform(30, 80),
            smoker=rng.random() < 0.3,
            diabetes=rng.random() < 0.3,
        )
        yield patient, ("2017", "2025")[index % 2]


def beside_its_draws(patient, evidence):
    model, settings, rng = (
        build_model(patient, evidence),
        Settings(evidence=evidence),
        np.random.default_rng(0),
    )
    # Batches last: NumPy's fastest order, since it keeps the set-up of a repeated binomial.
    size, leaves = model.batch_size, 1 - model.chances[..., :1]
    return side_by_side(
        lambda: find_sets(patient, settings), lambda: rng.binomial(size, leaves, (10, 21, 300)), repeats=31
    )


def every_transition(model):
    rng, size = np.random.default_rng(0), model.batch_size
    for t, action in np.argwhere(model.mdp.allowed[:, 0]):
        worth = (rng.random((300, size)) < model.chances[t, action, 0]) * 30.0
        worth.mean(axis=1), worth.var(axis=1, ddof=1)


def rows():
    cases = [(profile.patient, evidence) for profile in PROFILES.values() for evidence in ("2017", "2025")]
    times = [beside_its_draws(*case) for case in [*cases, *random_patients(30)]]
    worst = max(times, key=lambda pair: pair[0] / pair[1])
    yield ratio(f"Patient to sets / its 63,000 binomial draws, worst of {len(times)}", *worst, at_most=2.5)

    patient, settings = PROFILES["stage2"].patient, Settings(evidence="2017")
    model = build_model(patient, "2017")
    usual, large_k, large_b = side_by_side(
        *(
            lambda how=how: find_sets(patient, replace(settings, **how))
            for how in ({}, {"batch_size": 10**7}, {"batches": 3000})
        ),
        repeats=31,
    )
    (slow,) = side_by_side(lambda: every_transition(model), repeats=1)
    yield ratio("NumPy drawing every transition / `stage2`", slow, usual, at_least=250)
    yield ratio("K = 10^7 / the default K", large_k, usual, at_most=1.5)
    yield ratio("B = 3,000 / B = 300", large_b, usual)

    study = Study(model.mdp, model.guideline, batch_size=model.batch_size)
    yield ratio(
        "Coverage study of 200 runs / 200 single runs",
        *side_by_side(
            lambda: study.coverage(200),
            lambda: [find_sets(patient, replace(settings, seed=seed)) for seed in range(200)],
            repeats=3,
        ),
        at_most=1.2,
    )
    command, imports = side_by_side(
        lambda: subprocess.run([*SIMSETS, "sets", "--profile", "stage2"], check=True, capture_output=True),
        lambda: subprocess.run([sys.executable, "-c", "import pandas, scipy.special, click"], check=True),
    )
    yield Row(
        "`simsets sets`, whole command", command, "s", detail=f"importing its libraries: {duration(imports)}"
    )
