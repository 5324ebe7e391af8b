"""Models in the forms that other packages use. Sparse input stays sparse, and no package is imported."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Floats, InputError, Ints
from simsets_core.mdp.finite import FiniteMDP


def from_mdptoolbox(transitions: Any, rewards: Any, horizon: float, **options: Any) -> FiniteMDP:
    """A model in pymdptoolbox's form.

    transitions: its P, [A, S, S] or a sparse matrix for each action.
    rewards: its R, [S], [S, A] or like P.

    A row of zeros is an unavailable action. `horizon` may be math.inf, and `options` are those of `FiniteMDP`.
    Returns the FiniteMDP.
    """
    matrices = [_matrix(f"transitions[{a}]", matrix) for a, matrix in enumerate(transitions)]
    if not matrices:
        raise InputError("transitions is empty; give a matrix for each action.")
    n_states, n_actions = matrices[0].shape[0], len(matrices)
    if hasattr(rewards, "toarray"):
        rewards = rewards.toarray()
    elif isinstance(rewards, np.matrix):
        # Its rows are matrices too, and would be taken for one matrix an action.
        rewards = np.asarray(rewards)
    if isinstance(rewards, np.ndarray) and rewards.shape in ((1, n_states), (n_states, 1)) and n_states > 1:
        rewards = rewards.ravel()
    by_transition = np.iterable(rewards) and np.ndim(next(iter(rewards), 0)) == 2
    if not by_transition:
        table = checks.float_array("rewards", rewards)
        checks.check_shape("rewards", table, S=(n_states,), SA=(n_states, n_actions))
        table = np.broadcast_to(table.reshape(n_states, -1), (n_states, n_actions))
    elif len(rewards) != n_actions:
        raise InputError(
            f"rewards holds {len(rewards)} matrices; give one for each of the {n_actions} actions."
        )
    columns = []
    for a, matrix in enumerate(matrices):
        checks.check_shape(f"transitions[{a}]", matrix, SS=(n_states, n_states))
        state, next_state, probability = _entries(matrix)
        if by_transition:
            reward_matrix = _matrix(f"rewards[{a}]", rewards[a])
            checks.check_shape(f"rewards[{a}]", reward_matrix, SS=matrix.shape)
            reward = reward_matrix[state, next_state] if state.size else np.empty(0)
        else:
            reward = table[state, a]
        columns.append((state, np.full(state.size, a), next_state, probability, reward))
    return _model(np.concatenate(columns, axis=1), n_states, n_actions, horizon, options)


def from_quantecon(
    rewards: ArrayLike,
    transitions: Any,
    horizon: float,
    *,
    s_indices: ArrayLike | None = None,
    a_indices: ArrayLike | None = None,
    **options: Any,
) -> FiniteMDP:
    """QuantEcon's `rewards` R and `transitions` Q, in the order `DiscreteDP` takes them; pass its β as `discount`.

    Either R [S, A] and Q [S, A, S], or R [L] and Q [L, S] (dense or sparse) with `s_indices` and
    `a_indices`. A reward of -inf marks an unavailable action. `horizon` may be math.inf, and `options` are those
    of `FiniteMDP`. Returns the FiniteMDP.
    """
    reward = checks.float_array("rewards", rewards)
    if s_indices is not None and isinstance(rewards, np.matrix):
        reward = reward.ravel()
    if s_indices is None and a_indices is None:
        if reward.ndim != 2:
            raise InputError("rewards must be [S, A]; for state-action pairs, pass s_indices and a_indices.")
        n_states, n_actions = reward.shape
        dense = checks.float_array("transitions", transitions)
        checks.check_shape("transitions", dense, SAS=(n_states, n_actions, n_states))
        matrix, reward = _matrix("transitions", dense.reshape(-1, n_states)), reward.ravel()
        state, action = np.divmod(np.arange(reward.size), n_actions)
    else:
        matrix = _matrix("transitions", transitions)
        n_states = matrix.shape[1]
        state = checks.index_array("s_indices", s_indices, n_states)
        action = checks.index_array("a_indices", a_indices, checks.MAX_CELLS)
        for name, column in (("rewards", reward), ("s_indices", state), ("a_indices", action)):
            checks.check_shape(name, column, L=matrix.shape[:1])
        n_actions = action.max(initial=0) + 1
    pair, next_state, probability = _entries(matrix)
    columns = np.array([state[pair], action[pair], next_state, probability, reward[pair]])
    return _model(columns[:, reward[pair] != -np.inf], n_states, n_actions, horizon, options)


def from_gymnasium(
    table: Mapping[int, Mapping[int, Sequence[tuple[float, int, float, bool]]]],
    horizon: float,
    **options: Any,
) -> FiniteMDP:
    """A model from a Gymnasium toy-text environment.

    table: its `env.unwrapped.P`, with lists of (probability, next state, reward, terminated).

    The model has one more state than the environment, the last, where terminated episodes stay.
    `horizon` may be math.inf, and `options` are those of `FiniteMDP`. Returns the FiniteMDP.
    """
    end = len(table)
    try:
        outcomes = [
            (state, action, end if terminated else next_state, probability, reward)
            for state, actions in table.items()
            for action, results in actions.items()
            for probability, next_state, reward, terminated in results
        ]
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            "table must be env.unwrapped.P: {state: {action: [(probability, next, reward, terminated)]}}."
        ) from error
    columns = checks.float_array("table", [*outcomes, (end, 0, end, 1, 0)]).T
    options.setdefault("state_labels", [*range(end), "end"])
    return _model(columns, end + 1, int(columns[1].max()) + 1, horizon, options)


def _matrix(name: str, matrix: Any) -> Any:
    from scipy import sparse  # slow to import, and needed only here

    matrix = matrix if sparse.issparse(matrix) else checks.float_array(name, matrix)
    if matrix.ndim != 2:
        raise InputError(f"{name} has shape {matrix.shape}; it must be a matrix.")
    return sparse.csr_array(matrix, dtype=float)


def _entries(matrix: Any) -> tuple[Ints, Ints, Floats]:
    entries = matrix.tocoo()
    return entries.row, entries.col, entries.data


def _model(
    columns: Floats, n_states: int, n_actions: int, horizon: float, options: dict[str, Any]
) -> FiniteMDP:
    named = dict(zip(("state", "action", "next_state", "probability", "reward"), columns, strict=True))
    return FiniteMDP.from_outcomes(
        **named, n_states=n_states, n_actions=n_actions, horizon=horizon, **options
    )
