"""Everything besides the patient that decides a result."""

from dataclasses import dataclass

from simsets_core import checks
from simsets_core.hypertension.assumptions import DEFAULT_ASSUMPTIONS, Assumptions
from simsets_core.hypertension.evidence import DEFAULT_EVIDENCE, EVIDENCE
from simsets_core.sets.comparisons import DEFAULT_ALPHA
from simsets_core.sets.kinds import KINDS
from simsets_core.sets.quantiles import QUANTILES
from simsets_core.sets.simulation import DEFAULT_BATCHES

MAX_SEED = 2**32 - 1
MAX_BUDGET_DAYS = 3650


@dataclass(frozen=True, kw_only=True)
class Settings:
    evidence: str = DEFAULT_EVIDENCE
    kind: str = "similar"
    """One of "similar", "near-optimal" or "budget"."""
    budget_days: float = 7.0
    alpha: float = DEFAULT_ALPHA
    batches: int = DEFAULT_BATCHES
    batch_size: int | None = None
    """None takes the paper's size for the patient."""
    seed: int = 0
    quantile: str = "calibrated"
    assumptions: Assumptions = DEFAULT_ASSUMPTIONS

    def __post_init__(self) -> None:
        checks.one_of("evidence", self.evidence, EVIDENCE)
        checks.one_of("kind", self.kind, KINDS)
        checks.one_of("quantile", self.quantile, QUANTILES)
        clean = {
            "budget_days": checks.number("budget_days", self.budget_days, 0, MAX_BUDGET_DAYS),
            "alpha": checks.positive("alpha", self.alpha, 1),
            "batches": checks.batches(self.batches),
            "batch_size": None if self.batch_size is None else checks.batch_size(self.batch_size),
            "seed": checks.whole_number("seed", self.seed, 0, MAX_SEED),
        }
        for name, value in clean.items():
            object.__setattr__(self, name, value)


DEFAULTS = Settings()
