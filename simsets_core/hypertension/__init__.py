"""Ten years of blood-pressure treatment for primary prevention."""

from simsets_core.hypertension.analysis import PatientSets, find_sets
from simsets_core.hypertension.assumptions import Assumptions
from simsets_core.hypertension.drugs.counts import REGIMENS
from simsets_core.hypertension.models import build_model
from simsets_core.hypertension.models.model import Model
from simsets_core.hypertension.patient import Patient
from simsets_core.hypertension.plans.choosing import (
    extreme_plans,
    fewest_drugs,
    lightest_plan,
    optimum,
    plan_of,
)
from simsets_core.hypertension.plans.fronts import harm_front, plan_front
from simsets_core.hypertension.plans.review import review_plan
from simsets_core.hypertension.profiles import PROFILES
from simsets_core.hypertension.robustness import robustness
from simsets_core.hypertension.settings import Settings

__all__ = [
    "PROFILES",
    "REGIMENS",
    "Assumptions",
    "Model",
    "Patient",
    "PatientSets",
    "Settings",
    "build_model",
    "extreme_plans",
    "fewest_drugs",
    "find_sets",
    "harm_front",
    "lightest_plan",
    "optimum",
    "plan_front",
    "plan_of",
    "review_plan",
    "robustness",
]
