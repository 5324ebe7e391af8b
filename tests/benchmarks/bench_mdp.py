"""Large models and simulators, beside their bare draws."""

import math
import subprocess
import sys
import tracemalloc

import numpy as np

from simsets_core import SimulatorMDP, sbmcc, sbpe, solve
from simsets_core.hypertension import PROFILES, build_model
from simsets_core.hypertension.assumptions import DAYS_A_YEAR
from simsets_core.sets.comparisons import REFERENCE_BATCHES, sets_by_batches
from tests.benchmarks.measure import Row, duration, ratio, seconds, side_by_side
from tests.models import icu_sepsis, simulator_of, sparse_chain

ICU_ALONE = """
import resource
from simsets_core import sbmcc, sbpe, solve
from tests.models import icu_sepsis
mdp = icu_sepsis()[0]
sbmcc(sbpe(mdp, solve(mdp).policy, 100, 10_000, workers=2))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def bare_multinomials(mdp):
    outcomes, rng = mdp.outcomes, np.random.default_rng(0)
    rows = [outcomes.probability[outcomes.row == row] for row in np.flatnonzero(mdp.allowed[0])]
    return lambda: [rng.multinomial(10_000, row, 100).size for _ in range(mdp.horizon) for row in rows]


def step(t, state, action, omega):
    next_states = (omega < 0.3 + 0.1 * action).astype(int) + (omega < 0.1)
    return next_states, 1 - omega * action


def bare_loop(batches, batch_size):
    rng, value = np.random.default_rng(0), np.arange(3.0)
    for t, state, action, _ in np.ndindex(5, 3, 2, batches):
        next_states, rewards = step(t, state, action, rng.random(batch_size))
        worth = rewards + value[next_states]
        worth.mean(), worth.var(ddof=1)


def peak_megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def plain_step(state, action, rng):
    return int(rng.random() < 0.3 + 0.1 * action), rng.normal(state)


def plain_loop(draws):
    rng = np.random.default_rng(0)
    for state, action in np.ndindex(2, 2):
        results = np.array([plain_step(state, action, rng) for _ in range(draws)])
        results.mean(axis=0), results.var(axis=0)


def common_draws_saving(profile, evidence):
    """A tenth of the draws is measured, since few draws cost a simulator's intervals more than 1/√N says."""
    model = build_model(PROFILES[profile].patient, evidence)
    simulator = simulator_of(model.mdp)
    apart, common = (
        np.nanmax(sbmcc(sbpe(simulator, model.guideline, 300, size, common_draws=how)).half_width)
        * DAYS_A_YEAR
        for size, how in ((5000, False), (500, True))
    )
    return Row(
        f"Independent / common draws for one half-width, a patient as a simulator ({evidence} model)",
        10 * (apart / common) ** 2,
        at_least=8,
        detail=f"{apart:.2f} days from 1,500,000 independent draws; {common:.2f} days from 150,000 common ones",
    )


def patient_rows():
    yield common_draws_saving("one-drug", "2025")
    yield common_draws_saving("stage2", "2017")
    model = build_model(PROFILES["one-drug"].patient, "2025")

    def simulate():
        return sbpe(model.mdp, model.guideline, 300, model.batch_size, curve_batches=REFERENCE_BATCHES)

    run = simulate()
    times = side_by_side(lambda: sets_by_batches(run), simulate, repeats=21)
    yield ratio("A patient's sets at 11 numbers of batches / the run behind them", *times, at_most=0.5)


def rows():
    yield from patient_rows()
    mdp = icu_sepsis(horizon=3)[0]
    policy = solve(mdp).policy
    bare, one, two = side_by_side(
        bare_multinomials(mdp),
        *(
            lambda workers=workers: sbmcc(sbpe(mdp, policy, 100, 10_000, workers=workers))
            for workers in (1, 2)
        ),
        repeats=3,
    )
    yield ratio("icu-sepsis, 3 epochs, one core / bare multinomial draws", one, bare, at_most=1.3)
    yield ratio("icu-sepsis, 3 epochs, two cores / bare multinomial draws", two, bare, at_most=0.8)
    kilobytes = int(subprocess.run([sys.executable, "-c", ICU_ALONE], check=True, capture_output=True).stdout)
    yield Row("icu-sepsis, 20 epochs, peak memory of the process", kilobytes / 1000, "MB", at_most=1000)

    simulator = SimulatorMDP(step, 3, 2, 5)

    def simulate(batches, batch_size):
        return sbmcc(sbpe(simulator, [0, 0, 0], batches, batch_size))

    for size in ((100, 10_000), (4, 250_000)):
        times = side_by_side(lambda size=size: simulate(*size), lambda size=size: bare_loop(*size))
        yield ratio(f"Simulator / bare loop, B = {size[0]}, K = {size[1]:,}", *times, at_most=1.3)
    plain = SimulatorMDP.from_step(plain_step, 2, 2, 1)
    times = side_by_side(lambda: sbmcc(sbpe(plain, [0, 0], 50, 1000)), lambda: plain_loop(50_000), repeats=3)
    yield ratio("A plain step of two draws / a bare loop over it", *times)
    small, large = (peak_megabytes(lambda size=size: simulate(2, size)) for size in (10**5, 10**6))
    yield Row(
        "Simulator's memory at ten times K",
        large / small,
        at_most=1.01,
        detail=f"{large:.2f} MB / {small:.2f} MB",
    )

    for horizon, words in ((5, "five epochs"), (math.inf, "no horizon")):

        def sparse_run(horizon=horizon):
            return sbmcc(sbpe(*sparse_chain(20_000, horizon, discount=0.95), 30, 1000))

        yield Row(
            f"Similar sets of a sparse model of 20,000 states, {words}: peak memory",
            peak_megabytes(sparse_run),
            "MB",
            at_most=1000,
            detail=f"{duration(seconds(sparse_run))}; dense transitions alone would be 6,400 MB",
        )
