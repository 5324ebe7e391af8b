"""Simulation-based policy evaluation (SBPE) and backward induction (SBBI), after Marrero (2022)."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Floats, InputError, Ints
from simsets_core.mdp.exact import best_action
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.model import MDP
from simsets_core.mdp.simulator import SimulatorMDP
from simsets_core.sets.multinomial import MultinomialSampler
from simsets_core.sets.samples import Draws, Future, Sampler, Samples, Spread
from simsets_core.sets.streaming import StreamingSampler

Seed = int | np.random.Generator | np.random.SeedSequence | None
Progress = Callable[[float], object]

DEFAULT_BATCHES = 300
DEFAULT_BATCH_SIZE = 10_000
# Below this many counts an epoch, threads cost more than they save.
_WORTH_SHARING = 2_000_000
_MAIN, _PILOT, _UNSEEN = range(3)


class Options(TypedDict, total=False):
    curve_batches: int
    """Draw at least this many batches, for `half_width_curve`. Estimates still use only the first B."""
    workers: int | None
    """Cores to use; results do not depend on it. By default, all for a large FiniteMDP and otherwise one."""
    progress: Progress | None
    """Called after each epoch with the fraction done."""


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """Batch means and variances: all that `sbmcc` needs, for any α."""

    mdp: MDP
    policy: Ints
    """The control, [T, S]: given to `sbpe`, or found by `sbbi`."""
    optimised: bool
    batches: int
    batch_size: int
    samples: Samples

    @cached_property
    def value(self) -> Floats:
        """The estimated value of each action, [T, S, A]; NaN where not allowed."""
        return self.spread_out(self.samples.means(self.batches))

    def first(self, batches: int) -> "Run":
        """The run as its first `batches` batches alone show it, up to as many as were drawn.

        Each epoch's draws were valued with the next epoch's estimates from B batches. They are shifted by how
        much those estimates differ over these batches. The control stays the same.
        """
        batches = checks.whole_number("batches", batches, 2, self.samples.offsets.shape[1])
        return replace(self, batches=batches, samples=self.samples.rebased(self.batches, batches))

    def spread_out(self, rows: ArrayLike) -> Floats:
        """One number for each allowed action, as [T, S, A]."""
        cells = np.full(self.mdp.shape, np.nan)
        cells[self.mdp.allowed] = rows
        return cells

    def __repr__(self) -> str:
        method = "SBBI" if self.optimised else "SBPE"
        return f"{method} run of {self.batches:,} batches of {self.batch_size:,} draws on {self.mdp!r}"


def sbpe(
    mdp: MDP,
    policy: ArrayLike,
    batches: int = DEFAULT_BATCHES,
    batch_size: int = DEFAULT_BATCH_SIZE,
    rng: Seed = 0,
    **options: Unpack[Options],
) -> Run:
    """Estimate Q(t, s, a) = E[r + γ Q(t + 1, s', policy(t + 1, s'))] for every allowed action.

    Each gets `batches` (B) batches of `batch_size` (K) independent draws. `policy` is [S] or [T, S].
    """
    return _simulate(mdp, mdp.checked_policy(policy, mdp.allowed), batches, batch_size, rng, **options)


def sbbi(
    mdp: MDP,
    batches: int = DEFAULT_BATCHES,
    batch_size: int = DEFAULT_BATCH_SIZE,
    rng: Seed = 0,
    **options: Unpack[Options],
) -> Run:
    """Like `sbpe`, but each state's control is the best action of an independent pilot sample."""
    return _simulate(mdp, None, batches, batch_size, rng, **options)


def run_bytes(mdp: MDP, batches: int) -> int:
    """About what a run holds: three numbers a batch for each allowed action, and working room."""
    return 8 * batches * (3 * int(np.count_nonzero(mdp.allowed)) + 4 * mdp.n_states)


def _simulate(
    mdp: MDP,
    policy: Ints | None,
    batches: int,
    batch_size: int,
    rng: Seed,
    curve_batches: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Run:
    draws = _checked_draws(mdp, batches, batch_size, curve_batches, rng)
    pilot = Draws(1, 1, draws.batches * draws.batch_size, (draws.key[0], _PILOT))
    control = np.empty(mdp.shape[:2], np.intp)
    row = np.cumsum(mdp.allowed).reshape(mdp.shape) - 1
    bounds = [0, *(row[:, -1, -1] + 1).tolist()]
    samples = Samples.zeros(bounds[-1], draws.drawn)
    states = np.arange(mdp.n_states)
    with _sampler(mdp, workers, draws) as sampler:
        future = sampler.terminal(draws)
        for t in reversed(range(mdp.horizon)):
            sampler.fill(samples.take(slice(bounds[t], bounds[t + 1])), t, future, draws)
            control[t] = _pilot_choice(sampler, mdp, t, future, pilot) if policy is None else policy[t]
            future = _future(samples.take(row[t, states, control[t]]), t, draws)
            if progress:
                progress(1 - t / mdp.horizon)
    return Run(mdp, control, policy is None, draws.batches, draws.batch_size, samples)


def _checked_draws(mdp: MDP, batches: int, batch_size: int, curve_batches: int, rng: Seed) -> Draws:
    batches, batch_size = checks.batches(batches), checks.batch_size(batch_size)
    drawn = max(batches, checks.whole_number("curve_batches", curve_batches, 0, checks.MAX_BATCHES))
    if (needed := run_bytes(mdp, drawn)) > checks.MAX_RUN_BYTES:
        raise InputError(
            f"batches (B) = {drawn:,} would need {needed / 1e9:,.1f} GB of memory for this model, and the limit "
            f"is {checks.MAX_RUN_BYTES / 1e9:g} GB. Use fewer, larger batches: K takes no memory."
        )
    try:
        root = int(np.random.default_rng(rng).integers(2**63))
    except (TypeError, ValueError) as error:
        raise InputError(f"rng must be a seed of 0 or more, or a NumPy Generator, not {rng!r}.") from error
    return Draws(batches, drawn, batch_size, (root, _MAIN))


def _pilot_choice(sampler: Sampler, mdp: MDP, t: int, future: Future, pilot: Draws) -> Ints:
    """Choosing and estimating from the same draws would flatter the winner."""
    allowed = mdp.allowed[t]
    samples = Samples.zeros(int(np.count_nonzero(allowed)), 1)
    sampler.fill(samples, t, Future(future.value, future.error[:, :1]), pilot)
    estimate = np.zeros(allowed.shape)
    estimate[allowed] = samples.means(1)
    return best_action(estimate, allowed)


def _future(controls: Samples, t: int, draws: Draws) -> Future:
    """The controls' estimates, and each batch's error in them, for the epoch before."""
    value = controls.means(draws.batches)
    error = controls.offsets + controls.inherited - (value - controls.origin)[:, None]
    unseen = controls.exact_variance - controls.variances[:, : draws.batches].sum(axis=1) / draws.batches
    short = unseen > 0.1 * controls.exact_variance
    if short.any():
        # A rare outcome that the draws missed leaves an error in `value` that no batch shows. Noise of the
        # missing variance carries it to earlier epochs' intervals; no estimate is touched.
        rng = draws._replace(key=(draws.key[0], _UNSEEN)).stream(t)
        noise = rng.standard_normal((draws.drawn, np.count_nonzero(short))).T
        error[short] += noise * np.sqrt(unseen[short] / draws.batch_size)[:, None]
    return Future(value, error)


@contextmanager
def _sampler(mdp: MDP, workers: int | None, draws: Draws) -> Iterator[Sampler]:
    if workers is not None:
        workers = checks.whole_number("workers", workers, 1, 1024)
    if isinstance(mdp, SimulatorMDP):
        with _cores(workers or 1, "processes") as spread:
            yield StreamingSampler(mdp, spread)
    else:
        assert isinstance(mdp, FiniteMDP)
        counts = mdp.outcomes.row.size * draws.drawn / (1 if mdp.stationary else mdp.horizon)
        with _cores(workers or (-1 if counts > _WORTH_SHARING else 1), "threads") as spread:
            yield MultinomialSampler(mdp, spread)


@contextmanager
def _cores(workers: int, prefer: str) -> Iterator[Spread]:
    """NumPy's draws release the GIL, so threads do for them; a simulator's Python may not."""
    if workers == 1:
        yield map
        return
    from joblib import Parallel, delayed  # slow to import, and most runs need one core

    with Parallel(workers, prefer=prefer) as parallel:
        yield lambda work, jobs: parallel(delayed(work)(job) for job in jobs)
