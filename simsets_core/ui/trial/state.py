"""What the Trial page keeps in a tab."""

from dataclasses import dataclass, field
from typing import Any

from simsets_core.multiobjective.fitted_q import DEFAULT_BUDGET
from simsets_core.ui.shell.files import Upload


@dataclass
class TrialInputs:
    source: str | None = None
    file: Upload | None = None
    mapping_file: Upload | None = None
    sheet: str | None = None
    form: dict[str, Any] = field(default_factory=dict)
    """The user's answers in the mapping's form."""
    answered_for: str = ""
    budget: int = DEFAULT_BUDGET
    decision: str | None = None
    patient: str | None = None
    undominated: str = "some"
    axes: dict[str, str] = field(default_factory=dict)
