"""Exact values without a horizon: a policy's Markov chain, and policy iteration.

At a discount of 1, a value is finite if the process is sure to come to rest where nothing more is earned.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.mdp.finite import SOLVED_ROUNDING, FiniteMDP
from simsets_core.mdp.linear import ROUNDING, Totals
from simsets_core.mdp.model import MDP
from simsets_core.mdp.policies import Control, MixedPolicy, best_action, policy_mean

# Sweeps between improvements. A model that mixes quickly has settled before the long ones begin.
_SWEEPS = (4, 8, 12, 20, *[30] * 16)


class NeverEnds(InputError):
    """A value is not finite."""

    def __init__(self, mdp: MDP, state: int, who: str) -> None:
        super().__init__(
            f"The value of {mdp.place(0, int(state))} is not finite: from there {who} goes on gaining or losing "
            "for ever. Give a discount under 1, or a horizon."
        )


class Chain:
    """The Markov chain that `control` makes of a model without a horizon."""

    def __init__(
        self, mdp: FiniteMDP, control: Control, who: str = "the policy", *, stalled: bool = False
    ) -> None:
        self.rewards = policy_mean(mdp.expected_rewards[0], control, 0)
        if isinstance(control, MixedPolicy):
            moves = mixed_moves(mdp.transition_matrix, control.probabilities[0])
        else:
            moves = mdp.transition_matrix[_pairs(mdp, control[0])]
        earning = policy_mean(mdp.earning[0].astype(float), control, 0) > 0
        self.moving = moving_states(mdp, moves, earning, who) & ~mdp.ended
        """[S]: false where the chain has come to rest."""
        self.totals = discounted_totals(mdp, moves, self.moving, stalled=stalled)

    def total(self, rhs: Floats, precision: float = ROUNDING) -> Floats:
        """(I - γP)⁻¹ `rhs`, for [S] or [S, B]. It is 0 where the chain has come to rest."""
        return self.totals((rhs.T * self.moving).T, precision=precision)

    def values(self, guess: Floats | None = None) -> Floats:
        """The policy's value, [S]."""
        return self.totals(self.rewards, guess)


def mixed_moves(transitions: sparse.csr_array, chances: Floats) -> sparse.csr_array:
    """The chain [S, S] of taking each action with its chance [S, A], from `transitions` [S × A, S]."""
    data = transitions.data * np.repeat(chances.ravel(), np.diff(transitions.indptr))
    moves = sparse.csr_array(
        (data, transitions.indices.copy(), transitions.indptr[:: chances.shape[1]].copy()),
        (len(chances),) * 2,
    )
    moves.eliminate_zeros()
    return moves


def moving_states(mdp: MDP, moves: sparse.csr_array, earning: Flags, who: str = "the policy") -> Flags:
    """The states where the chain `moves` has not come to rest, provided that all `earning` states are among them.

    The chain may be that of several draws of `mdp` side by side.
    """
    moving = _transient(moves) if mdp.discount == 1 else np.ones(earning.size, bool)
    if (for_ever := earning & ~moving).any():
        raise NeverEnds(mdp, int(for_ever.argmax()) % mdp.n_states, who)
    return moving


def discounted_totals(mdp: MDP, moves: sparse.csr_array, moving: Flags, *, stalled: bool = False) -> Totals:
    """(I - γP)⁻¹ for the chain `moves`, which it overwrites. Nothing is carried on from a state that is at rest."""
    moves.data *= np.repeat(mdp.discount * moving, np.diff(moves.indptr))
    return Totals(moves, mdp.n_states, stalled=stalled)


def action_values(mdp: FiniteMDP, values: Floats) -> Floats:
    """E[r + γ values(s')], as [S, A]."""
    return mdp.expected_rewards[0] + (mdp.transition_matrix @ (mdp.discount * values)).reshape(mdp.shape[1:])


def policy_iteration(mdp: FiniteMDP, among: Flags, who: str = "the best policy") -> tuple[Ints, Floats]:
    """The best policy [S] that keeps `among` [S, A], and its value [S].

    Cheap sweeps carry the values along while the policy still changes; only an exact value can end the search.
    An action gives way only to a better one, or ties could join into a loop that never collects its reward.
    """
    rewards = np.where(among, mdp.expected_rewards[0], -np.inf).ravel()
    sizes = np.abs(mdp.expected_rewards[0][among])
    least = sizes[sizes > 0].min(initial=1)
    first_pair = _pairs(mdp, 0)

    def improve(policy: Ints, values: Floats) -> tuple[Ints, Floats]:
        q = mdp.transition_matrix @ (mdp.discount * values) + rewards
        taken = first_pair + policy
        values = q[taken]
        to_beat = values + SOLVED_ROUNDING * (np.abs(values) + np.abs(rewards[taken]) + least)
        # Few states change, and an argmax over short rows is slow.
        changing = np.flatnonzero(q > to_beat.repeat(mdp.n_actions)) // mdp.n_actions
        changing = changing[np.diff(changing, prepend=-1) > 0]
        policy = policy.copy()
        policy[changing] = q.reshape(among.shape).take(changing, axis=0).argmax(axis=1)
        return policy, q[first_pair + policy]

    def sweep(policy: Ints, values: Floats) -> tuple[Ints, Floats]:
        for sweeps in _SWEEPS:
            moves, earned = mdp.transition_matrix[first_pair + policy], rewards[first_pair + policy]
            moves.data *= mdp.discount
            for _ in range(sweeps):
                values = moves @ values
                values += earned
            before, (policy, values) = policy, improve(policy, values)
            if np.array_equal(policy, before):
                break
        return policy, values

    guess = np.zeros(mdp.n_states)
    if mdp.discount == 1:
        policy = _policy_that_ends(mdp, among)
    else:
        policy, guess = sweep(rewards.reshape(among.shape).argmax(axis=1), guess)
    seen, stalled = set(), False
    while True:
        chain = Chain(mdp, policy[None], who, stalled=stalled)
        values, stalled = chain.values(guess * chain.moving), chain.totals.stalled
        better, guess = improve(policy, values)
        # Only rounding can bring a policy round again.
        if np.array_equal(better, policy) or (key := hash(policy.tobytes())) in seen:
            return policy, values
        seen.add(key)
        policy, guess = sweep(better, guess)


def looping_pairs(mdp: FiniteMDP, among: Flags) -> Flags:
    """[S, A]: those of `among` that some plan inside `among` takes again and again, for ever."""
    looping = among.flatten()
    row, next_state = mdp.outcomes.row, mdp.outcomes.next_state
    while True:
        row, next_state = row[kept := looping[row]], next_state[kept]
        state = row // mdp.n_actions
        _, part = csgraph.connected_components(_graph(mdp, state, next_state), connection="strong")
        if not (leaves := part[state] != part[next_state]).any():
            return looping.reshape(among.shape)
        looping[row[leaves]] = False


def _policy_that_ends(mdp: FiniteMDP, among: Flags) -> Ints:
    """It rests where that costs nothing, and elsewhere takes the action likeliest to come nearer to such a place."""
    row, next_state, probability, reward = mdp.outcomes
    used, state = among.ravel()[row], row // mdp.n_actions
    if (reward[used] >= 0).all():
        # Nothing is ever lost, so a policy that is not finite shows that the best is not.
        return best_action(mdp.expected_rewards[0], among)
    resting = looping_pairs(mdp, among & ~mdp.earning[0])
    rests = resting.any(axis=1)
    if not rests.any():
        raise NeverEnds(mdp, 0, "every policy")
    backwards = _graph(mdp, next_state[used], state[used])
    steps = csgraph.dijkstra(backwards, indices=np.flatnonzero(rests), unweighted=True, min_only=True)
    if np.isinf(steps).any():
        raise NeverEnds(mdp, int(steps.argmax()), "every policy")
    nearer: np.ndarray = np.bincount(row, probability * (steps[next_state] < steps[state]), among.size)
    return np.where(rests, resting.argmax(axis=1), best_action(nearer.reshape(among.shape), among))


def _pairs(mdp: FiniteMDP, actions: Ints | int) -> Ints:
    return mdp.n_actions * np.arange(mdp.n_states) + actions


def _graph(mdp: FiniteMDP, tails: Ints, heads: Ints) -> sparse.csr_array:
    ends = (tails.astype(np.int32), heads.astype(np.int32))
    return sparse.csr_array((np.ones(tails.size), ends), (mdp.n_states, mdp.n_states))


def _transient(moves: sparse.csr_array) -> Flags:
    """[S]: the states that the chain is sure to leave for good."""
    moves.sum_duplicates()
    count, part = csgraph.connected_components(moves, connection="strong")
    tails = np.repeat(part, np.diff(moves.indptr))
    is_left = np.zeros(count, bool)
    is_left[tails[tails != part[moves.indices]]] = True
    return is_left[part]
