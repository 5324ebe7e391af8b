"""Sets of similar-performing actions in finite Markov decision processes."""

from simsets_core.checks import InputError
from simsets_core.mdp.cost_effect import CostEffectModel
from simsets_core.mdp.exact import evaluate_policy, occupancy, solve
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.importers import from_gymnasium, from_mdptoolbox, from_quantecon
from simsets_core.mdp.policies import MixedPolicy
from simsets_core.mdp.simulator import SimulatorMDP
from simsets_core.mdp.uncertain import UncertainMDP
from simsets_core.sets.budget import budget_sets
from simsets_core.sets.comparisons import half_width_curve, sbmcc
from simsets_core.sets.plausible import PlausibleSets, plausible_sets, sets_from_draws
from simsets_core.sets.result import ActionSets
from simsets_core.sets.simulation import Run, sbbi, sbpe
from simsets_core.sets.sizing import hoeffding_size, value_range
from simsets_core.sets.tuning import Study
from simsets_core.sets.willingness import willingness_ranges

__version__ = "0.2.0"

__all__ = [
    "ActionSets",
    "CostEffectModel",
    "FiniteMDP",
    "InputError",
    "MixedPolicy",
    "PlausibleSets",
    "Run",
    "SimulatorMDP",
    "Study",
    "UncertainMDP",
    "budget_sets",
    "evaluate_policy",
    "from_gymnasium",
    "from_mdptoolbox",
    "from_quantecon",
    "half_width_curve",
    "hoeffding_size",
    "occupancy",
    "plausible_sets",
    "sbbi",
    "sbmcc",
    "sbpe",
    "sets_from_draws",
    "solve",
    "value_range",
    "willingness_ranges",
]
