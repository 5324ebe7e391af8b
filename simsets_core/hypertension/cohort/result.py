"""A cohort's sets: as a table of patients and years, and in summary."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

import simsets_core
from simsets_core import checks
from simsets_core.checks import Floats, InputError, Ints
from simsets_core.hypertension.assumptions import DAYS_A_YEAR, YEARS
from simsets_core.hypertension.cohort.reading import Cohort
from simsets_core.hypertension.cohort.record import PLANS, STAGES
from simsets_core.hypertension.evidence import EVIDENCE
from simsets_core.hypertension.patient import SEXES
from simsets_core.hypertension.regimens import DRUGS, HALF, REGIMENS, STANDARD
from simsets_core.hypertension.settings import Settings
from simsets_core.text import abridged

EVERYONE = "everyone"
# A patient's group is that of the first year.
GROUPS = {
    "stage": STAGES,
    "age": ("30–39", "40–49", "50–59", "60–69", "70–79"),
    "sex": SEXES,
    "risk": ("under 5%", "5% to 10%", "10% to 20%", "20% or more"),
}
_ROWS_LISTED = 10
_CUTS = {"age": (40, 50, 60, 70), "risk": (0.05, 0.1, 0.2)}
_GUIDELINE, _FEWEST, _, _NO_TREATMENT = range(len(PLANS))


@dataclass(frozen=True, eq=False, repr=False)
class CohortSets:
    """Summaries leave out the rows with a problem, and use the survey weights where there are any."""

    cohort: Cohort
    settings: Settings
    records: np.ndarray
    """A `RECORD` for each row of the table."""
    problems: list[str]

    @cached_property
    def ran(self) -> Ints:
        """The positions of the rows without a problem."""
        return np.flatnonzero([not problem for problem in self.problems])

    @cached_property
    def weights(self) -> Floats:
        """Of the rows that ran."""
        return np.ones(self.ran.size) if self.cohort.weights is None else self.cohort.weights[self.ran]

    @cached_property
    def _good(self) -> np.ndarray:
        return self.records[self.ran]

    @cached_property
    def _traits(self) -> dict[str, np.ndarray]:
        """What the rows that ran are grouped by: a value, or a place in GROUPS."""
        patients = [patient for position in self.ran if (patient := self.cohort.patients[position])]
        return {
            "stage": self._good["stage"],
            "age": np.array([patient.age for patient in patients], int),
            "sex": np.array([SEXES.index(patient.sex) for patient in patients], int),
            "risk": self._good["risk"],
        }

    def to_frame(self, *, years: int = YEARS, with_settings: bool = False) -> pd.DataFrame:
        """A row for each patient and each of the first `years`, in the table's order; one row for a bad row."""
        years, good = checks.whole_number("years", years, 1, YEARS), self._good
        counts = np.ones(len(self.cohort), np.intp)
        counts[self.ran] = years
        position = np.repeat(np.arange(counts.size), counts)
        ran = np.isin(position, self.ran)

        def spread(values: np.ndarray, names: tuple[str, ...] | None = None) -> Any:
            """`values` [patients] or [patients, years] as a column, empty in the bad rows."""
            cells = values[:, :years].ravel() if values.ndim == 2 else values.repeat(years)
            column = np.full(position.size, np.nan if values.dtype.kind == "f" else -1)
            column[ran] = cells
            if names is not None:
                return pd.Categorical.from_codes(column, pd.Index(names))
            return column if values.dtype.kind == "f" else pd.arrays.IntegerArray(column, ~ran)

        def by_row(texts: list[str]) -> Any:
            return pd.array(texts, dtype="str").take(position)

        columns = {"id": by_row(self.cohort.ids), "row": self.cohort.table.rows[position]}
        if self.cohort.weights is not None:
            columns["weight"] = self.cohort.weights[position]
        columns |= {
            "year": spread(np.tile(np.arange(1, YEARS + 1), (good.size, 1))),
            "age": spread(self._traits["age"][:, None] + np.arange(YEARS)),
            "sex": spread(self._traits["sex"], SEXES),
            "start_stage": spread(good["stage"], STAGES),
            "start_risk": spread(good["risk"]),
            "set_size": spread(good["members"].sum(axis=-1)),
            "set": spread(*_named_sets(good["members"])),
            "resolution_days": spread(good["resolution_days"]),
        }
        for index, plan in enumerate(list(PLANS)[:_NO_TREATMENT]):
            actions = good["actions"][:, index]
            columns |= {f"{plan}_standard": spread(STANDARD[actions]), f"{plan}_half": spread(HALF[actions])}
        for outcome in ("healthy_years", "events"):
            columns |= {
                f"{plan}_{outcome}": spread(good[outcome][:, index]) for index, plan in enumerate(PLANS)
            }
        cautions = zip(self.cohort.urgent, self.records["scored_at_limits"], strict=True)
        notes = [" ".join(filter(None, pair)) for pair in cautions]
        columns |= {"note": by_row(notes), "problem": by_row(self.problems)}
        if with_settings:
            # As categories, since each is the same in every row.
            same = np.zeros(position.size, np.int8)
            columns |= {
                name: pd.Categorical([value]).take(same) for name, value in self._provenance().items()
            }
            columns["batch_size"] = spread(good["batch_size"])
        return pd.DataFrame(columns, copy=False)

    def _provenance(self) -> dict[str, Any]:
        settings = asdict(self.settings)
        assumptions = settings.pop("assumptions")
        assumptions["lowest_sbp"] = assumptions["lowest_sbp"] or EVIDENCE[self.settings.evidence].lowest_sbp
        return settings | assumptions | {"version": simsets_core.__version__}

    def by_year(self, by: str | None = None) -> pd.DataFrame:
        """Means for each year, of everyone or of each group `by` "stage", "age", "sex" or "risk".

        `treated` is the share whom the guideline gives drugs, and `could_take_fewer` the share whose set holds
        a regimen with fewer drugs than the guideline's. Both are shares of the whole group.
        """
        names: tuple[str, ...] = (EVERYONE,)
        group = np.zeros(self.ran.size, int)
        if by is not None:
            names, group = GROUPS[checks.one_of("by", by, GROUPS)], self._traits[by]
            group = np.digitize(group, _CUTS[by]) if by in _CUTS else group
        drugs = DRUGS[self._good["actions"]]
        measures = {
            "set_size": self._good["members"].sum(axis=-1),
            "guideline_drugs": drugs[:, _GUIDELINE],
            "fewest_drugs": drugs[:, _FEWEST],
            "treated": drugs[:, _GUIDELINE] > 0,
            "could_take_fewer": drugs[:, _FEWEST] < drugs[:, _GUIDELINE],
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

    def outcomes(self) -> pd.DataFrame:
        """A row for each of four plans: mean healthy years, and heart attacks and strokes within ten years."""
        if not (total := self.weights.sum()):
            raise InputError("There is nobody to summarise: every row has a problem or a weight of 0.")
        shares = self.weights / total
        years, events = shares @ self._good["healthy_years"], shares @ self._good["events"]
        return pd.DataFrame(
            {
                "plan": list(PLANS.values()),
                "mean_drugs": shares @ DRUGS[self._good["actions"]].mean(axis=-1),
                "healthy_years": years,
                "days_over_no_treatment": (years - years[_NO_TREATMENT]) * DAYS_A_YEAR,
                "events_per_1000": 1000 * events,
                "events": total * events,
            }
        )

    def headline(self) -> str:
        words = _count(self.ran.size, "patient")
        if self.cohort.weights is not None:
            total = self.weights.sum()
            amount = f"{total / 1e6:,.2f} million" if total >= 1e6 else f"{total:,.6g}"
            words += f", with survey weights that sum to {amount}"
        return words

    def left_out(self) -> str:
        if not (rows := self._rows_with(self.problems)):
            return ""
        return f"{_count(sum(map(bool, self.problems)), 'row')} with a problem, left out of the summaries: {rows}."

    def urgent_care(self) -> str:
        rows = self._rows_with(self.cohort.urgent)
        return rows and f"BP needs prompt clinical care in {rows}. Do not wait on this model."

    def _rows_with(self, texts: list[str]) -> str:
        rows = self.cohort.table.rows[list(map(bool, texts))].tolist()
        return f"row{'s' * (len(rows) > 1)} {abridged(rows, _ROWS_LISTED, counted=True)}" if rows else ""

    def answer(self) -> str:
        """The first year, in words."""
        if (table := self.by_year()).empty:
            return ""
        year = table.iloc[0]
        words = (
            f"This year the mean set holds {year.set_size:.1f} regimens, and our reading of the guideline gives "
            f"drugs to {year.treated:.0%}."
        )
        if year.treated:
            words += f" Of those, {year.could_take_fewer / year.treated:.0%} could take fewer drugs within their set."
        return words

    def __repr__(self) -> str:
        parts = [self.urgent_care(), f"{self.headline()}.", self.left_out(), self.answer()]
        if self.weights.any():
            parts.append(self.outcomes().to_string(index=False, float_format="{:,.2f}".format))
        return "\n".join(filter(None, parts))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _named_sets(members: np.ndarray) -> tuple[Ints, tuple[str, ...]]:
    """Each set's place among the distinct ones, and those as text: "0+2; 1+0" for standard + half doses."""
    distinct, places = np.unique(members @ (1 << np.arange(len(REGIMENS))), return_inverse=True)
    names = tuple(
        "; ".join(
            f"{standard}+{half}" for action, (standard, half) in enumerate(REGIMENS) if bits >> action & 1
        )
        for bits in distinct.tolist()
    )
    return places.reshape(members.shape[:2]), names
