"""Each regimen's chances and rewards in a year that starts healthy.

Arrays are [T, A, D]. The last axis holds the draws of the figures, and has length 1 without them.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from simsets_core.checks import Floats, Ints
from simsets_core.hypertension.assumptions import Assumptions
from simsets_core.hypertension.models.model import KIDNEY_DISEASE_EGFR, Change
from simsets_core.hypertension.models.practice.baseline import Baseline
from simsets_core.hypertension.models.practice.effects import Effects
from simsets_core.hypertension.models.practice.figures import Figures
from simsets_core.hypertension.patient import Patient


class Year(NamedTuple):
    stays_healthy: Floats
    events: Floats
    """[3, T, A, D]"""
    other_deaths: Floats
    harms: Floats
    healthy_reward: Floats


def counted_fall(before: Any, after: Any, figures: Figures) -> Floats:
    """The fall in systolic pressure that lowers risk: all of it above 130, part above 120, and none below."""
    low, high = figures.partly_counted_sbp
    in_full = np.maximum(before, high) - np.maximum(after, high)
    in_part = np.minimum(np.maximum(before, low), high) - np.minimum(np.maximum(after, low), high)
    return np.asarray(in_full)[..., None] + np.asarray(in_part)[..., None] * figures.partial_weight


def harm_rate(patient: Patient, ages: Ints, figures: Figures) -> Floats:
    """[T]: serious harms a year on one average standard dose, as a multiple of `figures.harm_rate`."""
    rate = figures.harm_per_decade ** ((ages - figures.harm_reference_age) / 10)
    if patient.egfr < KIDNEY_DISEASE_EGFR:
        rate *= figures.harm_in_kidney_disease
    return rate * figures.harm_in_frailty if patient.frail else rate


def price_year(
    patient: Patient,
    assumptions: Assumptions,
    figures: Figures,
    baseline: Baseline,
    sbp: Floats,
    effects: Effects,
    tablets: Floats,
    changes: Collection[Change],
) -> Year:
    as_now = baseline.events * assumptions.baseline_risk
    if Change.STOP_SMOKING in changes:
        as_now = as_now * figures.stop_smoking_risks[:, None]
    if Change.STATIN in changes:
        as_now = as_now * figures.statin_risks[:, None]
    per_mmhg = assumptions.drug_effect / 10 * np.log(figures.relative_risks).reshape(3, 1, 1, -1)
    events = per_mmhg * counted_fall(baseline.sbp[:, None], sbp, figures)
    np.exp(events, out=events)
    events *= as_now[..., None, None] * figures.risk_scale
    total = events.sum(axis=0)
    if total.max() > figures.most_events_a_year:
        events *= figures.most_events_a_year / np.maximum(total, figures.most_events_a_year)
        total = events.sum(axis=0)

    exposure = assumptions.harms * harm_rate(patient, patient.age + np.arange(len(sbp)), figures)[:, None]
    harms = np.minimum((exposure * effects.load)[..., None] * figures.harm_rate, 1)
    # Only a draw far out in the tail could make the chances pass certainty.
    other_deaths = np.minimum(baseline.other_deaths[:, None, None] + figures.harm_fatality * harms, 1 - total)
    symptoms = assumptions.harms * effects.symptoms[:, None] * figures.symptom_cost
    reward = 1 - assumptions.disutility * tablets[:, None] - symptoms - figures.harm_cost * harms
    return Year(1 - total - other_deaths, events, other_deaths, harms, reward)


def event_rewards(year: Year, baseline: Baseline, guideline: Ints, discount: float) -> tuple[Floats, Floats]:
    """What each event is worth [3, T, D], and next year's discounted value when healthy [T, D].

    An event is never worth more than staying healthy on the guideline's plan, so the two are found together.
    """
    years, draws = len(guideline), year.events.shape[-1]
    on_plan = (np.arange(years), guideline)
    stays, reward, events = (
        year.stays_healthy[on_plan],
        year.healthy_reward[on_plan],
        year.events[:, *on_plan],
    )
    rewards, later = np.empty((3, years, draws)), np.empty((years, draws))
    value: Any = baseline.life_at_end
    for t in reversed(range(years)):
        later[t] = discount * value
        np.minimum(baseline.life_after_event[:, t, None], later[t], out=rewards[:, t])
        value = stays[t] * (reward[t] + later[t]) + (events[:, t] * rewards[:, t]).sum(axis=0)
    return rewards, later
