"""One patient's decision: their set, clouds and weightings, and where they stand among the rest."""

import numpy as np
import streamlit as st

from simsets_core.charts.theme import OUTLINE, Look
from simsets_core.charts.trial import outcomes as charts
from simsets_core.charts.trial import plane
from simsets_core.charts.trial.looks import IN_WORDS, OUT_WORDS, VERDICT_LOOKS, action_looks, verdict_words
from simsets_core.multiobjective import wording
from simsets_core.multiobjective.fitting.verdicts import IN, UNDETERMINED
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.drawing import draw, show_key, show_table
from simsets_core.ui.shell.html import key_html, labelled, show_html, tag
from simsets_core.ui.shell.results import long_run
from simsets_core.ui.shell.widgets import bind
from simsets_core.ui.trial.picker import Decision
from simsets_core.ui.trial.state import View


def show_answer(decision: Decision) -> None:
    actions, status = decision.arm.arm.actions, decision.verdicts.status[0]
    kept, open_ = (
        "; ".join(actions[at] for at in np.flatnonzero(status == each)) for each in (IN, UNDETERMINED)
    )
    show_html(
        tag("h2", f"{IN_WORDS}: {kept or ('none for certain' if open_ else 'none')}"),
        labelled("Undetermined:", open_) if open_ else "",
        tag("small", f"{decision.about} {wording.confidence(decision.result.alpha)}"),
    )


def show_clouds(decision: Decision, view: View) -> None:
    outcomes, actions = decision.result.trial.outcomes, decision.arm.arm.actions
    shown = _two_of("Outcome", outcomes, view) if len(outcomes) > 2 else outcomes
    show_html(
        key_html(
            [
                *zip(action_looks(len(actions)), actions, strict=True),
                (Look("transparent", OUTLINE, "◯"), "Out"),
            ]
        )
    )
    points = charts.cloud_points(
        decision.arm.fitted,
        decision.state,
        decision.verdicts,
        decision.sets.allowances[0],
        {outcomes.index(name): name for name in shown},
    )
    alt = "Each action's expected outcomes for this patient"
    draw(charts.clouds, points, key="trial clouds", alt=alt, one_outcome=len(set(shown)) == 1)


def show_verdicts(decision: Decision) -> None:
    sets, verdicts = decision.sets, decision.verdicts
    rows = [["Action", *decision.result.trial.outcomes]]
    for at, action in enumerate(decision.arm.arm.actions):
        verdict = str(verdicts.status[0, at])
        if sets.warned[0, at] and verdicts.members[0, at]:
            verdict += ", but only just"
        expected = map(wording.expected, *sets.bounds[:, 0, at], sets.allowances[0, at])
        rows.append([f"{at + 1}.\u00a0{action}: {verdict}", *expected])
    show_table(rows)


def show_weightings(decision: Decision) -> None:
    result = decision.result
    if len(result.trial.outcomes) == 2:
        title = "The best estimate at every weighting of the two outcomes"
        st.markdown(f"**{title}**")
        fit = result.weighted[result.arms.index(decision.arm)]
        strips = charts.weight_strips(fit, decision.state, result.trial.outcomes)
        draw(charts.weight_chart, strips, key="trial weights", alt=title)


def show_plane(decision: Decision, view: View) -> None:
    arm, fitted = decision.arm.arm, decision.arm.fitted
    if not (terms := arm.tailoring_terms):
        return
    st.subheader("For whom each action is in the set", anchor=False)
    numeric = [term for term in terms if term in arm.inputs]
    # Two 0/1 terms of one column cannot both be 1, so categories are held while there are numbers to vary.
    terms = numeric or terms[:1]
    if len(terms) > 2:
        terms = list(dict.fromkeys(_two_of("Term", terms, view)))
    states, cells = plane.plane_states(fitted, terms, decision.state)
    sets = long_run(
        "Mapping the sets", (fitted, states.tobytes()), lambda progress: fitted.sets_at(states, progress)
    )
    verdicts, marked = decision.of(sets), decision.state[[arm.terms.index(term) for term in terms]]
    shown = {IN_WORDS, OUT_WORDS, *verdict_words(verdicts).ravel()}
    key = [(look, words) for words, look in VERDICT_LOOKS.items() if words in shown]
    show_key([*key, (Look("transparent", OUTLINE, "◯"), "This patient")])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for at, action in enumerate(arm.actions):
            with st.container(width=200):
                show_html(tag("b", f"{at + 1}. {action}"))
                panel = plane.plane_cells(cells, verdicts, at, marked)
                alt = "Where this action is in the set"
                draw(plane.plane, panel, key=f"trial plane {at}", alt=alt, strip=len(terms) == 1)
    if len(terms) < len(arm.terms):
        st.caption("The other terms are held at this patient's values.")


def _two_of(noun: str, names: list[str], view: View) -> list[str]:
    with st.container(horizontal=True):
        return [
            widgets.select(f"{noun} {way}", bind(view.axes, f"{noun} {way}", names[at]), names, width=200)
            for at, way in enumerate(("across", "up"))
        ]
