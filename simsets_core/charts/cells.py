"""Sets as the table that heatmaps and interval charts draw: a row for each cell, with its words."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from simsets_core.charts.figure.frames import Frames
from simsets_core.charts.figure.looks import MEANINGS, PALETTE, Words, looks, names
from simsets_core.charts.figure.tables import differences_in_words
from simsets_core.charts.labels import shortened
from simsets_core.mdp.model import MDP
from simsets_core.sets.result import AS_GOOD, IN_SET, NEAR_OPTIMAL, TOO_CLOSE, VERDICTS, ActionSets

Columns = dict[str, Any]
_LONGEST_LABEL = 34


def grid(
    columns: Iterable[object],
    rows: Iterable[object],
    order: Iterable[int] | None = None,
    labels: Iterable[str] | None = None,
) -> Columns:
    """Where each cell of a flattened [T, A] array goes. A "|" in a column's heading starts a second line.

    order: the rows from the top. labels: short names to write for them.
    """
    headings, actions = np.array(list(map(str, columns)), object), np.array(list(map(str, rows)), object)
    t, a = np.indices((headings.size, actions.size), np.int32).reshape(2, -1)
    rank = a if order is None else np.argsort(list(order)).astype(np.int32)[a]
    return {
        "cell": np.arange(t.size, dtype=np.int32),
        "epoch": t + 1,
        "heading": headings[t],
        "action": actions[a],
        "label": np.array(shortened(list(labels or actions), _LONGEST_LABEL), object)[a],
        "rank": rank,
    }


def model_grid(mdp: MDP) -> Columns:
    """Epochs across, and actions down."""
    cells = grid(range(1, mdp.n_epochs + 1), mdp.action_labels)
    return cells | {"Action": cells["action"], "Epoch": cells["heading"]}


def model_cells(sets: ActionSets, state: int = 0) -> pd.DataFrame:
    """The table for `heatmap` and `intervals`: a row for each epoch and action of one state.

    sets: of any kind. state: its index.

    Without a horizon there is a row for each state and action, whatever `state` is, and `epoch` numbers the states.
    """
    mdp = sets.mdp
    if mdp.endless:
        places = grid(mdp.state_labels, mdp.action_labels)
        places |= {"Action": places["action"], "State": places["heading"]}
    else:
        places = model_grid(mdp)
    return pd.DataFrame(places | compared(Frames.of(sets, None, None if mdp.endless else state), Words()))


def compared(frames: Frames, words: Words) -> Columns:
    """How each cell of the chosen frame compares with the control, in numbers and in words."""
    verdict, difference, half_width = (
        array[frames.chosen].ravel() for array in (frames.verdict, frames.difference, frames.half_width)
    )
    shown = looks(verdict, difference, frames.kind, frames.margin, frames.largest_gap)
    called, written = names(frames.kind, frames.margin, words), differences_in_words(frames, words.unit)

    def named(*in_set: str) -> np.ndarray:
        return np.array([IN_SET if name in in_set else name for name in VERDICTS], object)[verdict]

    status = named(AS_GOOD, TOO_CLOSE)
    return {
        "status": status,
        "look": named(AS_GOOD) if frames.margin else status,
        "sign": [PALETTE[look].sign for look in shown],
        "difference": difference,
        "low": difference if frames.kind == NEAR_OPTIMAL else difference - half_width,
        "high": difference + half_width,
        "exact": frames.exact.ravel(),
        "Verdict": [called[MEANINGS[look]] for look in shown],
        "Difference": [text or "–" for text in written["estimate"]],
        "Exact difference": [text or "–" for text in written["exactly"]],
    }
