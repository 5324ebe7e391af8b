"""The model's figures as data, and draws of those that are uncertain."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from simsets_core.checks import Floats
from simsets_core.hypertension.models.model import Z_OF_95_PERCENT
from simsets_core.hypertension.models.published import figure_values, sourced_figures

_FACTORS = {
    name: np.array(entry["factor"])
    for name, entry in sourced_figures("practice").items()
    if "factor" in entry
}
UNCERTAIN = tuple(_FACTORS)


@dataclass(frozen=True, eq=False)
class Figures:
    """data/practice.toml gives each one's value and source. Those typed Any gain a last axis when drawn."""

    goal: Floats
    frail_goal: Floats
    treat_from_risk: float
    lowest_sbp: float
    frail_lowest_sbp: float
    highest_sbp: float
    relaxed_highest_sbp: float
    reference_bp: Floats
    floor_bp: Floats
    life_table: int
    late_mortality_growth: float
    frail_mortality: float
    share_ages: Floats
    cardiovascular_share_female: Floats
    cardiovascular_share_male: Floats
    risk_scale: Any
    most_events_a_year: float
    relative_risks: Any
    partly_counted_sbp: Floats
    partial_weight: Any
    harm_rate: Any
    harm_reference_age: float
    harm_per_decade: float
    harm_in_kidney_disease: float
    harm_in_frailty: float
    harm_fatality: Any
    harm_cost: float
    symptom_cost: Any
    fatality_ages: Floats
    heart_attack_fatality: Floats
    stroke_fatality: float
    heart_failure_fatality: float
    quality_after: Floats
    mortality_after: Floats
    stop_smoking_risks: Floats
    statin_risks: Floats
    lifestyle_fall: Floats

    def drawn(self, normals: Floats) -> Self:
        """With each UNCERTAIN figure as [D], or [3, D], from standard normals [D, UNCERTAIN]."""
        draws = {
            name: np.asarray(getattr(self, name))[..., None] * factor[..., None] ** (z / Z_OF_95_PERCENT)
            for (name, factor), z in zip(_FACTORS.items(), normals.T, strict=True)
        }
        for share in ("partial_weight", "harm_fatality"):
            draws[share] = np.minimum(draws[share], 1)
        return replace(self, **draws)


FIGURES = Figures(**figure_values("practice"))
