"""What the Cohort page keeps in a tab."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from simsets_core.hypertension.cohort import Choices
from simsets_core.ui.shell.files import Upload


@dataclass
class CohortInputs:
    file: Upload | None = None
    sheet: str | None = None
    choices: Choices = field(default_factory=Choices)
    answered_for: str = ""
    """The table that `choices` are about."""
    correcting: str | None = None
    started: Hashable = None
    """The inputs of the large run that the user asked for."""
    group_by: str = "stage"
