"""What fitted-Q finds: sets and clouds at any state, and the trial's own patients as tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Progress
from simsets_core.multiobjective.fitting.confidence import Uncertainty
from simsets_core.multiobjective.fitting.fits import Fits
from simsets_core.multiobjective.fitting.verdicts import Verdicts, judge
from simsets_core.multiobjective.fitting.weightings import WeightedFit, every_weighting
from simsets_core.multiobjective.policies.listing import Policies, compatible_count
from simsets_core.multiobjective.trials.arm import Arm
from simsets_core.multiobjective.trials.new_patients import NewPatients, read_new_patients
from simsets_core.multiobjective.trials.reading import Trial


@dataclass(frozen=True, eq=False)
class TrialSets:
    """warned: [n, K], the survivors of strong practical screening that the plain form would remove.

    bounds: [2, n, K, D], each outcome's least and greatest expected value over the future policies, in
    its own units. If the policies were sampled, these are outer bounds.
    allowances: [n, K, D], for the trial's sampling error; zero under the published screening.
    """

    some: Verdicts
    every: Verdicts
    warned: Flags
    bounds: Floats
    allowances: Floats


@dataclass(frozen=True, eq=False)
class FittedArm:
    """States are [n, terms], in the order of `arm.terms`. Without `uncertainty`, estimates count as exact."""

    arm: Arm
    fits: Fits
    sample: Floats
    rule: str
    thresholds: Floats
    signs: Floats
    scales: Floats
    uncertainty: Uncertainty | None = None

    def sets_at(self, states: ArrayLike, progress: Progress | None = None) -> TrialSets:
        """The sets at any states, [n, terms]."""
        design = self._design(states)
        shape = (*design.shape[:2], len(self.signs))
        allowances = self.uncertainty.allowances(design) if self.uncertainty else np.zeros(shape)
        bounds = self.fits.bounds(design, np.eye(len(self.signs)))
        sample_is_all = self.fits.complete and len(self.sample) == self.fits.count
        fences = None if sample_is_all else self.fits.fences(design, bounds, self.scales)
        rules = [self.rule, "practical"] if self.rule == "strong" and self.thresholds.any() else [self.rule]

        def under(rule: str) -> tuple[Verdicts, Verdicts]:
            def report(done: float) -> None:
                if progress:
                    progress((rules.index(rule) + done) / len(rules))

            return judge(
                design, bounds, fences, self.fits, self.sample, rule, self.thresholds, allowances, report
            )

        verdicts = list(map(under, rules))
        some, every = verdicts[0]
        warned = some.members & ~verdicts[-1][0].members
        return TrialSets(some, every, warned, np.sort(bounds * self.signs, axis=0), allowances)

    def clouds_at(self, state: ArrayLike) -> Floats:
        """One state's expected outcomes in their own units, [K, fits, D]: under all the fits, or the sample."""
        return (self._design(np.atleast_2d(state))[0] @ self.sample).transpose(1, 0, 2) * self.signs

    def _design(self, states: ArrayLike) -> Floats:
        array = checks.float_array("states", states)
        if array.ndim != 2 or array.shape[1] != len(self.arm.terms) or not np.isfinite(array).all():
            raise InputError(
                f"states must be [n, {len(self.arm.terms)}] finite numbers, for {self.arm.terms}."
            )
        return self.arm.design(array)


@dataclass(frozen=True, eq=False)
class ArmResult:
    """The sets of the arm's own patients and, after the first stage, the policies that the stage before considers.

    favoured: [m, K], the sets by the estimates alone, within which those policies keep.
    """

    fitted: FittedArm
    sets: TrialSets
    favoured: Flags | None
    policies: Policies | None

    @property
    def arm(self) -> Arm:
        return self.fitted.arm

    @property
    def compatible_policies(self) -> int:
        return compatible_count(self.sets.some.members if self.favoured is None else self.favoured)


@dataclass(frozen=True, eq=False, repr=False)
class TrialResult:
    """`fit_trial`'s answer, with the settings that it used. stages: each stage's arms."""

    trial: Trial
    rule: str
    alpha: float | None
    budget: int
    seed: int | None
    stages: list[list[ArmResult]]

    def __repr__(self) -> str:
        return self.summary().to_string(index=False)

    @property
    def arms(self) -> list[ArmResult]:
        return [result for stage in self.stages for result in stage]

    @property
    def exact(self) -> bool:
        """Whether every feature-consistent policy was listed, so that nothing is undetermined."""
        return all(result.fitted.fits.complete for result in self.arms)

    @cached_property
    def weighted(self) -> list[WeightedFit]:
        """For two outcomes: each of `arms`, fitted for every weighting."""
        return [fit for stage in every_weighting(self.trial) for fit in stage]

    def settings(self) -> dict[str, Any]:
        """What `fit_trial` used: the rule, alpha, the budget and the seed (None for a generator)."""
        return {"rule": self.rule, "alpha": self.alpha, "budget": self.budget, "seed": self.seed}

    def summary(self) -> pd.DataFrame:
        """For each action, how many patients have it in their set for certain, out of it, or neither."""
        rows = [
            {"stage": result.arm.stage + 1, "arm": result.arm.name, "action": action}
            | {status: int((column == status).sum()) for status in ("in", "out", "undetermined")}
            | {"in_every_set": int((every == "in").sum()), "warned": int(warned.sum())}
            for result in self.arms
            for action, column, every, warned in zip(
                result.arm.actions,
                result.sets.some.status.T,
                result.sets.every.status.T,
                result.sets.warned.T,
                strict=True,
            )
        ]
        return pd.DataFrame(rows)

    def to_frame(self) -> pd.DataFrame:
        """A row for each patient, stage and action."""
        frames = []
        for result in self.arms:
            patient, action = np.indices(result.sets.warned.shape).reshape(2, -1)
            received = {"received": result.arm.received[patient] == action}
            frames.append(
                pd.DataFrame(self._who(result.arm, patient, action) | received | self._cells(result.sets))
            )
        return _by_patient(frames)

    def sets_for(self, patients: NewPatients, name: str | None = None) -> pd.DataFrame:
        """The sets of patients who were not in the trial, at each stage whose terms they have.

        patients: one patient's values by column, or a table with one row a patient (bytes need their `name`).
        A later stage needs its arm and the earlier actions too. The result is as `to_frame`'s, without
        `received`; `beyond_trial` names the terms that lie outside the range of the arm's own patients.
        """
        frames = []
        fitted = {result.arm: result.fitted for result in self.arms}
        for group in read_new_patients(self.trial, patients, name):
            arm, sets = group.arm, fitted[group.arm].sets_at(group.states)
            patient, action = np.indices(sets.warned.shape).reshape(2, -1)
            who = _named(group.ids[patient], group.rows[patient], arm, action)
            beyond = np.array([", ".join(arm.beyond_range(state)) for state in group.states], object)
            frames.append(pd.DataFrame(who | self._cells(sets) | {"beyond_trial": beyond[patient]}))
        return _by_patient(frames)

    def weightings(self) -> pd.DataFrame:
        """A row for each range of δ, the second outcome's weight, over which one action is a patient's best."""
        frames = []
        for fit in self.weighted:
            ranges = fit.ranges(fit.arm.states)
            who = self._who(fit.arm, ranges["state"].to_numpy(), ranges["action"].to_numpy())
            frames.append(pd.DataFrame(who | {"weight_from": ranges["start"], "weight_to": ranges["end"]}))
        return _by_patient(frames)

    def coefficients(self) -> pd.DataFrame:
        """Each coefficient's least and greatest value over the fits in hand, in the outcome's own units."""
        rows = []
        for result in self.arms:
            shares = [share.coefficients * self.trial.signs for share in result.fitted.fits.shares]
            low, high = np.sum([(share.min(axis=0), share.max(axis=0)) for share in shares], axis=0)
            rows += [
                (result.arm.stage + 1, result.arm.name, outcome, term, low[row, column], high[row, column])
                for column, outcome in enumerate(self.trial.outcomes)
                for row, term in enumerate(result.arm.coefficient_names)
            ]
        return pd.DataFrame(rows, columns=["stage", "arm", "outcome", "term", "low", "high"])

    def _who(self, arm: Arm, patient: np.ndarray, action: np.ndarray) -> dict[str, object]:
        at = arm.patients[patient]
        return _named(np.array(self.trial.ids, object)[at], self.trial.rows[at], arm, action)

    def _cells(self, sets: TrialSets) -> dict[str, np.ndarray]:
        columns = {
            "status": sets.some.status,
            "in_set": sets.some.members,
            "every_status": sets.every.status,
            "in_every_set": sets.every.members,
            "warned": sets.warned,
        }
        for at, outcome in enumerate(self.trial.outcomes):
            columns[f"{outcome}_low"], columns[f"{outcome}_high"] = sets.bounds[..., at]
        if self.alpha:
            for at, outcome in enumerate(self.trial.outcomes):
                columns[f"{outcome}_allowance"] = sets.allowances[..., at]
        return {name: values.ravel() for name, values in columns.items()}


def _named(ids: np.ndarray, rows: np.ndarray, arm: Arm, action: np.ndarray) -> dict[str, object]:
    actions = np.array(arm.actions, object)[action]
    return {"id": ids, "row": rows, "stage": arm.stage + 1, "arm": arm.name, "action": actions}


def _by_patient(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames).sort_values("row", kind="stable", ignore_index=True)
