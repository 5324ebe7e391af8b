"""Plausible sets: coverage from counts and logs, and speed on Sick-Sicker and icu-sepsis."""

import subprocess
import sys
import time
from math import inf

import numpy as np

from simsets_core import FiniteMDP, UncertainMDP, evaluate_policy, plausible_sets
from simsets_core.mdp.examples import sick_sicker_arrays, sick_sicker_draws
from tests.benchmarks.measure import Row, ratio, seconds, side_by_side
from tests.mdp.logged import held, icu_from_a_log, random_model_coverage

ICU_ALONE = """
from pathlib import Path
from simsets_core import plausible_sets
from tests.mdp.logged import icu_from_a_log
plausible_sets(icu_from_a_log()[0])
# Unlike ru_maxrss, this does not begin at the parent's peak.
print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""
EPISODES = (50, 300, 3000)


def random_models():
    for source, words in (("counts", "counts"), ("log", "logs with noisy rewards")):
        shares = [
            100 * random_model_coverage(source, count, range(1000, 1150), horizon=horizon, draws=400)
            for horizon in (8, inf)
            for count in EPISODES
        ]
        listed = [", ".join(f"{share:.1f}" for share in part) for part in (shares[:3], shares[3:])]
        detail = f"50, 300 and 3,000 episodes: {listed[0]} over 8 epochs; {listed[1]} without a horizon"
        yield Row(
            f"Plausible sets' coverage, random models from {words}, lowest",
            min(shares),
            "%",
            at_least=93,
            detail=detail,
        )


def sick_sicker():
    p, cost, quality = sick_sicker_arrays(sick_sicker_draws())
    rewards, frame = 55_000 * quality - cost, {"horizon": 75, "discount": 1 / 1.03}
    policy, models = [0, 2, 0, 0], [FiniteMDP(*arrays, **frame) for arrays in zip(p, rewards, strict=True)]

    def sets():
        return plausible_sets(UncertainMDP.from_draws(p, rewards, **frame), policy)

    times = side_by_side(lambda: [evaluate_policy(model, policy) for model in models], sets)
    yield ratio(
        "A loop of `evaluate_policy` / plausible sets, 1,000 draws of Sick-Sicker", *times, at_least=10
    )
    chance = 100 * sets().chance_best[0, 1, 3]
    detail = "43% within two standard errors"
    yield Row(
        "Sick-Sicker, draws in which both drugs are best", chance, "%", at_least=40, at_most=46, detail=detail
    )


def gamma_draws(shapes, draws):
    """The time of 1,000 draws, from that of fewer."""
    rng = np.random.Generator(np.random.SFC64(0))
    return 1000 / draws * seconds(lambda: [rng.standard_gamma(shapes).size for _ in range(draws)])


def icu_sepsis():
    (model, truth), results = icu_from_a_log(), []
    plausible_sets(model, draws=2)  # SciPy's solvers are imported
    started = time.process_time()
    taken = seconds(lambda: results.append(plausible_sets(model)))
    on_both_cores = time.process_time() - started
    sets, title = results[0], "icu-sepsis from 20,000 episodes"
    yield Row(f"{title}, coverage", 100 * held(sets, truth).mean(), "%", at_least=93)
    yield Row(f"{title}, mean half-width", sets.half_width[sets.half_width > 0].mean(), "", at_most=0.07)
    steps, counts = model.source.steps, np.zeros((716 * 25, 716))
    np.add.at(counts, (steps.pair, steps.next_state), steps.count)
    own = np.append(counts[counts > 0], np.ones(2 * np.count_nonzero(model.counts)))
    draws = gamma_draws(own, 300)
    yield ratio(f"{title}, two cores / its gamma draws", taken, draws, at_most=3)
    yield ratio(f"{title}, both cores' time added up / its gamma draws", on_both_cores, draws)
    kilobytes = int(subprocess.run([sys.executable, "-c", ICU_ALONE], check=True, capture_output=True).stdout)
    yield Row(f"{title}, peak memory of the process", kilobytes / 1000, "MB", at_most=1000)


def rows():
    yield from random_models()
    yield from sick_sicker()
    yield from icu_sepsis()
