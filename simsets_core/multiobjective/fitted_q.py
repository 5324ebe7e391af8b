"""Non-deterministic fitted-Q for several outcomes: Lizotte and Laber, JMLR 17 (2016).

The last stage has one fit. Each earlier stage has one for each later fit and each feature-consistent
policy of the next stage. A patient with no next stage contributes the observed outcome.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from simsets_core import checks
from simsets_core.checks import Floats, InputError
from simsets_core.multiobjective.arm import Arm
from simsets_core.multiobjective.fits import Fits, Share, blocks
from simsets_core.multiobjective.mapping import TRIAL_RULES
from simsets_core.multiobjective.policies import MAX_LABELS, Policies, TooManyPolicies, list_policies
from simsets_core.multiobjective.result import ArmResult, FittedArm, TrialResult
from simsets_core.multiobjective.trial import Trial

DEFAULT_BUDGET = 10_000
MAX_TRIAL_BUDGET = 1_000_000
_GREEDY_STARTS = 200
# Fronts grow fast with the number of outcomes.
_SAMPLED_FITS, _SAMPLED_FITS_OF_MANY_OUTCOMES = 400, 100

Progress = Callable[[float], object]


def fit_trial(
    trial: Trial,
    rule: str | None = None,
    *,
    budget: int = DEFAULT_BUDGET,
    rng: int | np.random.Generator = 0,
    progress: Progress | None = None,
) -> TrialResult:
    """Each patient's set at each stage.

    rule: "pareto", "strong" or "convex"; by default the mapping's.
    budget: the most policies to list for one arm. Past it they are sampled, and a first-stage action may
        be undetermined. With more than two stages it limits the number of fits, and past it the trial is refused.
    progress: called with the fraction done.
    """
    rule = checks.one_of("rule", trial.mapping.rule if rule is None else rule, TRIAL_RULES)
    budget = min(checks.whole_number("budget", budget, 1, MAX_TRIAL_BUDGET), MAX_LABELS // len(trial))
    if not isinstance(rng, np.random.Generator):
        rng = np.random.default_rng(checks.whole_number("rng (the seed)", rng, 0, 2**63 - 1))
    thresholds = np.array([outcome.threshold for outcome in trial.mapping.outcomes])
    scales = trial.rewards.std(axis=0)
    sample_size = _SAMPLED_FITS if len(scales) <= 2 else _SAMPLED_FITS_OF_MANY_OUTCOMES
    arms = [arm for stage in reversed(trial.stages) for arm in stage]
    regressions = [arm.regression for arm in arms]  # Collinear terms are refused before the long work.
    shares_done = np.cumsum([0, *(h.shape[1] for h in regressions)]) / sum(h.shape[1] for h in regressions)
    results: list[list[ArmResult]] = [[] for _ in range(len(trial.stages) + 1)]
    for arm, start, end in zip(arms, shares_done, shares_done[1:], strict=False):

        def report(done: float, start: float = start, end: float = end) -> None:
            if progress:
                progress(start + done * (end - start))

        fits = _backed_up(trial, arm, results[arm.stage + 1], budget)
        sample = fits.sample(arm.design(arm.states), scales, sample_size, rng)
        fitted = FittedArm(arm, fits, sample, rule, thresholds, trial.signs, scales)
        sets = fitted.sets_at(arm.states, report if arm.stage == 0 else lambda done: report(0))
        result = ArmResult(fitted, sets, None)
        if arm.stage:
            result = replace(result, policies=_policies(result, scales, budget, rng, report))
        results[arm.stage].append(result)
    return TrialResult(trial, rule, budget, results[:-1])


def _policies(
    result: ArmResult, scales: Floats, budget: int, rng: np.random.Generator, progress: Progress
) -> Policies:
    arm, sample = result.arm, result.fitted.sample
    weightings = np.r_[np.eye(len(scales)), rng.dirichlet(np.ones(len(scales)), _GREEDY_STARTS)] / scales
    greedy = np.einsum("sqd,sd->sq", sample[rng.integers(len(sample), size=len(weightings))], weightings)
    features, allowed = arm.tailoring(arm.states), result.sets.some.members
    policies = list_policies(
        features, allowed, budget, rng, starts=arm.action_weights(greedy), progress=progress
    )
    if not len(policies.labels):
        raise InputError(
            f"No policy is feature-consistent in {arm.title}: no linear rule in its tailoring terms keeps every "
            "patient within their set. Add a tailoring term, or use strong practical screening with larger thresholds."
        )
    if not policies.complete and (arm.stage > 1 or result.fitted.fits.count > 1):
        raise _past_the_budget(arm, budget)
    return policies


def _backed_up(trial: Trial, arm: Arm, later: list[ArmResult], budget: int) -> Fits:
    """Regress Q(next state, label) on φ, for each later fit and each policy."""
    regression = np.zeros((len(arm.regression), len(trial)))
    regression[:, arm.patients] = arm.regression
    observed = trial.rewards.copy()
    for result in later:
        observed[result.arm.patients] = 0
    stopped = Share((regression @ observed)[None])
    if not later:
        return Fits([stopped])
    # The arms of a stage share their futures, so their fits come in the same order.
    futures = later[0].fitted.fits.count
    policies = math.prod(len(result.policies.labels) for result in later if result.policies)
    if futures > 1 and futures * policies > budget:
        raise _past_the_budget(later[0].arm, budget)
    if futures > budget or (arm.stage and policies > budget):
        raise _past_the_budget(arm, budget)
    designs = [result.arm.design(result.arm.states) for result in later]

    def under(future: tuple[Floats, ...]) -> Fits:
        parts = zip(later, designs, future, strict=True)
        shares = (
            _share(regression[:, result.arm.patients], result, design @ fit) for result, design, fit in parts
        )
        return Fits([stopped, *shares])

    each = [under(future) for future in zip(*(result.fitted.fits.all() for result in later), strict=True)]
    return each[0] if futures == 1 else Fits([Share(np.concatenate([fits.all() for fits in each]))])


def _share(regression: Floats, result: ArmResult, values: Floats) -> Share:
    """regression: [q, m], the columns of H for a later arm's patients. values: [m, K, D], their Q."""
    assert result.policies
    labels, allowed = result.policies.labels, result.sets.some.members
    free = allowed.sum(axis=1) > 1
    fixed = regression[:, ~free] @ values[~free][allowed[~free]]
    coefficients = np.tile(fixed.ravel(), (len(labels), 1))
    for action, chooses in enumerate((allowed & free[:, None]).T):
        effects = np.einsum("qm,md->mqd", regression[:, chooses], values[chooses, action]).reshape(
            -1, fixed.size
        )
        for block in blocks(len(labels), len(effects)):
            coefficients[block] += (labels[block][:, chooses] == action).astype(float) @ effects
    coefficients = coefficients.reshape(-1, *fixed.shape)
    if result.policies.complete:
        return Share(coefficients)
    return Share(coefficients, regression, np.where(allowed[..., None], values, np.nan))


def _past_the_budget(arm: Arm, budget: int) -> TooManyPolicies:
    return TooManyPolicies(
        f"With more than two stages every future must be listed, and from stage {arm.stage + 1} on there are more "
        f"than {budget:,}. Use fewer tailoring terms, or raise budget."
    )
