"""The form that maps a trial's columns to outcomes, stages and terms."""

from typing import Any

import streamlit as st

from simsets_core.checks import InputError
from simsets_core.multiobjective import trial_wording as wording
from simsets_core.multiobjective.mapping import TRIAL_RULES, Outcome, Stage, TrialMapping, read_mapping
from simsets_core.tables import Table
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.errors import MissingInput, whole_form
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind
from simsets_core.ui.trial.state import TrialInputs

MOST_STAGES = 2


class _Form:
    """Widgets that offer a table's headings. They start afresh for each file and mapping."""

    def __init__(self, table: Table, scope: str) -> None:
        inputs = part(TrialInputs)
        if inputs.answered_for != scope:
            inputs.answered_for, inputs.form = scope, {}
        self.table, self.answers, self.headings = table, inputs.form, list(dict.fromkeys(table.headings))

    def one(self, label: str, start: str | None, unset: str, help: str | None = None) -> str | None:
        bound = bind(self.answers, label, start and self.table[start].heading)
        heading: str | None = widgets.select(
            label,
            bound,
            [None, *self.headings],
            lambda heading: f"({unset})" if heading is None else heading,
            help=help,
        )
        return heading

    def many(self, label: str, start: list[str] | tuple[str, ...], help: str | None = None) -> list[str]:
        bound = bind(self.answers, label, tuple(dict.fromkeys(self.table[name].heading for name in start)))
        return list(widgets.several(label, bound, self.headings, placeholder="none", help=help))


def mapping_form(table: Table, start: TrialMapping | None, scope: str) -> TrialMapping:
    """The mapping on the page, beginning from `start`. Its rule and thresholds are in the sidebar."""
    if start and len(start.stages) > MOST_STAGES:
        raise InputError(
            f"This mapping has {len(start.stages)} stages, and the dashboard takes {MOST_STAGES}. Use `simsets trial`."
        )
    form = _Form(table, scope)
    earlier = {table[outcome.column].heading: outcome for outcome in (start.outcomes if start else ())}
    with st.expander("Columns", expanded=start is None):
        *sides, last = st.columns(3)
        chosen = []
        for side, better in zip(sides, ("higher", "lower"), strict=True):
            with side:
                columns = [column for column, outcome in earlier.items() if outcome.better == better]
                chosen += [
                    (column, better) for column in form.many(f"Outcomes where {better} is better", columns)
                ]
        with last:
            identifier = form.one("Patient identifier", start.id if start else None, "the row number")
        stages = [
            _stage(form, at, start.stages[at] if start and at < len(start.stages) else None)
            for at in range(MOST_STAGES)
        ]
        earlier_actions = start.earlier_actions if start else True
        if stages[-1]:
            earlier_actions = widgets.checkbox(
                "The stage 1 action is a term at stage 2",
                bind(form.answers, "earlier actions", earlier_actions),
                help="Clear it only if the stage 2 terms capture all that the first action did.",
            )
    if len(chosen) < 2 or stages[0] is None:
        raise MissingInput("Under Columns, choose two or more outcomes and the first stage's action.")
    order = list(earlier)
    chosen.sort(key=lambda pair: order.index(pair[0]) if pair[0] in order else len(order))
    content = {
        "id": identifier,
        "earlier_actions": earlier_actions,
        "outcomes": [{"column": column, "better": better} for column, better in chosen],
        "stages": list(filter(None, stages)),
    }
    return _with_screening(form, read_mapping(content), start.rule if start else TRIAL_RULES[0], earlier)


def _stage(form: _Form, at: int, start: Stage | None) -> dict[str, Any] | None:
    name, (first, second, third, fourth) = f"Stage {at + 1}", st.columns(4)
    with first:
        action = form.one(
            f"{name} action",
            start.action if start else None,
            "no such stage" if at else "choose",
            "The treatment given." + " Empty for a patient who stopped before this stage." * bool(at),
        )
    if action is None:
        return None
    with second:
        arm = form.one(
            f"{name} arm",
            start.arm if start else None,
            "one arm",
            "Splits the patients into groups with their own actions and model.",
        )
    with third:
        tailoring = form.many(
            f"{name} tailoring terms",
            start.tailoring_terms if start else (),
            "Numbers known before the action, which may change which action is best.",
        )
    with fourth:
        state = form.many(
            f"{name} other terms",
            start.state_terms if start else (),
            "Numbers known before the action, which predict the outcomes alike under every action.",
        )
    same_column = start and form.table[start.action].heading == action
    offered = start.actions if start and same_column else None
    return {
        "action": action,
        "arm": arm,
        "state_terms": state,
        "tailoring_terms": tailoring,
        "actions": offered,
    }


def _with_screening(
    form: _Form, mapping: TrialMapping, rule: str, earlier: dict[str, Outcome]
) -> TrialMapping:
    with st.sidebar, whole_form():
        rule = widgets.radio(
            "Screening",
            bind(form.answers, "rule", rule),
            TRIAL_RULES,
            wording.RULE_TITLES.__getitem__,
            help="\n\n".join(
                f"**{wording.RULE_TITLES[name]}.** {words}" for name, words in wording.RULES_EXPLAINED.items()
            ),
        )
        outcomes = []
        for outcome in mapping.outcomes:
            threshold = earlier.get(outcome.column, outcome).threshold
            bound = bind(form.answers, f"threshold {outcome.column}", threshold)
            if rule == "strong":
                label = f"Smallest difference that matters in {plain(outcome.column)}"
                widgets.number(label, bound, 0, called=f"The smallest difference in {outcome.column}")
            outcomes.append(outcome.model_dump() | {"threshold": bound.value})
    return read_mapping(mapping.model_dump() | {"rule": rule, "outcomes": outcomes})
