"""Example patients. None is a real person."""

from dataclasses import replace
from typing import NamedTuple

from simsets_core.hypertension.patient import Patient


class Profile(NamedTuple):
    title: str
    patient: Patient


# The paper describes its four profiles without numbers; these fit the description.
_PAPER = Patient(age=40, sex="female", sbp=125, dbp=75, total_cholesterol=180, hdl=55)
PAPER_PROFILES = {
    "elevated": Profile("Woman, 40, elevated BP", _PAPER),
    "stage1": Profile("Woman, 40, stage 1", replace(_PAPER, sbp=136.5, dbp=85)),
    "stage2": Profile("Woman, 40, stage 2", replace(_PAPER, sbp=145, dbp=85)),
    "stage2-age60": Profile("Woman, 60, stage 2", replace(_PAPER, age=60, sbp=145, dbp=85)),
}
PROFILES = {
    "smoker": Profile(
        "Man, 55, smokes, stage 2",
        Patient(age=55, sex="male", sbp=152, dbp=92, total_cholesterol=215, hdl=42, smoker=True),
    ),
    "diabetes": Profile(
        "Woman, 64, diabetes, stage 2",
        Patient(age=64, sex="female", sbp=150, dbp=84, total_cholesterol=205, hdl=48, diabetes=True, egfr=70),
    ),
    "kidney-treated": Profile(
        "Man, 70, kidney disease, treated",
        Patient(
            age=70,
            sex="male",
            sbp=142,
            dbp=80,
            total_cholesterol=175,
            hdl=45,
            statin=True,
            egfr=48,
            regimen=(1, 0),
        ),
    ),
    **PAPER_PROFILES,
}
