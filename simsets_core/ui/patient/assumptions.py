"""The assumptions in the sidebar."""

from dataclasses import asdict
from typing import Any

import streamlit as st

from simsets_core.checks import InputError
from simsets_core.hypertension.assumptions import ASSUMPTIONS, DEFAULT_ASSUMPTIONS, Assumptions
from simsets_core.hypertension.evidence import EVIDENCE
from simsets_core.ui.shell import link

_STEPS = {"drug_effect": 0.1, "baseline_risk": 0.1, "discount": 0.01}
_DISLIKE_QUESTION = "Healthy days the patient would give up to avoid one tablet a day for ten years"


def assumption_controls(evidence: str) -> Assumptions:
    panel = st.sidebar.expander("Assumptions", key="assumptions panel", on_change="rerun")
    changed = [
        link.linked_value(name, value, link.number()) != value
        for name, value in asdict(DEFAULT_ASSUMPTIONS).items()
    ]
    # Every widget slows every repaint, so these are left out while closed, unless a change needs them.
    if not any(changed) and not panel.open:
        return DEFAULT_ASSUMPTIONS
    with panel:
        values: dict[str, Any] = {
            name: st.number_input(
                _DISLIKE_QUESTION if name == "dislike_days" else assumption.label,
                value=getattr(DEFAULT_ASSUMPTIONS, name),
                step=_STEPS.get(name, 1.0),
                format="%g",
                placeholder=f"{EVIDENCE[evidence].lowest_sbp:g}" if name == "lowest_sbp" else None,
                key=name,
                help=assumption.help,
                persist_state="session",
            )
            for name, assumption in ASSUMPTIONS.items()
        }
        st.button("Reset to the defaults", on_click=set_assumptions, args=(DEFAULT_ASSUMPTIONS,))
    try:
        # Stepping up and down again leaves rounding, which would count as a change.
        return Assumptions(**{name: value and round(value, 12) for name, value in values.items()})
    except ValueError as error:
        name, _, problem = str(error).partition(" ")
        raise InputError(
            f"{ASSUMPTIONS[name].label} {problem}" if name in ASSUMPTIONS else str(error)
        ) from None


def set_assumptions(assumptions: Assumptions) -> None:
    st.session_state.update(asdict(assumptions))


def show_changes(assumptions: Assumptions, evidence: str) -> None:
    """The sign, above a result, that it does not rest on the defaults."""
    if changes := assumptions.changes(EVIDENCE[evidence].lowest_sbp):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"**Changed assumptions.** {'. '.join(changes)}.")
            st.button("Reset", on_click=set_assumptions, args=(DEFAULT_ASSUMPTIONS,))
