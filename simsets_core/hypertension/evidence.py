"""The two evidence sets. There is one model; these are the figures it is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from simsets_core.checks import Floats
from simsets_core.hypertension import risk
from simsets_core.hypertension.figures import published_table
from simsets_core.hypertension.regimens import HALF, STANDARD

_DOSES_2017 = STANDARD + HALF * 2 / 3


@dataclass(frozen=True, eq=False)
class PressureEffect:
    """Each regimen takes off `drop`, and keeps the share `kept` of what lies above `floor`."""

    drop: Floats
    kept: Floats
    floor: float

    def treated(self, untreated: Floats) -> Floats:
        """[T] to [T, A], rounded so that equal pressures compare as equal."""
        pressure = untreated[:, None]
        return (pressure - self.drop - np.maximum(pressure - self.floor, 0) * (1 - self.kept)).round(6)

    def untreated(self, measured: float, action: int) -> float:
        return float(
            measured + self.drop[action] + max(measured - self.floor, 0) * (1 / self.kept[action] - 1)
        )


@dataclass(frozen=True, eq=False)
class Evidence:
    name: str
    guideline: str
    youngest: int
    unused: tuple[str, ...]
    """Fields of Patient that this evidence ignores."""
    equation: Callable[[str, Mapping[str, Any]], dict[str, Floats]]
    equation_name: str
    scored: tuple[str, ...]
    threshold_outcome: str
    threshold_outcome_name: str
    threshold: float
    """The ten-year risk from which stage 1 is treated."""
    treats_from_age: float
    """Stage 1 by systolic pressure is treated from this age."""
    treats_lasting_stage1: bool
    withholds_drugs_at_goal: bool
    chd_share: Callable[[dict[str, Floats]], Any]
    yearly_fraction: float | None
    """One-year risk as a fraction of ten-year risk; None to solve for it for each patient."""
    systolic: PressureEffect
    diastolic: PressureEffect
    relative_risks: Callable[[Floats], tuple[Floats, Floats]]
    """From the fall in SBP [T, A], those of CHD and of stroke."""
    life_table: int
    lowest_sbp: float
    sources: tuple[str, ...]

    @cached_property
    def by_strength(self) -> list[int]:
        """The actions, from the one that lowers BP least."""
        return np.argsort(-self.systolic.treated(np.array([150.0]))[0], kind="stable").tolist()


@cache
def life_table(year: int, sex: str) -> tuple[Floats, Floats]:
    """The chance of dying within a year and the life expectancy, indexed by age."""
    table = published_table("life_tables")
    by_age = table.reindex(range(table.index.max() + 1))
    return by_age[f"qx_{sex}_{year}"].to_numpy(), by_age[f"ex_{sex}_{year}"].to_numpy()


_PAPER = Evidence(
    name="2017",
    guideline="2017 ACC/AHA",
    youngest=40,
    unused=("statin", "lifestyle_tried"),
    equation=risk.pooled_cohort,
    equation_name="revised Pooled Cohort Equations",
    scored=("age", "sbp", "total_cholesterol", "hdl"),
    threshold_outcome="ascvd",
    threshold_outcome_name="heart attack or stroke",
    threshold=0.10,
    treats_from_age=65,
    treats_lasting_stage1=False,
    withholds_drugs_at_goal=False,
    chd_share=lambda _: 0.7,
    yearly_fraction=0.082,
    systolic=PressureEffect(drop=5.5 * _DOSES_2017, kept=np.ones(HALF.size), floor=0),
    diastolic=PressureEffect(drop=3.3 * _DOSES_2017, kept=np.ones(HALF.size), floor=0),
    relative_risks=lambda _: (
        0.87**STANDARD * (1 - 0.13 * 2 / 3) ** HALF,
        0.79**STANDARD * (1 - 0.21 * 2 / 3) ** HALF,
    ),
    life_table=2017,
    lowest_sbp=120,
    sources=(
        "Guideline: 2017 ACC/AHA thresholds, with steps of our own",
        "Risk: Yadlowsky et al., Ann Intern Med 2018;169:20-29",
        "Drug effects: Sundström et al. 2014, as Marrero used them",
        "Mortality: US life tables, 2017",
    ),
)
_CURRENT = Evidence(
    name="2025",
    guideline="2025 AHA/ACC",
    youngest=30,
    unused=("black",),
    equation=risk.prevent,
    equation_name="PREVENT",
    scored=("age", "sbp", "total_cholesterol", "hdl", "egfr"),
    threshold_outcome="cvd",
    threshold_outcome_name="heart attack, stroke or heart failure",
    threshold=0.075,
    treats_from_age=np.inf,
    treats_lasting_stage1=True,
    withholds_drugs_at_goal=True,
    chd_share=lambda risks: risks["chd"] / (risks["chd"] + risks["stroke"]),
    yearly_fraction=None,
    systolic=PressureEffect(drop=np.zeros(HALF.size), kept=0.90**STANDARD * 0.92**HALF, floor=63),
    diastolic=PressureEffect(drop=np.zeros(HALF.size), kept=0.89**STANDARD * 0.912**HALF, floor=47),
    relative_risks=lambda fall: (0.83 ** (fall / 10), 0.73 ** (fall / 10)),
    life_table=2024,
    lowest_sbp=110,
    sources=(
        "Guideline: 2025 AHA/ACC thresholds, with steps of our own",
        "Risk: PREVENT, Khan et al., Circulation 2024;149:430-449",
        "Drug effects: Law et al., BMJ 2003;326:1427, and Ettehad et al., Lancet 2016",
        "Mortality: US life tables, 2024",
    ),
)
EVIDENCE = {evidence.name: evidence for evidence in (_CURRENT, _PAPER)}
DEFAULT_EVIDENCE = _CURRENT.name
OLDEST = 79
