"""A cohort's sets: as a table of patients and years, and in summary."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

import simsets_core
from simsets_core import checks
from simsets_core.checks import Floats, InputError, Ints
from simsets_core.hypertension.assumptions import DAYS_A_YEAR
from simsets_core.hypertension.cohort import report
from simsets_core.hypertension.cohort.reading import Cohort
from simsets_core.hypertension.cohort.record import (
    FEWEST,
    GUIDELINE,
    NO_TREATMENT,
    NOW,
    PLANS,
    RESOLVED,
    STAGES,
    STEPS,
)
from simsets_core.hypertension.models import build_model
from simsets_core.hypertension.models.model import Model
from simsets_core.hypertension.patient import SEXES, Patient
from simsets_core.hypertension.settings import Settings

EVERYONE = "everyone"
# A patient's group is that of the first year.
GROUPS = {
    "stage": STAGES,
    "age": ("under 30", "30–39", "40–49", "50–59", "60–69", "70–79", "80 or more"),
    "sex": SEXES,
    "risk": ("under 5%", "5% to 10%", "10% to 20%", "20% or more"),
    "step": STEPS,
}
_CUTS = {"age": (30, 40, 50, 60, 70, 80), "risk": (0.05, 0.1, 0.2)}


@dataclass(frozen=True, eq=False, repr=False)
class CohortSets:
    """Summaries leave out the rows with a problem, and use the survey weights where there are any."""

    cohort: Cohort
    settings: Settings
    records: np.ndarray
    """A `record_type` for each row without a problem."""
    problems: list[str]

    @cached_property
    def ran(self) -> Ints:
        """The positions of the rows without a problem."""
        return np.flatnonzero([not problem for problem in self.problems])

    @cached_property
    def patients(self) -> list[Patient]:
        """Of the rows that ran."""
        return [patient for position in self.ran if (patient := self.cohort.patients[position])]

    @cached_property
    def weights(self) -> Floats:
        """Of the rows that ran."""
        return np.ones(self.ran.size) if self.cohort.weights is None else self.cohort.weights[self.ran]

    @property
    def years(self) -> int:
        return int(self.records["set_size"].shape[1])

    @cached_property
    def first_model(self) -> Model:
        """The model of the first patient who ran, for what all their models have in common."""
        return build_model(self.patients[0], self.settings.evidence, self.settings.assumptions)

    @cached_property
    def urgent(self) -> list[bool]:
        """For each row of the table, whether the patient needs prompt care."""
        flags = np.array(list(map(bool, self.cohort.urgent)))
        flags[self.ran] |= self.records["urgent"]
        return list(flags.tolist())

    @cached_property
    def _traits(self) -> dict[str, np.ndarray]:
        """What the rows that ran are grouped by: a value, or a place in GROUPS."""
        return {name: self.records[name] for name in ("stage", "risk", "step")} | {
            "age": np.array([patient.age for patient in self.patients], int),
            "sex": np.array([SEXES.index(patient.sex) for patient in self.patients], int),
        }

    @cached_property
    def _drugs(self) -> Ints:
        """[patients, plans, years]"""
        return self.records["standard"] + self.records["half"]

    def to_frame(self, *, years: int | None = None, with_settings: bool = False) -> pd.DataFrame:
        """A row for each patient and year, in the table's order, and one row for a row with a problem.

        years: keep only the first so many; by default, all of the model's.
        with_settings: add the settings as columns, to repeat the result.
        """
        kept = self.years if years is None else checks.whole_number("years", years, 1, self.years)
        records, counts = self.records, np.ones(len(self.cohort), np.intp)
        counts[self.ran] = kept
        position = np.repeat(np.arange(counts.size), counts)
        ran = np.isin(position, self.ran)

        def spread(values: np.ndarray, names: Any = None) -> Any:
            """`values` [patients] or [patients, years] as a column, empty in the bad rows."""
            if values.dtype == object:
                places, names = pd.factorize(values.ravel(), sort=True)
                values = places.reshape(values.shape)
            column = np.full(position.size, np.nan if values.dtype.kind == "f" else -1)
            column[ran] = values[:, :kept].ravel() if values.ndim == 2 else values.repeat(kept)
            if names is not None:
                return pd.Categorical.from_codes(column, pd.Index(names, dtype="str"))
            return column if values.dtype.kind == "f" else pd.arrays.IntegerArray(column, ~ran)

        def by_row(texts: list[str]) -> Any:
            return pd.array(texts, dtype="str").take(position)

        # A regimen's name leaves out the drugs that are kept, such as a beta blocker.
        now = [
            it.drugs or name for it, name in zip(self.patients, records["regimens"][:, NOW, 0], strict=True)
        ]
        columns = {"id": by_row(self.cohort.ids), "row": self.cohort.table.rows[position]}
        if self.cohort.weights is not None:
            columns["weight"] = self.cohort.weights[position]
        columns |= {
            "year": spread(np.tile(np.arange(1, kept + 1), (records.size, 1))),
            "age": spread(self._traits["age"][:, None] + np.arange(kept)),
            "sex": spread(self._traits["sex"], SEXES),
            "start_stage": spread(records["stage"], STAGES),
            "start_risk": spread(records["risk"]),
            "now_regimen": spread(np.array(now, object)),
            **{
                name: spread(records[name])
                for name in ("next_step", "safety", "set_size", "set", "resolution_days")
            },
        }
        for index, plan in enumerate(list(PLANS)[:NO_TREATMENT]):
            columns[f"{plan}_regimen"] = spread(records["regimens"][:, index])
            columns |= {f"{plan}_{doses}": spread(records[doses][:, index]) for doses in ("standard", "half")}
        for outcome in ("healthy_years", "events", "harms"):
            columns |= {f"{plan}_{outcome}": spread(records[outcome][:, at]) for at, plan in enumerate(PLANS)}
        notes = list(self.cohort.urgent)
        for place, note in zip(self.ran.tolist(), records["note"], strict=True):
            notes[place] = f"{notes[place]} {note}".strip()
        for place in self.ran.tolist():
            if others := self.cohort.other_medicines[place]:
                notes[place] = f"{notes[place]} Not counted as BP drugs: {', '.join(others)}.".strip()
        columns |= {"note": by_row(notes), "problem": by_row(self.problems)}
        if with_settings:
            # As categories, since each is the same in every row.
            same = np.zeros(position.size, np.int8)
            columns |= {name: pd.Categorical([value]).take(same) for name, value in self.provenance().items()}
            columns |= {name: spread(records["resolved"][:, at]) for at, name in enumerate(RESOLVED)}
            columns["batch_size"] = spread(records["batch_size"])
        return pd.DataFrame(columns, copy=False)

    def provenance(self) -> dict[str, Any]:
        """The settings and the version, under the names of the command's options. None is the model's own."""
        settings = vars(self.settings) | {"margin_days": self.settings.margin}
        assumptions = self.settings.assumptions
        del settings["assumptions"]
        preferred = {"prefer": " ".join(assumptions.prefer)}
        return settings | vars(assumptions) | preferred | {"version": simsets_core.__version__}

    def by_year(self, by: str | None = None) -> pd.DataFrame:
        """Means for each year, of everyone or of each group `by` "stage", "age", "sex", "risk" or "step".

        `treated` is the share whom the guideline gives drugs, and `could_take_fewer` the share whose set holds
        a regimen with fewer drugs than the guideline's. Both are shares of the whole group.
        """
        names: tuple[str, ...] = (EVERYONE,)
        group = np.zeros(self.ran.size, int)
        if by is not None:
            names, group = GROUPS[checks.one_of("by", by, GROUPS)], self._traits[by]
            group = np.digitize(group, _CUTS[by]) if by in _CUTS else group
        drugs = self._drugs
        measures = {
            "set_size": self.records["set_size"],
            "guideline_drugs": drugs[:, GUIDELINE],
            "fewest_drugs": drugs[:, FEWEST],
            "treated": drugs[:, GUIDELINE] > 0,
            "could_take_fewer": drugs[:, FEWEST] < drugs[:, GUIDELINE],
        }
        rows = []
        for index, name in enumerate(names):
            within = group == index
            if (weight := self.weights[within].sum()) > 0:
                means = [self.weights[within] @ values[within] / weight for values in measures.values()]
                rows += [
                    (name, year, within.sum(), weight, *values)
                    for year, values in enumerate(zip(*means, strict=True), 1)
                ]
        return pd.DataFrame(rows, columns=["group", "year", "patients", "weight", *measures])

    def by_year_and_group(self) -> pd.DataFrame:
        """`by_year` for everyone and for every grouping, in one table."""
        tables = {by or EVERYONE: self.by_year(by) for by in (None, *GROUPS)}
        return pd.concat(tables, names=["by"]).reset_index("by").reset_index(drop=True)

    def next_steps(self) -> dict[str, float]:
        """The share of patients for each thing that the guideline may do at today's visit."""
        shares = np.bincount(self.records["step"], self._shares, len(STEPS))
        return dict(zip(STEPS, shares.tolist(), strict=True))

    def outcomes(self) -> pd.DataFrame:
        """A row for each of five plans: mean healthy years, and events and serious harms in the model's years.

        Harms are NaN in a model that counts none.
        """
        shares, total = self._shares, self.weights.sum()
        years, events, harms = (shares @ self.records[name] for name in ("healthy_years", "events", "harms"))
        return pd.DataFrame(
            {
                "plan": list(PLANS.values()),
                "mean_drugs": shares @ self._drugs.mean(axis=-1),
                "healthy_years": years,
                "days_over_no_treatment": (years - years[NO_TREATMENT]) * DAYS_A_YEAR,
                "days_over_now": (years - years[NOW]) * DAYS_A_YEAR,
                "events_per_1000": 1000 * events,
                "events": total * events,
                "harms_per_1000": 1000 * harms,
                "harms": total * harms,
            }
        )

    @cached_property
    def _shares(self) -> Floats:
        if not (total := self.weights.sum()):
            raise InputError("There is nobody to summarise: every row has a problem or a weight of 0.")
        return self.weights / total

    def __repr__(self) -> str:
        return report.summary(self)
