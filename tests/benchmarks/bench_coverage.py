"""How often the intervals hold the exact differences, at α = 0.05. Seeded, so the same on any machine."""

import itertools

import numpy as np
from joblib import Parallel, delayed

from simsets_core import solve
from simsets_core.hypertension import PROFILES, Patient, Settings, build_model, find_sets
from tests.benchmarks.measure import Row
from tests.models import covered, random_mdp

# Few comparisons and rare events are the hard cases, so a young patient with two allowed regimens is here too.
PATIENTS = {name: (PROFILES[name].patient, "2017") for name in ("elevated", "stage2")} | {
    "smoker": (PROFILES["smoker"].patient, "2025"),
    "young": (Patient(age=30, sex="female", sbp=114, dbp=82, total_cholesterol=170, hdl=60), "2025"),
}
RUNS = 300


def patient_coverage(name, batches, batch_size, quantile="calibrated"):
    model = build_model(*PATIENTS[name])
    size = {"batches": batches, "batch_size": batch_size or model.batch_size}
    return 100 * np.nanmean(covered(model.mdp, model.guideline, RUNS, quantile=quantile, **size))


def random_coverage(awkward, batches, batch_size, quantile="calibrated"):
    size = {"batches": batches, "batch_size": batch_size, "quantile": quantile}
    held = np.concatenate([covered(*random_mdp(seed, awkward=awkward), 60, **size) for seed in range(4)])
    return 100 * np.nanmean(held, axis=(0, 2)).min()


def optimum_kept(name, batches):
    patient, evidence = PATIENTS[name]
    best = solve(build_model(patient, evidence).mdp).policy[:, 0]
    how = {"evidence": evidence, "kind": "near-optimal", "batches": batches}
    return 100 * np.mean(
        [find_sets(patient, Settings(seed=seed, **how)).members[range(10), best] for seed in range(RUNS)]
    )


def extreme(name, measure, *axes, pick=min, **target):
    cases = list(itertools.product(*axes))
    results = Parallel(-1)(delayed(measure)(*case) for case in cases)
    value, case = pick(zip(results, cases, strict=True), key=lambda pair: pair[0])
    detail = f"{'lowest' if pick is min else 'highest'} of {len(cases)} cases, at {', '.join(map(str, case))}"
    return Row(name, value, "%", detail=detail.replace("None", "default K"), **target)


def rows():
    grid = ((10, 20, 50, 300, 2000), (100, 1000, None, 10**7))
    yield extreme(
        "Coverage, patients, over the dashboard's B and K", patient_coverage, PATIENTS, *grid, at_least=93
    )
    yield extreme(
        "Coverage, patients, the paper's settings",
        patient_coverage,
        PATIENTS,
        [300],
        [None],
        pick=max,
        at_most=97.5,
    )
    yield extreme(
        "Coverage, random models, worst epoch",
        random_coverage,
        (False, True),
        (10, 50, 300),
        (100, 10**4),
        at_least=93,
    )
    yield extreme(
        "The optimum is in the near-optimal set", optimum_kept, PATIENTS, (20, 50, 300), at_least=93
    )
    for batches in (300, 20):
        yield extreme(
            f"Published quantile, patients, B = {batches}",
            patient_coverage,
            PATIENTS,
            [batches],
            [None],
            ["published"],
        )
    yield extreme(
        "Published quantile, random models, worst epoch",
        random_coverage,
        [False],
        [300],
        [10**4],
        ["published"],
    )
