"""Simultaneous half-widths from batch moments: as published, and calibrated. See docs/method.md."""

import math

import numpy as np
from scipy.special import ndtri, stdtrit

from simsets_core.checks import Flags, Floats, Ints
from simsets_core.sets.families import Families
from simsets_core.sets.samplers.samples import Samples

# With fewer events than this in a batch, batch statistics move in steps, and the grand mean does not.
_ENOUGH_EVENTS = 15


def published(
    samples: Samples, families: Families, batch_size: int, alpha: float, one_sided: bool
) -> tuple[Floats, Floats]:
    """Each family's quantile and each row's half-width, as in section 4 of Marrero (2022)."""
    batches = samples.offsets.shape[1]
    deviation = _centred(samples.offsets)
    contrast = families.below_control(deviation)
    error = np.sqrt(families.contrast_variance(samples.variances) / batch_size)
    with np.errstate(divide="ignore"):
        statistic = np.divide(contrast, error, out=contrast, where=contrast != 0)
    quantile = _largest_statistic(statistic, families, one_sided, _rank((1 - alpha) * batches))
    standard_error = np.sqrt(families.contrast_variance(_sum_of_squares(deviation)) / (batches - 1) / batches)
    return quantile, np.where(standard_error > 0, families.to_rows(quantile), 0) * standard_error


def calibrated(
    samples: Samples, families: Families, batch_size: int, alpha: float, one_sided: bool
) -> tuple[Floats, Floats]:
    """The published procedure with pooled variances, a finite-B rank and the inherited error."""
    batches = samples.offsets.shape[1]
    deviation = _centred(samples.offsets)
    own_contrast = families.below_control(deviation)
    variance, irregular = _draw_variance(samples, own_contrast if families.paired else deviation, batch_size)
    own_variance = families.contrast_variance(variance) / batch_size
    contrast = families.below_control(samples.inherited)
    _centred(contrast, out=contrast)
    inherited_variance = _sum_of_squares(contrast) / (batches - 1)
    contrast += own_contrast
    total = own_variance + inherited_variance
    contrast *= np.sqrt(batches / (batches - 1) / np.where(total > 0, total, np.inf))[:, None]

    rank = _rank((1 - alpha) * (batches + 1))
    quantile = _largest_statistic(contrast, families, one_sided, min(rank, batches))
    normal, student = _sidak_quantiles(alpha, families.comparisons, one_sided, batches - 1)
    # Inherited error may be as irregular as any later epoch's draws, so it counts as irregular too.
    irregular |= inherited_variance > 0.1 * total
    doubtful = np.logical_or.reduceat(irregular, families.starts)
    quantile = np.where(doubtful | (rank > batches), np.maximum(quantile, normal), quantile)

    # The inherited variance rests on B - 1 degrees of freedom only.
    widened = own_variance + families.to_rows((student / normal) ** 2) * inherited_variance
    return quantile, families.to_rows(quantile) * np.sqrt(widened / batches)


QUANTILES = {"calibrated": calibrated, "published": published}


def _draw_variance(samples: Samples, deviation: Floats, batch_size: int) -> tuple[Floats, Flags]:
    """One draw's variance, from all BK draws but at least the sampler's floor; and whether batches are irregular."""
    batches = deviation.shape[1]
    within = samples.variances.sum(axis=1)
    pooled = ((batch_size - 1) * within + batch_size * _sum_of_squares(deviation)) / (
        batches * batch_size - 1
    )
    # For two outcomes, the batch variances' relative variance plus 4/K is 1 / (K p (1 - p)).
    few_events = (
        batches * _sum_of_squares(samples.variances) > (1 + 1 / _ENOUGH_EVENTS - 4 / batch_size) * within**2
    )
    return np.maximum(pooled, samples.least_variance), few_events | (pooled < 0.9 * samples.least_variance)


def _sidak_quantiles(alpha: float, comparisons: Ints, one_sided: bool, freedom: int) -> Floats:
    """The normal and Student's quantile of each family, [2, families]."""
    counts = np.flatnonzero(np.bincount(comparisons))
    tail = -np.expm1(math.log1p(-alpha) / np.maximum(counts, 1))
    # Kept under one half, where both quantiles would be 0.
    tail = np.clip(tail if one_sided else tail / 2, 1e-100, 0.4999)
    return -np.array([ndtri(tail), stdtrit(freedom, tail)])[:, np.searchsorted(counts, comparisons)]


def _largest_statistic(statistic: Floats, families: Families, one_sided: bool, rank: int) -> Floats:
    """Order statistic `rank`, over batches, of each family's maximum. The control's own zero takes part."""
    if not one_sided:
        np.abs(statistic, out=statistic)
    largest = np.zeros((families.sizes.size, statistic.shape[1]))
    for size in set(families.sizes.tolist()) - {1}:
        alike = np.flatnonzero(families.sizes == size)
        largest[alike] = statistic[families.starts[alike, None] + np.arange(size)].max(axis=1)
    largest.partition(rank - 1, axis=1)
    return largest[:, rank - 1].copy()


def _rank(position: float) -> int:
    # Rounded first, since 0.95 × 20 must give 19.
    return max(1, math.ceil(round(position, 9)))


def _centred(by_batch: Floats, out: Floats | None = None) -> Floats:
    return np.subtract(by_batch, np.einsum("rb->r", by_batch)[:, None] / by_batch.shape[1], out=out)


def _sum_of_squares(by_batch: Floats) -> Floats:
    return np.einsum("rb,rb->r", by_batch, by_batch)
