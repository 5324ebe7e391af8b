"""What the Your model page shows of a model's sets."""

from typing import Any

import pandas as pd
import streamlit as st

from simsets_core.charts.model import PICKED, map_reading, range_bars, range_cells, size_cells, size_map
from simsets_core.checks import Progress
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.sets.comparisons import REFERENCE_BATCHES, sbmcc
from simsets_core.sets.plausible import PlausibleSets
from simsets_core.sets.result import BUDGET, NEAR_OPTIMAL, PLAUSIBLE, SIMILAR, ActionSets
from simsets_core.sets.simulation import Run
from simsets_core.tables.models import wording
from simsets_core.tables.models.problem import SetSettings
from simsets_core.ui.model.source import OwnModel, kind_bound
from simsets_core.ui.model.state import ModelInputs
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.controls import KIND_TITLES, budget_control
from simsets_core.ui.shell.drawing import draw
from simsets_core.ui.shell.errors import refusals
from simsets_core.ui.shell.html import show_html, table_html, tag
from simsets_core.ui.shell.results import long_run, remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind

# Up to this many outcomes over all epochs, the batches that only the curve needs cost little.
_SMALL_MODEL = 20_000
_MOST_ROWS = 30
_STATES_IN_FIGURE = 30
_NOISE = "α holds for each epoch and state separately, and an interval's width is simulation noise."
_GUIDES = {
    SIMILAR: f"An action stays unless it is shown to differ from the policy by more than the margin. {_NOISE}",
    NEAR_OPTIMAL: f"An action stays unless it is shown to be worse than the best by more than the margin. {_NOISE}",
    BUDGET: "The sets are exact: however they are combined, the loss stays within the budget.",
    PLAUSIBLE: "An action stays unless nearly all draws of the model (1 − α) put it beyond the margin. "
    "Its expected loss is how far it falls short of each draw's best, on average.",
}
_MAP = "size map"


def show_about(own: OwnModel) -> None:
    problem = own.problem
    facts = " ".join(filter(None, [own.about, wording.outline(problem), wording.ends(problem)]))
    show_html(tag("small", facts), *(tag("p", note) for note in (*own.notes, wording.caveat(problem))))


def kind_settings(own: OwnModel, controls: dict[str, Any]) -> SetSettings:
    """Draws the choice of a kind of set, if the model has several."""
    titles = KIND_TITLES | {PLAUSIBLE: "Plausible"}
    if len(kinds := own.problem.kinds) > 1:
        widgets.segments(
            "Kind of set", kind_bound(own.problem), kinds, titles.__getitem__, label_visibility="collapsed"
        )
    budget = budget_control(bind(part(ModelInputs), "budget"), own.unit) if own.kind == BUDGET else 0
    return SetSettings(own.kind, margin=own.margin, budget=budget, **controls)


def model_sets(own: OwnModel, settings: SetSettings) -> tuple[ActionSets, Run | None]:
    """A change of α, the margin or the state draws nothing anew."""
    inputs = settings.in_use
    reading = (inputs.pop("alpha", None), inputs.pop("margin", None))
    key = (own.key, settings.kind, *inputs.values())
    is_simulated = "batches" in inputs

    def compute(progress: Progress) -> tuple[ActionSets, Run | None]:
        curve_batches = REFERENCE_BATCHES if is_simulated and _is_small(own.mdp) else 0
        sets, run = own.problem.sets(settings, curve_batches=curve_batches, progress=progress)
        remembered("model sets", (key, reading), lambda: sets)
        return sets, run

    first, run = long_run("Simulating" if is_simulated else "Solving", key, compute, "model run")

    def read_again() -> ActionSets:
        if isinstance(first, PlausibleSets):
            return first.at(settings.alpha, settings.margin)
        return sbmcc(run, settings.alpha, margin=settings.margin) if run else first

    return remembered("model sets", (key, reading), read_again), run


def _is_small(mdp: FiniteMDP) -> bool:
    return mdp.outcomes.row.size * (mdp.n_epochs if mdp.stationary else 1) <= _SMALL_MODEL


def show_headline(own: OwnModel, sets: ActionSets, settings: SetSettings, state: int) -> None:
    parts = (
        f"{tag('b', f'{heading}:')} {tag('span', f'{words}.')}"
        for heading, words in wording.headline(own.problem, sets, state)
    )
    small = f"{wording.scope(own.problem, settings)} {wording.too_few(own.problem, sets, state)}"
    show_html(f"<p>{' '.join(parts)}</p>", tag("small", small.strip()))


def show_details(own: OwnModel, sets: ActionSets, state: int) -> None:
    """Whichever the model calls for: the chances of being best, and what the willingness to pay changes."""
    problem, has_choice = own.problem, own.problem.has_choice[state]
    panels = []
    if has_choice and isinstance(sets, PlausibleSets):
        chances = wording.chances_table(problem, sets, state)
        if len(chances):
            panels.append(lambda: _show_table(wording.chances_title(problem, state), chances))
    if has_choice and problem.has_ranges:
        panels.append(lambda: _show_ranges(own, state))
    for column, panel in zip(st.columns(len(panels), gap="medium") if panels else (), panels, strict=True):
        with column, refusals():
            panel()


def _show_table(title: str, table: pd.DataFrame) -> None:
    more = f"And {len(table) - _MOST_ROWS:,} more, in the download." if len(table) > _MOST_ROWS else ""
    rows = [list(table.columns), *table.head(_MOST_ROWS).to_numpy().tolist()]
    show_html(tag("b", title), table_html(rows), tag("small", more))


def _show_ranges(own: OwnModel, state: int) -> None:
    problem = own.problem
    ranges = remembered(
        "willingness", (own.key, state, own.margin), lambda: problem.ranges(state, own.margin)
    )
    show_html(tag("b", wording.ranges_title(problem, state, own.margin)))
    cells = range_cells(ranges, problem.willingness or 0, problem.most_willingness)
    draw(range_bars, cells, key="ranges", alt="The willingness to pay at which each action is in the set")


def show_policies(own: OwnModel) -> None:
    """Cost, QALYs and incremental ratio of the policies that the user picks."""
    problem, inputs = own.problem, part(ModelInputs)
    left, right = st.columns([1, 3])
    with left:
        start = widgets.select(
            "From a start in", bind(inputs, "start"), map(str, problem.outline.state_labels)
        )
    picked = bind(inputs, "compared")
    if picked.value is None:
        picked = picked._replace(value=problem.default_compared[:_MOST_ROWS])
    with right:
        names = widgets.several("Policies to price", picked, problem.policy_names, wrap=True)
    if names:
        at = problem.outline.state_index(start)
        with refusals():
            compared = remembered("policies priced", (own.key, names, at), lambda: problem.compare(names, at))
            _show_table(wording.policies_title(problem, at), wording.policies_table(compared))


def show_map(own: OwnModel, sets: ActionSets, state: int) -> None:
    """Unless the figure already shows every state that has a choice."""
    if own.problem.has_choice.sum() <= (_STATES_IN_FIGURE if sets.mdp.endless else 1):
        return
    inputs, labels = part(ModelInputs), sets.mdp.state_labels

    def pick() -> None:
        for clicked in st.session_state[_MAP].selection.get(PICKED, ()):
            inputs.state = str(labels[int(clicked["state"])])
        inputs.map_clicks += 1

    cells = size_cells(sets, state)
    show_html(tag("b", "Actions in each set"), tag("small", map_reading(sets.mdp)))
    # The count makes a second click on one cell a new selection.
    draw(
        size_map,
        cells.assign(clicks=inputs.map_clicks),
        key=_MAP,
        on_select=pick,
        alt="Map of the sets' sizes",
    )


def show_guide(kind: str) -> None:
    with st.popover("How to read this"):
        st.markdown(
            "Each cell changes one action once, with the policy followed afterwards. "
            f"{_GUIDES[kind]} Click a column for its differences."
        )
