"""A check that the last stage's model does not hide for whom an earlier action works.

Those who go on reach the earlier stage as that model's predictions. An effect that depends on an earlier
tailoring term, and that the model's terms do not carry, is then lost for them.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import fdtrc

from simsets_core.checks import Floats
from simsets_core.multiobjective.trials.arm import Arm

# There is a test for each pair of arms and each outcome.
_BEYOND_CHANCE = 1e-4


def lost_effects(stages: list[list[Arm]], rewards: Floats) -> Iterator[tuple[Arm, Arm]]:
    """Each earlier arm, with a last one whose residuals still depend on its actions × tailoring terms."""
    for earlier in (arm for arms in stages[:-1] for arm in arms if arm.tailoring_terms):
        its_own = np.zeros((len(rewards), len(earlier.coefficient_names)))
        its_own[earlier.patients] = earlier.observed
        products = np.arange(its_own.shape[1]) - 1 - len(earlier.terms)
        is_product = (products > 0) & (products % (1 + len(earlier.tailoring_terms)) > 0)
        for last in stages[-1]:
            added, targets = its_own[last.patients], rewards[last.patients]
            without, rank = _squares(np.c_[last.observed, added[:, ~is_product]], targets)
            left, full_rank = _squares(np.c_[last.observed, added], targets)
            gained, freedom = full_rank - rank, len(targets) - full_rank
            if gained and freedom:
                noise = left / freedom + 1e-12 * rewards.var(axis=0)
                if (fdtrc(gained, freedom, (without - left).clip(0) / gained / noise) < _BEYOND_CHANCE).any():
                    yield earlier, last


def _squares(design: Floats, targets: Floats) -> tuple[Floats, int]:
    """Each outcome's residual sum of squares, and the design's rank."""
    sizes = np.linalg.norm(design, axis=0)
    scaled = design[:, sizes > 0] / sizes[sizes > 0]
    fit, _, rank, _ = np.linalg.lstsq(scaled, targets, rcond=1e-9)
    return ((targets - scaled @ fit) ** 2).sum(axis=0), int(rank)
