"""Listing feature-consistent policies, and fitted-Q on the synthetic trial."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from simsets_core.multiobjective import (
    SYNTHETIC_MAPPING,
    feature_consistent_policies,
    fit_trial,
    read_trial,
    synthetic_trial,
)
from tests.benchmarks.measure import Row, duration, ratio, seconds, side_by_side
from tests.browser import SIMSETS
from tests.policies import as_set, by_integer_program


def screened_problem(patients):
    """As after Pareto screening: an action is allowed if it is the better one in either of two outcomes."""
    rng = np.random.default_rng(2027)
    features = np.c_[np.ones(patients), rng.normal(size=(patients, 2))]
    second_is_better = features @ (rng.normal(size=(3, 1)) + rng.normal(size=(3, 2))) > 0
    return features, np.c_[~second_is_better.all(axis=1), second_is_better.any(axis=1)]


def shuffled_outcome(shuffles=100):
    """With one outcome and no true difference, a decision that loses an action is an error."""
    table, rng = synthetic_trial(), np.random.default_rng(2027)
    mapping = SYNTHETIC_MAPPING.model_copy(update={"outcomes": SYNTHETIC_MAPPING.outcomes[:1]})
    shares = []
    for _ in range(shuffles):
        result = fit_trial(
            read_trial(table.assign(symptom_score=rng.permutation(table.symptom_score)), mapping)
        )
        shares.append(np.concatenate([arm.sets.some.members.all(axis=1) for arm in result.arms]).mean())
    name = "Decisions that keep every action when a trial's outcome is shuffled"
    return Row(name, 100 * np.mean(shares), "%", at_least=90, detail=f"mean of {shuffles} shuffles")


def rows():
    problem, solved = screened_problem(100), set()
    found = as_set(feature_consistent_policies(*problem))
    (search,) = side_by_side(lambda: feature_consistent_policies(*problem))
    row = ratio(
        "HiGHS loop / listing policies, n = 100",
        seconds(lambda: solved.update(by_integer_program(*problem))),
        search,
        at_least=100,
    )
    row.detail += f"; {len(found)} policies, and the two differ in {len(found ^ solved)}"
    yield row

    problem = screened_problem(1000)
    count = len(feature_consistent_policies(*problem, budget=10**6))
    (taken,) = side_by_side(lambda: feature_consistent_policies(*problem, budget=10**6), repeats=3)
    yield Row(
        "Policies listed, n = 1,000",
        count / taken,
        "a second",
        at_least=5000,
        detail=f"{count:,} in {duration(taken)}",
    )

    def fit(patients, alpha=0.05):
        table = synthetic_trial(patients, rng=2027)
        return lambda: fit_trial(read_trial(table, SYNTHETIC_MAPPING), alpha=alpha)

    usual, published = side_by_side(fit(1460), fit(1460, alpha=None), repeats=3)
    yield Row("CATIE-shaped trial, from the table to all sets", usual, "s", at_most=10)
    yield ratio("Its sets with confidence / the published screening", usual, published, at_most=3)
    yield ratio("Ten times the patients / that trial", seconds(fit(14_600)), usual)
    yield shuffled_outcome()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trial.csv")
        subprocess.run([*SIMSETS, "trial", "--write-example", path], check=True, capture_output=True)
        command = [*SIMSETS, "trial", path, "--out", path.with_name("sets.csv")]
        taken = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    yield Row("`simsets trial`, whole command", taken, "s", at_most=10)
