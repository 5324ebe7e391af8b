"""The heatmap of how often each cell survives a change of assumption."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simsets_core.charts.cells import patient_grid
from simsets_core.charts.sets import share_heatmap
from simsets_core.charts.theme import LOOKS
from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.robustness import SCENARIOS, robustness
from simsets_core.sets.result import CONTROL, NOT_ALLOWED
from simsets_core.ui.shell.drawing import draw
from simsets_core.ui.shell.html import show_html, tag
from simsets_core.ui.shell.results import remembered


@dataclass
class SetsView:
    robust: bool = False


def show_robustness(result: PatientSets, introduction: str) -> None:
    table = remembered("robustness", (result.model.patient, result.settings), lambda: robustness(result))
    held, allowed = table[list(SCENARIOS)].to_numpy(), table["allowed"].to_numpy()
    counts = held.sum(axis=1)
    marks = np.where(table["guideline"], f"{LOOKS[CONTROL].sign} ", np.where(table["in_set"], "● ", ""))
    names = np.array(list(SCENARIOS))
    cells = patient_grid(result.model) | {
        "share": counts / len(SCENARIOS),
        "sign": np.where(allowed, marks + counts.astype(str), LOOKS[NOT_ALLOWED].sign),
        "In the set with": [", ".join(names[row]) or "none" for row in held],
        "Not with": [", ".join(names[~row]) or "none" for row in held],
    }
    reading = (
        f"In how many of {len(SCENARIOS)} scenarios each regimen is in the set. One at a time, "
        "they halve and double the dislike of medication, the drugs' effect and the baseline risk; "
        "the guideline's plan stays fixed. ★ guideline's choice, ● in the set now, × not allowed."
    )
    show_html(introduction, tag("small", reading))
    draw(share_heatmap, pd.DataFrame(cells), key="heatmap robustness")
