"""Simulation-based policy evaluation (SBPE) and backward induction (SBBI), after Marrero (2022)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypedDict, Unpack

import numpy as np

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Ints, Progress
from simsets_core.mdp.exact import tie_tolerance
from simsets_core.mdp.model import MDP
from simsets_core.mdp.policies import Control, Policy, action_chances, best_action
from simsets_core.mdp.simulator import SimulatorMDP
from simsets_core.sets.families import Families
from simsets_core.sets.samplers import open_sampler, require_sampler
from simsets_core.sets.samplers.samples import PILOT, Draws, Moves, Sampler, Samples, StateValues

Seed = int | np.random.Generator | np.random.SeedSequence | None

DEFAULT_BATCHES = 300
DEFAULT_BATCH_SIZE = 10_000
# Those would make three million calls of a plain step for each epoch, state and action.
_SIZE_FOR_PLAIN_STEPS = (30, 100)


class Options(TypedDict, total=False):
    common_draws: bool
    curve_batches: int
    workers: int | None
    progress: Progress | None


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """Batch means and variances: all that `sbmcc` needs, for any α and margin."""

    mdp: MDP
    policy: Control
    """The control: given to `sbpe`, or found by `sbbi`."""
    optimised: bool
    batches: int
    batch_size: int
    common_draws: bool
    samples: Samples
    moves: Sequence[Moves]
    """After `sbbi`, each epoch's known or observed transitions."""

    @cached_property
    def value(self) -> Floats:
        """The estimated value of each action, [T, S, A]; NaN where not allowed."""
        return as_cells(self.samples.means(self.batches), self.mdp.allowed)

    @cached_property
    def tolerance(self) -> Floats:
        """How far each action's value can lie from the control's by rounding alone, [T, S, A]."""
        return tie_tolerance(self.mdp, self.value, self.policy)

    def first(self, batches: int) -> "Run":
        """The run as its first `batches` batches alone show it, up to as many as were drawn.

        Each epoch's draws were valued with the next epoch's estimates from B batches. They are shifted by how
        much those estimates differ over these batches. The control stays the same.
        """
        batches = checks.whole_number("batches", batches, 2, self.samples.offsets.shape[1])
        return replace(self, batches=batches, samples=self.samples.rebased(self.batches, batches))

    def __repr__(self) -> str:
        method = "SBBI" if self.optimised else "SBPE"
        draws = "common draws" if self.common_draws else "draws"
        return f"{method} run of {self.batches:,} batches of {self.batch_size:,} {draws} on {self.mdp!r}"


def sbpe(
    mdp: MDP,
    policy: Policy,
    batches: int | None = None,
    batch_size: int | None = None,
    rng: Seed = 0,
    **options: Unpack[Options],
) -> Run:
    """Estimate Q(t, s, a) = E[r + γ V(t + 1, s')] for every allowed action, where V is the policy's value.

    mdp: a FiniteMDP, with or without a horizon, or a SimulatorMDP.
    policy: actions [S] or [T, S], by index or label; {state: action}; or a MixedPolicy.
    batches, batch_size: each action gets B batches of K draws: by default 300 of 10,000, or 30 of 100 for a
        simulator that takes one transition at a time.
    rng: a seed or a NumPy Generator.
    common_draws: give a simulator's actions the same uniforms in each state, which sharpens their differences.
    curve_batches: draw at least this many batches, for `half_width_curve`. Estimates use only the first B.
    workers: cores to use; results do not depend on it. By default, all for a large FiniteMDP and otherwise one.
    progress: called after each epoch with the fraction done.

    Returns a Run for `sbmcc`. Its `value` is [T, S, A].
    """
    require_sampler(mdp)
    return _simulate(mdp, mdp.checked_policy(policy, mdp.allowed), batches, batch_size, rng, **options)


def sbbi(
    mdp: MDP,
    batches: int | None = None,
    batch_size: int | None = None,
    rng: Seed = 0,
    **options: Unpack[Options],
) -> Run:
    """Like `sbpe`, but each state's control is the best action of an independent pilot sample.

    mdp: a model with a horizon. batches, batch_size, rng and the options: as in `sbpe`.

    Returns a Run for `sbmcc`, whose `policy` [T, S] is the one found.
    """
    require_sampler(mdp)
    mdp.require_horizon("The search for near-optimal sets (sbbi)")
    return _simulate(mdp, None, batches, batch_size, rng, **options)


def as_cells(rows: np.ndarray, allowed: Flags) -> np.ndarray:
    """A number or a flag for each allowed action, in the shape of `allowed`; NaN or false elsewhere."""
    cells = np.zeros(allowed.shape, bool) if rows.dtype == bool else np.full(allowed.shape, np.nan)
    cells[allowed] = rows
    return cells


def checked_size(mdp: MDP, batches: int | None, batch_size: int | None) -> tuple[int, int]:
    """B and K, with the default for this kind of model in place of None."""
    is_plain = isinstance(mdp, SimulatorMDP) and mdp.is_one_at_a_time
    usual = _SIZE_FOR_PLAIN_STEPS if is_plain else (DEFAULT_BATCHES, DEFAULT_BATCH_SIZE)
    return (
        checks.batches(usual[0] if batches is None else batches),
        checks.batch_size(usual[1] if batch_size is None else batch_size),
    )


def run_bytes(mdp: MDP, batches: int) -> int:
    """About what a run holds: three numbers a batch for each allowed action, and working room."""
    return 8 * batches * (3 * int(np.count_nonzero(mdp.allowed)) + 4 * mdp.n_states)


def check_memory(mdp: MDP, batches: int) -> None:
    """Refuse a run of so many batches if it would pass the limit on memory."""
    mend = "Use fewer, larger batches: K takes no memory."
    checks.memory(f"On this model, batches (B) = {batches:,}", run_bytes(mdp, batches), mend)


def _simulate(
    mdp: MDP,
    given: Control | None,
    batches: int | None,
    batch_size: int | None,
    rng: Seed,
    common_draws: bool = False,
    curve_batches: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Run:
    draws = _checked_draws(*checked_size(mdp, batches, batch_size), curve_batches, rng, common_draws)
    check_memory(mdp, draws.drawn)
    if workers is not None:
        workers = checks.whole_number("workers", workers, 1, 1024)
    found, moves = np.zeros(mdp.shape[:2], np.intp), []
    chances = action_chances(found if given is None else given, mdp.n_actions)
    bounds = [0, *np.count_nonzero(mdp.allowed, axis=(1, 2)).cumsum().tolist()]
    with open_sampler(mdp, given, draws, workers) as sampler:
        samples, later = Samples.zeros(bounds[-1], draws.drawn), sampler.terminal(draws)
        for t in reversed(range(mdp.n_epochs)):
            if given is None:
                found[t] = _pilot_choice(sampler, mdp.allowed[t], t, later, draws)
                chances[t] = action_chances(found[t], mdp.n_actions)
                moves.append(sampler.moves(t))
            rows, families = samples.take(slice(*bounds[t : t + 2])), Families.of(mdp.allowed[t], chances[t])
            sampler.fill(rows, t, later, draws, families)
            if t > 0:
                later = StateValues.of_controls(rows, families, t, draws)
            if progress:
                progress(1 - t / mdp.n_epochs)
    control = found if given is None else given
    return Run(
        mdp, control, given is None, draws.batches, draws.batch_size, draws.common, samples, moves[::-1]
    )


def _checked_draws(batches: int, batch_size: int, curve_batches: int, rng: Seed, common: bool) -> Draws:
    drawn = max(batches, checks.whole_number("curve_batches", curve_batches, 0, checks.MAX_BATCHES))
    if not isinstance(common, bool | np.bool_):
        raise InputError(f"common_draws must be True or False, not {common!r}.")
    return Draws(batches, drawn, batch_size, checks.seed(rng), common=bool(common))


def _pilot_choice(sampler: Sampler, allowed: Flags, t: int, later: StateValues, draws: Draws) -> Ints:
    """Choosing and estimating from the same draws would flatter the winner."""
    pilot = draws._replace(batches=1, drawn=1, batch_size=draws.batches * draws.batch_size, purpose=PILOT)
    samples = Samples.zeros(int(np.count_nonzero(allowed)), 1)
    sampler.fill(samples, t, later._replace(error=later.error[:, :1]), pilot, None)
    return best_action(as_cells(samples.means(1), allowed), allowed)
