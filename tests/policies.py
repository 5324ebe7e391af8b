"""Two slow ways to list feature-consistent policies, which share nothing with the search."""

import itertools

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, linprog, milp


def random_problem(seed, patients, actions=2, terms=2, tied=False, screened=0.0):
    """`screened` is about the share of actions that are not allowed. One linear rule's choices always are."""
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 3, (patients, terms)) if tied else rng.normal(size=(patients, terms))
    features = np.c_[np.ones(patients), values]
    allowed = rng.random((patients, actions)) >= screened
    allowed[np.arange(patients), (features @ rng.normal(size=(terms + 1, actions))).argmax(axis=1)] = True
    return features, allowed


def as_set(policies):
    return set(map(tuple, np.asarray(policies).tolist()))


def leads(row, action, actions):
    """Times w, how far `action` is ahead of each other one."""
    unit = np.eye(actions)
    return [np.kron(unit[action] - unit[other], row) for other in range(actions) if other != action]


def by_brute_force(features, allowed):
    """A linear program for each labelling of the first patients, extended while it is feasible."""

    def feasible(labels):
        rows = [
            lead for row, a in zip(features, labels, strict=False) for lead in leads(row, a, allowed.shape[1])
        ]
        return linprog(
            np.zeros(len(rows[0])), -np.array(rows), -np.ones(len(rows)), bounds=(None, None)
        ).success

    found = [()]
    for flags in allowed:
        found = list(filter(feasible, ((*labels, int(a)) for labels in found for a in np.flatnonzero(flags))))
    return set(found)


def by_integer_program(features, allowed, bound=1e4):
    """Lizotte and Laber's (2016) program in HiGHS, with a big M and one cut for each solution.

    A smaller `bound` on w misses thin cells, and a larger one lets HiGHS's tolerance admit false policies.
    """
    (patients, actions), size = allowed.shape, allowed.shape[1] * features.shape[1]
    binary = np.eye(allowed.size)
    rows, low, high = [], [], []
    for patient, action in itertools.product(range(patients), range(actions)):
        for lead in leads(features[patient], action, actions):
            big = 1 + bound * np.abs(lead).sum()
            rows.append(np.r_[lead, -big * binary[patient * actions + action]])
            low.append(1 - big)
            high.append(np.inf)
    one_each = np.c_[np.zeros((patients, size)), np.kron(np.eye(patients), np.ones(actions))]
    constraints = [LinearConstraint(rows, low, high), LinearConstraint(one_each, 1, 1)]
    whole = np.r_[np.zeros(size), np.ones(allowed.size)]
    bounds = Bounds(np.where(whole, 0, -bound), np.r_[np.full(size, bound), allowed.ravel()])
    while (result := milp(0 * whole, constraints=constraints, integrality=whole, bounds=bounds)).success:
        chosen = result.x[size:].round()
        yield tuple(chosen.reshape(allowed.shape).argmax(axis=1).tolist())
        constraints.append(LinearConstraint(np.r_[np.zeros(size), chosen], ub=patients - 1))
