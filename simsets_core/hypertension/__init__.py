"""The clinical model: ten years of blood-pressure treatment for primary prevention."""

from simsets_core.hypertension.analysis import PatientSets, find_sets
from simsets_core.hypertension.assumptions import Assumptions
from simsets_core.hypertension.model import Model, build_model
from simsets_core.hypertension.patient import Patient
from simsets_core.hypertension.plans import extreme_plans, fewest_drugs, optimum, plan_of, review_plan
from simsets_core.hypertension.profiles import PROFILES
from simsets_core.hypertension.regimens import REGIMENS
from simsets_core.hypertension.robustness import robustness
from simsets_core.hypertension.settings import Settings
from simsets_core.hypertension.tradeoffs import plan_front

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
    "optimum",
    "plan_front",
    "plan_of",
    "review_plan",
    "robustness",
]
