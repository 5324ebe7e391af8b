"""Sets as the table that heatmaps and interval charts draw: a row for each cell, with its words."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from simsets_core.charts.theme import BEST_SIGN, CAUTION_SIGN, LOOKS, Look
from simsets_core.checks import Floats
from simsets_core.hypertension import wording
from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.assumptions import DAYS_A_YEAR
from simsets_core.hypertension.model import HEALTHY, Model
from simsets_core.hypertension.regimens import NAMES
from simsets_core.mdp.model import MDP
from simsets_core.sets.kinds import BUDGET, NEAR_OPTIMAL, SIMILAR
from simsets_core.sets.result import CONTROL, HIGHER, IN_SET, LOWER, NOT_ALLOWED, STATUSES, ActionSets

GUIDELINE_WORDS = "Guideline's choice"
_IN_SET_WORDS = {SIMILAR: "Similar", NEAR_OPTIMAL: "Near-optimal", BUDGET: "Within the budget"}
Columns = dict[str, Any]


def status_words(kind: str, control: str = GUIDELINE_WORDS, scope: str = " in this model") -> dict[str, str]:
    """What to call each status that this kind of set can show."""
    words = {
        CONTROL: "Best found" if kind == NEAR_OPTIMAL else control,
        IN_SET: _IN_SET_WORDS[kind],
        HIGHER: f"Higher{scope}",
        LOWER: f"Lower{scope}",
        NOT_ALLOWED: "Not allowed",
    }
    return {status: label for status, label in words.items() if status != HIGHER or kind == SIMILAR}


def key(kind: str, *words: str) -> list[tuple[Look, str]]:
    """A heatmap's legend. `words` are as in `status_words`."""
    looks = LOOKS | ({CONTROL: LOOKS[CONTROL]._replace(sign=BEST_SIGN)} if kind == NEAR_OPTIMAL else {})
    return [(looks[status], label) for status, label in status_words(kind, *words).items()]


def patient_key(kind: str) -> list[tuple[Look, str]]:
    guideline = [(Look("transparent", "inherit", LOOKS[CONTROL].sign), GUIDELINE_WORDS)] * (
        kind == NEAR_OPTIMAL
    )
    caution = (
        Look("transparent", "inherit", CAUTION_SIGN),
        f"BP misses the goal of {wording.GOAL_BP}, or is too low",
    )
    return [*guideline, *key(kind), caution]


def grid(columns: Iterable[object], rows: Iterable[object], order: Iterable[int] | None = None) -> Columns:
    """Where each cell of a flattened [T, A] array goes. A "|" in a column's heading starts a second line."""
    headings, names = np.array(list(map(str, columns)), object), np.array(list(map(str, rows)), object)
    t, a = np.indices((headings.size, names.size), np.int32).reshape(2, -1)
    rank = a if order is None else np.argsort(list(order)).astype(np.int32)[a]
    return {
        "cell": np.arange(t.size, dtype=np.int32),
        "epoch": t + 1,
        "heading": headings[t],
        "action": names[a],
        "rank": rank,
    }


def patient_grid(model: Model) -> Columns:
    """Years across, and regimens down from the lightest."""
    ages = list(enumerate(model.course.ages, 1))
    cells = grid((f"{year}|{age}" for year, age in ages), NAMES, model.evidence.by_strength)
    years = np.repeat([f"{year} (age {age})" for year, age in ages], len(NAMES))
    return cells | {"Regimen": cells["action"], "Year": years}


def model_grid(mdp: MDP) -> Columns:
    cells = grid(range(1, mdp.horizon + 1), mdp.action_labels)
    return cells | {"Action": cells["action"], "Epoch": cells["heading"]}


def patient_cells(result: PatientSets) -> pd.DataFrame:
    """Differences are in healthy days."""
    cells = _compared(result.sets, HEALTHY, DAYS_A_YEAR)
    flat = {name: column.ravel().tolist() for name, column in result.columns.items()}
    words = status_words(result.settings.kind)
    signs, verdicts, pressures = [], [], []
    for cell, status in enumerate(cells["status"]):
        guideline, reason = flat["guideline"][cell], flat["not_allowed_because"][cell]
        cautions = [f"misses the goal of {wording.GOAL_BP}"] * flat["misses_goal"][cell]
        cautions += ["under a lower limit"] * flat["breaks_lower_limit"][cell]
        sign = LOOKS[CONTROL].sign if guideline else BEST_SIGN if status == CONTROL else LOOKS[status].sign
        signs.append(sign + CAUTION_SIGN if cautions and (guideline or flat["in_set"][cell]) else sign)
        also = "; the guideline's choice" if guideline and result.sets.one_sided else ""
        verdicts.append(words[status] + (f": {reason}" if reason else also))
        pressures.append(", ".join([wording.pressure(flat["sbp"][cell], flat["dbp"][cell]), *cautions]))
    differences = _differences_in_words(cells, result.sets, wording.signed, " days")
    return pd.DataFrame(
        patient_grid(result.model)
        | cells
        | {"sign": signs, "Verdict": verdicts}
        | differences
        | {"BP": pressures}
    )


def model_cells(sets: ActionSets, state: int = 0) -> pd.DataFrame:
    """For any model: the cells of one state, given by its index."""
    cells = _compared(sets, state, 1)
    kind = NEAR_OPTIMAL if sets.one_sided else BUDGET if sets.critical_value is None else SIMILAR
    words = status_words(kind, "Policy's choice", "")
    signs = {status: look.sign for status, look in LOOKS.items()} | (
        {CONTROL: BEST_SIGN} if sets.one_sided else {}
    )
    named = {
        "sign": [signs[status] for status in cells["status"]],
        "Verdict": [words[s] for s in cells["status"]],
    }
    return pd.DataFrame(
        model_grid(sets.mdp) | cells | named | _differences_in_words(cells, sets, "{:+.4g}".format, "")
    )


def _compared(sets: ActionSets, state: int, scale: float) -> Columns:
    difference, half_width = (scale * array[:, state].ravel() for array in (sets.difference, sets.half_width))
    return {
        "status": np.array(STATUSES, object)[sets.status[:, state].ravel()],
        "difference": difference,
        "low": difference if sets.one_sided else difference - half_width,
        "high": difference + half_width,
        "exact": scale * sets.exact_difference[:, state].ravel(),
    }


def _differences_in_words(
    cells: Columns, sets: ActionSets, shown: Callable[[float], str], unit: str
) -> Columns:
    def simulated(status: str, difference: float, low: float, high: float) -> str:
        if status in (CONTROL, NOT_ALLOWED):
            return "the others are compared with this" if status == CONTROL else "not simulated"
        interval = f"at most {shown(high)}" if sets.one_sided else f"{shown(low)} to {shown(high)}"
        return f"{shown(difference)}{unit} ({interval})"

    exact: Floats = cells["exact"]
    words = {
        "Exact difference": [shown(value) + unit if value == value else "unknown" for value in exact.tolist()]
    }
    if sets.critical_value is None:
        return words
    parts = (cells[name].tolist() for name in ("status", "difference", "low", "high"))
    return {"Difference": list(map(simulated, *parts))} | words
