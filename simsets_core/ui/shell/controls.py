"""The settings in the sidebar. They are kept in the page's address, so a link restores them."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from simsets_core.checks import InputError
from simsets_core.hypertension.evidence import EVIDENCE, Evidence
from simsets_core.hypertension.settings import DEFAULTS, MAX_SEED, Settings
from simsets_core.sets.kinds import BUDGET, KINDS, NEAR_OPTIMAL, SIMILAR
from simsets_core.sets.tuning import SWEPT_ALPHAS
from simsets_core.ui.patient.assumptions import assumption_controls, set_assumptions
from simsets_core.ui.shell import link

BATCHES = (10, 20, 30, 50, 100, 150, 200, 300, 400, 500, 700, 1000, 1500, 2000)
BATCH_SIZES = (*(step * 10**power for power in range(2, 7) for step in (1, 2, 5)), 10**7)
PAPER_SIZE = 0
KIND_TITLES = {SIMILAR: "Similar", NEAR_OPTIMAL: "Near-optimal", BUDGET: "Within a budget"}
# Session keys, which are also the names in a link, and the fields of Settings that they hold.
_FIELDS = {
    "evidence": "evidence",
    "kind": "kind",
    "budget": "budget_days",
    "alpha": "alpha",
    "B": "batches",
    "K": "batch_size",
    "seed": "seed",
}
_STOPS: dict[str, Sequence[float]] = {"alpha": SWEPT_ALPHAS, "B": BATCHES, "K": BATCH_SIZES}
_EVIDENCE_LINK = ("evidence", DEFAULTS.evidence, link.one_of(EVIDENCE))


def simulation_controls() -> dict[str, Any]:
    """α, B, K and the seed, named as in Settings. K is None at its default, which depends on the model."""
    with st.sidebar:
        alpha = _slider(
            "Significance level (α)",
            "alpha",
            DEFAULTS.alpha,
            "{:g}".format,
            "The accepted chance, in each year, that some interval misses the truth. A smaller α gives wider sets.",
        )
        batches = _slider(
            "Batches (B)",
            "B",
            DEFAULTS.batches,
            str,
            "How many times the simulation is repeated. More give narrower sets.",
        )
        batch_size = _slider(
            "Draws in a batch (K)",
            "K",
            PAPER_SIZE,
            lambda size: "default" if size == PAPER_SIZE else f"{size:,}",
            "Simulated outcomes of each choice in one batch. More give narrower sets, and take no longer. "
            "By default it is the paper's size for a patient (about 1,300 to 15,000, by age), "
            "and 10,000 for your own model.",
        )
        seed = st.number_input(
            "Seed",
            0,
            MAX_SEED,
            help="The same seed gives the same result; another shows what is chance.",
            **link.in_link("seed", DEFAULTS.seed, link.whole_number(0, MAX_SEED)),
        )
    return {"alpha": alpha, "batches": batches, "batch_size": batch_size or None, "seed": seed}


def _slider(label: str, key: str, default: float, shown: Callable[[Any], str], help: str) -> Any:
    stops = _STOPS[key]
    read = (
        link.number(stops[0], stops[-1])
        if key == "alpha"
        else link.whole_number(int(stops[0]), int(stops[-1]))
    )
    kept = link.in_link(key, default, read)
    # A case file, the tuning page or a link may bring a value between the stops. It stays on offer.
    extra = st.session_state.setdefault("between stops", {})
    if (value := st.session_state.get(key, default)) not in (*stops, default):
        extra[key] = value
    options = sorted({*stops, default, extra.get(key, default)}, key=lambda stop: stop or 10_000.5)
    return st.select_slider(label, options, default, shown, help=help, **kept)


def chosen_evidence() -> Evidence:
    """For controls that stand above the evidence's own."""
    return EVIDENCE[link.linked_value(*_EVIDENCE_LINK)]


def evidence_control() -> str:
    return st.sidebar.radio(
        "Evidence",
        EVIDENCE,
        horizontal=True,
        help="2025 is today's practice: the 2025 AHA/ACC guideline, PREVENT risk and recent trials. 2017 is the "
        "paper's: the 2017 ACC/AHA guideline and the Pooled Cohort Equations.",
        **link.in_link(*_EVIDENCE_LINK),
    )


def control_bar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center")


def kind_controls(bar: DeltaGenerator | None = None) -> dict[str, Any]:
    """The kind of set and the budget, named as in Settings, drawn in `bar` or a new one."""
    kind, budget = _kind_and_budget(bar or control_bar(), "budget", "healthy days", DEFAULTS.budget_days)
    return {"kind": kind, "budget_days": budget}


def model_kind_controls() -> dict[str, Any]:
    """The same for a user's own model, named as in `sets_of_kind`."""
    kind, budget = _kind_and_budget(control_bar(), "loss", "units of reward", 1.0)
    return {"kind": kind, "budget": budget}


def _kind_and_budget(bar: DeltaGenerator, key: str, unit: str, default: float) -> tuple[str, float]:
    with bar:
        kind = st.segmented_control(
            "Kind of set",
            KINDS,
            default=SIMILAR,
            required=True,
            format_func=KIND_TITLES.__getitem__,
            label_visibility="collapsed",
            **link.in_link("kind", SIMILAR, link.one_of(KINDS)),
        )
        if kind != BUDGET:
            return kind, default
        budget = st.number_input(
            f"Budget, in {unit}",
            value=default,
            step=1.0,
            format="%g",
            label_visibility="collapsed",
            width=130,
            **link.in_link(key, default, link.number()),
        )
        st.markdown(unit, width="content")
    return kind, budget


def sidebar_settings(simulated: bool = True) -> Settings:
    """Evidence, α, B, K, seed and assumptions. Add the kind with `replace(settings, **kind_controls())`."""
    evidence = evidence_control()
    controls = simulation_controls() if simulated else {}
    return Settings(evidence=evidence, **controls, assumptions=assumption_controls(evidence))


def set_controls(**values: Any) -> None:
    """Move controls, named as in Settings. Call it from a callback, before they are drawn."""
    for key, field in _FIELDS.items():
        if field in values:
            st.session_state[key] = PAPER_SIZE if values[field] is None else values[field]
    if "assumptions" in values:
        set_assumptions(values["assumptions"])


def check_offered(settings: Settings) -> None:
    for key, stops in _STOPS.items():
        value = getattr(settings, _FIELDS[key])
        if value is not None and not stops[0] <= value <= stops[-1]:
            raise InputError(
                f"This case has {key} = {value:,}, and the dashboard offers {stops[0]:,} to {stops[-1]:,}. "
                "Open it with: simsets sets --case FILE"
            )
    if settings.quantile != DEFAULTS.quantile:
        raise InputError("This case uses the published quantile. Open it with: simsets sets --case FILE")
