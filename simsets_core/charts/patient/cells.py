"""A patient's sets as cells: a year and a regimen each."""

import numpy as np
import pandas as pd

from simsets_core.charts.cells import Columns, compared, grid
from simsets_core.charts.figure.frames import Frames
from simsets_core.charts.figure.looks import Words, legend, looks, names
from simsets_core.charts.theme import INK, LOOKS, Look
from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.assumptions import DAYS_A_YEAR
from simsets_core.hypertension.models.model import HEALTHY, Exclusion, Model
from simsets_core.hypertension.report.exclusions import exclusion_reason
from simsets_core.hypertension.report.numbers import pressure
from simsets_core.sets.result import CONTROL, NEAR_OPTIMAL

STAR = LOOKS[CONTROL].sign


def patient_words(model: Model) -> Words:
    """A model that counts no harms favours treatment, so its higher value is not even called better."""
    higher, lower = (
        ("better in this model", "worse") if model.counts_harms else ("higher in this model", "lower")
    )
    return Words("guideline", higher, lower, " days")


def patient_frames(result: PatientSets, *, by_batches: bool = False) -> Frames:
    """In healthy days: one frame or, `by_batches`, one for each point of the run's curve."""
    run, settings = result.run if by_batches else None, result.settings
    return Frames.of(
        result.sets, run, HEALTHY, alpha=settings.alpha, quantile=settings.quantile, scale=DAYS_A_YEAR
    )


def patient_grid(model: Model) -> Columns:
    """Years across, and regimens down from the lightest."""
    ages = list(enumerate(model.ages, 1))
    labels = [
        regimen.short_name if model.evidence.names_drugs else regimen.name for regimen in model.regimens
    ]
    cells = grid((f"{year}|{age}" for year, age in ages), model.names, model.by_strength, labels)
    years = np.repeat([f"{year} (age {age})" for year, age in ages], len(model.names))
    return cells | {"Regimen": cells["action"], "Year": years}


def cell_texts(model: Model) -> dict[str, np.ndarray]:
    """[T, A] each: the guideline's `sign`, why a regimen is not allowed (`because`), and its `pressure`."""
    reasons = [f": it {exclusion_reason(model, exclusion)}" if exclusion else "" for exclusion in Exclusion]
    notes = np.select([model.too_low, model.over_goal], [", too low", ", over the goal"], "")
    cells = zip(model.sbp.ravel().tolist(), model.dbp.ravel().tolist(), notes.ravel().tolist(), strict=True)
    return {
        "sign": np.where(np.arange(len(model.names)) == model.guideline_plan[:, None], STAR, ""),
        "because": np.array(reasons, object)[model.exclusions],
        "pressure": np.array([pressure(sbp, dbp) + note for sbp, dbp, note in cells], object).reshape(
            notes.shape
        ),
    }


def patient_cells(result: PatientSets) -> pd.DataFrame:
    """The table for `heatmap` and `intervals`: a row for each year and regimen of `find_sets`' `result`.

    Differences are in healthy days.
    """
    cells = compared(patient_frames(result), patient_words(result.model))
    texts = {name: column.ravel() for name, column in cell_texts(result.model).items()}
    cells["sign"] = np.where(texts["sign"] == STAR, STAR, cells["sign"])
    cells["Verdict"] = cells["Verdict"] + texts["because"]
    return pd.DataFrame(patient_grid(result.model) | cells | {"BP": texts["pressure"]})


def guideline_key(kind: str) -> list[tuple[Look, str]]:
    """Where the control is the best found, the star stands on cells of any colour."""
    return [(Look("transparent", INK, STAR), "guideline")] if kind == NEAR_OPTIMAL else []


def patient_key(result: PatientSets) -> list[tuple[Look, str]]:
    """The legend of `patient_cells`."""
    frames = patient_frames(result)
    shown = looks(frames.verdict, frames.difference, frames.kind, frames.margin, frames.largest_gap)
    called = names(frames.kind, frames.margin, patient_words(result.model))
    return guideline_key(frames.kind) + legend(shown, called)
