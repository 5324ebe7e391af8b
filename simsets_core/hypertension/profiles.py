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
    "one-drug": Profile(
        "Man, 58, on one drug",
        Patient(age=58, sex="male", sbp=143, dbp=86, total_cholesterol=200, hdl=45, drugs="lisinopril 20"),
    ),
    "frail": Profile(
        "Woman, 79, frail, 3 drugs",
        Patient(
            age=79,
            sex="female",
            sbp=118,
            dbp=62,
            total_cholesterol=190,
            hdl=60,
            egfr=62,
            frail=True,
            drugs="losartan 100, amlodipine 10, hydrochlorothiazide 25",
        ),
    ),
    "young-woman": Profile(
        "Woman, 34, may conceive",
        Patient(
            age=34, sex="female", sbp=144, dbp=88, total_cholesterol=185, hdl=55, may_become_pregnant=True
        ),
    ),
    "resistant": Profile(
        "Man, 66, resistant BP",
        Patient(
            age=66,
            sex="male",
            sbp=144,
            dbp=82,
            total_cholesterol=170,
            hdl=40,
            egfr=68,
            diabetes=True,
            statin=True,
            albuminuria=True,
            drugs="losartan 100, amlodipine 10, chlorthalidone 25",
        ),
    ),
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
            drugs="losartan 50",
        ),
    ),
    **PAPER_PROFILES,
}
DEFAULT_PROFILE = "one-drug"
