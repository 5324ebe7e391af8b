"""A table with a row for each logged step, as indices."""

from typing import Any

import numpy as np
import pandas as pd

from simsets_core.checks import Flags, InputError, Ints
from simsets_core.mdp.labels import Labels, checked_labels
from simsets_core.mdp.uncertain import episodes
from simsets_core.text import abridged, listed, quoted

CAUSAL_CAVEAT = (
    "From a log, differences are causal only if the state holds all that drove the logged choices."
)
_COLUMNS = ("state", "action", "reward")
_END = "end"


def logged_steps(
    table: Any, state_labels: Labels | None, action_labels: Labels | None, last_step: str | None
) -> dict[str, Any]:
    """The lists, sizes and labels that `UncertainMDP.from_outcome_counts` takes."""
    log = _checked_table(table)
    size, has_next = len(log), "next_state" in log
    _require("state", log["state"].notna().to_numpy())
    states = pd.concat([log["state"], log["next_state"]], ignore_index=True) if has_next else log["state"]
    visited, state_labels = _indices("state", states, state_labels)
    action, action_labels = _indices("action", log["action"], action_labels)
    order = None
    if not has_next:
        _require("episode", log["episode"].notna().to_numpy())
        if heading := next((name for name in episodes.ORDER_HEADINGS if name in log), None):
            order = episodes.times(log[heading])
            _require(heading, ~np.isnan(order))
    steps = episodes.steps_of(
        episodes.Log(
            np.arange(1, size + 1),
            visited[:size],
            action >= 0,
            visited[size:] if has_next else None,
            pd.factorize(log["episode"])[0] if "episode" in log else None,
            order,
            _done(log["done"]) if "done" in log else None,
        ),
        last_step,
    )
    reward = pd.to_numeric(log["reward"], errors="coerce").to_numpy(float, na_value=np.nan)
    may_be_empty = log["reward"].isna().to_numpy(copy=True)
    may_be_empty[steps.position] = False
    _require("reward", np.isfinite(reward) | may_be_empty)
    next_state = steps.next_state
    if (next_state < 0).any():
        end = _END
        while end in state_labels:
            end += "*"
        next_state = np.where(next_state < 0, len(state_labels), next_state)
        state_labels = [*state_labels, end]
    return {
        "state": visited[steps.position],
        "action": action[steps.position],
        "next_state": next_state,
        "count": np.ones(next_state.size),
        "reward": steps.earned(reward),
        "cut_off": np.unique(next_state[steps.to_cut_off]),
        "n_states": len(state_labels),
        "n_actions": len(action_labels),
        "state_labels": state_labels,
        "action_labels": action_labels,
    }


def _checked_table(table: Any) -> pd.DataFrame:
    try:
        log = pd.DataFrame(table).reset_index(drop=True)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"table must be a DataFrame with the columns {listed([*_COLUMNS, 'next_state'])}. "
            "For a file, use simsets_core.tables.models.read_model."
        ) from error
    headings = list(log.columns)
    used = [name for name in (*_COLUMNS, "next_state", "episode", "done") if name in headings]
    missing = [quoted(name) for name in dict.fromkeys([*_COLUMNS, *used]) if headings.count(name) != 1]
    if "next_state" not in used and "episode" not in used:
        missing.append("'next_state' or 'episode'")
    if missing:
        raise InputError(
            f"The log needs one column named {listed(missing)}; it has {abridged(headings, 12)}."
        )
    if log.empty:
        raise InputError("The log has no rows.")
    return log.assign(**{name: log[name].mask(log[name].isin([""])) for name in used})


def _require(name: str, good: Flags) -> None:
    if not good.all():
        raise InputError(
            f"Row {good.argmin() + 1:,} of the log has no usable {name}. Mend it, or drop the row."
        )


def _done(column: pd.Series) -> Flags:
    marks = column.astype("string").fillna("").str.strip().str.casefold()
    _require(
        "done, which is true or false", marks.isin(episodes.TRUE_MARKS + episodes.FALSE_MARKS).to_numpy()
    )
    return marks.isin(episodes.TRUE_MARKS).to_numpy()


def _refuse_twins(noun: str, labels: Labels) -> None:
    """Only the user knows whether "Mild" and "mild " are one state, or "Aa" and "aa" two."""
    seen: dict[str, str] = {}
    for label in map(str, labels):
        if (twin := seen.setdefault(" ".join(label.split()).casefold(), label)) != label:
            raise InputError(
                f"The log has the {noun}s {quoted(twin)} and {quoted(label)}, which differ only in case or spaces. "
                f"Make them alike or, if they are two, list them in {noun}_labels."
            )


def _indices(noun: str, column: pd.Series, labels: Labels | None) -> tuple[Ints, Labels]:
    """Each cell's place among the labels, or -1 if it is empty. Numbers are sorted; text keeps its order."""
    codes, found = pd.factorize(column, sort=pd.api.types.is_numeric_dtype(column))
    # An empty cell turns a column of whole numbers into floats.
    present = [int(label) if isinstance(label, float) and label.is_integer() else label for label in found]
    # Labels are matched as text, since one word among a column's numbers turns them all into text.
    if labels is None:
        labels = list({str(label): label for label in present}.values())
        _refuse_twins(noun, labels)
    labels = checked_labels(f"{noun}_labels", labels, len(labels))
    places = {str(label): at for at, label in enumerate(labels)}
    if strangers := [str(label) for label in present if str(label) not in places]:
        raise InputError(f"The log has the {noun} {quoted(strangers[0])}, and {noun}_labels does not.")
    return np.array([*(places[str(label)] for label in present), -1])[codes], labels
