"""What the command and the page both say about a user's model. All of it is plain text."""

import math

import numpy as np
import pandas as pd

from simsets_core.mdp.cost_effect import CostEffectModel
from simsets_core.mdp.uncertain import CAUSAL_CAVEAT, ENOUGH_STEPS, UncertainMDP
from simsets_core.sets.plausible import PlausibleSets
from simsets_core.sets.result import BUDGET, NEAR_OPTIMAL, PLAUSIBLE, SIMILAR, ActionSets
from simsets_core.tables.models.problem import Problem, SetSettings
from simsets_core.tables.models.views import end_states
from simsets_core.text import abridged, quoted

_MOST_NAMED = 6
_OTHERS = {
    SIMILAR: "Similar",
    NEAR_OPTIMAL: "Near-optimal",
    BUDGET: "Within the budget",
    PLAUSIBLE: "May do as well",
}


def figure(value: float, signed: bool = False) -> str:
    """Three significant digits or the whole number, with an exponent only at the extremes."""
    sign = "+" if signed and value else ""
    if value and not 1e-6 <= abs(value) < 1e15:
        return f"{value:{sign}.3g}"
    decimals = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    text = f"{value + 0.0:{sign},.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def _counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def outline(problem: Problem) -> str:
    """The model's size, its source if it is uncertain, and the discounts in use."""
    model, mdp = problem.model, problem.outline
    length = "no horizon" if mdp.endless else _counted(mdp.n_epochs, "epoch")
    discount = f"discount {mdp.discount:.4g}"
    if isinstance(model, CostEffectModel) and model.costs.discount != mdp.discount:
        discount += f" for QALYs and {model.costs.discount:.4g} for costs"
    words = f"{_counted(mdp.n_states, 'state')}, {_counted(mdp.n_actions, 'action')}, {length}, {discount}"
    if problem.willingness is not None:
        words += f", a QALY worth {figure(problem.willingness)}"
    if not isinstance(mdp, UncertainMDP):
        return f"{words}."
    if mdp.counts is None:
        return f"{words}; {_counted(mdp.n_draws or 0, 'draw')} of the model."
    return (
        f"{words}; from {_counted(mdp.counts.sum(), 'logged step' if mdp.from_log_data else 'counted step')}."
    )


def ends(problem: Problem) -> str:
    """A next state that nobody meant to be final becomes an end state, so they are always named."""
    labels = [quoted(str(problem.outline.state_labels[state])) for state in end_states(problem.model)]
    return f"End states, which earn nothing: {abridged(labels, 10, counted=True)}." if labels else ""


def caveat(problem: Problem) -> str:
    return (
        CAUSAL_CAVEAT if isinstance(problem.outline, UncertainMDP) and problem.outline.from_log_data else ""
    )


def too_few(problem: Problem, sets: ActionSets, state: int) -> str:
    """How many choices lack data in the whole model, and which of them are in `state`."""
    if problem.counts is None:
        return ""
    mdp, choices = problem.outline, problem.outline.allowed[0] & problem.has_choice[:, None]
    if not (lacking := choices & np.isnan(sets.difference).any(axis=0)).any():
        return ""
    here = [mdp.action_labels[action] for action in np.flatnonzero(lacking[state]).tolist()]
    named = (
        f" In {quoted(str(mdp.state_labels[state]))}: {abridged(here, _MOST_NAMED, counted=True)}."
        if here
        else ""
    )
    return (
        f"Too few data for {lacking.sum():,} of {choices.sum():,} choices, which are in no set "
        f"(an action and its control each need {ENOUGH_STEPS} steps).{named}"
    )


def scope(problem: Problem, settings: SetSettings) -> str:
    """What the sets promise or leave out, where a reader might not expect it."""
    words = []
    if settings.kind == BUDGET:
        words.append(
            f"Any plan inside these sets loses at most {figure(settings.budget)} against {problem.control_name}."
        )
    if settings.kind != PLAUSIBLE and PLAUSIBLE in problem.kinds:
        words.append("These sets are of the mean model, and do not allow for its draws.")
    return " ".join(words)


def headline(problem: Problem, sets: ActionSets, state: int) -> list[tuple[str, str]]:
    """The first choice in `state`, as headings and their words. It never omits an action that does better."""
    mdp = sets.mdp
    t = problem.first_choice(state)
    difference, members, is_control = (
        sets.difference[t, state],
        sets.members[t, state],
        sets.is_control[t, state],
    )

    def named(actions: np.ndarray) -> str:
        best_first = sorted(np.flatnonzero(actions).tolist(), key=lambda action: -difference[action])
        return abridged((mdp.action_labels[action] for action in best_first), _MOST_NAMED, counted=True)

    when = "" if mdp.endless else f", epoch {t + 1}"
    chooser = "Best found" if sets.kind == NEAR_OPTIMAL else problem.control_name
    lines = [(f"{chooser[0].upper()}{chooser[1:]}{when}", named(is_control) or "a mixture of actions")]
    if np.isnan(difference).all():
        return [*lines, ("Too few data", "nothing can be compared in this state")]
    if (better := ~members & (difference > 0)).any():
        lines.append(("Better", named(better)))
    lines.append((_OTHERS[sets.kind], named(members & ~is_control) or "none"))
    if sets.kind == BUDGET and (gains := members & (difference > 0)).any():
        lines.append(("Of those, better", named(gains)))
    return lines


def chances_table(problem: Problem, sets: PlausibleSets, state: int) -> pd.DataFrame:
    """The first choice in `state`, in words: a row for each action with enough data, the likeliest best first."""
    rows = sets.to_frame(state, allowed_only=True)
    rows = rows[rows["epoch"] == problem.first_choice(state) + 1]
    if problem.counts is not None:
        rows = rows.assign(steps=problem.counts[state, sets.mdp.allowed[0, state]])
    rows = rows[rows["difference"].notna()].sort_values(["chance_best", "difference"], ascending=False)
    table = pd.DataFrame(
        {
            "Action": rows["action"],
            "Chance of being best": [_share(chance) for chance in rows["chance_best"]],
            "Expected loss": rows["expected_loss"].map(figure),
            "Difference": [
                f"{figure(difference, True)} ± {figure(width)}" if width > 0 else figure(difference, True)
                for difference, width in zip(rows["difference"], rows["half_width"], strict=True)
            ],
            "Verdict": rows["verdict"],
        }
    )
    if problem.counts is not None:
        table["Steps seen"] = rows["steps"].map("{:,.0f}".format)
    # One action alone is best by default.
    return table if len(table) > 1 else table.drop(columns=["Chance of being best", "Expected loss"])


def _share(chance: float) -> str:
    return "under 1%" if 0 < chance < 0.005 else "over 99%" if 0.995 <= chance < 1 else f"{chance:.0%}"


def policies_table(compared: pd.DataFrame) -> pd.DataFrame:
    """`Problem.compare`'s table, in words."""
    ratios = [
        f"{figure(ratio)} against {against}"
        if not math.isnan(ratio)
        else status.replace("efficient", "cheapest")
        for ratio, against, status in zip(
            compared["ratio"], compared["against"], compared["status"], strict=True
        )
    ]
    return pd.DataFrame(
        {
            "Policy": compared["policy"],
            "Cost": compared["cost"].map(figure),
            "QALYs": compared["effect"].map("{:,.3f}".format),
            "Cost of a QALY gained": ratios,
        }
    )


def span(low: float, high: float, most: float) -> str:
    """A range of willingness, where none above `most` was looked at."""
    if math.isnan(low):
        return f"never, up to {figure(most)}"
    if high >= most:
        return f"{figure(low)} to over {figure(most)}"
    return f"{figure(low)} to {figure(high)}" if low < high else f"at {figure(low)} only"


def ranges_table(ranges: pd.DataFrame, most: float) -> pd.DataFrame:
    """`Problem.ranges`'s table, in words."""
    spans = [span(low, high, most) for low, high in zip(ranges["low"], ranges["high"], strict=True)]
    return pd.DataFrame({"Action": ranges["action"], "Willingness to pay": spans})


def _where(problem: Problem, state: int) -> str:
    mdp = problem.outline
    return quoted(str(mdp.state_labels[state])) + (
        "" if mdp.endless else f", epoch {problem.first_choice(state) + 1}"
    )


def chances_title(problem: Problem, state: int) -> str:
    among = "" if problem.counts is None else ", of those with enough data"
    return f"Which action is best in {_where(problem, state)}{among}?"


def policies_title(problem: Problem, start: int) -> str:
    return f"Policies, from a start in {quoted(str(problem.outline.state_labels[start]))}"


def ranges_title(problem: Problem, state: int, margin: float) -> str:
    control = "the best" if problem.ranges_are_of_best(margin) else problem.control_name
    test = f"within {figure(margin)} of {control}" if margin else "best"
    return f"When each action is {test} in {_where(problem, state)}"
