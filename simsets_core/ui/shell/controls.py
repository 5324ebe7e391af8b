"""The settings that the pages share. They are kept in the page's address, so a link restores them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from simsets_core.checks import InputError
from simsets_core.hypertension.evidence import EVIDENCE
from simsets_core.hypertension.settings import DEFAULTS, MAX_BUDGET_DAYS, MAX_SEED, Settings
from simsets_core.sets.kinds import BUDGET, KINDS, NEAR_OPTIMAL, SIMILAR
from simsets_core.sets.result import PLAUSIBLE
from simsets_core.sets.tuning import SWEPT_ALPHAS
from simsets_core.ui.shell import link, widgets
from simsets_core.ui.shell.errors import whole_form
from simsets_core.ui.shell.link import linked
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import Bound, Shown, bind

BATCHES = (10, 20, 30, 50, 100, 150, 200, 300, 400, 500, 700, 1000, 1500, 2000)
BATCH_SIZES = (*(step * 10**power for power in range(2, 7) for step in (1, 2, 5)), 10**7)
KIND_TITLES = {SIMILAR: "Similar", NEAR_OPTIMAL: "Near-optimal", BUDGET: "Within a budget"}
_STOPS: dict[str, Sequence[float]] = {"alpha": SWEPT_ALPHAS, "batches": BATCHES, "batch_size": BATCH_SIZES}
_SYMBOLS = {"alpha": "α", "batches": "B", "batch_size": "K"}


@dataclass
class Controls:
    """Named as in Settings, but as typed: a value may be one that Settings refuses."""

    evidence: str = linked("evidence", DEFAULTS.evidence, link.one_of(EVIDENCE))
    kind: str = linked("kind", SIMILAR, link.one_of([*KINDS, PLAUSIBLE]))
    budget_days: float = linked("budget", DEFAULTS.budget_days, link.number(0, MAX_BUDGET_DAYS))
    alpha: float = linked("alpha", DEFAULTS.alpha, link.number(SWEPT_ALPHAS[0], SWEPT_ALPHAS[-1]))
    batches: int = linked("B", DEFAULTS.batches, link.whole_number(BATCHES[0], BATCHES[-1]))
    batch_size: int | None = linked("K", None, link.whole_number(BATCH_SIZES[0], BATCH_SIZES[-1]))
    seed: int = linked("seed", DEFAULTS.seed, link.whole_number(0, MAX_SEED))
    between_stops: dict[str, float] = field(default_factory=dict)
    """A case, the Tuning page or a link may bring a value between a slider's stops. It stays on offer."""


def set_controls(**values: Any) -> None:
    """Move controls, named as in Settings. Outside a callback, follow it with `st.rerun()`."""
    controls = part(Controls)
    for each in fields(Controls):
        if each.name in values:
            setattr(controls, each.name, values[each.name])


def simulation_controls(seed: bool = True) -> dict[str, Any]:
    """α, B, K and the seed, named as in Settings. K is None at its default, which depends on the model."""
    with st.sidebar.container(key="simulation"):
        values = {
            "alpha": _slider(
                "Significance level (α)",
                "alpha",
                "{:g}".format,
                "The accepted chance, in each year, that some interval misses the truth. A smaller α gives wider sets.",
            ),
            "batches": _slider(
                "Batches (B)",
                "batches",
                str,
                "How many times the simulation is repeated. More give narrower sets.",
            ),
            "batch_size": _slider(
                "Draws in a batch (K)",
                "batch_size",
                lambda size: "default" if size is None else f"{size:,}",
                "Simulated outcomes of each choice in one batch. More give narrower sets, and take no longer. "
                "By default it is the paper's size for a patient (about 1,300 to 15,000, by age), "
                "and 10,000 for your own model.",
            ),
        }
        return values | {"seed": seed_control()} if seed else values


def seed_control() -> int:
    seed: int = widgets.number(
        "Seed",
        bind(part(Controls), "seed"),
        0,
        MAX_SEED,
        whole=True,
        help="The same seed gives the same result; another shows what is chance.",
    )
    return seed


def _slider(label: str, name: str, shown: Shown, help: str) -> Any:
    controls, default = part(Controls), getattr(DEFAULTS, name)
    bound = bind(controls, name)
    if bound.value not in (*_STOPS[name], default):
        controls.between_stops[name] = bound.value
    stops = {*_STOPS[name], default, controls.between_stops.get(name, default)}
    return widgets.slider(label, bound, sorted(stops, key=lambda stop: stop or 10_000.5), shown, help=help)


def evidence_control() -> None:
    widgets.radio(
        "Evidence",
        bind(part(Controls), "evidence"),
        list(EVIDENCE),
        horizontal=True,
        help="2025 is today's practice: the 2025 AHA/ACC guideline, PREVENT risk and recent trials. 2017 is the "
        "paper's: the 2017 ACC/AHA guideline and the Pooled Cohort Equations.",
    )


def control_bar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center")


def kind_controls(bar: DeltaGenerator | None = None) -> dict[str, Any]:
    """The kind of set and the budget, named as in Settings, drawn in `bar` or a new one."""
    with bar or control_bar():
        kind = kind_control()
        budget = DEFAULTS.budget_days
        if kind == BUDGET:
            budget = budget_control(bind(part(Controls), "budget_days"), "healthy days", MAX_BUDGET_DAYS)
    return {"kind": kind, "budget_days": budget}


def kind_control(kinds: dict[str, str] = KIND_TITLES) -> str:
    """`kinds` are those on offer, with their titles."""
    kind: str = widgets.segments(
        "Kind of set", bind(part(Controls), "kind"), kinds, label_visibility="collapsed"
    )
    return kind


def budget_control(bound: Bound, unit: str, most: float = 1e9) -> float:
    with whole_form():
        budget: float = widgets.number(
            f"Budget, in {unit}", bound, 0, most, called="The budget", label_visibility="collapsed", width=80
        )
        st.markdown(unit, width="content")
    return budget


def check_offered(settings: Settings) -> None:
    for name, stops in _STOPS.items():
        value = getattr(settings, name)
        if value is not None and not stops[0] <= value <= stops[-1]:
            raise InputError(
                f"This case has {_SYMBOLS[name]} = {value:,}, and the dashboard offers {stops[0]:,} to {stops[-1]:,}. "
                "Open it with: simsets sets --case FILE"
            )
    if settings.quantile != DEFAULTS.quantile:
        raise InputError("This case uses the published quantile. Open it with: simsets sets --case FILE")
