"""The assumptions in the sidebar, and the settings that hold them."""

from dataclasses import asdict, make_dataclass
from typing import Any

import streamlit as st

from simsets_core.hypertension.assumptions import ASSUMPTIONS, DEFAULT_ASSUMPTIONS, Assumptions
from simsets_core.hypertension.evidence import EVIDENCE
from simsets_core.hypertension.settings import DEFAULTS, Settings
from simsets_core.ui.patient.state import visit
from simsets_core.ui.shell import link, widgets
from simsets_core.ui.shell.controls import Controls, evidence_control, seed_control, simulation_controls
from simsets_core.ui.shell.errors import whole_form
from simsets_core.ui.shell.link import linked
from simsets_core.ui.shell.state import part, replace_part
from simsets_core.ui.shell.typed_numbers import typed_text
from simsets_core.ui.shell.widgets import Bound, bind

_DISLIKE = "dislike_days"
_DISLIKE_QUESTION = "Healthy days the patient would give up to avoid one tablet a day for ten years"
# Each assumption as typed, or None for its default. A patient's dislike is their own; this one is a cohort's.
Assumed: Any = make_dataclass(
    "Assumed",
    [
        (
            name,
            float | None,
            linked(f"cohort_{name}" if name == _DISLIKE else name, None, link.number(it.low, it.high)),
        )
        for name, it in ASSUMPTIONS.items()
    ],
)


def sidebar_settings(simulated: bool = True, cohort: bool = False) -> Settings:
    """Evidence, α, B, K, seed and assumptions. Add the kind with `replace(settings, **kind_controls())`."""
    with whole_form():
        values = setting_controls(simulated, cohort)
    return checked_settings(values)


def setting_controls(simulated: bool = True, cohort: bool = False) -> dict[str, Any]:
    """Draw the controls, and return the argument of `checked_settings`."""
    values = simulation_controls(seed=False) if simulated else {}
    controls = part(Controls)
    with st.sidebar.expander("Model and assumptions", key="assumptions panel", on_change="rerun") as panel:
        # Every widget slows every repaint, so while it is closed only those that need checking are drawn.
        if panel.open:
            evidence_control()
        if simulated and (panel.open or controls.seed != DEFAULTS.seed):
            values["seed"] = seed_control()
        assumptions = _assumption_controls(controls.evidence, cohort, bool(panel.open))
    return values | {"evidence": controls.evidence, "assumptions": assumptions}


def checked_settings(values: dict[str, Any]) -> Settings:
    checked: dict[str, Any] = {"assumptions": Assumptions(**values["assumptions"])}
    return Settings(**values | checked)


def _bound(name: str, cohort: bool) -> Bound:
    return bind(visit() if name == _DISLIKE and not cohort else part(Assumed), name)


def _assumption_controls(evidence: str, cohort: bool, in_view: bool) -> dict[str, float]:
    bounds = {name: _bound(name, cohort) for name in ASSUMPTIONS}
    changed = {name: bound.value for name, bound in bounds.items() if bound.value is not None}
    defaults = asdict(DEFAULT_ASSUMPTIONS) | {"lowest_sbp": EVIDENCE[evidence].lowest_sbp}
    for name, it in ASSUMPTIONS.items():
        if in_view or name in changed:
            widgets.number(
                _DISLIKE_QUESTION if name == _DISLIKE and not cohort else it.label,
                bounds[name],
                it.low,
                it.high,
                optional=True,
                called=it.label,
                placeholder=typed_text(defaults[name]),
                help=it.help,
            )
    if in_view:
        st.button("Reset the assumptions", on_click=_reset, args=(cohort,))
    return changed


def set_assumptions(assumptions: Assumptions) -> None:
    """Those of the patient now in the tab."""
    replace_part(Assumed(dislike_days=part(Assumed).dislike_days))
    for name, default in asdict(DEFAULT_ASSUMPTIONS).items():
        value = getattr(assumptions, name)
        _bound(name, cohort=False).set(None if value == default else value)


def _reset(cohort: bool) -> None:
    for name in ASSUMPTIONS:
        _bound(name, cohort).set(None)


def show_changes(assumptions: Assumptions, evidence: str, cohort: bool = False) -> None:
    """The sign, above a result, that it does not rest on the defaults."""
    if changes := assumptions.changes(EVIDENCE[evidence].lowest_sbp):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"**Changed assumptions.** {'. '.join(changes)}.")
            st.button("Reset", on_click=_reset, args=(cohort,))
