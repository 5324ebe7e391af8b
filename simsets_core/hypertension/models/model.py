"""What every clinical model tells about one patient. Nothing outside models/ asks which model it is."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from simsets_core.checks import Flags, Floats, InputError, Ints
from simsets_core.hypertension.assumptions import DAYS_A_YEAR, Assumptions
from simsets_core.hypertension.drugs.counts import Counts
from simsets_core.hypertension.drugs.formulary import Doses
from simsets_core.hypertension.models.risk import Risk
from simsets_core.hypertension.patient import Patient
from simsets_core.mdp.exact import evaluate_policy
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.text import quoted

HEALTHY = 0
"""The state in which regimens are chosen. No other leads back to it."""
NO_TREATMENT_ACTION = 0
STAGE_1, STAGE_2 = (130, 80), (140, 90)
DANGEROUSLY_LOW_SBP = 100
KIDNEY_DISEASE_EGFR, SEVERE_KIDNEY_DISEASE_EGFR = 60, 30
EVENTS = ("heart_attacks", "strokes", "heart_failures")
OTHER_DEATHS, HARMS = "other_deaths", "harms"
Z_OF_95_PERCENT = 1.96
"""The normal that `Model.drawn` takes to the upper end of a figure's 95% range."""
Pressure = tuple[float, float]


def reaches(sbp: float, dbp: float, level: Pressure) -> bool:
    """Whether either pressure is at or over its part of `level`."""
    return sbp >= level[0] or dbp >= level[1]


class Regimen(NamedTuple):
    name: str
    short_name: str
    standard: int
    """Drugs at or above their standard dose; `half` counts those under it."""
    half: int
    dose: float
    """In all, in standard doses."""
    amounts: tuple[tuple[str, float], ...]
    """What to write under each of the model's `dose_headings` that it has something of."""

    @property
    def drugs(self) -> int:
        return self.standard + self.half


class Exclusion(IntEnum):
    """Why a regimen is not allowed."""

    NONE = 0
    NO_DRUG_NEEDED = auto()
    TOO_LOW = auto()
    TOO_HIGH = auto()
    AVOIDED_CLASS = auto()
    CLOSED_CLASS = auto()
    TOO_FEW_DRUGS = auto()
    TOO_MANY_DRUGS = auto()
    NEW_MRA = auto()
    KIDNEYS_UNPROTECTED = auto()


class Indication(Enum):
    """Why the guideline starts drugs."""

    ALREADY_TREATED = auto()
    STAGE_2 = auto()
    RISK = auto()
    DIABETES = auto()
    KIDNEY_DISEASE = auto()
    AGE = auto()
    LASTING = auto()


class Hold(Enum):
    """Why the guideline stops while BP is over the goal."""

    TOO_LOW = auto()
    NO_DRUG_LEFT = auto()
    NEAR_GOAL = auto()
    STEPS_USED = auto()


class Course(NamedTuple):
    """How the guideline gets to its regimens."""

    first_step: Regimen
    """What is taken after today's visit."""
    start: tuple[int, Indication] | None
    """The year, counted from 1, in which drugs are first started, and why."""
    hold: Hold | None
    """In year 1."""


class Change(Enum):
    """What can be added to a plan in place of another tablet."""

    STOP_SMOKING = "stop-smoking"
    STATIN = "statin"
    LIFESTYLE = "lifestyle"


class Drawn(NamedTuple):
    """A model under D draws of its figures, for a year that starts healthy. Arrays are [D, T, A]."""

    stays_healthy: Floats
    reward: Floats
    """Expected, with life after an event."""
    quantities: dict[str, Floats]
    action_values: Floats
    """With the guideline followed afterwards."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """A clinical model before it meets a patient."""

    name: str
    title: str
    build: Callable[["Evidence", Patient, Assumptions], "Model"]
    ages: tuple[int, int]
    years: int
    margin_days: float = 0
    batch_size: int | None = None
    """The default K, if it is the same for every patient."""
    names_drugs: bool = False
    unused: tuple[str, ...] = ()
    """Fields of Patient and Assumptions that it ignores."""
    uncertain: tuple[str, ...] = ()
    """The figures that `Model.drawn` varies."""
    guideline: str = ""
    equation: str = ""
    sources: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """One patient's years as a Markov decision process, with what its states and actions mean."""

    evidence: Evidence
    patient: Patient
    assumptions: Assumptions
    mdp: FiniteMDP
    """Its transitions are given for each year."""
    guideline: Ints
    """The policy, [T, S]."""
    course: Course
    batch_size: int
    """The default K."""
    risk: Risk
    """As now if `evidence.names_drugs`, and otherwise without drugs."""
    regimens: tuple[Regimen, ...]
    """One for each action. The first is no treatment."""
    dose_headings: tuple[str, ...]
    now: int
    """The action that the patient takes now."""
    taken: Doses = ()
    """All BP drugs taken now, assumed ones too; empty in a model that names none."""
    kept: Doses = ()
    """Those of them that no regimen changes or lists."""
    avoided: Collection[str] = ()
    """The classes that no allowed regimen holds."""
    disliked: Floats
    """[A]: how many tablets the dislike of medication is charged for."""
    sbp: Floats
    """[T, A]"""
    dbp: Floats
    goal: Pressure
    lowest: Pressure
    highest: Pressure
    too_low: Flags
    """[T, A]: a regimen with drugs that leaves BP under a lower limit."""
    exclusions: Ints
    """[T, A], as `Exclusion`."""
    quantities: dict[str, Floats]
    """[T, A], in a year that starts healthy: those of EVENTS, OTHER_DEATHS and HARMS that the model counts."""
    changes_offered: tuple[Change, ...] = ()

    @property
    def years(self) -> int:
        return len(self.sbp)

    @property
    def ages(self) -> Ints:
        return self.patient.age + np.arange(self.years)

    @property
    def guideline_plan(self) -> Ints:
        return self.guideline[:, HEALTHY]

    @property
    def allowed(self) -> Flags:
        return self.exclusions == Exclusion.NONE

    @property
    def has_choice(self) -> bool:
        """Whether any year allows more than the guideline's choice."""
        return bool((self.allowed.sum(axis=1) > 1).any())

    @property
    def counts_harms(self) -> bool:
        return HARMS in self.quantities

    @property
    def resolved_assumptions(self) -> dict[str, float]:
        """The values in force for the assumptions that may be left to the model."""
        return {
            "lowest_sbp": self.lowest[0],
            "highest_sbp": self.highest[0],
            "goal_sbp": self.goal[0],
            "goal_dbp": self.goal[1],
        }

    @cached_property
    def guideline_values(self) -> Floats:
        """[T, A]: the exact healthy years from taking each action, and then following the guideline."""
        return evaluate_policy(self.mdp, self.guideline)[:, HEALTHY]

    @cached_property
    def exact_days(self) -> Floats:
        """[T, A]: the healthy days that one year on each regimen gains over the guideline's choice."""
        values = self.guideline_values
        return (values - values[np.arange(self.years), self.guideline_plan, None]) * DAYS_A_YEAR

    @cached_property
    def stays_healthy(self) -> Floats:
        """[T, A]: the chance that a year which starts healthy ends so."""
        row, next_state, probability, _ = self.mdp.outcomes
        chances = np.bincount(row, probability * (next_state == HEALTHY), self.mdp.allowed.size)
        return np.asarray(chances, float).reshape(self.mdp.shape)[:, HEALTHY]

    @cached_property
    def over_goal(self) -> Flags:
        return (self.sbp >= self.goal[0]) | (self.dbp >= self.goal[1])

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(regimen.name for regimen in self.regimens)

    @cached_property
    def drugs(self) -> Ints:
        """[A]: how many drugs each regimen lists."""
        return np.array([regimen.drugs for regimen in self.regimens])

    @cached_property
    def total_dose(self) -> Floats:
        """[A], in standard doses."""
        return np.array([regimen.dose for regimen in self.regimens])

    @cached_property
    def doses(self) -> Floats:
        """[A, dose_headings]; 0 where a regimen has none."""
        amounts = (dict(regimen.amounts) for regimen in self.regimens)
        rows = [[amount.get(heading, 0) for heading in self.dose_headings] for amount in amounts]
        return np.array(rows, float)

    @cached_property
    def by_strength(self) -> list[int]:
        """The actions, from the one that lowers BP least."""
        return np.argsort(-self.sbp[0], kind="stable").tolist()

    def regimen_of(self, wanted: str | Counts) -> Regimen:
        """The regimen that a plan means by a name, or by counts of unnamed drugs."""
        for regimen in self.regimens:
            if wanted in (regimen.name, regimen.short_name, (regimen.standard, regimen.half)):
                return regimen
        raise InputError(f"has {quoted(str(wanted))}, which is no regimen of this model.")

    def varied(self, extra: Sequence[Regimen] = (), changes: Collection[Change] = ()) -> Self:
        """The same model with `extra` regimens as its last actions, and `changes` made from now on."""
        return self

    def one_more_drug(self, regimen: Regimen) -> Regimen | None:
        return None

    def drawn(self, normals: Floats) -> Drawn:
        """The model under each row of `normals`, [D, evidence.uncertain]."""
        raise InputError(
            f"The {self.evidence.name} model gives no ranges for its figures, so it has no sets given the evidence. "
            "Choose another kind of set, or another model."
        )

    def __repr__(self) -> str:
        return f"Hypertension model with the {self.evidence.name} evidence: {self.mdp!r}"


def absorbing_mdp(
    chances: Floats,
    rewards: Floats,
    allowed: Flags,
    healthy_at_end: float,
    discount: float,
    states: Sequence[str],
    regimens: Sequence[Regimen],
) -> FiniteMDP:
    """An MDP that ends on leaving HEALTHY. `chances` and `rewards` are [T, A, S], from that state."""
    years, actions, count = chances.shape
    transitions, all_rewards = np.zeros((2, years, count, actions, count))
    transitions[:, :, 0] = np.eye(count)
    transitions[:, HEALTHY], all_rewards[:, HEALTHY] = chances, rewards
    all_allowed = np.zeros(transitions.shape[:3], bool)
    all_allowed[:, :, 0] = True
    all_allowed[:, HEALTHY] = allowed
    terminal = np.zeros(count)
    terminal[HEALTHY] = healthy_at_end
    names = [regimen.name for regimen in regimens]
    return FiniteMDP(
        transitions,
        all_rewards,
        years,
        discount,
        terminal,
        all_allowed,
        state_labels=states,
        action_labels=names,
    )


def policy_of(plan: Sequence[int] | Ints, states: int) -> Ints:
    """[T, S]: `plan` while healthy, and the first action in any other state."""
    policy = np.zeros((len(plan), states), np.intp)
    policy[:, HEALTHY] = plan
    return policy
