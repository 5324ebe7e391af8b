"""One patient of a trial: their set, clouds and weightings, and where they stand among the rest."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from simsets_core.charts import trial as charts
from simsets_core.charts.theme import OUTLINE, Look
from simsets_core.checks import Floats, Progress
from simsets_core.multiobjective import trial_wording as wording
from simsets_core.multiobjective.result import ArmResult, TrialResult, TrialSets
from simsets_core.multiobjective.verdicts import Verdicts
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.drawing import draw, show_key, show_table
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.html import labelled, show_html
from simsets_core.ui.shell.results import long_run
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind
from simsets_core.ui.trial.state import TrialInputs

_SETS = {"some": "With some later policy", "every": "With every later policy"}


class Chosen(NamedTuple):
    result: TrialResult
    arm: ArmResult
    patient: int
    """The place within the arm."""
    every: bool

    @property
    def state(self) -> Floats:
        return self.arm.arm.states[self.patient]

    @property
    def own(self) -> Verdicts:
        verdicts = self.of(self.arm.sets)
        return Verdicts(verdicts.members[[self.patient]], verdicts.certain[[self.patient]])

    def of(self, sets: TrialSets) -> Verdicts:
        return sets.every if self.every else sets.some


def patient_picker(result: TrialResult) -> Chosen:
    titles = list(map(wording.arm_title, result.arms))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        inputs = part(TrialInputs)
        title = widgets.select("Decision", bind(inputs, "decision"), titles, width=230)
        arm = result.arms[titles.index(title)]
        ids = [result.trial.ids[patient] for patient in arm.arm.patients]
        patient = widgets.select("Patient", bind(inputs, "patient"), ids, width=190)
        kind = "some"
        if arm.arm.stage + 1 < len(result.stages):
            kind = widgets.segments(
                "Undominated",
                bind(inputs, "undominated"),
                _SETS,
                help="What an action achieves depends on the next stage's policy. “Every” is strict, "
                "and can leave nothing.",
            )
    return Chosen(result, arm, ids.index(patient), kind == "every")


def show_patient_set(chosen: Chosen) -> None:
    arm, own = chosen.arm.arm, chosen.own
    named = {
        status: "; ".join(arm.actions[at] for at in np.flatnonzero(own.status[0] == status))
        for status in ("in", "undetermined")
    }
    values, mapped = (
        dict(zip(arm.terms, chosen.state, strict=True)),
        chosen.result.trial.mapping.stages[arm.stage].terms,
    )
    terms = [f"{term} {values[term]:.4g}" for term in mapped]
    terms += [term for term in arm.terms[len(mapped) :] if values[term]]
    lines = {
        "This patient": ", ".join([*terms, f"received {arm.actions[arm.received[chosen.patient]]}"]),
        charts.IN_WORDS: named["in"] or ("none for certain" if named["undetermined"] else "none"),
        "Undetermined": named["undetermined"],
    }
    show_html(*(labelled(f"{heading}:", words) for heading, words in lines.items() if words))


def show_clouds(chosen: Chosen) -> None:
    outcomes, actions = chosen.result.trial.outcomes, chosen.arm.arm.actions
    axes = (0, 1)
    if len(outcomes) > 2:
        across, up = _two_of("Outcome", outcomes)
        axes = (outcomes.index(across), outcomes.index(up))
    show_key(zip(charts.action_looks(len(actions)), actions, strict=True))
    points = charts.cloud_points(chosen.arm.fitted, chosen.state, chosen.own, outcomes, axes)
    draw(charts.clouds, points, key="trial clouds", alt="Each action's expected outcomes for this patient")
    st.caption(
        "A number is filled if its action is in the set, or the sample says so."
        + " Each dot is what the action achieves under one of the later policies."
        * (chosen.arm.fitted.fits.count > 1)
    )


def show_verdicts(chosen: Chosen) -> None:
    sets, outcomes = chosen.arm.sets, chosen.result.trial.outcomes
    warned = sets.warned[chosen.patient] & chosen.own.members[0]
    rows = [
        [f"{at + 1}. {action}", verdict + ", but only just" * bool(warned[at])]
        + [_span(low, high) for low, high in sets.bounds[:, chosen.patient, at].T]
        for at, (action, verdict) in enumerate(
            zip(chosen.arm.arm.actions, charts.verdict_words(chosen.own)[0], strict=True)
        )
    ]
    show_table([["Action", "Verdict", *outcomes], *rows])
    st.caption(
        wording.RULES_EXPLAINED[chosen.result.rule]
        + " Only just: another is clearly better in one outcome, and hardly worse in the rest."
        * bool(warned.any())
        + " The ranges are outer bounds over the later policies." * (not chosen.arm.fitted.fits.complete)
    )


def _span(low: float, high: float) -> str:
    return " to ".join(
        dict.fromkeys(f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" for value in (low, high))
    )


def show_weightings(chosen: Chosen) -> None:
    result = chosen.result
    if len(result.trial.outcomes) == 2:
        st.markdown("**The best action at every weighting of the two outcomes**")
        strips = charts.weight_strips(
            result.weighted[result.arms.index(chosen.arm)], chosen.state, result.trial.outcomes
        )
        draw(charts.weight_chart, strips, key="trial weights", alt="The best action at each weighting")


def show_plane(chosen: Chosen) -> None:
    arm, fitted = chosen.arm.arm, chosen.arm.fitted
    if not (terms := arm.tailoring_terms):
        return
    st.subheader("For whom each action is in the set", anchor=False)
    if len(terms) > 2:
        terms = list(dict.fromkeys(_two_of("Term", terms)))

    def compute(progress: Progress) -> tuple[pd.DataFrame, TrialSets]:
        states, cells = charts.plane_states(fitted, terms, chosen.state)
        return cells, fitted.sets_at(states, progress)

    held = [value for term, value in zip(arm.terms, chosen.state, strict=True) if term not in terms]
    cells, sets = long_run("Mapping the sets", (fitted, *terms, *held), compute)
    verdicts, marked = chosen.of(sets), chosen.state[[arm.terms.index(term) for term in terms]]
    shown = {charts.IN_WORDS, charts.OUT_WORDS, *charts.verdict_words(verdicts).ravel()}
    key = [(look, words) for words, look in charts.VERDICT_LOOKS.items() if words in shown]
    show_key([*key, (Look("transparent", OUTLINE, "◯"), "This patient")])
    with st.container(horizontal=True):
        for at, action in enumerate(arm.actions):
            with st.container(width=200):
                st.caption(f"**{at + 1}\\. {plain(action)}**")
                panel = charts.plane_cells(cells, verdicts, at, marked)
                draw(
                    charts.plane,
                    panel,
                    key=f"trial plane {at}",
                    alt="Where this action is in the set",
                    strip=len(terms) == 1,
                )
    if held:
        st.caption("The other terms are held at this patient's values.")


def _two_of(noun: str, names: list[str]) -> list[str]:
    with st.container(horizontal=True):
        return [
            widgets.select(
                f"{noun} {way}", bind(part(TrialInputs).axes, f"{noun} {way}", names[at]), names, width=200
            )
            for at, way in enumerate(("across", "up"))
        ]
