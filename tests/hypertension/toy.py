"""A clinical model of another shape: three years, 200 regimens, and a life with rewards after an event.

Add it with `monkeypatch.setitem(EVIDENCE, "toy", TOY)`.
"""

import numpy as np

from simsets_core import FiniteMDP
from simsets_core.hypertension.models.model import Course, Evidence, Exclusion, Model, Regimen, policy_of
from simsets_core.hypertension.models.risk import Risk

STATES = ("healthy", "after a stroke", "dead")
DAY, NIGHT = np.divmod(np.arange(200), 10)
REGIMENS = tuple(
    Regimen(
        f"{day} by day, {night} at night",
        f"{day}/{night}",
        (day >= 10) + (night >= 5),
        (0 < day < 10) + (0 < night < 5),
        day / 10 + night / 5,
        (("day", day), ("night", night)),
    )
    for day, night in zip(DAY.tolist(), NIGHT.tolist(), strict=True)
)


def build(evidence, patient, assumptions):
    years = np.arange(evidence.years)[:, None]
    sbp = patient.sbp + years - 1.1 * DAY - 0.7 * NIGHT
    dbp = patient.dbp + years - 0.5 * DAY - 0.3 * NIGHT
    strokes = 0.02 * assumptions.baseline_risk * 1.03 ** (assumptions.drug_effect * (sbp - 150))
    harms = assumptions.harms * (0.0001 * DAY**2 + 0.002 * NIGHT) * (1 + years / 10)
    deaths = np.full(sbp.shape, 0.01)
    drugs = np.array([regimen.drugs for regimen in REGIMENS], float)
    transitions, rewards = np.zeros((2, evidence.years, len(STATES), len(REGIMENS), len(STATES)))
    transitions[:, 0] = np.stack([1 - strokes - deaths, strokes, deaths], axis=-1)
    transitions[:, 1, 0], transitions[:, 2, 0] = (0, 0.85, 0.15), (0, 0, 1)
    rewards[:, 0, :, 0] = 1 - assumptions.disutility * drugs - 0.5 * harms
    rewards[:, 0, :, 1], rewards[:, 1, 0, 1] = 0.4, 0.6
    too_low = (sbp < 122) & (drugs > 0)
    plan = np.where(too_low, np.inf, abs(sbp - 128)).argmin(axis=1)
    allowed = transitions.any(axis=-1)
    allowed[:, 0] = ~too_low
    names = [regimen.name for regimen in REGIMENS]
    mdp = FiniteMDP(
        transitions,
        rewards,
        evidence.years,
        assumptions.discount,
        (15, 6, 0),
        allowed,
        state_labels=STATES,
        action_labels=names,
    )
    return Model(
        evidence=evidence,
        patient=patient,
        assumptions=assumptions,
        mdp=mdp,
        guideline=policy_of(plan, len(STATES)),
        course=Course(REGIMENS[plan[0]], None, None),
        batch_size=5000,
        risk=Risk(10 * strokes[:, 0], {}, {}),
        regimens=REGIMENS,
        dose_headings=("day", "night"),
        now=0,
        disliked=drugs,
        sbp=sbp,
        dbp=dbp,
        goal=(135, 85),
        lowest=(122, 40),
        highest=(270, 160),
        too_low=too_low,
        exclusions=np.where(too_low, Exclusion.TOO_LOW, Exclusion.NONE),
        quantities={"strokes": strokes, "other_deaths": deaths, "harms": harms},
    )


TOY = Evidence(
    name="toy", title="A toy", build=build, ages=(18, 100), years=3, margin_days=2, equation="a guess"
)
