"""Exact multinomial counts in about half the time, where one outcome is by far the likeliest.

The other outcomes' counts are nearly independent Poisson variables, and rejection makes that exact: the multinomial's
chance is that of those Poisson counts times the Poisson chance of what they leave for the likeliest outcome.
"""

import numpy as np
from scipy.special import gammaln

from simsets_core.checks import Floats

# The share of proposals that are kept is about the square root of the likeliest outcome's chance.
_LIKELIEST = 0.7
# NumPy's own binomials are quick while counts are small.
_LEAST_BATCH = 20_000


def has_rare_outcomes(probability: Floats, batch_size: int) -> bool:
    """`probability` is [pairs, outcomes], with the likeliest last."""
    return batch_size >= _LEAST_BATCH and probability[:, -1].min() >= _LIKELIEST


class RareCounts:
    """Each purpose has its own stream, so a batch's counts do not depend on how many are drawn with it."""

    def __init__(self, rng: np.random.Generator, probability: Floats, batch_size: int) -> None:
        self.probability, self.batch_size = probability, batch_size
        self.for_counts, (self.for_tests, self.for_retries) = rng, rng.spawn(2)

    def __call__(self, batches: int) -> Floats:
        """The next `batches` counts of every outcome but the last, [batches, pairs, outcomes - 1]."""
        means = self.batch_size * self.probability
        rare, likeliest = means[:, :-1], means[:, -1]
        counts = self.for_counts.poisson(rare, (batches, *rare.shape)).astype(float)
        left, mode = self.batch_size - counts @ np.ones(rare.shape[1]), np.floor(likeliest)
        # Where less than nothing is left, gammaln is infinite.
        surprise = gammaln(left + 1) - gammaln(mode + 1) - (left - mode) * np.log(likeliest)
        batch, pair = np.nonzero(surprise > self.for_tests.standard_exponential(left.shape))
        if batch.size:
            counts[batch, pair] = self.for_retries.multinomial(self.batch_size, self.probability[pair])[
                :, :-1
            ]
        return counts
