"""The feature-consistent policies of two actions, without a solver.

A policy is a cell into which the patients' hyperplanes x·w = 0 cut the space of w. Each cone is held as
its extreme rays (the double description method), so a patient splits it if the rays disagree in sign.
"""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.linalg import qr

from simsets_core.checks import Flags, Floats

# Rays and patients have unit length. A ray nearer than this to a hyperplane is on it.
_ON_THE_PLANE = 1e-11

# The rays, and for each the bits of the patients whose hyperplanes bound the cone and hold that ray.
Cone = tuple[Floats, list[int]]


def two_action_cells(features: Floats, allowed: Flags) -> Iterator[Floats]:
    """One w, as [2, p], inside each cell. The features must have full column rank."""
    size = features.shape[1]
    # With each patient's sign turned so that the positive side is allowed, the settled ones go first.
    order = np.argsort(allowed.all(axis=1), kind="stable")
    planes = np.where(allowed[:, 1:], features, -features)[order]
    free: Flags = np.all(allowed[order], axis=1)
    # Any p independent patients cut the space into cones with p rays each.
    basis = qr(planes.T * np.where(free, 1e-3, 1), mode="r", pivoting=True)[1][:size].tolist()
    corner = np.linalg.inv(planes[basis]).T
    corner /= np.linalg.norm(corner, axis=1, keepdims=True)
    bounds = [sum(1 << other for other in basis if other != patient) for patient in basis]
    stack = [
        ((corner * np.array(signs)[:, None], bounds), np.arange(len(planes)))
        for signs in itertools.product(*((1, -1) if free[patient] else (1,) for patient in basis))
    ]
    while stack:
        cone, patients = stack.pop()
        heights = cone[0] @ planes.take(patients, axis=0).T
        above = heights.max(axis=0) > _ON_THE_PLANE
        if not free[patients[0]] and not (above | free[patients]).all():
            continue
        splitting = (above & (heights.min(axis=0) < -_ON_THE_PLANE)).nonzero()[0]
        if not len(splitting):
            yield _inside(cone)
            continue
        patient, rest = int(patients[splitting[0]]), patients[splitting[1:]]
        for half in _halves(cone, heights[:, splitting[0]].tolist(), 1 << patient)[: 1 + free[patient]]:
            if len(rest):
                stack.append((half, rest))
            else:
                yield _inside(half)


def _inside(cone: Cone) -> Floats:
    weights = np.zeros((2, cone[0].shape[1]))
    cone[0].sum(axis=0, out=weights[1])
    return weights


def _halves(cone: Cone, heights: list[float], bit: int) -> tuple[Cone, Cone]:
    """The cone's parts above and below a hyperplane. Each edge that crosses it gives both a new ray."""
    rays, bounds = cone
    above = [ray for ray, height in enumerate(heights) if height > _ON_THE_PLANE]
    below = [ray for ray, height in enumerate(heights) if height < -_ON_THE_PLANE]
    shared = [ray for ray, height in enumerate(heights) if abs(height) <= _ON_THE_PLANE]
    new_bounds = [bound | bit if ray in shared else bound for ray, bound in enumerate(bounds)]
    mixtures = []
    for top, bottom in itertools.product(above, below):
        common = bounds[top] & bounds[bottom]
        # Two rays span an edge if no third lies on all the hyperplanes that they share.
        if common.bit_count() >= rays.shape[1] - 2 and sum(bound & common == common for bound in bounds) == 2:
            mixture = [0.0] * len(heights)
            mixture[top], mixture[bottom] = -heights[bottom], heights[top]
            mixtures.append(mixture)
            shared.append(len(new_bounds))
            new_bounds.append(common | bit)
    # With tied patients, a hyperplane can pass through rays alone and cross no edge.
    crossings = np.array(mixtures).reshape(-1, len(rays)) @ rays
    rays = np.concatenate([rays, crossings / np.sqrt((crossings * crossings).sum(axis=1, keepdims=True))])
    upper, lower = above + shared, below + shared
    return (
        (rays.take(upper, axis=0), [new_bounds[ray] for ray in upper]),
        (rays.take(lower, axis=0), [new_bounds[ray] for ray in lower]),
    )
