"""What lies ahead as now, whatever is prescribed: yearly chances of events and of death, and life afterwards."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simsets_core.checks import Floats, Ints
from simsets_core.hypertension.models.practice.figures import Figures
from simsets_core.hypertension.models.published import life_table
from simsets_core.hypertension.models.risk import Risk
from simsets_core.hypertension.patient import Patient

_LAST_AGE = 109


class Baseline(NamedTuple):
    sbp: Floats
    """[T], on the drugs taken now."""
    events: Floats
    """[3, T]: each year's chances of heart attack, stroke and heart failure."""
    other_deaths: Floats
    """[T]"""
    life_after_event: Floats
    """[3, T]: the quality-adjusted years that each event leaves."""
    life_at_end: float


def baseline_of(
    patient: Patient, ages: Ints, sbp: Floats, risk: Risk, discount: float, figures: Figures
) -> Baseline:
    female = patient.sex == "female"
    shares = figures.cardiovascular_share_female if female else figures.cardiovascular_share_male
    mortality = life_table(figures.life_table, patient.sex)[0][ages]
    other_deaths = mortality * (1 - np.interp(ages, figures.share_ages, shares))
    total, (ascvd, chd, stroke) = (
        risk.total[0],
        (risk.outcomes[name][0] for name in ("ascvd", "chd", "stroke")),
    )
    mix = np.array([ascvd * chd / (chd + stroke), ascvd * stroke / (chd + stroke), total - ascvd]) / total
    events = mix[:, None] * _yearly_fraction(risk.total.tolist(), other_deaths.tolist()) * risk.total
    frailty = figures.frail_mortality if patient.frail else 1
    fatality = np.empty(events.shape)
    fatality[0] = np.interp(ages, figures.fatality_ages, figures.heart_attack_fatality)
    fatality[1], fatality[2] = figures.stroke_fatality, figures.heart_failure_fatality
    left = [
        years_left(patient.sex, frailty * ratio, discount, figures)[ages] for ratio in figures.mortality_after
    ]
    return Baseline(
        sbp,
        events,
        frailty * other_deaths,
        (1 - fatality) * figures.quality_after[:, None] * np.array(left),
        float(years_left(patient.sex, frailty, discount, figures)[ages[-1] + 1]),
    )


@lru_cache(maxsize=64)
def years_left(sex: str, mortality_ratio: float, discount: float, figures: Figures) -> Floats:
    """Discounted years that end alive, indexed by age."""
    known = life_table(figures.life_table, sex)[0]
    late = known[-1] * figures.late_mortality_growth ** np.arange(1, _LAST_AGE + 2 - known.size)
    survival = (1 - np.minimum(np.concatenate([known, late]), 1)) ** mortality_ratio
    left = np.zeros(_LAST_AGE + 2)
    for age in reversed(range(_LAST_AGE + 1)):
        left[age] = survival[age] * (1 + discount * left[age + 1])
    return left


def _yearly_fraction(risks: list[float], other_deaths: list[float]) -> float:
    """The fraction of each year's score at which the model's own ten-year chance is the first year's score."""
    low, high, fraction = 0.0, 1 / max(risks), 1 / len(risks)
    for _ in range(200):
        healthy, events, slope, healthy_slope = 1.0, 0.0, 0.0, 0.0
        for risk, death in zip(risks, other_deaths, strict=True):
            events += healthy * fraction * risk
            slope += (healthy + healthy_slope * fraction) * risk
            stays = max(0, 1 - fraction * risk - death)
            healthy, healthy_slope = healthy * stays, healthy_slope * stays - healthy * risk
        if abs(events / risks[0] - 1) < 1e-13:
            break
        # Newton's step, kept inside the bracket: at the highest risks the curve flattens.
        low, high = (fraction, high) if events < risks[0] else (low, fraction)
        step = fraction + (risks[0] - events) / slope if slope > 0 else high
        fraction = step if low < step < high else (low + high) / 2
    return fraction
