"""A table with a row for each logged step, as indices."""

from typing import Any

import numpy as np
import pandas as pd

from simsets_core.checks import InputError, Ints
from simsets_core.mdp.labels import Labels, checked_labels
from simsets_core.text import abridged, listed, quoted

CAUSAL_CAVEAT = (
    "From a log, differences are causal only if the state holds all that drove the logged choices."
)
_COLUMNS = ("state", "action", "reward", "next_state")
_END = "end"


def logged_steps(table: Any, state_labels: Labels | None, action_labels: Labels | None) -> dict[str, Any]:
    """The lists, sizes and labels that `UncertainMDP.from_outcome_counts` takes."""
    try:
        log = pd.DataFrame(table).reset_index(drop=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"table must be a DataFrame with the columns {listed(_COLUMNS)}.") from error
    if missing := [quoted(name) for name in _COLUMNS if list(log.columns).count(name) != 1]:
        raise InputError(
            f"The log needs one column named {listed(missing)}; it has {abridged(log.columns, 12)}."
        )
    if log.empty:
        raise InputError("The log has no rows.")
    log = log[list(_COLUMNS)]
    log = log.mask(log.isin([""]))
    reward = pd.to_numeric(log["reward"], errors="coerce").to_numpy(float, na_value=np.nan)
    gaps = {"state": log["state"].isna(), "action": log["action"].isna(), "reward": ~np.isfinite(reward)}
    for name, gap in gaps.items():
        if gap.any():
            raise InputError(
                f"Row {gap.argmax() + 1:,} of the log has no usable {name}. Mend it, or drop the row."
            )
    states = pd.concat([log["state"], log["next_state"]], ignore_index=True)
    visited, state_labels = _indices("state", states, state_labels)
    action, action_labels = _indices("action", log["action"], action_labels)
    if (visited < 0).any():
        end = _END
        while end in state_labels:
            end += "*"
        visited, state_labels = np.where(visited < 0, len(state_labels), visited), [*state_labels, end]
    return {
        "state": visited[: len(log)],
        "action": action,
        "next_state": visited[len(log) :],
        "count": np.ones(len(log)),
        "reward": reward,
        "n_states": len(state_labels),
        "n_actions": len(action_labels),
        "state_labels": state_labels,
        "action_labels": action_labels,
    }


def _indices(noun: str, column: pd.Series, labels: Labels | None) -> tuple[Ints, Labels]:
    """Each cell's place among the labels, or -1 if it is empty. Numbers are sorted; text keeps its order."""
    codes, found = pd.factorize(column, sort=pd.api.types.is_numeric_dtype(column))
    # An empty cell turns a column of whole numbers into floats.
    present = [int(label) if isinstance(label, float) and label.is_integer() else label for label in found]
    # Labels are matched as text, since one word among a column's numbers turns them all into text.
    if labels is None:
        labels = list({str(label): label for label in present}.values())
    labels = checked_labels(f"{noun}_labels", labels, len(labels))
    places = {str(label): at for at, label in enumerate(labels)}
    if strangers := [str(label) for label in present if str(label) not in places]:
        raise InputError(f"The log has the {noun} {quoted(strangers[0])}, and {noun}_labels does not.")
    return np.array([*(places[str(label)] for label in present), -1])[codes], labels
