"""Everything besides the patient that decides a result."""

from dataclasses import dataclass

from simsets_core import checks
from simsets_core.hypertension.assumptions import DEFAULT_ASSUMPTIONS, Assumptions
from simsets_core.hypertension.models import DEFAULT_EVIDENCE, EVIDENCE
from simsets_core.sets.comparisons import DEFAULT_ALPHA
from simsets_core.sets.kinds import KINDS
from simsets_core.sets.quantiles import QUANTILES
from simsets_core.sets.result import SIMILAR
from simsets_core.sets.simulation import DEFAULT_BATCHES

MAX_SEED = 2**32 - 1
MAX_DAYS = 3650


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to find a patient's sets.

    evidence: the clinical model, "2025" or the paper's "2017".
    kind: "similar" to the guideline, "near-optimal", within a "budget", or "plausible" given the evidence.
    margin_days: the healthy days by which one year's choice may differ and be as good. None takes the model's.
    budget_days: for the kind "budget", the healthy days that a whole plan may lose.
    alpha, batches, batch_size: α, B and K. A K of None takes the model's.
    seed: of the simulation, or of the evidence's draws.
    quantile: "calibrated", or "published" for the paper's to the letter.
    assumptions: any changes to the model's defaults.
    """

    evidence: str = DEFAULT_EVIDENCE
    kind: str = SIMILAR
    margin_days: float | None = None
    budget_days: float = 7.0
    alpha: float = DEFAULT_ALPHA
    batches: int = DEFAULT_BATCHES
    batch_size: int | None = None
    seed: int = 0
    quantile: str = "calibrated"
    assumptions: Assumptions = DEFAULT_ASSUMPTIONS

    def __post_init__(self) -> None:
        checks.one_of("evidence", self.evidence, EVIDENCE)
        checks.one_of("kind", self.kind, KINDS)
        checks.one_of("quantile", self.quantile, QUANTILES)
        margin = self.margin_days
        clean = {
            "margin_days": None if margin is None else checks.number("margin_days", margin, 0, MAX_DAYS),
            "budget_days": checks.number("budget_days", self.budget_days, 0, MAX_DAYS),
            "alpha": checks.positive("alpha", self.alpha, 1),
            "batches": checks.batches(self.batches),
            "batch_size": None if self.batch_size is None else checks.batch_size(self.batch_size),
            "seed": checks.whole_number("seed", self.seed, 0, MAX_SEED),
        }
        for name, value in clean.items():
            object.__setattr__(self, name, value)

    @property
    def margin(self) -> float:
        """`margin_days`, or the model's."""
        return EVIDENCE[self.evidence].margin_days if self.margin_days is None else self.margin_days


DEFAULTS = Settings()
