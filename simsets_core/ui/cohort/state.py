"""What the Cohort page keeps in a tab."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

from simsets_core.hypertension.cohort import Choices
from simsets_core.ui.shell.files import Upload


@dataclass
class CohortInputs:
    files: tuple[Upload, ...] = ()
    adding: bool = False
    """Whether the next upload joins these files, or takes their place."""
    answers_file: Upload | None = None
    """Saved answers that were uploaded and are not yet read."""
    choices: Choices = field(default_factory=Choices)
    carried_over: bool = False
    """Whether `choices` were made before the files now in use were uploaded."""
    drafts: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Answers in several parts, until their button is pressed."""
    correcting: str | None = None
    started: Hashable = None
    """The inputs of the large run that the user asked for."""
    group_by: str = "stage"

    @property
    def has_answers(self) -> bool:
        return replace(self.choices, headings=()) != Choices()

    def change(self, **answers: Any) -> None:
        self.choices = replace(self.choices, **answers)

    def forget_answers(self) -> None:
        self.choices, self.drafts, self.carried_over = Choices(), {}, False
