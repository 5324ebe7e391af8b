"""Each kind of model's way of drawing. A new kind registers its own with `open_sampler`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import singledispatch

from simsets_core.checks import InputError
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.model import MDP
from simsets_core.mdp.policies import Control
from simsets_core.mdp.simulator import SimulatorMDP
from simsets_core.sets.samplers.multinomial import MultinomialSampler
from simsets_core.sets.samplers.samples import Draws, ParallelMap, Sampler
from simsets_core.sets.samplers.streaming import StreamingSampler

# Below this many counts an epoch, threads cost more than they save.
_WORTH_SHARING = 2_000_000


@singledispatch
def open_sampler(
    mdp: MDP, control: Control | None, draws: Draws, workers: int | None
) -> AbstractContextManager[Sampler]:
    """The model's sampler, on `workers` cores, for a `control` that is given or yet to be found."""
    raise NotImplementedError


def require_sampler(mdp: object) -> None:
    """Refuse a model of a kind that has registered no sampler."""
    if open_sampler.dispatch(type(mdp)) is open_sampler.dispatch(object):
        raise InputError(
            f"mdp must be a FiniteMDP or a SimulatorMDP, not {type(mdp).__name__}. Of a CostEffectModel, take "
            ".at(willingness). Of an UncertainMDP, take .mean, or use plausible_sets."
        )


@open_sampler.register(FiniteMDP)
@contextmanager
def _of_known_model(
    mdp: FiniteMDP, control: Control | None, draws: Draws, workers: int | None
) -> Iterator[Sampler]:
    if draws.common:
        raise InputError(
            "common_draws is for a SimulatorMDP. In a FiniteMDP draws cost the same for any K: raise batch_size."
        )
    counts = mdp.outcomes.row.size * draws.drawn / (1 if mdp.stationary else mdp.n_epochs)
    with _cores(workers or (-1 if counts > _WORTH_SHARING else 1), "threads") as parallel_map:
        if mdp.endless:
            from simsets_core.sets.samplers.endless import (
                EndlessSampler,
            )  # SciPy's solvers are slow to import

            assert control is not None
            yield EndlessSampler(mdp, control, parallel_map)
        else:
            yield MultinomialSampler(mdp, parallel_map)


@open_sampler.register(SimulatorMDP)
@contextmanager
def _of_simulator(
    mdp: SimulatorMDP, control: Control | None, draws: Draws, workers: int | None
) -> Iterator[Sampler]:
    with _cores(workers or 1, "processes") as parallel_map:
        yield StreamingSampler(mdp, parallel_map)


@contextmanager
def _cores(workers: int, prefer: str) -> Iterator[ParallelMap]:
    """NumPy's draws release the GIL, so threads do for them; a simulator's Python may not."""
    if workers == 1:
        yield map
        return
    from joblib import Parallel, delayed  # slow to import, and most runs need one core

    with Parallel(workers, prefer=prefer) as parallel:
        yield lambda work, jobs: parallel(delayed(work)(job) for job in jobs)
