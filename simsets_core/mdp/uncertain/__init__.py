"""Models that are themselves uncertain: given as draws, or estimated from counts or a log."""

from simsets_core.mdp.uncertain.counts import ENOUGH_STEPS
from simsets_core.mdp.uncertain.logs import CAUSAL_CAVEAT
from simsets_core.mdp.uncertain.model import UncertainMDP

__all__ = ["CAUSAL_CAVEAT", "ENOUGH_STEPS", "UncertainMDP"]
