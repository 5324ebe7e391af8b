"""How the sets hold up when an assumption is wrong by a factor of two."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simsets_core.checks import Flags
from simsets_core.hypertension.analysis import PatientSets, find_sets
from simsets_core.hypertension.assumptions import ASSUMPTIONS
from simsets_core.hypertension.models.model import Model

_VARIED = {"dislike_days": "dislike", "drug_effect": "drug effect", "baseline_risk": "risk", "harms": "harms"}


def scenarios(model: Model) -> dict[str, tuple[str, float]]:
    """Each scenario's name, the assumption that it changes, and by what factor."""
    return {
        f"{word} {change}": (name, factor)
        for name, word in _VARIED.items()
        if name not in model.evidence.unused
        for change, factor in (("halved", 0.5), ("doubled", 2.0))
    }


def robustness(result: PatientSets) -> pd.DataFrame:
    """Halve and double the dislike of medication, the drugs' effect, the risk and the harms, one at a time.

    result: from `find_sets`.

    Returns a row for each year and regimen: whether it is in the set in each scenario, and in how many
    (`scenarios`). No scenario moves the guideline's plan.
    """
    settings, changes = result.settings, scenarios(result.model)

    def members(name: str, factor: float) -> Flags:
        value: Any = min(getattr(settings.assumptions, name) * factor, ASSUMPTIONS[name].high)
        varied = replace(settings, assumptions=replace(settings.assumptions, **{name: value}))
        return find_sets(result.model.patient, varied).members.ravel()

    # The draws release the GIL and are about half the work, so a third thread would only wait.
    with ThreadPoolExecutor(2) as pool:
        held = dict(zip(changes, pool.map(lambda change: members(*change), changes.values()), strict=True))
    shared = ("year", "age", "standard", "half", "regimen", "guideline", "allowed", "in_set")
    columns = {name: result.columns[name].ravel() for name in shared}
    return pd.DataFrame(columns | {"scenarios": np.sum(list(held.values()), axis=0)} | held)
