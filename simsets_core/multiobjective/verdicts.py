"""The some and every sets at given states, from the cheapest evidence that settles each action.

Boxes around the clouds settle most. A sample of the fits settles most of the rest. If every policy was
listed, the clouds' exact fronts settle what is left; if not, it stays undetermined.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simsets_core.mdp.checks import Flags, Floats
from simsets_core.multiobjective.domination import dominated, undominated
from simsets_core.multiobjective.fits import Fits, best_of

IN, OUT, UNDETERMINED = "in", "out", "undetermined"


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
    bounds: Floats,
    fits: Fits,
    sample: Floats,
    rule: str,
    thresholds: Floats,
    progress: Callable[[float], object],
) -> tuple[Verdicts, Verdicts]:
    """design: [n, K, q]; bounds: `fits.bounds(design)`; sample: [count, q, D], some or all of the fits."""
    low, high = bounds
    safe = undominated(low, rule, thresholds, rivals=high)
    settled = safe | ~undominated(high, rule, thresholds, rivals=low)
    some, every = Verdicts(safe.copy(), settled.copy()), Verdicts(safe.copy(), settled.copy())
    sample_is_all = fits.complete and len(sample) == fits.count
    by_outcome = sample.T.copy()

    def beaten(points: Floats, rivals: Floats) -> Flags:
        return dominated(points, rivals, rule, thresholds)

    def compare(at: tuple[int, int], tops: list[Floats], bottom: Floats) -> Floats:
        rivals = np.concatenate(tops[: at[1]] + tops[at[1] + 1 :])
        every.members[at] = not beaten(bottom, rivals).any()
        some.members[at] = every.members[at] or not beaten(tops[at[1]], rivals).all()
        return rivals

    open_patients = np.flatnonzero(~settled.all(axis=1)).tolist()
    for done, patient in enumerate(open_patients):
        progress(done / len(open_patients))
        clouds = (design[patient] @ by_outcome).transpose(1, 2, 0)
        tops, exact_tops = list(map(best_of, clouds)), []
        for action in np.flatnonzero(~settled[patient]).tolist():
            at = patient, action
            rivals = compare(at, tops, -best_of(-clouds[action]))
            every.certain[at] = sample_is_all or not every.members[at]
            some.certain[at] = sample_is_all or (
                not beaten(tops[action], np.delete(high[patient], action, axis=0)).all()
                if some.members[at]
                else beaten(high[at][None], rivals)[0]
            )
            if fits.complete and not (some.certain[at] and every.certain[at]):
                exact_tops = exact_tops or [fits.front(row, 1) for row in design[patient]]
                compare(at, exact_tops, fits.front(design[at], -1))
                some.certain[at] = every.certain[at] = True
    return some, every
