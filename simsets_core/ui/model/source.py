"""The user's own model in the sidebar, for the Your model and Tuning pages."""

import math
from collections.abc import Hashable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.policies import Control
from simsets_core.sets.result import NEAR_OPTIMAL, PLAUSIBLE, SIMILAR
from simsets_core.sets.simulation import DEFAULT_BATCH_SIZE
from simsets_core.tables.models.discounts import DoubtfulDiscount, discount_from
from simsets_core.tables.models.policies import open_policies
from simsets_core.tables.models.problem import SETTINGS_OF, Problem, SetSettings
from simsets_core.tables.models.views import Model, choices, outline_of
from simsets_core.tables.models.wording import scope
from simsets_core.ui.model.examples import EXAMPLES, Offer
from simsets_core.ui.model.files import model_upload, other_uploads, read_files
from simsets_core.ui.model.state import OWN, SOURCES, ModelInputs, switch_source
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.controls import Controls, simulation_controls
from simsets_core.ui.shell.errors import AlreadySaid, MissingInput, naming, refuse_field, whole_form
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.typed_numbers import read_typed
from simsets_core.ui.shell.widgets import Bound, bind

# For a file that tells none. The page shows those in use.
_HORIZON, _WILLINGNESS = 10, 50_000
_NO_HORIZON = ("none", "inf", "infinite", "infinity", "∞", "no", "no horizon")


class OwnModel(NamedTuple):
    key: Hashable
    """Changes whenever the model or the policy does."""
    title: str
    about: str
    notes: list[str]
    """On how the files were read."""
    problem: Problem
    kind: str
    margin: float

    @property
    def mdp(self) -> FiniteMDP:
        """With one reward, and nothing uncertain."""
        return self.problem.mean

    @property
    def policy(self) -> Control:
        return self.problem.control

    @property
    def unit(self) -> str:
        return _unit(self.problem)

    @property
    def policy_name(self) -> str:
        return self.problem.control_name


def model_title() -> str:
    inputs = part(ModelInputs)
    if inputs.source != OWN:
        return inputs.source
    return inputs.file.name if inputs.file else "Your model"


def model_sidebar(*, any_kind: bool = False) -> tuple[OwnModel, dict[str, Any]]:
    """The model, and α, B, K and the seed as `sets_of_kind` names them.

    any_kind: show the controls of the kind of set that the user chose, and not those of similar sets.
    Questions about the files are asked in the main area, and the page ends there until they are answered.
    """
    inputs = part(ModelInputs)
    with st.sidebar:
        source = Bound(inputs.source, switch_source, "source")
        widgets.select("Model", source, SOURCES, help="An example, or a file of your own.")
        if inputs.source == OWN and not model_upload(inputs):
            raise MissingInput(
                "Choose a model file in the sidebar. The templates show the forms that it can take."
            )
        if inputs.file:
            other_uploads(inputs, inputs.file)
    with whole_form():
        try:
            own = _own_model(inputs, any_kind)
        except InputError as error:
            refuse_field(error)
            shown = SETTINGS_OF[SIMILAR]
        else:
            shown = own.problem.settings_of(own.kind)
        controls = simulation_controls(DEFAULT_BATCH_SIZE, shown)
    return own, controls | {"batch_size": controls["batch_size"] or DEFAULT_BATCH_SIZE}


def kind_bound(problem: Problem) -> Bound:
    if problem.kinds[0] == PLAUSIBLE:
        return bind(part(ModelInputs), "uncertain_kind")
    return bind(part(Controls), "kind")


def _own_model(inputs: ModelInputs, any_kind: bool) -> OwnModel:
    key: Hashable
    if inputs.file:
        key, file = read_files(inputs, inputs.file)
        with naming(f"The model, {inputs.file.name}"):
            horizon = _HORIZON if file.horizon is None else file.horizon
            offer = Offer("", file.model, horizon, file.discount, _WILLINGNESS if file.has_costs else None)
        notes = file.notes
    else:
        key, offer, notes = inputs.source, EXAMPLES[inputs.source], []
    terms, willingness = _terms(inputs, offer)
    key = (key, *terms.items())
    with naming(f"The model, {inputs.file.name}") if inputs.file else nullcontext():
        model = remembered("own model", key, lambda: offer.build(**terms))
    named: dict[str, Control] = {}
    if policies := inputs.policy_file:
        key = (key, policies.id)
        with naming(f"The policy, {policies.name}"):
            named, about = remembered(
                "policies",
                key,
                lambda: open_policies(policies.content, model, name=policies.name, encoding=inputs.encoding),
            )
        notes = [*notes, *(f"Policy: {note}" for note in about)]
    key = (key, willingness)
    problem = remembered("problem", key, lambda: Problem(model, willingness, named))
    chosen = kind_bound(problem).value
    kind = SIMILAR if not any_kind else chosen if chosen in problem.kinds else problem.kinds[0]
    if not any_kind and problem.counts is not None:
        raise MissingInput(
            "A model from counts or a log has plausible sets only, which have no B or K to tune."
        )
    if not any_kind and PLAUSIBLE in problem.kinds:
        st.caption(scope(problem, SetSettings(SIMILAR)))
    with st.sidebar:
        if kind != NEAR_OPTIMAL and len(problem.policy_names) > 1:
            against = widgets.select(
                "Compare with",
                bind(inputs, "against"),
                problem.policy_names,
                help="Each action is compared with this policy's choice, and the policy is followed afterwards.",
            )
            key = (key, against)
            problem = remembered("problem against", key, partial(replace, problem, against=against))
        margin = _margin(inputs, problem) if "margin" in SETTINGS_OF[kind] else 0
    return OwnModel(key, model_title(), offer.about, notes, problem, kind, margin)


def _terms(inputs: ModelInputs, offer: Offer) -> tuple[dict[str, float], float | None]:
    """The horizon and discounts, as `Offer.build` names them; and the willingness to pay."""
    with st.sidebar:
        left, right = st.columns(2)
        with left:
            widgets.text(
                "Horizon",
                bind(inputs, "horizon"),
                placeholder="none" if offer.horizon == math.inf else f"{offer.horizon:g}",
                help="The number of decisions, or epochs. Type none for no horizon.",
            )
        with right:
            widgets.text(
                "Discount",
                bind(inputs, "discount"),
                placeholder=f"{offer.discount:.4g}",
                help="A factor such as 0.97, or a rate such as 3%.",
            )
        if offer.willingness is not None:
            left, right = st.columns(2)
            with left:
                widgets.number(
                    "Pay per QALY",
                    bind(inputs, "willingness"),
                    0,
                    1e15,
                    optional=True,
                    placeholder=f"{offer.willingness:g}",
                    help="The willingness to pay. The reward is this times the QALYs, less the cost.",
                )
            with right:
                widgets.text(
                    "Cost discount",
                    bind(inputs, "cost_discount"),
                    placeholder="the same",
                    help="If costs have another discount than QALYs.",
                )
    terms = {
        "horizon": _horizon(inputs.horizon) if inputs.horizon.strip() else offer.horizon,
        "discount": _discount(inputs, "discount") if inputs.discount.strip() else offer.discount,
    }
    if offer.willingness is None:
        return terms, None
    if inputs.cost_discount.strip():
        terms["cost_discount"] = _discount(inputs, "cost_discount")
    willingness = offer.willingness if inputs.willingness is None else inputs.willingness
    return terms, willingness


def _horizon(text: str) -> float:
    if text.strip().lower() in _NO_HORIZON:
        return math.inf
    try:
        return checks.whole_number("", read_typed(text), 1, checks.MAX_HORIZON)
    except InputError:
        raise InputError(
            f"Horizon must be a whole number from 1 to {checks.MAX_HORIZON:,}, or “none”, not “{text}”."
        ) from None


def _discount(inputs: ModelInputs, name: str) -> float:
    text = getattr(inputs, name)
    try:
        return discount_from(text, meant=text in inputs.meant_discounts)
    except DoubtfulDiscount as doubt:
        st.warning(plain(doubt))
        with st.container(horizontal=True):
            if widgets.pressed(f"Yes, {doubt.rate}", "a rate", type="primary"):
                setattr(inputs, name, doubt.rate)
                st.rerun()
            if widgets.pressed(plain(f"No, a factor of {text}"), "a factor"):
                inputs.meant_discounts += (text,)
                st.rerun()
        raise AlreadySaid from None


def _unit(problem: Problem) -> str:
    return "money" if problem.has_costs else "units of reward"


def _margin(inputs: ModelInputs, problem: Problem) -> float:
    margin: float | None = widgets.number(
        "Margin",
        bind(inputs, "margin"),
        0,
        1e15,
        optional=True,
        placeholder="0",
        help=f"Differences up to this, in {_unit(problem)}, do not matter.",
    )
    return margin or 0.0


def state_picker(model: Model) -> int:
    """Opens on the first state that has a choice."""
    labels = list(map(str, outline_of(model).state_labels))
    bound = bind(part(ModelInputs), "state")
    if bound.value not in labels:
        bound = bound._replace(value=labels[int(choices(model).any(axis=0).argmax())])
    width = min(max(220, 60 + 8 * max(map(len, labels))), 600)
    return labels.index(widgets.select("State", bound, labels, width=width))
