"""How often the intervals hold the exact differences, at α = 0.05. Seeded, so the same on any machine."""

import itertools

import numpy as np
from joblib import Parallel, delayed

from simsets_core.hypertension import PROFILES, Patient, build_model
from tests import models
from tests.benchmarks.measure import Row
from tests.models import covered, decision_results, optimum_kept, random_mdp, random_mixture

# Few comparisons and rare events are the hard cases, so a young patient with few allowed regimens is here too.
PATIENTS = {
    "the opening example": (PROFILES["one-drug"].patient, "2025"),
    "a woman of 30": (Patient(age=30, sex="female", sbp=114, dbp=82, total_cholesterol=170, hdl=60), "2025"),
    "stage 2 in the paper's model": (PROFILES["stage2"].patient, "2017"),
}
RUNS = 200
DEFAULT = "the default"
PLAIN, AWKWARD = SHAPES = ("plain rewards", "skewed rewards and ties")
ONE_ACTION, MIXED = CONTROLS = ("a plain control", "a mixed control")
# How many losses each action is expected to draw.
RARE_LOSSES = {
    "ten actions with 3 losses each": [3] * 10,
    "30 losses against 3": [30, 3],
    "no loss against 10": [0, 10],
    "1,000 losses against 1,002": [1000, 1002],
}
WORDS = {"batches": "B = {:,}", "discount": "discount {}", "horizon": "{} epochs", "actions": "{} actions"}


def patient_coverage(patient, batches, batch_size, quantile="calibrated"):
    model = build_model(*PATIENTS[patient])
    size = {"batches": batches, "batch_size": model.batch_size if batch_size == DEFAULT else batch_size}
    return np.nanmean(covered(model.mdp, model.guideline, RUNS, quantile=quantile, **size))


def published_patient_coverage(patient, batches):
    return patient_coverage(patient, batches, DEFAULT, "published")


def worst_epoch(held):
    return np.nanmean(np.concatenate(held), axis=(0, 2)).min()


def with_control(model, control):
    return (model[0], random_mixture(model[0])) if control == MIXED else model


def random_coverage(shape, control, **size):
    cases = [with_control(random_mdp(seed, awkward=shape == AWKWARD), control) for seed in range(4)]
    return worst_epoch([covered(*case, 60, **size) for case in cases])


def published_random_coverage(batches):
    return random_coverage(PLAIN, ONE_ACTION, batches=batches, quantile="published")


def endless_coverage(discount, control, **size):
    cases = [with_control(models.endless_mdp(seed, discount), control) for seed in range(4)]
    return worst_epoch([covered(*case, 80, **size) for case in cases])


def common_coverage(shape, control):
    mdp, policy = with_control(
        random_mdp(1, states=4, actions=4, horizon=3, awkward=shape == AWKWARD), control
    )
    size = {"batches": 50, "batch_size": 200, "common_draws": True}
    return worst_epoch([covered(mdp, policy, RUNS, models.simulator_of(mdp), **size)])


def rare_coverage(losses, draws):
    size = {"batches": 50, "batch_size": 200, "common_draws": draws == "common draws"}
    return decision_results(*models.rare_losses(np.array(RARE_LOSSES[losses]) / 10_000), 2 * RUNS, **size)[0]


def pareto_coverage(actions, control):
    losses = models.pareto_losses(actions, certain_control=control == "a certain control")
    return decision_results(*losses, RUNS, batches=100, batch_size=500)[0]


def patients_optimum(patient, batches):
    model = build_model(*PATIENTS[patient])
    return optimum_kept(model.mdp, RUNS // 4, batches=batches, batch_size=model.batch_size)[:, 0].mean()


def tied_optimum(horizon, batches):
    return optimum_kept(models.near_ties(horizon), RUNS // 2, batches=batches)[0, 0]


def in_words(name, value):
    if name == "batch_size":
        return "the default K" if value == DEFAULT else f"K = {value:,}"
    return WORDS.get(name, "{}").format(value)


def extreme(name, measure, *, pick=min, at_least=93, at_most=None, **axes):
    """The lowest or highest percentage over every combination of the `axes`."""
    cases = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    results = Parallel(-1)(delayed(measure)(**case) for case in cases)
    share, case = pick(zip(results, cases, strict=True), key=lambda pair: pair[0])
    detail = ", ".join(itertools.starmap(in_words, case.items()))
    if len(cases) > 1:
        detail = f"{'lowest' if pick is min else 'highest'} of {len(cases)} cases: {detail}"
    return Row(name, 100 * share, "%", at_most, at_least, detail)


def rows():
    yield extreme(
        "Coverage, patients, B up to 300 and the dashboard's range of K",
        patient_coverage,
        patient=PATIENTS,
        batches=(10, 20, 50, 300),
        batch_size=(100, 1000, DEFAULT, 10**7),
    )
    yield extreme(
        "Coverage, patients, the dashboard's largest B",
        patient_coverage,
        patient=["a woman of 30"],
        batches=[2000],
        batch_size=(100, DEFAULT),
    )
    yield extreme(
        "Coverage, patients, default settings: not too wide",
        patient_coverage,
        pick=max,
        at_most=97.5,
        patient=PATIENTS,
        batches=[300],
        batch_size=[DEFAULT],
    )
    sizes = {"batches": (10, 100), "batch_size": (100, 10**4)}
    yield extreme(
        "Coverage, random models, worst epoch", random_coverage, shape=SHAPES, control=[ONE_ACTION], **sizes
    )
    yield extreme(
        "Coverage, mixed control, worst epoch", random_coverage, shape=SHAPES, control=[MIXED], **sizes
    )
    yield extreme(
        "Coverage, no horizon", endless_coverage, discount=(0.9, 0.9999, 1), control=CONTROLS, **sizes
    )
    yield extreme("Coverage, common draws, worst epoch", common_coverage, shape=SHAPES, control=CONTROLS)
    yield extreme(
        "Coverage, simulators with rare losses or rare differences",
        rare_coverage,
        losses=RARE_LOSSES,
        draws=("independent draws", "common draws"),
    )
    yield extreme(
        "Coverage, simulators with Pareto(1.5) losses",
        pareto_coverage,
        actions=(2, 10),
        control=("a certain control", "a control with such losses"),
    )
    yield extreme(
        "Best action in the near-optimal set, patients", patients_optimum, patient=PATIENTS, batches=(20, 300)
    )
    yield extreme(
        "Best action in the near-optimal set, many near-ties",
        tied_optimum,
        horizon=(20, 50),
        batches=(20, 300),
    )
    for batches in (300, 20):
        yield extreme(
            f"Coverage of the published quantile, the paper's model, B = {batches}",
            published_patient_coverage,
            at_least=None,
            patient=["stage 2 in the paper's model"],
            batches=[batches],
        )
    yield extreme(
        "Coverage of the published quantile, random models, worst epoch",
        published_random_coverage,
        at_least=None,
        batches=[300],
    )
