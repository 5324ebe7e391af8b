"""A patient's next ten years: pressures under every regimen, and risks without treatment."""

from typing import Any, NamedTuple

import numpy as np

from simsets_core.checks import Flags, Floats, Ints
from simsets_core.hypertension.assumptions import YEARS
from simsets_core.hypertension.evidence import Evidence
from simsets_core.hypertension.patient import FLAGS, Patient
from simsets_core.hypertension.regimens import ACTION_OF, Regimen
from simsets_core.hypertension.risk import SCORED_RANGE

GOAL = (130, 80)
STAGE_2 = (140, 90)
# Coefficients of age and age², recovered from Marrero's NHANES forecasts.
DRIFT = {
    "sbp": (0.518529139, 0.0),
    "dbp": (1.448797883, -0.014345506),
    "total_cholesterol": (4.568442463, -0.039219002),
    "hdl": (0.429103962, -0.001851127),
}


class Course(NamedTuple):
    ages: Ints
    sbp: Floats
    """[T, A]; action 0 is no treatment."""
    dbp: Floats
    risks: dict[str, Floats]
    """Ten-year risks without treatment, as scored in each year."""
    beyond_equations: dict[str, int]
    """Values scored at the equations' nearest limit, each with the first such year, counted from 1."""

    def reaches(self, pressure: tuple[float, float]) -> Flags:
        return (self.sbp >= pressure[0]) | (self.dbp >= pressure[1])


def project(patient: Patient, evidence: Evidence) -> Course:
    ages = patient.age + np.arange(YEARS)
    action = ACTION_OF[Regimen(*patient.regimen)]
    start = {
        "sbp": evidence.systolic.untreated(patient.sbp, action),
        "dbp": evidence.diastolic.untreated(patient.dbp, action),
        "total_cholesterol": patient.total_cholesterol,
        "hdl": patient.hdl,
    }
    years, squares = ages - patient.age, ages**2 - patient.age**2
    values: dict[str, Any] = {
        name: start[name] + linear * years + quadratic * squares
        for name, (linear, quadratic) in DRIFT.items()
    }
    sbp, dbp = evidence.systolic.treated(values["sbp"]), evidence.diastolic.treated(values["dbp"])
    # The equations' "treated" flag marks higher risk; using it for a drug would make treatment look harmful.
    values |= {flag: getattr(patient, flag) for flag in FLAGS}
    values |= {"age": ages, "egfr": np.full(YEARS, patient.egfr), "treated": False}
    beyond = {}
    for name in evidence.scored:
        low, high = SCORED_RANGE[name]
        scored = np.minimum(np.maximum(values[name], low), high)
        if (moved := scored != values[name]).any():
            beyond[name] = int(moved.argmax()) + 1
        values[name] = scored
    return Course(ages, sbp, dbp, evidence.equation(patient.sex, values), beyond)
