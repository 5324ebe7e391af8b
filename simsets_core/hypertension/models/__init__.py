"""The clinical models. Each is a pure function of a patient, the assumptions and its figures."""

from simsets_core import checks
from simsets_core.hypertension.assumptions import DEFAULT_ASSUMPTIONS, Assumptions
from simsets_core.hypertension.models.model import Model
from simsets_core.hypertension.models.paper.build import PAPER
from simsets_core.hypertension.models.practice.build import PRACTICE
from simsets_core.hypertension.patient import Patient, PatientError

EVIDENCE = {evidence.name: evidence for evidence in (PRACTICE, PAPER)}
DEFAULT_EVIDENCE = PRACTICE.name


def build_model(
    patient: Patient, evidence: str = DEFAULT_EVIDENCE, assumptions: Assumptions = DEFAULT_ASSUMPTIONS
) -> Model:
    """One patient's yearly choices among regimens, as a Markov decision process.

    evidence: the clinical model, "2025" or the paper's "2017".
    assumptions: any changes to its defaults.

    Returns a Model. Its `mdp` has the healthy state as state 0, and its `guideline` [T, S] is the control.
    """
    found = EVIDENCE[checks.one_of("evidence", evidence, EVIDENCE)]
    youngest, oldest = found.ages
    if not youngest <= patient.age <= oldest:
        raise PatientError(
            "age", f"must be from {youngest} to {oldest} with the {evidence} evidence, not {patient.age}."
        )
    return found.build(found, patient, assumptions)
