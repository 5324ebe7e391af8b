"""The model of today's practice for one patient."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simsets_core.checks import Floats, InputError, Ints
from simsets_core.hypertension.assumptions import Assumptions
from simsets_core.hypertension.drugs.counts import Counts
from simsets_core.hypertension.drugs.formulary import SLOTS, Doses, in_order
from simsets_core.hypertension.drugs.reading import read_drugs
from simsets_core.hypertension.models.model import (
    EVENTS,
    HARMS,
    HEALTHY,
    OTHER_DEATHS,
    STAGE_2,
    Change,
    Course,
    Drawn,
    Evidence,
    Exclusion,
    Model,
    Regimen,
    absorbing_mdp,
    policy_of,
)
from simsets_core.hypertension.models.practice.baseline import Baseline, baseline_of
from simsets_core.hypertension.models.practice.effects import (
    shares_left,
    treated,
    untreated,
)
from simsets_core.hypertension.models.practice.figures import FIGURES, UNCERTAIN, Figures
from simsets_core.hypertension.models.practice.guideline import (
    Guideline,
    GuidelineYear,
    Limits,
    exclusions_of,
)
from simsets_core.hypertension.models.practice.menu import Menu, as_doses, as_regimen, menu_around, menu_of
from simsets_core.hypertension.models.practice.pricing import Year, event_rewards, price_year
from simsets_core.hypertension.models.practice.slots import NOTHING, Slots, assumed_doses, slots_of
from simsets_core.hypertension.models.published import drifted
from simsets_core.hypertension.models.risk import Risk, prevent, score
from simsets_core.hypertension.patient import Patient

STATES = ("healthy", "heart attack", "stroke", "heart failure", "other death")
BATCH_SIZE = 100_000


class Outlook(NamedTuple):
    """All that stays the same when a plan brings other regimens or changes."""

    evidence: Evidence
    patient: Patient
    assumptions: Assumptions
    figures: Figures
    slots: Slots
    limits: Limits
    untreated: Floats
    risk: Risk
    baseline: Baseline
    plan: Ints
    course: Course


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PracticeModel(Model):
    outlook: Outlook
    menu: Menu
    changes: Collection[Change]

    def regimen_of(self, wanted: str | Counts) -> Regimen:
        slots = self.outlook.slots
        if isinstance(wanted, Counts):
            # The patient's own counts must mean the same drugs in a plan.
            now = wanted == self.patient.regimen and wanted.drugs
            doses = slots.taken if now else assumed_doses(wanted, slots.avoided, slots.closed)
            return as_regimen(tuple(dose for dose in doses if dose.name not in dict(self.kept)))
        doses = tuple(dose for dose in read_drugs(wanted) if dose not in self.kept)
        for dose in doses:
            if dose.name in dict(self.kept):
                raise InputError(f"changes {dose.name}, which the model keeps as it is. Leave it out.")
        return as_regimen(doses)

    def varied(self, extra: Sequence[Regimen] = (), changes: Collection[Change] = ()) -> "PracticeModel":
        outlook, menu = self.outlook, self.menu
        if extra:
            menu = menu_of(menu.lists + tuple(map(as_doses, extra)), outlook.slots, outlook.figures)
        return _assemble(outlook, menu, changes)

    def one_more_drug(self, regimen: Regimen) -> Regimen | None:
        slots, doses = self.outlook.slots, as_doses(regimen)
        filled = {dose.drug.slot for dose in doses}
        lone = next(filter(None, (slots.raised(NOTHING, slot) for slot in SLOTS if slot not in filled)), None)
        return None if lone is None else as_regimen(in_order(doses + slots.doses(lone)))

    def drawn(self, normals: Floats) -> Drawn:
        figures, baseline = self.outlook.figures.drawn(normals), self.outlook.baseline
        year = price_year(
            self.patient,
            self.assumptions,
            figures,
            baseline,
            self.sbp,
            self.menu.effects,
            self.disliked,
            self.changes,
        )
        after_event, later = event_rewards(year, baseline, self.guideline_plan, self.assumptions.discount)
        reward = year.stays_healthy * year.healthy_reward + np.einsum(
            "etad,etd->tad", year.events, after_event
        )
        return Drawn(
            np.moveaxis(year.stays_healthy, -1, 0),
            np.moveaxis(reward, -1, 0),
            {name: np.moveaxis(amount, -1, 0) for name, amount in _quantities(year).items()},
            np.moveaxis(reward + year.stays_healthy * later[:, None], -1, 0),
        )


def build(
    evidence: Evidence, patient: Patient, assumptions: Assumptions, figures: Figures = FIGURES
) -> Model:
    slots, limits = slots_of(patient, assumptions.prefer), _limits(patient, assumptions, figures)
    ages, left_now = patient.age + np.arange(evidence.years), shares_left(slots.taken, figures)
    values = drifted(
        ages,
        sbp=untreated(patient.sbp, left_now[0], figures.floor_bp[0]),
        dbp=untreated(patient.dbp, left_now[1], figures.floor_bp[1]),
        total_cholesterol=patient.total_cholesterol,
        hdl=patient.hdl,
    )
    pressures = np.array([values.pop("sbp"), values.pop("dbp")])
    sbp_as_now = treated(pressures[0], np.array(left_now[0]), figures.floor_bp[0])
    scored = {"age": ages, "sbp": sbp_as_now, **values, "egfr": np.full(ages.size, patient.egfr)}
    risk = score(prevent, patient, scored, treated=patient.treated)
    years = Guideline(patient, slots, limits, figures, pressures).follow(risk.total)
    choices = [year.steps[-1] for year in years]
    menu = menu_around(slots, choices[0], frozenset(choices), figures)
    starts = ((t, year.started_for) for t, year in enumerate(years, 1) if year.started_for)
    outlook = Outlook(
        evidence,
        patient,
        assumptions,
        figures,
        slots,
        limits,
        pressures,
        risk,
        baseline_of(patient, ages, sbp_as_now, risk, assumptions.discount, figures),
        np.array([menu.lists.index(slots.doses(choice)) for choice in choices]),
        Course(as_regimen(_first_step(slots, years[0])), next(starts, None), years[0].hold),
    )
    return _assemble(outlook, menu, ())


def _limits(patient: Patient, assumptions: Assumptions, figures: Figures) -> Limits:
    usual = (figures.frail_goal if patient.frail else figures.goal).tolist()
    goal = (assumptions.goal_sbp or usual[0], assumptions.goal_dbp or usual[1])
    lowest_sbp = figures.frail_lowest_sbp if patient.frail else figures.lowest_sbp
    highest_sbp = figures.relaxed_highest_sbp if goal[0] >= STAGE_2[0] else figures.highest_sbp
    return Limits(
        goal,
        (assumptions.lowest_sbp or lowest_sbp, assumptions.lowest_dbp),
        (assumptions.highest_sbp or highest_sbp, assumptions.highest_dbp),
    )


def _first_step(slots: Slots, year: GuidelineYear) -> Doses:
    """Changing a drug for another is a step. One that is only stopped leaves room for the next step today."""
    safe = slots.doses(year.steps[0])
    swapped = not set(safe) <= set(slots.current)
    stepping_down = year.steps[-1] < year.steps[0]
    if swapped and not stepping_down:
        return safe
    stopped = len(safe) < len(slots.current)
    return safe if stopped and stepping_down else slots.doses(year.steps[:2][-1])


def _assemble(outlook: Outlook, menu: Menu, changes: Collection[Change]) -> PracticeModel:
    patient, assumptions, figures, slots = (
        outlook.patient,
        outlook.assumptions,
        outlook.figures,
        outlook.slots,
    )
    kept, limits, baseline = slots.kept, outlook.limits, outlook.baseline
    regimens, effects, drugs = menu.regimens, menu.effects, menu.drugs
    pressures = outlook.untreated - (figures.lifestyle_fall[:, None] if Change.LIFESTYLE in changes else 0)
    sbp, dbp = treated(pressures[..., None], effects.shares_left[:, None], figures.floor_bp[:, None, None])
    tablets = drugs.astype(float) + len(kept) + (Change.STATIN in changes)
    year = price_year(patient, assumptions, figures, baseline, sbp, effects, tablets, changes)
    chances = np.concatenate([year.stays_healthy, *year.events, year.other_deaths], axis=-1)
    rewards = np.zeros(chances.shape)
    rewards[..., HEALTHY] = year.healthy_reward[..., 0]
    rewards[..., 1:-1] = event_rewards(year, baseline, outlook.plan, assumptions.discount)[0].transpose(
        1, 2, 0
    )
    exclusions = exclusions_of(menu, outlook.plan, sbp, dbp, slots, limits)
    offered = {Change.STOP_SMOKING: patient.smoker, Change.STATIN: not patient.statin, Change.LIFESTYLE: True}
    allowed = exclusions == Exclusion.NONE
    return PracticeModel(
        evidence=outlook.evidence,
        patient=patient,
        assumptions=assumptions,
        mdp=absorbing_mdp(
            chances, rewards, allowed, baseline.life_at_end, assumptions.discount, STATES, regimens
        ),
        guideline=policy_of(outlook.plan, len(STATES)),
        course=outlook.course,
        batch_size=BATCH_SIZE,
        risk=outlook.risk,
        regimens=regimens,
        dose_headings=menu.dose_headings,
        now=menu.lists.index(slots.current),
        taken=slots.taken,
        kept=kept,
        avoided=slots.avoided,
        disliked=tablets,
        sbp=sbp,
        dbp=dbp,
        goal=limits.goal,
        lowest=limits.lowest,
        highest=limits.highest,
        too_low=limits.too_low(sbp, dbp) & (drugs > 0),
        exclusions=exclusions,
        quantities={name: amount[..., 0] for name, amount in _quantities(year).items()},
        changes_offered=tuple(change for change, applies in offered.items() if applies),
        outlook=outlook,
        menu=menu,
        changes=changes,
    )


def _quantities(year: Year) -> dict[str, Floats]:
    return dict(zip(EVENTS, year.events, strict=True)) | {OTHER_DEATHS: year.other_deaths, HARMS: year.harms}


PRACTICE = Evidence(
    name="2025",
    title="Today's practice (2025)",
    build=build,
    ages=(30, 79),
    years=10,
    margin_days=1,
    batch_size=BATCH_SIZE,
    names_drugs=True,
    unused=("black",),
    uncertain=UNCERTAIN,
    guideline="2025 AHA/ACC",
    equation="PREVENT",
    sources=(
        "Guideline: 2025 AHA/ACC thresholds, with steps after WHO HEARTS",
        "Risk: PREVENT, Khan et al., Circulation 2024;149:430-449",
        "Drug effects: Law et al., BMJ 2003;326:1427, and Ettehad et al., Lancet 2016",
        "Serious harms: after SPRINT",
        "Mortality: US life tables, 2024",
    ),
)
