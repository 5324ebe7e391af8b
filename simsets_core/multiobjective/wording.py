"""A trial's results in words, for the page and the command alike."""

import math

import numpy as np
import pandas as pd

from simsets_core.multiobjective.fitting.result import ArmResult, TrialResult
from simsets_core.multiobjective.trials.arm import Arm
from simsets_core.multiobjective.trials.reading import Trial

RULE_TITLES = {"pareto": "Pareto", "strong": "Strong practical", "convex": "Convex"}
RULES_EXPLAINED = {
    "pareto": "An action is out if another is at least as good in every outcome, and better in one.",
    "strong": "An action is out if another is at least as good in every outcome, "
    "and better in one by more than its threshold.",
    "convex": "An action is out if no weighting of the outcomes makes it the best.",
}
NO_SAMPLING_ERROR = (
    "This is the published screening: it takes the estimates as exact, and so can rule out by chance."
)


def confidence(alpha: float | None) -> str:
    if alpha is None:
        return NO_SAMPLING_ERROR
    return f"Ruling out takes {100 * (1 - alpha):.10g}% confidence."


def screening(result: TrialResult) -> str:
    """When an action is out."""
    if len(result.trial.outcomes) == 1:
        lead = " by more than the threshold" if result.rule == "strong" else ""
        return f"An action is out if another is better{lead}. {confidence(result.alpha)}"
    return f"{RULES_EXPLAINED[result.rule]} {confidence(result.alpha)}"


def count(number: int) -> str:
    """Compatible policies can run to thousands of digits."""
    return f"{number:,}" if number < 10**9 else f"about 1e{round(math.log10(number))}"


def patients(trial: Trial) -> str:
    later = [
        f"{sum(len(arm.patients) for arm in arms):,} reach stage {arms[0].stage + 1}"
        for arms in trial.stages[1:]
    ]
    words = f"{len(trial):,} patients" + (f", of whom {' and '.join(later)}." if later else ".")
    if dropped := len(trial.dropped):
        causes = trial.dropped["missing"].value_counts()
        named = "; ".join(f"{rows:,} without {columns}" for columns, rows in causes[:4].items())
        words += (
            f" {dropped:,} {'rows' if dropped > 1 else 'row'} dropped for missing values: "
            f"{named}{'; …' if len(causes) > 4 else ''}."
        )
    return words


def figure(value: float) -> str:
    """To four digits, or all that are before the point, and never as 2.8e+04."""
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return np.format_float_positional(value, 4, fractional=False, trim="-")


def one_patient(arm: Arm, at: int) -> str:
    """What the model knows of the patient at that place in the arm, and what they received."""
    known = [
        f"{column} {values[at] if column in arm.categories else figure(values[at])}"
        for column, values in arm.inputs.items()
    ]
    return ", ".join([*known, f"received {arm.actions[arm.received[at]]}."])


def expected(low: float, high: float, allowance: float) -> str:
    """An outcome's range over the later policies, as in "51.2 to 54.0 ± 2.1"."""
    # Two digits of the allowance or, with none, four of the value.
    size = allowance if allowance > 1e-9 * abs(low) else max(abs(low), abs(high)) / 100
    digits = max(0, 1 - math.floor(math.log10(size))) if size else 0
    ends = " to ".join(dict.fromkeys(f"{value:,.{digits}f}" for value in (low, high)))
    return f"{ends} ± {allowance:,.{digits}f}" if allowance else ends


def for_reading(sets: pd.DataFrame, trial: Trial) -> pd.DataFrame:
    """`TrialResult.sets_for`'s table, with a column for each outcome, and none that is empty."""
    table = sets[["id", "stage", "arm", "action", "status"]].copy()
    for outcome in trial.outcomes:
        parts = sets.reindex(
            columns=[f"{outcome}_{part}" for part in ("low", "high", "allowance")], fill_value=0
        )
        table.insert(
            table.shape[1], outcome, [expected(*row) for row in parts.to_numpy()], allow_duplicates=True
        )
    table["beyond_trial"] = sets["beyond_trial"]
    return table.loc[:, (table != "").any().to_numpy()]


def arm_title(result: ArmResult) -> str:
    return f"Stage {result.arm.stage + 1}" + (f": {result.arm.name}" if result.arm.name else "")


def policy_rows(result: TrialResult) -> list[list[str]]:
    """A table, its header first, of the arms whose policies the stage before them considers."""
    return [
        ["Arm", "Patients", "With a choice", "Compatible policies", "Feature-consistent"],
        *(
            [
                arm_title(arm),
                count(len(arm.arm.patients)),
                count(int((arm.favoured.sum(axis=1) > 1).sum())),
                count(arm.compatible_policies),
                count(len(arm.policies.labels))
                if arm.policies.complete
                else f"over {result.budget:,}, sampled",
            ]
            for arm in result.arms
            if arm.policies and arm.favoured is not None
        ),
    ]


def exactness(result: TrialResult) -> str:
    if len(result.stages) == 1:
        return "With one stage there is no later policy to consider."
    if result.exact:
        return "Every feature-consistent policy was listed, so nothing is undetermined."
    undetermined = sum(int((~arm.sets.some.certain).sum()) for arm in result.stages[0])
    total = sum(arm.sets.some.certain.size for arm in result.stages[0])
    return (
        f"There are more policies than the budget of {result.budget:,}, so they were sampled. In and out hold for all "
        f"of them; {undetermined:,} of the {total:,} first-stage verdicts are undetermined."
    )
