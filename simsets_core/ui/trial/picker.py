"""Whose decision the page shows: one of the trial's patients, or a new one."""

from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from simsets_core.checks import MAX_REWARD, Floats
from simsets_core.multiobjective import wording
from simsets_core.multiobjective.fitting.result import ArmResult, TrialResult, TrialSets
from simsets_core.multiobjective.fitting.verdicts import Verdicts
from simsets_core.multiobjective.trials.arm import Arm
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.errors import AlreadySaid, whole_form
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.widgets import bind, pressed
from simsets_core.ui.trial.state import View

# No identifier is empty.
_NEW = ""


class Decision(NamedTuple):
    """One patient in one arm. `sets` has one row; `about` is what the trial knows of them."""

    result: TrialResult
    arm: ArmResult
    state: Floats
    sets: TrialSets
    about: str
    every: bool

    def of(self, sets: TrialSets) -> Verdicts:
        return sets.every if self.every else sets.some

    @property
    def verdicts(self) -> Verdicts:
        return self.of(self.sets)


def pick_decision(result: TrialResult, view: View) -> Decision:
    ids, arms = result.trial.ids, {wording.arm_title(arm): arm for arm in result.arms}
    opening = ids[_opening_patient(result)]
    bound = bind(view, "patient")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        patient = widgets.select(
            "Patient",
            bound if view.patient == _NEW or view.patient in ids else bound._replace(value=opening),
            [_NEW, *ids],
            lambda name: name or "A new patient",
            width=200,
        )
        chosen = arms[widgets.select("Decision", bind(view, "decision"), list(arms), width=230)]
        every = chosen.arm.stage + 1 < len(result.stages) and widgets.segments(
            "Unbeaten",
            bind(view, "every"),
            {False: "With some later policy", True: "With every one"},
            help="What an action achieves depends on what is done later. “Every” is strict, and can leave nothing.",
        )
    arm = chosen.arm
    if patient == _NEW:
        state = _new_state(arm, view.new_patient)
        beyond = arm.beyond_range(state)
        if beyond:
            st.warning(
                f"Nobody in this arm had such a value of {plain(', '.join(beyond))}, so this is a guess."
            )
        about = ""
    else:
        at = _place(arm, ids, patient, view)
        state, about = arm.states[at], wording.one_patient(arm, at)
    return Decision(result, chosen, state, chosen.fitted.sets_at(state[None]), about, every)


def _opening_patient(result: TrialResult) -> int:
    """Someone who faced every stage and, if there is one, has nothing undetermined."""
    faced = result.stages[-1][0].arm.patients
    certain = np.concatenate(
        [each.arm.patients[each.sets.some.certain.all(axis=1)] for each in result.stages[0]]
    )
    return int(faced[np.isin(faced, certain).argmax()])


def _place(arm: Arm, ids: list[str], patient: str, view: View) -> int:
    """The patient's place within the arm. Nobody else is shown in their stead."""
    own = ids.index(patient)
    at = int(np.searchsorted(arm.patients, own)) % len(arm.patients)
    if arm.patients[at] != own:
        st.info(f"{plain(patient)} did not face this decision.")
        if pressed("Show the next patient who did"):
            view.patient = ids[arm.patients[at]]
            st.rerun()
        raise AlreadySaid
    return at


def _new_state(arm: Arm, typed: dict[str, Any]) -> Floats:
    """A field for each input, which starts at the arm's middle value."""
    inputs = {}
    with st.container(horizontal=True, vertical_alignment="bottom"), whole_form():
        for column, values in arm.inputs.items():
            if column in arm.categories:
                bound = bind(typed, f"{column} as a category")
                inputs[column] = widgets.select(plain(column), bound, arm.categories[column], width=170)
            else:
                bound = bind(typed, column, float(f"{np.sort(values)[len(values) // 2]:.4g}"))
                inputs[column] = widgets.number(
                    plain(column), bound, -MAX_REWARD, MAX_REWARD, called=column, width=170
                )
    return arm.states_of({column: np.array([value], object) for column, value in inputs.items()}, 1)[0]
