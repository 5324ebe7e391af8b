"""From a list of outcomes to a model."""

import numpy as np

from simsets_core import checks
from simsets_core.checks import InputError, Ints
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.model import MDP
from simsets_core.tables.models.listing import Form, Listing
from simsets_core.text import quoted


def model_from(listing: Listing, horizon: int | None, discount: float) -> FiniteMDP:
    if listing.form is not Form.PROBABILITIES or "reward" not in listing.amounts:
        raise InputError("The table needs the columns 'probability' and 'reward', for one model.")
    state, action, next_state, epoch = listing.state, listing.action, listing.next_state, listing.epoch
    horizon = _horizon(epoch, horizon)
    stage = np.zeros_like(state) if epoch is None else epoch
    # This checks the limits before any array of the model's size is made.
    outline = MDP(len(listing.state_labels), len(listing.action_labels), horizon, discount, None, None)
    used = (stage < horizon) & (listing.weight > 0)
    has_rows = np.zeros((1 if epoch is None else horizon, outline.n_states), bool)
    has_rows[stage[used], state[used]] = True
    if epoch is not None:
        following = np.minimum(stage + 1, horizon - 1)
        stranded = (
            used & (following > stage) & np.isin(next_state, state[used]) & ~has_rows[following, next_state]
        )
        if stranded.any():
            first = stranded.argmax()
            raise InputError(
                f"Row {listing.row[first]} leads to {quoted(str(listing.state_labels[next_state[first]]))}, "
                "which has rows in other epochs but none in the next one; add them."
            )
    idle_stage, idle = np.nonzero(~has_rows)
    return FiniteMDP.from_outcomes(
        state=np.r_[state[used], idle],
        action=np.r_[action[used], np.zeros_like(idle)],
        next_state=np.r_[next_state[used], idle],
        probability=np.r_[listing.weight[used], np.ones(idle.size)],
        reward=np.r_[listing.amounts["reward"][used], np.zeros(idle.size)],
        epoch=None if epoch is None else np.r_[stage[used], idle_stage],
        n_states=outline.n_states,
        n_actions=outline.n_actions,
        horizon=horizon,
        discount=discount,
        state_labels=listing.state_labels,
        action_labels=listing.action_labels,
    )


def _horizon(epoch: Ints | None, horizon: int | None) -> int:
    if horizon is None:
        if epoch is None:
            raise InputError("The table has no epoch column, so give the horizon: the number of decisions.")
        horizon = int(epoch.max()) + 1
    horizon = checks.whole_number("horizon", horizon, 1, checks.MAX_HORIZON)
    if epoch is not None and (absent := np.setdiff1d(np.arange(horizon), epoch)).size:
        raise InputError(
            f"The horizon is {horizon:,}, but no row has epoch {absent[0] + 1:,}. "
            "Count epochs from 1 without gaps, or shorten the horizon."
        )
    return horizon


def end_states(mdp: MDP) -> Ints:
    """The states that are never left and earn nothing. Show them: a misspelt next state becomes one."""
    if not isinstance(mdp, FiniteMDP):
        return np.empty(0, np.intp)
    outcomes = mdp.outcomes
    state = outcomes.row // mdp.n_actions % mdp.n_states
    ends = (mdp.allowed.sum(axis=-1) == 1).all(axis=0)
    ends[state[(outcomes.next_state != state) | (outcomes.reward != 0)]] = False
    return np.flatnonzero(ends)
