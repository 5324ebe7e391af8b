"""The user's own model in the sidebar, for the Your model and Tuning pages."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from simsets_core.checks import MAX_HORIZON, Ints, Progress
from simsets_core.hypertension.wording import SET_TITLES
from simsets_core.mdp.exact import solve
from simsets_core.mdp.examples import shop_stock, ticket_pricing
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.sets.comparisons import REFERENCE_BATCHES, first_comparison, sbmcc
from simsets_core.sets.kinds import BUDGET, NEAR_OPTIMAL, sets_of_kind
from simsets_core.sets.result import ActionSets
from simsets_core.sets.simulation import DEFAULT_BATCH_SIZE, Run
from simsets_core.tables.models import (
    MODEL_SUFFIXES,
    end_states,
    model_template,
    policy_template,
    read_model,
    read_policy,
)
from simsets_core.ui.shell import link, widgets
from simsets_core.ui.shell.controls import budget_control, control_bar, kind_control, simulation_controls
from simsets_core.ui.shell.errors import MissingInput, whole_form
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.files import Upload, download_table, upload
from simsets_core.ui.shell.link import linked
from simsets_core.ui.shell.results import long_run, remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind

_EXAMPLES = {"Ticket pricing": ticket_pricing, "Shop stock": shop_stock}
# Up to this many outcomes over all epochs, the batches that only the curve needs cost little.
_SMALL_MODEL = 20_000
_MOST_NAMED = 6
_OWN = "My own file"
_SOURCES = (*_EXAMPLES, _OWN)


@dataclass
class ModelInputs:
    source: str = linked("model", _SOURCES[0], link.one_of(_SOURCES))
    file: Upload | None = None
    policy_file: Upload | None = None
    horizon: int | None = linked("horizon", None, link.whole_number(1, MAX_HORIZON))
    discount: float | None = linked("gamma", None, link.number(0, 1))
    budget: float = linked("loss", 1.0, link.number())
    state: str | None = None


class OwnModel(NamedTuple):
    key: Hashable
    """Changes whenever the model or the policy does."""
    title: str
    about: str
    mdp: FiniteMDP
    policy: Ints
    policy_name: str


def model_sidebar() -> tuple[OwnModel, dict[str, Any]]:
    """The model, and α, B, K and the seed as `sets_of_kind` names them."""
    inputs = part(ModelInputs)
    with st.sidebar, whole_form():
        source = widgets.select(
            "Model", bind(inputs, "source"), _SOURCES, help="An example, or a file of your own."
        )
        file = policy_file = None
        if source == _OWN:
            file = upload(
                "Transitions",
                bind(inputs, "file"),
                MODEL_SUFFIXES,
                "A table with the columns state, action, next state, probability, reward and optionally epoch; or an "
                ".npz file. No code is ever run.",
            )
            policy_file = upload(
                "Policy (optional)",
                bind(inputs, "policy_file"),
                MODEL_SUFFIXES,
                "A table of state and action. Without it, the optimal policy.",
            )
        left, right = st.columns(2)
        with left:
            horizon = widgets.number(
                "Horizon",
                bind(inputs, "horizon"),
                1,
                MAX_HORIZON,
                whole=True,
                optional=True,
                placeholder="its own",
                help="The number of decisions, or epochs.",
            )
        with right:
            discount = widgets.number(
                "Discount",
                bind(inputs, "discount"),
                0,
                1,
                optional=True,
                placeholder="its own",
                help="From 0 to 1. It is 1 unless the file says otherwise.",
            )
        controls = simulation_controls()
    controls["batch_size"] = controls["batch_size"] or DEFAULT_BATCH_SIZE
    if source == _OWN and file is None:
        with st.container(horizontal=True):
            download_table("Template of transitions", model_template, "model-template")
            download_table("Template of a policy", policy_template, "policy-template")
        raise MissingInput("Choose a file of transitions in the sidebar. The templates show the form.")

    def load() -> OwnModel:
        if file:
            mdp, about = read_model(file.content, horizon, discount, name=file.name), ""
        else:
            given = {"horizon": horizon, "discount": discount}
            example = _EXAMPLES[source]
            mdp = example(**{name: value for name, value in given.items() if value is not None})
            about = example.__doc__ or ""
        if policy_file:
            policy, policy_name = read_policy(policy_file.content, mdp, name=policy_file.name), "your policy"
        else:
            policy, policy_name = solve(mdp).policy, "the optimal policy"
        return OwnModel(key, file.name if file else source, about, mdp, policy, policy_name)

    key = (source, file and file.id, policy_file and policy_file.id, horizon, discount)
    return remembered("own model", key, load), controls


def state_picker(mdp: FiniteMDP) -> int:
    """Opens on the first state that has a choice."""
    has_choice = (mdp.allowed.sum(axis=-1) > 1).any(axis=0)
    labels = list(map(str, mdp.state_labels))
    bound = bind(part(ModelInputs), "state")
    if bound.value not in labels:
        bound = bound._replace(value=labels[int(has_choice.argmax())])
    return labels.index(widgets.select("State", bound, labels, width=260))


def model_kind_controls() -> dict[str, Any]:
    """The kind of set and the budget, named as in `sets_of_kind`."""
    with control_bar():
        kind, budget = kind_control(), 1.0
        if kind == BUDGET:
            budget = budget_control(bind(part(ModelInputs), "budget"), "units of reward")
    return {"kind": kind, "budget": budget}


def model_sets(own: OwnModel, settings: dict[str, Any]) -> tuple[ActionSets, Run | None]:
    """A change of α or of the state runs no new simulation."""
    mdp, alpha = own.mdp, settings["alpha"]

    def compute(progress: Progress) -> tuple[float, ActionSets, Run | None]:
        small = mdp.outcomes.row.size * (mdp.horizon if mdp.stationary else 1) <= _SMALL_MODEL
        return alpha, *sets_of_kind(
            mdp, own.policy, **settings, curve_batches=REFERENCE_BATCHES * small, progress=progress
        )

    key = (own.key, *(value for name, value in settings.items() if name != "alpha"))
    first_alpha, sets, run = long_run("Simulating", key, compute)
    if run and alpha != first_alpha:
        sets = remembered("model sets", (key, alpha), lambda: sbmcc(run, alpha))
    return sets, run


def _named(labels: list[object]) -> str:
    more = len(labels) - _MOST_NAMED
    return "; ".join(map(plain, labels[:_MOST_NAMED])) + (f"; and {more:,} more" if more > 0 else "")


def describe_model(own: OwnModel) -> str:
    mdp = own.mdp
    words = (
        f"{own.about} {mdp.n_states:,} states, {mdp.n_actions:,} actions, {mdp.horizon:,} epochs, "
        f"discount {mdp.discount:g}."
    )
    # A misspelt next state becomes an end state, so they are always named.
    ends: list[object] = [mdp.state_labels[state] for state in end_states(mdp)]
    return words + (f" End states, which earn nothing: {_named(ends)}." if ends else "")


def describe_state(own: OwnModel, sets: ActionSets, state: int, kind: dict[str, Any]) -> str:
    epoch, labels = first_comparison(own.mdp, state) or 0, own.mdp.action_labels
    control = sets.control[epoch, state]
    others: list[object] = [
        labels[a] for a in np.flatnonzero(sets.members[epoch, state]).tolist() if a != control
    ]
    chooser = "the best action found is" if kind["kind"] == NEAR_OPTIMAL else f"{own.policy_name} chooses"
    title = SET_TITLES[kind["kind"]]
    promise = f"Differences under about {np.nanmax(sets.half_width[epoch, state]):.2g} cannot be told apart."
    if kind["kind"] == BUDGET:
        promise = f"Any plan inside these sets loses at most {kind['budget']:g} against {own.policy_name}."
    return (
        f"In epoch {epoch + 1}, {chooser} {plain(labels[control])}. "
        f"**{title}:** {_named(others) or 'no other action'}. {promise}"
    )
