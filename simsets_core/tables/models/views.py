"""One way to look at any model that a file can hold."""

import numpy as np

from simsets_core.checks import Flags, Ints
from simsets_core.mdp.cost_effect import CostEffectModel
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.model import MDP
from simsets_core.mdp.uncertain import UncertainMDP

Model = MDP | CostEffectModel


def outline_of(model: Model) -> MDP:
    """What has the model's shape, labels and allowed actions."""
    return model.effects if isinstance(model, CostEffectModel) else model


def end_states(mdp: Model) -> Ints:
    """The indices of the states of `mdp`, any model from `read_model`, that are never left and earn nothing."""
    if isinstance(mdp, CostEffectModel):
        return np.intersect1d(end_states(mdp.costs), end_states(mdp.effects))
    if isinstance(mdp, UncertainMDP):
        return end_states(mdp.mean)
    if not isinstance(mdp, FiniteMDP):
        return np.empty(0, np.intp)
    ended = mdp.with_rewards(mdp.outcomes.reward).ended if mdp.terminal.any() else mdp.ended
    return np.flatnonzero(ended)


def choices(model: Model) -> Flags:
    """[T, S]: where there is more than one action, outside the end states."""
    has_choice = outline_of(model).allowed.sum(axis=-1) > 1
    has_choice[:, end_states(model)] = False
    return has_choice
