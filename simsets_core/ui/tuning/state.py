"""What the Tuning page keeps in a tab."""

from dataclasses import dataclass, field

from simsets_core.ui.shell import link
from simsets_core.ui.shell.link import linked

PATIENT = "The patient"
SUBJECTS = (PATIENT, "Your model")


@dataclass
class TuningInputs:
    subject: str = linked("subject", PATIENT, link.one_of(SUBJECTS))
    view: str | None = linked("view", None, str)
    resolutions: dict[str, float] = field(default_factory=dict)
    """The resolution wanted, in each unit."""
    coverage_runs: int = 100
    stability_runs: int = 100
    beta: float = 0.01
    delta: float = 0.5
