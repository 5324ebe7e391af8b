"""The settings that the pages share. They are kept in the page's address, so a link restores them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from simsets_core.checks import InputError
from simsets_core.hypertension.models import EVIDENCE
from simsets_core.hypertension.report.sets import KIND_TITLES
from simsets_core.hypertension.settings import DEFAULTS, MAX_DAYS, MAX_SEED, Settings
from simsets_core.sets.result import BUDGET, PLAUSIBLE, SIMILAR
from simsets_core.sets.tuning import SWEPT_ALPHAS
from simsets_core.ui.shell import link, widgets
from simsets_core.ui.shell.errors import whole_form
from simsets_core.ui.shell.link import linked
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import Bound, Shown, bind

BATCHES = (10, 20, 30, 50, 100, 150, 200, 300, 400, 500, 700, 1000, 1500, 2000)
BATCH_SIZES = (*(step * 10**power for power in range(2, 7) for step in (1, 2, 5)), 10**7)
_USUAL_PAPER_SIZE = 10_000


class _Slider(NamedTuple):
    label: str
    stops: Sequence[float]
    shown: Shown
    help: str


_SLIDERS = {
    "alpha": _Slider(
        "Significance level (α)",
        SWEPT_ALPHAS,
        "{:g}".format,
        "The accepted chance, in each year, that some interval misses the truth. A smaller α gives wider sets.",
    ),
    "batches": _Slider(
        "Batches (B)", BATCHES, str, "How many times the simulation is repeated. More give sharper sets."
    ),
    "batch_size": _Slider(
        "Draws in a batch (K)",
        BATCH_SIZES,
        "{:,}".format,
        "Simulated outcomes of each choice in one batch. More give sharper sets, and take no longer.",
    ),
}


@dataclass
class Controls:
    """Named as in Settings, but as typed: a value may be one that Settings refuses."""

    evidence: str = linked("evidence", DEFAULTS.evidence, link.one_of(EVIDENCE))
    kind: str = linked("kind", SIMILAR, link.one_of(KIND_TITLES))
    margin_days: float | None = linked("margin_days", None, link.number(0, MAX_DAYS))
    budget_days: float = linked("budget", DEFAULTS.budget_days, link.number(0, MAX_DAYS))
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


def simulation_controls(
    default_size: int | None, shown: Collection[str] = (*_SLIDERS, "seed")
) -> dict[str, Any]:
    """α, B, K and the seed, named as in Settings. K is None at its default.

    `default_size` is that default, or None for the paper's, which differs between patients.
    Only those in `shown` get a control. A seed that gets none is not checked.
    """
    controls = part(Controls)
    with st.sidebar.container(key="simulation"):
        values = {
            name: _slider(name, default_size) if name in shown else getattr(controls, name)
            for name in _SLIDERS
        }
        return values | {"seed": seed_control() if "seed" in shown else controls.seed}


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


def _slider(name: str, default_size: int | None) -> Any:
    controls, default, slider = part(Controls), getattr(DEFAULTS, name), _SLIDERS[name]
    bound = bind(controls, name)
    if default is None:
        # With other words on its stops, it must be another widget.
        bound = bound._replace(name=f"{name} {default_size}")
    if bound.value not in (*slider.stops, default):
        controls.between_stops[name] = bound.value
    stops = {*slider.stops, default, controls.between_stops.get(name, default)}
    in_order = sorted(stops, key=lambda stop: stop or (default_size or _USUAL_PAPER_SIZE) + 0.5)
    unset = f"{default_size:,} (default)" if default_size else "the paper's"
    return widgets.slider(
        slider.label,
        bound,
        in_order,
        lambda stop: unset if stop is None else slider.shown(stop),
        help=slider.help,
    )


def margin_control() -> float | None:
    controls = part(Controls)
    margin: float | None = widgets.number(
        "Margin, healthy days",
        bind(controls, "margin_days"),
        0,
        MAX_DAYS,
        optional=True,
        called="The margin",
        placeholder=f"{EVIDENCE[controls.evidence].margin_days:g}",
        help="A year's regimen is as good as the guideline's if it differs by no more than this.",
    )
    return margin


def evidence_control() -> None:
    widgets.radio(
        "Model",
        bind(part(Controls), "evidence"),
        {name: evidence.title for name, evidence in EVIDENCE.items()},
    )


def control_bar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center")


def kind_controls(bar: DeltaGenerator | None = None) -> dict[str, Any]:
    """The kind of set and the budget, named as in Settings, drawn in `bar` or a new one."""
    with bar or control_bar():
        uncertain = EVIDENCE[part(Controls).evidence].uncertain
        kind = kind_control(
            {kind: title for kind, title in KIND_TITLES.items() if uncertain or kind != PLAUSIBLE}
        )
        # A budget that is not in use still belongs in a saved case, unless it is mistyped.
        kept = part(Controls).budget_days
        budget = kept if kept is not None and 0 <= kept <= MAX_DAYS else DEFAULTS.budget_days
        if kind == BUDGET:
            budget = budget_control(bind(part(Controls), "budget_days"), "healthy days", MAX_DAYS)
    return {"kind": kind, "budget_days": budget}


def kind_control(kinds: dict[str, str] | None = None) -> str:
    """`kinds` are those on offer, with their titles; by default, those that need no uncertain model."""
    kinds = kinds or {kind: title for kind, title in KIND_TITLES.items() if kind != PLAUSIBLE}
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
    for name, (label, stops, *_) in _SLIDERS.items():
        value = getattr(settings, name)
        if value is not None and not stops[0] <= value <= stops[-1]:
            raise InputError(
                f"{label} is {value:,} in this case, and the dashboard offers {stops[0]:,} to {stops[-1]:,}. "
                "Open it with: simsets sets --case FILE"
            )
    if settings.quantile != DEFAULTS.quantile:
        raise InputError("This case uses the published quantile. Open it with: simsets sets --case FILE")
