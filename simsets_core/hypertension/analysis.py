"""From a patient to their sets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

import simsets_core
from simsets_core.checks import Flags, Ints
from simsets_core.hypertension.assumptions import ASSUMPTIONS, DAYS_A_YEAR, YEARS
from simsets_core.hypertension.course import GOAL
from simsets_core.hypertension.model import HEALTHY, Bar, Model, build_model
from simsets_core.hypertension.patient import Patient
from simsets_core.hypertension.regimens import HALF, NAMES, REGIMENS, STANDARD
from simsets_core.hypertension.settings import DEFAULTS, Settings
from simsets_core.sets.comparisons import sbmcc
from simsets_core.sets.kinds import NEAR_OPTIMAL, sets_of_kind
from simsets_core.sets.result import STATUSES, ActionSets
from simsets_core.sets.simulation import Run


@dataclass(frozen=True, eq=False, repr=False)
class PatientSets:
    model: Model
    settings: Settings
    sets: ActionSets
    run: Run | None
    """None for sets within a budget, which are exact."""

    @property
    def members(self) -> Flags:
        """[T, A], for the patient while healthy."""
        return self.sets.members[:, HEALTHY]

    @property
    def guideline(self) -> Ints:
        """The guideline's action in each year."""
        return self.model.guideline[:, HEALTHY]

    @property
    def batch_size(self) -> int:
        return self.settings.batch_size or self.model.batch_size

    def at_alpha(self, alpha: float) -> "PatientSets":
        """The sets at another α, from the same simulation."""
        sets = sbmcc(self.run, alpha, self.settings.quantile) if self.run else self.sets
        return PatientSets(self.model, replace(self.settings, alpha=alpha), sets, self.run)

    @cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """The columns of `to_frame`, each [T, A]."""
        model, sets = self.model, self.sets
        year, action = np.indices((YEARS, len(REGIMENS)))
        return {
            "year": year + 1,
            "age": model.course.ages[year],
            "standard": STANDARD[action],
            "half": HALF[action],
            "regimen": np.array(NAMES, object)[action],
            "guideline": action == self.guideline[:, None],
            "control": action == sets.control[:, HEALTHY, None],
            "allowed": model.bars == Bar.NONE,
            "in_set": self.members,
            "status": np.array(STATUSES, object)[sets.status[:, HEALTHY]],
            "value": sets.value[:, HEALTHY],
            "difference": sets.difference[:, HEALTHY],
            "half_width": sets.half_width[:, HEALTHY],
            "exact_value": sets.exact_value[:, HEALTHY],
            "exact_difference": sets.exact_difference[:, HEALTHY],
            "sbp": model.course.sbp,
            "dbp": model.course.dbp,
            "misses_goal": model.course.reaches(GOAL),
            "breaks_lower_limit": model.too_low,
            "not_allowed_because": np.array([bar_reason(model, bar) for bar in Bar], object)[model.bars],
        }

    def provenance(self) -> dict[str, Any]:
        """All that is needed to repeat the result, under the names of the command's options."""
        patient, settings = vars(self.model.patient).copy(), vars(self.settings).copy()
        patient["start_age"] = patient.pop("age")
        patient["measured_sbp"], patient["measured_dbp"] = patient.pop("sbp"), patient.pop("dbp")
        patient["regimen_standard"], patient["regimen_half"] = patient.pop("regimen")
        del settings["assumptions"]
        assumptions = {name: getattr(self.settings.assumptions, name) for name in ASSUMPTIONS}
        resolved = {"batch_size": self.batch_size, "lowest_sbp": self.model.lowest[0]}
        return patient | settings | assumptions | resolved | {"version": simsets_core.__version__}

    def to_frame(self, *, with_settings: bool = False) -> pd.DataFrame:
        """A row for each year and regimen. Values are discounted healthy years; differences are from the control."""
        columns: dict[str, Any] = {name: column.ravel() for name, column in self.columns.items()}
        return pd.DataFrame(columns | (self.provenance() if with_settings else {}))

    def __repr__(self) -> str:
        """The heatmap in text."""
        marks = np.array(list("=o+-."))[self.sets.status[:, HEALTHY]]
        marks[np.arange(YEARS), self.guideline] = np.where(
            self.members[np.arange(YEARS), self.guideline], "G", "g"
        )
        order = self.model.evidence.by_strength
        grid = pd.DataFrame(marks.T[order], [NAMES[action] for action in order])
        grid.columns = pd.MultiIndex.from_arrays(
            [range(1, YEARS + 1), self.model.course.ages], names=["year", "age"]
        )
        key = "G guideline   o in the set   + higher in this model   - lower   . not allowed"
        if self.settings.kind == NEAR_OPTIMAL:
            key = "= best found   o in the set   G guideline (g: outside the set)   - lower   . not allowed"
        return f"{grid.to_string()}\n\n{key}"


def find_sets(patient: Patient, settings: Settings = DEFAULTS, *, curve_batches: int = 0) -> PatientSets:
    """The patient's sets for each of the next ten years. `curve_batches` is as in `sbpe`."""
    model = build_model(patient, settings.evidence, settings.assumptions)
    sets, run = sets_of_kind(
        model.mdp,
        model.guideline,
        settings.kind,
        budget=settings.budget_days / DAYS_A_YEAR,
        alpha=settings.alpha,
        batches=settings.batches,
        batch_size=settings.batch_size or model.batch_size,
        seed=settings.seed,
        quantile=settings.quantile,
        curve_batches=curve_batches,
        workers=1,
    )
    return PatientSets(model, settings, sets, run)


def bar_reason(model: Model, bar: int) -> str:
    estimated = "estimated to be " * any(model.patient.regimen)
    highest = model.assumptions.highest_sbp, model.assumptions.highest_dbp
    return {
        Bar.NONE: "",
        Bar.NO_DRUG_NEEDED: f"BP is {estimated}under {GOAL[0]}/{GOAL[1]} without drugs",
        Bar.TOO_LOW: "would take BP under {:g} systolic or {:g} diastolic".format(*model.lowest),
        Bar.TOO_HIGH: "would leave BP over {:g} systolic or {:g} diastolic".format(*highest),
    }[Bar(bar)]
