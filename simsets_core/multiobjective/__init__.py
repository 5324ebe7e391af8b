"""Sets of actions from several outcomes, after Lizotte and Laber, JMLR 17 (2016)."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simsets_core.multiobjective.domination import cloud_sets, dominated, undominated
    from simsets_core.multiobjective.fitting.fitted_q import fit_trial
    from simsets_core.multiobjective.policies.listing import TooManyPolicies, feature_consistent_policies
    from simsets_core.multiobjective.trials.mapping import TrialMapping, read_mapping
    from simsets_core.multiobjective.trials.reading import read_trial
    from simsets_core.multiobjective.trials.responders import UnclearRespondersError
    from simsets_core.multiobjective.trials.synthetic import SYNTHETIC_MAPPING, synthetic_trial

__all__ = [
    "SYNTHETIC_MAPPING",
    "TooManyPolicies",
    "TrialMapping",
    "UnclearRespondersError",
    "cloud_sets",
    "dominated",
    "feature_consistent_policies",
    "fit_trial",
    "read_mapping",
    "read_trial",
    "synthetic_trial",
    "undominated",
]
_HOMES = (
    "domination",
    "policies.listing",
    "trials.mapping",
    "trials.reading",
    "trials.responders",
    "trials.synthetic",
    "fitting.fitted_q",
)


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the domination rules alone need neither pandas, pydantic nor a solver."""
    if name in __all__:
        for module in _HOMES:
            if hasattr(home := importlib.import_module(f"{__name__}.{module}"), name):
                return getattr(home, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
