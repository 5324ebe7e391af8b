"""The some and every sets at given states, from the cheapest evidence that settles each action.

Boxes around the clouds come first, then a sample of the fits against tighter fences. If every policy was
listed, the clouds' exact fronts settle what is left; if not, it stays undetermined.
"""

from dataclasses import dataclass

import numpy as np

from simsets_core.checks import Flags, Floats, Progress
from simsets_core.multiobjective.domination import cloud_sets, undominated
from simsets_core.multiobjective.fitting.fits import Fits

IN, OUT, UNDETERMINED = "in", "out", "undetermined"
Clouds = list[Floats] | Floats


@dataclass(frozen=True, eq=False)
class Verdicts:
    """members: [n, K], the set. Where `certain` is False, it is only what the sampled policies suggest."""

    members: Flags
    certain: Flags

    @property
    def status(self) -> np.ndarray:
        return np.where(self.certain, np.where(self.members, IN, OUT), UNDETERMINED)


def judge(
    design: Floats,
    box: Floats,
    fences: Floats | None,
    fits: Fits,
    sample: Floats,
    rule: str,
    thresholds: Floats,
    allowances: Floats,
    progress: Progress,
) -> tuple[Verdicts, Verdicts]:
    """design: [n, K, q]; box, fences: from `fits`; sample: [count, q, D], all the fits if there are no fences.

    allowances: [n, K, D], added to an action's outcomes, and taken off them when it is the rival.
    """
    low, high = box
    safe = undominated(low + allowances, rule, thresholds, rivals=high - allowances)
    settled = safe | ~undominated(high + allowances, rule, thresholds, rivals=low - allowances)
    some, every = Verdicts(safe.copy(), np.ones_like(safe)), Verdicts(safe.copy(), np.ones_like(safe))
    by_outcome = sample.T.copy()

    def clear(at: int, first: Clouds, second: Clouds, rivals: Clouds) -> list[tuple[Flags, Flags]]:
        """For each of two clouds an action, whether some and whether all of its points are clear."""
        raised = [np.concatenate(pair) + by for *pair, by in zip(first, second, allowances[at], strict=True)]
        lowered = [cloud - by for cloud, by in zip(rivals, allowances[at], strict=True)]
        flags = cloud_sets(raised, rule, thresholds, rivals=lowered).clear
        halves = zip(
            *((row[: len(cloud)], row[len(cloud) :]) for row, cloud in zip(flags, first, strict=True)),
            strict=True,
        )
        return [
            (np.array([row.any() for row in half]), np.array([row.all() for row in half])) for half in halves
        ]

    open_patients = np.flatnonzero(~settled.all(axis=1)).tolist()
    for done, at in enumerate(open_patients):
        progress(done / len(open_patients))
        clouds = (design[at] @ by_outcome).transpose(1, 2, 0)
        if fences is None:
            shift = allowances[at, :, None]
            sets = cloud_sets(clouds + shift, rule, thresholds, rivals=clouds - shift)
            some.members[at], every.members[at] = sets.some, sets.every
            continue
        floors, ceilings = fences[:, at]
        (some.members[at], every.members[at]), (may_be_in, _) = clear(at, clouds, ceilings, rivals=clouds)
        (surely_some, _), (_, surely_every) = clear(at, clouds, floors, rivals=ceilings)
        some.certain[at] = settled[at] | surely_some | ~may_be_in
        every.certain[at] = settled[at] | surely_every | ~every.members[at]
        if fits.complete and not (some.certain[at] & every.certain[at]).all():
            tops, bottoms = ([fits.front(row, sign) for row in design[at]] for sign in (1, -1))
            (some.members[at], _), (_, every.members[at]) = clear(at, tops, bottoms, rivals=tops)
            some.certain[at] = every.certain[at] = True
    return some, every
