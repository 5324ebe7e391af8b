"""Large models and simulators, beside their bare draws."""

import subprocess
import sys
import tracemalloc

import numpy as np

from simsets_core import SimulatorMDP, sbmcc, sbpe, solve
from tests.benchmarks.measure import Row, duration, ratio, seconds, side_by_side
from tests.models import icu_sepsis, sparse_chain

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


def rows():
    mdp = icu_sepsis()[0]
    policy = solve(mdp).policy
    bare, one, two = side_by_side(
        bare_multinomials(mdp),
        *(
            lambda workers=workers: sbmcc(sbpe(mdp, policy, 100, 10_000, workers=workers))
            for workers in (1, 2)
        ),
        repeats=1,
    )
    yield ratio("icu-sepsis, one core / bare multinomial draws", one, bare, at_most=1.3)
    yield ratio("icu-sepsis, two cores / bare multinomial draws", two, bare, at_most=0.8)
    kilobytes = int(subprocess.run([sys.executable, "-c", ICU_ALONE], check=True, capture_output=True).stdout)
    yield Row("icu-sepsis, peak memory of the process", kilobytes / 1000, "MB", at_most=1000)

    simulator = SimulatorMDP(step, 3, 2, 5)

    def simulate(batches, batch_size):
        return sbmcc(sbpe(simulator, [0, 0, 0], batches, batch_size))

    for size in ((100, 10_000), (4, 250_000)):
        times = side_by_side(lambda size=size: simulate(*size), lambda size=size: bare_loop(*size))
        yield ratio(f"Simulator / bare loop, B = {size[0]}, K = {size[1]:,}", *times, at_most=1.3)
    small, large = (peak_megabytes(lambda size=size: simulate(2, size)) for size in (10**5, 10**6))
    yield Row(
        "Simulator's memory at ten times K",
        large / small,
        at_most=1.01,
        detail=f"{large:.2f} MB / {small:.2f} MB",
    )

    def sparse_run():
        return sbmcc(sbpe(*sparse_chain(20_000), 30, 1000))

    detail = f"{duration(seconds(sparse_run))}; dense transitions alone would be 6,400 MB"
    yield Row(
        "Sparse model of 20,000 states, peak memory",
        peak_megabytes(sparse_run),
        "MB",
        at_most=1000,
        detail=detail,
    )
