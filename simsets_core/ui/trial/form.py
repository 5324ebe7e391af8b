"""The form that maps a trial's columns to outcomes, stages and terms, and sets the screening."""

from typing import Any

import streamlit as st

from simsets_core.checks import InputError
from simsets_core.multiobjective import wording
from simsets_core.multiobjective.trials.arm import categories_in
from simsets_core.multiobjective.trials.cells import labels_in
from simsets_core.multiobjective.trials.mapping import DEFAULT_BUDGET, MAX_STAGES, TrialMapping
from simsets_core.sets.tuning import SWEPT_ALPHAS
from simsets_core.tables import Table, label_key, name_key
from simsets_core.text import listed, quoted
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.errors import MissingInput, whole_form
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.widgets import bind, pressed
from simsets_core.ui.trial.source import TrialTable
from simsets_core.ui.trial.state import OWN, Draft, StageDraft, TrialInputs

_BUDGETS = (100, 300, 1_000, 3_000, DEFAULT_BUDGET, 30_000, 100_000)
_MOST_VALUES = 100


class _Headings:
    """Widgets that offer a table's headings. A chosen column that the table lacks stays, marked, to be changed."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def _offer(self, chosen: tuple[Any, ...]) -> dict[Any, str]:
        names = [name for name in chosen if isinstance(name, str)]
        # A chosen name stands in for a heading that is only spelt otherwise.
        respelt = {name_key(name) for name in names if name not in self.table.headings}
        offered = [*(heading for heading in self.table.headings if name_key(heading) not in respelt), *names]
        return {name: name if name in self.table else f"{name} (not in this file)" for name in offered}

    def one(
        self, label: str, owner: object, name: str, unset: dict[Any, str], help: str | None = None
    ) -> Any:
        bound = bind(owner, name)
        return widgets.select(label, bound, unset | self._offer((bound.value,)), help=help)

    def many(self, label: str, owner: object, name: str, help: str | None = None) -> None:
        bound = bind(owner, name)
        widgets.several(label, bound, self._offer(bound.value), placeholder="none", wrap=True, help=help)


def mapping_form(source: TrialTable, inputs: TrialInputs) -> TrialMapping:
    """Draws the whole form, and only then refuses what is wrong with it."""
    draft, table = inputs.draft, source.table
    absent = [quoted(column) for column in draft.columns if column not in table]
    by_hand = inputs.source == OWN and inputs.opened_mapping is None
    with st.expander("Columns", expanded=by_hand or bool(absent)):
        _columns(_Headings(table), draft)
        if inputs.source == OWN and draft.columns and pressed("Clear the columns", type="tertiary"):
            inputs.drafts[OWN] = Draft()
            st.rerun()
    with st.sidebar, whole_form():
        _screening(draft)
    if absent:
        raise InputError(
            f"{source.name} has no column {listed(absent, 'or')}. Under Columns, choose another."
        )
    if not (draft.outcomes and draft.chosen_stages):
        raise MissingInput("Under Columns, choose an outcome and the first stage's action.")
    if any(stage.responders and not stage.responder_values for stage in draft.chosen_stages):
        raise MissingInput("Under Columns, choose the values that mark responders.")
    return draft.mapping()


def _columns(form: _Headings, draft: Draft) -> None:
    higher, lower, identifier, coded = st.columns(4)
    with higher:
        form.many("Outcomes where higher is better", draft, "higher")
    with lower:
        form.many("Outcomes where lower is better", draft, "lower")
    with identifier:
        form.one("Patient identifier", draft, "id", {None: "the row number"})
    with coded:
        help = "Such as a site, 1 to 4. A term that holds only words is read as categories anyway."
        form.many("Terms that are codes", draft, "categories", help)
    for at in range(min(len(draft.chosen_stages) + 1, MAX_STAGES)):
        if at == len(draft.stages):
            draft.stages.append(StageDraft())
        _stage(form, at, draft.stages[at])
    if len(draft.chosen_stages) > 1:
        widgets.checkbox(
            "Earlier actions are terms at later stages",
            bind(draft, "earlier_actions"),
            help="Clear it only if a stage's own terms capture all that the earlier actions did.",
        )


def _stage(form: _Headings, at: int, stage: StageDraft) -> None:
    name, (action, arm, tailoring, others) = f"Stage {at + 1}", st.columns(4)
    with action:
        unset, help = (
            ("no such stage", "Empty for those who stopped.") if at else ("choose", "The treatment given.")
        )
        if not form.one(f"{name} action", stage, "action", {None: unset}, help):
            return
    with arm:
        form.one(f"{name} arm", stage, "arm", {None: "one arm"}, "Groups with their own actions and model.")
    with tailoring:
        help = "Known before the action, and may change which action is best."
        form.many(f"{name} tailoring terms", stage, "tailoring_terms", help)
    with others:
        help = "Known before the action, and predict the outcomes alike under every action."
        form.many(f"{name} other terms", stage, "state_terms", help)
    if at:
        _responders(form, name, stage)


def _responders(form: _Headings, name: str, stage: StageDraft) -> None:
    left, right, *_ = st.columns(4)
    with left:
        help = "The column that marks those who were not randomised again. They count in the earlier stages only."
        unset = {None: "ask if it looks so", False: "there are none"}
        column = form.one(f"{name} responders", stage, "responders", unset, help)
    if column and column in form.table:
        found = categories_in(labels_in(form.table[column]))[:_MOST_VALUES]
        values = {label_key(value): value for value in (*found, *stage.responder_values)}
        with right:
            offered = {value: value or "(empty)" for value in values.values()}
            widgets.several(f"{name} responders have", bind(stage, "responder_values"), offered, wrap=True)


def _screening(draft: Draft) -> None:
    rules = (f"**{title}.** {wording.RULES_EXPLAINED[rule]}" for rule, title in wording.RULE_TITLES.items())
    if (
        widgets.radio("Screening", bind(draft, "rule"), wording.RULE_TITLES, help="\n\n".join(rules))
        == "strong"
    ):
        for outcome in draft.outcomes:
            label = "Smallest difference that matters in"
            bound = bind(draft.thresholds, outcome, 0.0)
            widgets.number(
                f"{label} {plain(outcome)}", bound, 0, called=f"The {label.lower()} {quoted(outcome)}"
            )
    if widgets.toggle(
        "Allow for the trial's size",
        bind(draft, "with_confidence"),
        help="An action is out only if the trial shows it with confidence. "
        "Off, this is the published screening, which takes the estimates as exact.",
    ):
        widgets.slider(
            "Significance level (α)",
            bind(draft, "alpha"),
            sorted({*SWEPT_ALPHAS, draft.alpha}),
            "{:g}".format,
            help="The accepted chance, in one decision, that an action is wrongly out.",
        )
    if len(draft.chosen_stages) > 1:
        widgets.slider(
            "Most later policies to list",
            bind(draft, "budget"),
            sorted({*_BUDGETS, draft.budget}),
            "{:,}".format,
            help="For each arm. Past this budget they are sampled, and an action may be undetermined.",
        )
