"""Sampling without a horizon, where the control's values and their errors are each a fixed point."""

import numpy as np

from simsets_core.checks import Floats, InputError
from simsets_core.mdp.endless import Chain, NeverEnds
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.policies import Control, action_chances
from simsets_core.sets.families import Families
from simsets_core.sets.samplers.multinomial import MultinomialSampler, draw_counts
from simsets_core.sets.samplers.samples import Draws, ParallelMap, Samples, StateValues

# Of a batch's error, of which only the spread is used.
_ERROR_PRECISION = 1e-9


class EndlessSampler(MultinomialSampler):
    """The control's counts are drawn twice from the same streams, to save keeping them: for V, then for Q."""

    def __init__(self, mdp: FiniteMDP, control: Control, parallel_map: ParallelMap) -> None:
        super().__init__(mdp, parallel_map)
        self.chain = Chain(mdp, control)
        self.weights = action_chances(control, mdp.n_actions)[mdp.allowed]
        self.of_control, others = self.layout.blocks_apart(self.weights > 0)
        self.blocks = self.of_control + others

    def terminal(self, draws: Draws) -> StateValues:
        """The control's exact value in the model that all B batches' frequencies make up."""
        mdp, state_of_pair = self.mdp, np.nonzero(self.mdp.allowed[0])[0]

        def observed(index: int) -> Floats:
            pair, next_state, probability, reward = self.of_control[index]
            total = np.zeros(probability.shape)
            for _, counts in draw_counts(
                draws.stream(0, index), probability, draws._replace(drawn=draws.batches)
            ):
                total[:, :-1] += counts.sum(axis=1)
            total[:, -1] = draws.batches * draws.batch_size - total.sum(axis=1)
            chance = total * (self.weights[pair, None] / (draws.batches * draws.batch_size))
            columns = np.broadcast_arrays(state_of_pair[pair, None], next_state, chance, reward)
            return np.reshape(columns, (4, -1))

        state, next_state, chance, reward = np.hstack(
            list(self.parallel_map(observed, range(len(self.of_control))))
        )
        estimated = FiniteMDP.from_outcomes(
            state=state,
            action=np.zeros(state.size, int),
            next_state=next_state,
            probability=chance,
            reward=reward,
            n_states=mdp.n_states,
            n_actions=1,
            horizon=mdp.horizon,
            discount=mdp.discount,
        )
        try:
            value = Chain(estimated, np.zeros((1, mdp.n_states), np.intp)).values()
        except NeverEnds as error:
            raise InputError(
                f"In {draws.batches * draws.batch_size:,} draws of each action the policy was never seen to end, so "
                "its value cannot be estimated. Raise batch_size (K)."
            ) from error
        return StateValues.exact(value, 0)

    def fill(self, out: Samples, t: int, later: StateValues, draws: Draws, families: Families | None) -> None:
        assert families is not None
        self._draw(out, t, self.blocks, later.value, draws)
        one_step = StateValues.of_controls(out, families, t, draws).error
        self._inherit(out, self.blocks, self.chain.total(one_step, _ERROR_PRECISION))
