"""Many patients at once: a clinic's spreadsheet or a survey in, everyone's sets out."""

from simsets_core.hypertension.cohort.columns.choices import Choices
from simsets_core.hypertension.cohort.columns.questions import UnclearColumnsError
from simsets_core.hypertension.cohort.reading import Cohort, read_cohort
from simsets_core.hypertension.cohort.result import CohortSets
from simsets_core.hypertension.cohort.running import run_cohort
from simsets_core.hypertension.cohort.sample import cohort_template, synthetic_cohort

__all__ = [
    "Choices",
    "Cohort",
    "CohortSets",
    "UnclearColumnsError",
    "cohort_template",
    "read_cohort",
    "run_cohort",
    "synthetic_cohort",
]
