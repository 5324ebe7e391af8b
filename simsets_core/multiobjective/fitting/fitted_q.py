"""Non-deterministic fitted-Q for several outcomes: Lizotte and Laber, JMLR 17 (2016).

The last stage has one fit. Each earlier stage has one for each later fit and each feature-consistent
policy of the next stage. A patient with no next stage contributes the observed outcome.
"""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from simsets_core import checks
from simsets_core.checks import Flags, Floats, InputError, Progress
from simsets_core.multiobjective.fitting.confidence import uncertainties
from simsets_core.multiobjective.fitting.fits import Fits, Share, blocks
from simsets_core.multiobjective.fitting.result import ArmResult, FittedArm, TrialResult
from simsets_core.multiobjective.policies.listing import Policies, TooManyPolicies, affordable, list_policies
from simsets_core.multiobjective.trials.arm import Arm
from simsets_core.multiobjective.trials.mapping import MAX_TRIAL_BUDGET, TRIAL_RULES
from simsets_core.multiobjective.trials.reading import Trial

_GREEDY_STARTS = 200
# Fronts grow fast with the number of outcomes.
_SAMPLED_FITS, _SAMPLED_FITS_OF_MANY_OUTCOMES = 400, 100


def fit_trial(
    trial: Trial,
    rule: str | None = None,
    *,
    alpha: float | Literal["mapping"] | None = "mapping",
    budget: int | None = None,
    rng: int | np.random.Generator = 0,
    progress: Progress | None = None,
) -> TrialResult:
    """Each patient's set at each stage. `rule`, `alpha` and `budget` are the mapping's unless given.

    trial: from `read_trial`.
    rule: "pareto" (a mapping's default), "strong" or "convex".
    alpha: an action is out only if it is dominated with confidence 1 - alpha (0.05). None is the published
        screening, which takes the estimates as exact.
    budget: the most policies to list for one arm (10,000). Past it they are sampled, and a first-stage action
        may be undetermined. With more than two stages it limits the number of fits, and past it the trial is refused.
        It is lowered to what fits in about 1 GB; the result has the budget that was used.
    rng: the seed, or a generator, for that sample.
    progress: called with the fraction done.

    Returns a TrialResult, which prints as a summary, and has `to_frame` and `sets_for`.
    """
    mapping = trial.mapping
    rule = checks.one_of("rule", mapping.rule if rule is None else rule, TRIAL_RULES)
    level = mapping.alpha if alpha == "mapping" else alpha
    level = None if level is None else checks.positive("alpha", level, below=1)
    budget = checks.whole_number("budget", mapping.budget if budget is None else budget, 1, MAX_TRIAL_BUDGET)
    budget = min(budget, affordable(_bytes_a_policy(trial)))
    seed = (
        None
        if isinstance(rng, np.random.Generator)
        else checks.whole_number("rng (the seed)", rng, 0, 2**63 - 1)
    )
    rng = np.random.default_rng(rng if seed is None else seed)
    thresholds = np.array([outcome.threshold for outcome in trial.mapping.outcomes])
    scales = trial.rewards.std(axis=0)
    sample_size = _SAMPLED_FITS if len(scales) <= 2 else _SAMPLED_FITS_OF_MANY_OUTCOMES
    arms = [arm for stage in reversed(trial.stages) for arm in stage]
    regressions = [arm.regression for arm in arms]  # Collinear terms are refused before the long work.
    shares_done = np.cumsum([0, *(h.shape[1] for h in regressions)]) / sum(h.shape[1] for h in regressions)
    # A lead of more than its threshold in any one outcome will do, so each outcome is one more chance to err.
    chances = len(thresholds) if rule == "strong" and thresholds.any() else 1
    errors = uncertainties(trial, level / chances) if level else {}
    results: list[list[ArmResult]] = [[] for _ in range(len(trial.stages) + 1)]
    for arm, start, end in zip(arms, shares_done, shares_done[1:], strict=False):

        def report(done: float, start: float = start, end: float = end) -> None:
            if progress:
                progress(start + done * (end - start))

        fits = _backed_up(trial, arm, results[arm.stage + 1], budget)
        sample = fits.sample(arm.design(arm.states), scales, sample_size, rng)
        exact = FittedArm(arm, fits, sample, rule, thresholds, trial.signs, scales)
        fitted = replace(exact, uncertainty=errors.get(arm))
        if arm.stage == 0:
            results[0].append(ArmResult(fitted, fitted.sets_at(arm.states, report), None, None))
            continue
        sets = fitted.sets_at(arm.states, lambda _: report(0))
        # A future that the estimates rule out would add nothing to a cloud's front, only to the work.
        favoured = (exact.sets_at(arm.states, lambda _: report(0)) if level else sets).some.members
        policies = _policies(fitted, favoured, budget, rng, report)
        results[arm.stage].append(ArmResult(fitted, sets, favoured, policies))
    return TrialResult(trial, rule, level, budget, seed, results[:-1])


def _bytes_a_policy(trial: Trial) -> int:
    """A label for each later patient, and what each later arm adds to each earlier arm's coefficients."""
    return sum(
        len(arm.patients) + 8 * len(trial.outcomes) * sum(len(each.coefficient_names) for each in before)
        for before, arms in pairwise(trial.stages)
        for arm in arms
    )


def _policies(
    fitted: FittedArm, allowed: Flags, budget: int, rng: np.random.Generator, progress: Progress
) -> Policies:
    arm, sample, scales = fitted.arm, fitted.sample, fitted.scales
    weightings = np.r_[np.eye(len(scales)), rng.dirichlet(np.ones(len(scales)), _GREEDY_STARTS)] / scales
    greedy = np.einsum("sqd,sd->sq", sample[rng.integers(len(sample), size=len(weightings))], weightings)
    features = arm.tailoring(arm.states)
    policies = list_policies(
        features, allowed, budget, rng, starts=arm.action_weights(greedy), progress=progress
    )
    if not len(policies.labels):
        raise InputError(
            f"No policy is feature-consistent in {arm.title}: no linear rule in its tailoring terms keeps every "
            "patient within their set. Add a tailoring term, or use strong practical screening with larger thresholds."
        )
    if not policies.complete and (arm.stage > 1 or fitted.fits.count > 1):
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
    assert result.policies and result.favoured is not None  # noqa: PT018
    labels, allowed = result.policies.labels, result.favoured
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
