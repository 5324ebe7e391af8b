"""From a patient to their sets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

import simsets_core
from simsets_core.checks import Flags, Floats, Ints
from simsets_core.hypertension.assumptions import DAYS_A_YEAR
from simsets_core.hypertension.models import build_model
from simsets_core.hypertension.models.model import HEALTHY, Exclusion, Model
from simsets_core.hypertension.patient import Patient
from simsets_core.hypertension.report.exclusions import exclusion_reason
from simsets_core.hypertension.settings import DEFAULTS, Settings
from simsets_core.sets.comparisons import sbmcc
from simsets_core.sets.kinds import sets_of_kind
from simsets_core.sets.plausible import PlausibleSets, sets_from_draws
from simsets_core.sets.result import PLAUSIBLE, STATUSES, VERDICTS, ActionSets
from simsets_core.sets.simulation import Run

EVIDENCE_DRAWS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class PatientSets:
    """A patient's sets, with the model and the settings that made them. It prints as the heatmap in text."""

    model: Model
    settings: Settings
    sets: ActionSets
    run: Run | None
    """None for sets within a budget or given the evidence, which need no simulation."""

    @property
    def members(self) -> Flags:
        """[T, A], for the patient while healthy."""
        return self.sets.members[:, HEALTHY]

    @property
    def guideline(self) -> Ints:
        """The guideline's action in each year."""
        return self.model.guideline_plan

    @property
    def batch_size(self) -> int:
        return self.settings.batch_size or self.model.batch_size

    def at_alpha(self, alpha: float) -> "PatientSets":
        """The sets at another α, from the same simulation."""
        return self._compared_again(replace(self.settings, alpha=alpha))

    def at_margin(self, margin_days: float | None) -> "PatientSets":
        """The sets at another margin, from the same simulation."""
        return self._compared_again(replace(self.settings, margin_days=margin_days))

    def _compared_again(self, settings: Settings) -> "PatientSets":
        if self.run is None:
            return sets_of_model(self.model, settings)
        sets = sbmcc(self.run, settings.alpha, settings.quantile, margin=settings.margin / DAYS_A_YEAR)
        return PatientSets(self.model, settings, sets, self.run)

    @cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """The columns of `to_frame`, each [T, A]."""
        sets = self.sets
        cells = {
            "control": sets.is_control,
            "allowed": sets.mdp.allowed,
            "in_set": sets.members,
            "status": np.array(STATUSES, object)[sets.status],
            "value": sets.value,
            "difference": sets.difference,
            "half_width": sets.half_width,
            "exact_value": sets.exact_value,
            "exact_difference": sets.exact_difference,
        }
        later = {"settled": sets.settled, "verdict": np.array(VERDICTS, object)[sets.verdict]}
        if isinstance(sets, PlausibleSets):
            later |= {"chance_best": sets.chance_best, "expected_loss": sets.expected_loss}
        return (
            regimen_columns(self.model)
            | {name: array[:, HEALTHY] for name, array in cells.items()}
            | pressure_columns(self.model)
            | {name: array[:, HEALTHY] for name, array in later.items()}
        )

    def provenance(self) -> dict[str, Any]:
        """All that is needed to repeat the result, under the names of the command's options."""
        settings = {name: value for name, value in vars(self.settings).items() if name != "assumptions"}
        resolved = {"margin_days": self.settings.margin, "batch_size": self.batch_size}
        return model_provenance(self.model, **settings | resolved)

    def to_frame(self, *, with_settings: bool = False) -> pd.DataFrame:
        """A row for each year and regimen. Values are discounted healthy years; differences are from the control.

        with_settings: add the patient and the settings as columns, to repeat the result.
        """
        columns: dict[str, Any] = {name: column.ravel() for name, column in self.columns.items()}
        return pd.DataFrame(columns | (self.provenance() if with_settings else {}))

    def __repr__(self) -> str:
        model, years = self.model, np.arange(self.model.years)
        marks = np.array(list("=o?+-.."))[self.sets.verdict[:, HEALTHY]]
        marks[years, self.guideline] = np.where(self.members[years, self.guideline], "G", "g")
        grid = pd.DataFrame(marks.T[model.by_strength], [model.names[action] for action in model.by_strength])
        grid.columns = pd.MultiIndex.from_arrays([years + 1, model.ages], names=["year", "age"])
        words = {
            "G": "guideline",
            "g": "guideline, outside the set",
            "=": "best found",
            "o": "as good",
            "?": "too close to call",
            "+": "higher in this model",
            "-": "lower",
            ".": "not allowed",
        }
        key = "   ".join(f"{mark} {meaning}" for mark, meaning in words.items() if mark in marks)
        return f"{grid.to_string()}\n\n{key}"


def model_provenance(model: Model, **settings: Any) -> dict[str, Any]:
    """The patient, the assumptions and any further `settings`, under the names of the command's options."""
    patient: dict[str, Any] = vars(model.patient) | {"avoid": " ".join(model.patient.avoid)}
    patient["start_age"] = patient.pop("age")
    patient["measured_sbp"], patient["measured_dbp"] = patient.pop("sbp"), patient.pop("dbp")
    patient["regimen_standard"], patient["regimen_half"] = patient.pop("regimen")
    assumptions = (
        vars(model.assumptions) | model.resolved_assumptions | {"prefer": " ".join(model.assumptions.prefer)}
    )
    return (
        patient
        | {"evidence": model.evidence.name}
        | settings
        | assumptions
        | {"version": simsets_core.__version__}
    )


def regimen_columns(model: Model) -> dict[str, np.ndarray]:
    """What each cell is, [T, A]."""
    year, action = np.indices(model.sbp.shape)
    standard = np.array([regimen.standard for regimen in model.regimens])
    return {
        "year": year + 1,
        "age": model.ages[year],
        "standard": standard[action],
        "half": (model.drugs - standard)[action],
        "regimen": np.array(model.names, object)[action],
        "guideline": action == model.guideline_plan[:, None],
    }


def pressure_columns(model: Model) -> dict[str, np.ndarray]:
    """Where each cell leaves BP, and why it may be ruled out, [T, A]."""
    reasons = np.array([exclusion_reason(model, exclusion) for exclusion in Exclusion], object)
    return {
        "sbp": model.sbp,
        "dbp": model.dbp,
        "misses_goal": model.over_goal,
        "breaks_lower_limit": model.too_low,
        "not_allowed_because": reasons[model.exclusions],
    }


def find_sets(patient: Patient, settings: Settings = DEFAULTS, *, curve_batches: int = 0) -> PatientSets:
    """The patient's set of regimens for each of the next ten years.

    settings: the model, the kind of set, the margin, α, B and K.
    curve_batches: as in `sbpe`.

    Returns PatientSets, whose `to_frame()` has a row for each year and regimen.
    """
    model = build_model(patient, settings.evidence, settings.assumptions)
    return sets_of_model(model, settings, curve_batches=curve_batches)


def sets_of_model(model: Model, settings: Settings, *, curve_batches: int = 0) -> PatientSets:
    """`find_sets` for a model that was built with the same settings."""
    margin = settings.margin / DAYS_A_YEAR
    if settings.kind == PLAUSIBLE:
        sets = sets_from_draws(
            model.mdp,
            model.guideline,
            _drawn_values(model, settings.seed),
            alpha=settings.alpha,
            margin=margin,
        )
        return PatientSets(model, settings, sets, None)
    found, run = sets_of_kind(
        model.mdp,
        model.guideline,
        settings.kind,
        budget=settings.budget_days / DAYS_A_YEAR,
        alpha=settings.alpha,
        margin=margin,
        batches=settings.batches,
        batch_size=settings.batch_size or model.batch_size,
        seed=settings.seed,
        quantile=settings.quantile,
        curve_batches=curve_batches,
        workers=1,
    )
    return PatientSets(model, settings, found, run)


def evidence_normals(model: Model, seed: int = 0) -> Floats:
    """[EVIDENCE_DRAWS, figures], for `Model.drawn`."""
    return np.random.default_rng(seed).standard_normal((EVIDENCE_DRAWS, len(model.evidence.uncertain)))


def _drawn_values(model: Model, seed: int) -> Floats:
    """[D, T, S, A]. Only the healthy state has a choice, so the others' values take no part."""
    values = np.zeros((EVIDENCE_DRAWS, *model.mdp.shape), order="F")
    values[:, :, HEALTHY] = model.drawn(evidence_normals(model, seed)).action_values
    return values
