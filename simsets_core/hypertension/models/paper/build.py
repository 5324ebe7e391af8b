"""The paper's model for one patient: ten yearly choices among 21 regimens."""

from dataclasses import dataclass

import numpy as np

from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.hypertension.assumptions import Assumptions
from simsets_core.hypertension.drugs.counts import MAX_DRUGS, REGIMENS, Counts, counts_of
from simsets_core.hypertension.drugs.reading import read_drugs
from simsets_core.hypertension.models.model import (
    EVENTS,
    HEALTHY,
    KIDNEY_DISEASE_EGFR,
    OTHER_DEATHS,
    STAGE_2,
    Course,
    Evidence,
    Exclusion,
    Indication,
    Model,
    Pressure,
    Regimen,
    absorbing_mdp,
    policy_of,
    reaches,
)
from simsets_core.hypertension.models.paper.guideline import ACTION_OF, follow_guideline
from simsets_core.hypertension.models.published import drifted, figure_values, life_table
from simsets_core.hypertension.models.risk import pooled_cohort, score
from simsets_core.hypertension.patient import Patient, PatientError
from simsets_core.sets.sizing import hoeffding_size, value_range

STATES = ("healthy", "heart attack", "stroke", "other death")
_HEADINGS = ("standard", "half")
_STANDARD, _HALF = np.array(REGIMENS).T
_DOSE = _STANDARD + _HALF / 2
_REGIMENS = tuple(
    Regimen(counts.name, counts.code, *counts, dose, tuple(zip(_HEADINGS, counts, strict=True)))
    for counts, dose in zip(REGIMENS, _DOSE.tolist(), strict=True)
)
_BY_NAME = {name.lower(): regimen for regimen in _REGIMENS for name in (regimen.name, regimen.short_name)}


@dataclass(frozen=True)
class Figures:
    """data/paper.toml gives each one's value and source."""

    goal: Floats
    treat_from_risk: float
    treat_from_age: float
    lowest_sbp: float
    highest_sbp: float
    fall_per_dose: Floats
    half_dose_effect: float
    risk_cut_per_dose: Floats
    heart_attack_share: float
    yearly_fraction: float
    life_table: int


FIGURES = Figures(**figure_values("paper"))


class PaperModel(Model):
    def regimen_of(self, wanted: str | Counts) -> Regimen:
        if isinstance(wanted, str) and wanted.lower() in _BY_NAME:
            return _BY_NAME[wanted.lower()]
        return _REGIMENS[_action(counts_of(read_drugs(wanted)) if isinstance(wanted, str) else wanted)]


def build(
    evidence: Evidence, patient: Patient, assumptions: Assumptions, figures: Figures = FIGURES
) -> Model:
    try:
        now = _action(counts_of(patient.doses) if patient.drugs else Counts(*patient.regimen))
    except InputError as error:
        raise PatientError("drugs", str(error)) from None
    ages = patient.age + np.arange(evidence.years)
    sbp_fall, dbp_fall = figures.fall_per_dose[:, None] * (_STANDARD + _HALF * figures.half_dose_effect)
    untreated = drifted(
        ages,
        sbp=patient.sbp + sbp_fall[now],
        dbp=patient.dbp + dbp_fall[now],
        total_cholesterol=patient.total_cholesterol,
        hdl=patient.hdl,
    )
    # Rounded, so that equal pressures compare as equal.
    sbp, dbp = (
        (untreated["sbp"][:, None] - sbp_fall).round(6),
        (untreated.pop("dbp")[:, None] - dbp_fall).round(6),
    )
    # The equation's "treated" flag marks higher risk; using it for a drug would make treatment look harmful.
    risk = score(pooled_cohort, patient, {"age": ages} | untreated, treated=False)
    goal = (float(figures.goal[0]), float(figures.goal[1]))
    lowest = (assumptions.lowest_sbp or figures.lowest_sbp, assumptions.lowest_dbp)
    highest = (assumptions.highest_sbp or figures.highest_sbp, assumptions.highest_dbp)
    too_low = ((sbp < lowest[0]) | (dbp < lowest[1])) & (_DOSE > 0)
    indications = [
        _indication(patient, figures, *year)
        for year in zip(
            ages.tolist(), sbp[:, 0].tolist(), dbp[:, 0].tolist(), risk.total.tolist(), strict=True
        )
    ]
    years = follow_guideline(REGIMENS[now], indications, (sbp >= goal[0]) | (dbp >= goal[1]), too_low)
    guideline = policy_of([ACTION_OF[year.steps[-1]] for year in years], len(STATES))
    exclusions = _exclusions(sbp, dbp, highest, too_low, guideline[:, HEALTHY])
    mortality, expectancy = life_table(figures.life_table, patient.sex)
    chances = _chances(figures, assumptions, risk.total, mortality[ages])
    rewards = np.zeros(chances.shape)
    rewards[..., HEALTHY] = 1 - assumptions.disutility * _DOSE
    life_after = float(expectancy[patient.age + evidence.years])
    mdp = absorbing_mdp(
        chances, rewards, exclusions == Exclusion.NONE, life_after, assumptions.discount, STATES, _REGIMENS
    )
    starts = ((t, year.started_for) for t, year in enumerate(years, 1) if year.started_for)
    return PaperModel(
        evidence=evidence,
        patient=patient,
        assumptions=assumptions,
        mdp=mdp,
        guideline=guideline,
        course=Course(_REGIMENS[ACTION_OF[years[0].steps[:2][-1]]], next(starts, None), years[0].hold),
        # The paper's K: the Hoeffding size for β = 0.01 and δ = 0.5.
        batch_size=hoeffding_size(value_range(mdp)),
        risk=risk,
        regimens=_REGIMENS,
        dose_headings=_HEADINGS,
        now=now,
        disliked=_DOSE,
        sbp=sbp,
        dbp=dbp,
        goal=goal,
        lowest=lowest,
        highest=highest,
        too_low=too_low,
        exclusions=exclusions,
        quantities={name: chances[..., s] for s, name in enumerate((*EVENTS[:2], OTHER_DEATHS), 1)},
    )


def _action(counts: Counts) -> int:
    if counts.drugs > MAX_DRUGS:
        raise InputError(f"has {counts.drugs} drugs, and the paper's model takes at most {MAX_DRUGS}.")
    return ACTION_OF[counts]


def _indication(
    patient: Patient, figures: Figures, age: int, sbp: float, dbp: float, risk: float
) -> Indication | None:
    if sbp < figures.goal[0] and dbp < figures.goal[1]:
        return None
    holds = {
        Indication.STAGE_2: reaches(sbp, dbp, STAGE_2),
        Indication.RISK: risk >= figures.treat_from_risk,
        Indication.DIABETES: patient.diabetes,
        Indication.KIDNEY_DISEASE: patient.egfr < KIDNEY_DISEASE_EGFR,
        Indication.AGE: age >= figures.treat_from_age and sbp >= figures.goal[0],
    }
    return next((indication for indication, true in holds.items() if true), None)


def _exclusions(sbp: Floats, dbp: Floats, highest: Pressure, too_low: Flags, guideline: Ints) -> Ints:
    guideline_sbp = sbp[np.arange(len(sbp)), guideline, None]
    exclusions = np.zeros(sbp.shape, np.intp)
    exclusions[((sbp > highest[0]) | (dbp > highest[1])) & (sbp > guideline_sbp)] = Exclusion.TOO_HIGH
    exclusions[too_low & (sbp < guideline_sbp)] = Exclusion.TOO_LOW
    return exclusions


def _chances(figures: Figures, assumptions: Assumptions, risk: Floats, mortality: Floats) -> Floats:
    """[T, A, S]: where a healthy patient is at the end of the year."""
    untreated = assumptions.baseline_risk * figures.yearly_fraction * risk
    cut = figures.risk_cut_per_dose[:, None]
    effect = (
        (1 - cut) ** _STANDARD * (1 - cut * figures.half_dose_effect) ** _HALF
    ) ** assumptions.drug_effect
    heart_attack = (untreated * figures.heart_attack_share)[:, None] * effect[0]
    stroke = (untreated * (1 - figures.heart_attack_share))[:, None] * effect[1]
    death = np.broadcast_to(mortality[:, None], stroke.shape)
    # A large multiple of a high risk could pass certainty.
    fits = (1 - death) / np.maximum(heart_attack + stroke, 1 - death)
    healthy = np.maximum(1 - heart_attack - stroke - death, 0)
    return np.stack([healthy, heart_attack * fits, stroke * fits, death], axis=-1)


PAPER = Evidence(
    name="2017",
    title="The paper's model (2017)",
    build=build,
    ages=(40, 79),
    years=10,
    unused=(
        *("statin", "lifestyle_tried", "albuminuria", "frail", "avoid", "may_become_pregnant"),
        *("harms", "goal_sbp", "goal_dbp", "prefer"),
    ),
    guideline="2017 ACC/AHA",
    equation="revised Pooled Cohort Equations",
    sources=(
        "Guideline: 2017 ACC/AHA thresholds, with steps of our own",
        "Risk: Yadlowsky et al., Ann Intern Med 2018;169:20-29",
        "Drug effects: Sundström et al. 2014, as Marrero used them",
        "Mortality: US life tables, 2017",
    ),
)
