"""Sampling from a simulator, with room in each variance for what its draws may have missed."""

from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from simsets_core.checks import Floats, Ints
from simsets_core.mdp.simulator import SimulatorMDP, Terminal
from simsets_core.sets.families import Families
from simsets_core.sets.samplers.samples import (
    Draws,
    Moves,
    ParallelMap,
    Samples,
    StateValues,
    unseen_part,
)
from simsets_core.sets.samplers.steps import StepCall
from simsets_core.sets.samplers.tallies import Drawn, Job, run_job

# A skewed or rare loss is mostly under-drawn. So a variance gets room for this many more draws, each as far
# out as the farthest that was seen: enough for Pareto tails of index 1.5.
_MISSED_DRAWS = 20
# A loss that one action drew less often than this may have escaped the state's other actions altogether.
_RARE = 100
# Draws that differ by less than this share of their size are equal but for rounding.
_ROUNDING = 1e-12


class StreamingSampler:
    def __init__(self, mdp: SimulatorMDP, parallel_map: ParallelMap) -> None:
        self.mdp, self.parallel_map = mdp, parallel_map
        self._latest: list[Drawn] = []

    def terminal(self, draws: Draws) -> StateValues:
        mdp = self.mdp
        if not callable(mdp.terminal):
            return StateValues.exact(mdp.terminal, draws.drawn)
        steps = (
            StepCall(f"terminal(state={state})", partial(_last_step, mdp.terminal, state), 1, "omega")
            for state in range(mdp.n_states)
        )
        jobs = [Job([step], (mdp.n_epochs, state)) for state, step in enumerate(steps)]
        out, alone = Samples.zeros(mdp.n_states, draws.drawn), np.ones(mdp.n_states, np.intp)
        families = Families(alone, alone.astype(float))
        self._fill(out, jobs, StateValues.exact(np.zeros(1), draws.drawn), draws, families)
        return StateValues.of_controls(out, families, mdp.n_epochs, draws)

    def fill(self, out: Samples, t: int, later: StateValues, draws: Draws, families: Families | None) -> None:
        jobs = []
        weights = None if families is None else np.split(families.weights, families.starts[1:])
        for s, allowed in enumerate(self.mdp.allowed[t]):
            steps = {a: self._step(t, s, a) for a in np.flatnonzero(allowed).tolist()}
            if draws.common:
                jobs.append(Job(list(steps.values()), (t, s), weights[s] if weights else None))
            else:
                jobs += [Job([step], (t, s, a)) for a, step in steps.items()]
        self._fill(out, jobs, later, draws, families)

    def moves(self, t: int) -> Moves:
        _, _, reached, frequency = zip(*self._latest, strict=True)
        pair = np.repeat(np.flatnonzero(self.mdp.allowed[t]), list(map(len, reached)))
        return Moves(pair, np.concatenate(reached), np.concatenate(frequency))

    def _step(self, t: int, state: int, action: int) -> StepCall:
        mdp = self.mdp
        name = f"step(t={t}, state={mdp.state_labels[state]!r}, action={mdp.action_labels[action]!r})"
        return StepCall(name, partial(mdp.step, t, state, action), mdp.n_states, mdp.random_source)

    def _fill(
        self, out: Samples, jobs: list[Job], later: StateValues, draws: Draws, families: Families | None
    ) -> None:
        discount = self.mdp.discount
        self._latest = list(chain(*self.parallel_map(partial(run_job, discount * later.value, draws), jobs)))
        for row, (own, compared, reached, frequency) in enumerate(self._latest):
            out.origin[row], out.offsets[row] = own.origin, own.offsets
            out.variances[row] = compared.variances
            out.inherited[row] = discount * frequency @ later.error[reached]
        if families is not None:
            _allow_for_missed_draws(out, self._latest, families, draws)
            _mark_fragile(out, self._latest, later, discount, draws)


def _allow_for_missed_draws(out: Samples, rows: list[Drawn], families: Families, draws: Draws) -> None:
    total = draws.batches * draws.batch_size
    seen, farthest = np.array([(row.own.pooled_variance, row.own.farthest) for row in rows]).T
    rare = np.where(total * seen < _RARE * farthest**2, farthest, 0)
    in_state = families.to_rows(np.maximum.reduceat(rare, families.starts))
    reach = np.maximum(np.maximum(farthest, in_state), [row.compared.farthest for row in rows])
    room = _MISSED_DRAWS * reach**2 / total
    out.least_variance[:] = room + [row.compared.pooled_variance for row in rows]
    if draws.common:
        # The control's difference from itself is certain.
        out.least_variance[families.weights == 1] = 0
    out.unseen_variance[:] = unseen_part(room + seen, seen)
    out.constant[:] = farthest == 0


def _mark_fragile(out: Samples, rows: list[Drawn], later: StateValues, discount: float, draws: Draws) -> None:
    """Fragile rows have most of their variance, own or inherited, from where one draw carries a twentieth."""
    later_variance = draws.batch_size * later.error[:, : draws.batches].var(axis=1)
    for index, (own, compared, reached, frequency) in enumerate(rows):
        inherited = (discount * frequency) ** 2 * later_variance[reached]
        from_later = inherited[later.fragile[reached]].sum()
        for moments in (own, compared):
            variance = moments.pooled_variance
            few = _MISSED_DRAWS * moments.farthest**2 > draws.batches * draws.batch_size * variance
            few &= moments.farthest > _ROUNDING * (abs(own.origin) + own.farthest)
            out.fragile[index] |= (variance if few else 0) + from_later > (variance + inherited.sum()) / 2


def _last_step(terminal: Terminal, state: int, omega: Floats) -> tuple[Ints, Any]:
    return np.zeros(omega.size, np.intp), terminal(state, omega)
