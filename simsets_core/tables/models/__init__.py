"""A user's own model and policy, from a table or an .npz file."""

from simsets_core.tables.models.policies import read_policies, read_policy
from simsets_core.tables.models.reading import MODEL_SUFFIXES, ModelFile, open_model, read_model
from simsets_core.tables.models.templates import (
    draws_template,
    matrix_template,
    model_template,
    policy_template,
)
from simsets_core.tables.models.views import end_states

__all__ = [
    "MODEL_SUFFIXES",
    "ModelFile",
    "draws_template",
    "end_states",
    "matrix_template",
    "model_template",
    "open_model",
    "policy_template",
    "read_model",
    "read_policies",
    "read_policy",
]
