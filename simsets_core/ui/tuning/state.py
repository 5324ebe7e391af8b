"""What the Tuning page keeps in a tab."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from simsets_core.ui.shell import link
from simsets_core.ui.shell.link import linked

PATIENT, MODEL = SUBJECTS = ("The patient", "Your model")
SWEEPS, COVERAGE, STABILITY, HOEFFDING = VIEWS = (
    "Half-width and set size",
    "Coverage",
    "Stability",
    "Hoeffding size",
)
# What released links call the views that are now one.
_NOW_SWEEPS = ("Find B and K", "Half-width", "Set size")


def _view(text: str) -> str:
    return SWEEPS if text in _NOW_SWEEPS else link.one_of(VIEWS)(text)


@dataclass
class TuningInputs:
    subject: str = linked("subject", PATIENT, link.one_of(SUBJECTS))
    view: str = linked("view", SWEEPS, _view)
    for_margin: bool = True
    resolutions: dict[Hashable, float] = field(default_factory=dict)
    """By `Subject.units_of`, as is `deltas`: an amount means nothing in another model's units."""
    deltas: dict[Hashable, float] = field(default_factory=dict)
    beta: float = 0.01
    coverage_runs: int = 100
    stability_runs: int = 100
    first_epoch: int = 1
