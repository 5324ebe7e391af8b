"""What a user should know about how a trial was read."""

from collections import Counter
from itertools import islice

import numpy as np

from simsets_core.checks import Floats
from simsets_core.multiobjective.trials.arm import Arm
from simsets_core.multiobjective.trials.lasting import lost_effects
from simsets_core.multiobjective.trials.mapping import TrialMapping
from simsets_core.text import abridged, listed, quoted


def doubts_about(stages: list[list[Arm]], rewards: Floats, mapping: TrialMapping) -> list[str]:
    """What may make the sets wrong, with its mend."""
    return _lone_labels(stages) + (_lost_effect_notes(stages, rewards) if mapping.earlier_actions else [])


def category_notes(stages: list[list[Arm]], mapping: TrialMapping) -> list[str]:
    """So that a category that is spelt in two ways is seen."""
    found: dict[str, set[str]] = {}
    for arm in (arm for arms in stages for arm in arms):
        for column in filter(arm.categories.__contains__, mapping.stages[arm.stage].terms):
            found.setdefault(column, set()).update(arm.categories[column])
    named = [f"{column} ({', '.join(sorted(each, key=str.casefold))})" for column, each in found.items()]
    return [f"Read as categories: {'; '.join(named)}."] if named else []


def _lone_labels(stages: list[list[Arm]]) -> list[str]:
    """An action or category with one patient may be a slip of the hand, or a row of totals."""
    lone: dict[str, None] = {}
    for arm in (arm for arms in stages for arm in arms):
        columns = {column: arm.inputs[column] for column in arm.categories}
        for column, labels in (
            columns | {arm.action_column: np.array(arm.actions, object)[arm.received]}
        ).items():
            lone |= {
                f"{quoted(label)} in {column}": None for label, count in Counter(labels).items() if count == 1
            }
    return [f"Only one patient of an arm has {abridged(lone, 4)}. Check the spelling."] if lone else []


def _lost_effect_notes(stages: list[list[Arm]], rewards: Floats) -> list[str]:
    return [
        f"The effect of {earlier.action_column} differs between patients in a way that stage {last.stage + 1}'s terms "
        f"miss, so stage {earlier.stage + 1}'s sets may be wrong. Make {earlier.action_column} the arm of stage "
        f"{last.stage + 1}, and {listed(earlier.tailoring_columns)} its terms too."
        for earlier, last in islice(lost_effects(stages, rewards), 1)
    ]
