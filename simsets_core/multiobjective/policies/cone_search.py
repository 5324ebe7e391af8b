"""The feature-consistent policies of any number of actions, by branching on one patient at a time.

A node is an open cone Gw > 0. An action that cannot be a patient's best in a cone cannot be in any part
of it, and each w that is found to be feasible spares the tests of all the choices that it makes.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import nnls

from simsets_core.checks import Flags, Floats

# Rows and witnesses have unit length. A lead smaller than this is a tie.
TIE = 1e-9


def interior_point(rows: Floats) -> Floats | None:
    """A unit w with rows·w > 0, if there is one: the nearest point of the rows' convex hull to the origin."""
    system = np.ones((rows.shape[1] + 1, len(rows)))
    system[:-1] = rows.T
    target = np.zeros(len(system))
    target[-1] = 1
    mixture, residual = nnls(system, target, maxiter=100 * len(system))
    if residual < TIE:
        return None
    point = mixture @ rows
    point /= np.sqrt(point @ point)
    return point if (rows @ point).min() > TIE else None


def many_action_cells(features: Floats, allowed: Flags) -> Iterator[Floats]:
    """One w, as [K, p], inside each cell."""
    count, actions = allowed.shape
    # Only differences between actions matter, so the first action's weights are zero.
    basis = np.eye(actions)[:, 1:]
    contrasts = np.array([basis[action] - np.delete(basis, action, axis=0) for action in range(actions)])
    # leads[i, a]·w > 0 says that a is patient i's strict best.
    leads = np.einsum("abk,ip->iabkp", contrasts, features).reshape(count, actions, actions - 1, -1)
    size = leads.shape[-1]
    settled = allowed.sum(axis=1) == 1
    rows = _without_most_implied(leads[settled[:, None] & allowed].reshape(-1, size))
    start = interior_point(rows) if len(rows) else np.ones(size) / np.sqrt(size)
    if start is None:
        return
    stack = [(rows, np.flatnonzero(~settled), np.ones((count, actions), bool)[~settled], start[None])]
    while stack:
        rows, patients, possible, witnesses = stack.pop()
        wins = leads[patients]
        shown = (wins @ witnesses.T).min(axis=2) > TIE
        feasible, found = shown.any(axis=2), []
        for patient, action in np.argwhere(possible & ~feasible).tolist():
            if not feasible[patient, action]:
                point = interior_point(np.concatenate([rows, wins[patient, action]]))
                if point is not None:
                    found.append((point, (wins @ point).min(axis=2) > TIE))
                    feasible |= found[-1][1]
        if found:
            points, choices = zip(*found, strict=True)
            witnesses, shown = np.vstack([witnesses, *points]), np.dstack([shown, *choices])
        choices_left = (feasible & allowed[patients]).sum(axis=1)
        undecided = feasible.sum(axis=1) > 1
        if not choices_left.all():
            continue
        if not undecided.any():
            # The cone is convex and each choice is made somewhere in it, so the mean breaks no tie wrongly.
            yield basis @ witnesses.mean(axis=0).reshape(actions - 1, -1)
            continue
        # A patient who rules out a part of the cone goes first.
        patient = int(np.where(undecided, choices_left, actions + 1).argmin())
        undecided[patient] = False
        for action in np.flatnonzero(feasible[patient] & allowed[patients[patient]]).tolist():
            part = np.concatenate([rows, wins[patient, action]])
            stack.append((part, patients[undecided], feasible[undecided], witnesses[shown[patient, action]]))


def _without_most_implied(rows: Floats) -> Floats:
    """The same cone. In a random order, most rows follow from those before them."""
    kept = rows[:0]
    for row in np.random.default_rng(0).permutation(rows):
        if len(kept) and interior_point(np.vstack([kept, -row])) is None:
            continue
        kept = np.vstack([kept, row])
    return kept
