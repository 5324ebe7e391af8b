"""The parts of the Trade-offs page."""

from collections.abc import Hashable
from dataclasses import dataclass

import streamlit as st

from simsets_core.charts.cells import GUIDELINE_WORDS
from simsets_core.charts.sets import CLICKED
from simsets_core.charts.theme import LOOKS, Look
from simsets_core.charts.tradeoffs import (
    MARGINAL_SIGN,
    VERDICTS,
    front_chart,
    front_points,
    undominated_cells,
)
from simsets_core.hypertension.model import HEALTHY, Model
from simsets_core.hypertension.tradeoffs import BURDEN_UNITS, DAILY_UNITS, DEFAULT_MEASURE, Front, plan_front
from simsets_core.sets.result import CONTROL
from simsets_core.ui.patient.state import visit
from simsets_core.ui.sets.figure import PATIENT_TERMS, show_heatmap
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.drawing import draw, show_key
from simsets_core.ui.shell.errors import whole_form
from simsets_core.ui.shell.files import download_table
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind

_DISLIKES = (0, 1, 2, 4, 7, 10, 14, 21, 30, 45, 60, 90, 120, 180, 365, 730)
_MEASURES = {"drugs": "Number of drugs", "dose": "Total dose"}
_RULES = {"some": "With some later plan", "every": "With every later plan"}


@dataclass
class TradeoffView:
    measure: str = DEFAULT_MEASURE
    every_plan: bool = False
    rule: str = "some"
    matters_days: float = 0.0
    matters_burden: float = 0.0


def _key(front: Front) -> Hashable:
    model = front.model
    return model.patient, model.evidence.name, model.assumptions, front.measure, front.usable.tobytes()


def front_controls(model: Model) -> Front:
    with st.container(horizontal=True, vertical_alignment="center"):
        view = part(TradeoffView)
        measure = widgets.segments(
            "Count medication as", bind(view, "measure"), _MEASURES, label_visibility="collapsed"
        )
        every_plan = widgets.toggle("Include regimens that are not allowed", bind(view, "every_plan"))
    key = (model.patient, model.evidence.name, model.assumptions, measure, every_plan)
    return remembered("front", key, lambda: plan_front(model, measure, allowed_only=not every_plan))


def preference_control(front: Front) -> float | None:
    """None until the slider is moved: no plan is put forward for a preference that nobody gave."""
    current, words = visit(), {None: "not asked yet", 0: "nothing", 1: "1 healthy day"}
    days: float | None = widgets.slider(
        f"“To avoid {DAILY_UNITS[front.measure]} a day for ten years, I would give up …”",
        bind(current, "dislike_days", then=lambda: setattr(current.plan, "picked", None)),
        [None, *sorted({*_DISLIKES, current.dislike_days or 0})],
        lambda days: words.get(days) or f"{days:g} healthy days",
    )
    return days


def chosen_point(front: Front, dislike_days: float | None) -> tuple[int, str]:
    """The point to show, and what to call it."""
    key, point = visit().plan.picked or (None, 0)
    if key == _key(front):
        return point, "The plan you clicked"
    if dislike_days is not None:
        return front.preferred(dislike_days), "This model's highest plan at that preference"
    return front.matching(front.model.guideline[:, HEALTHY]), "A plan on the front near the guideline's"


def show_front(front: Front, chosen: int) -> None:
    def on_click() -> None:
        for picked in st.session_state["front chart"].selection.get(CLICKED) or ():
            if picked["point"] >= 0:
                visit().plan.picked = (_key(front), int(picked["point"]))

    unit = BURDEN_UNITS[front.measure]
    draw(
        front_chart,
        front_points(front, chosen),
        key="front chart",
        on_select=on_click,
        alt="Healthy life against medication",
        unit=unit,
    )


def show_undominated(front: Front) -> None:
    left, right = st.columns([13, 7], gap="medium")
    with right:
        view = part(TradeoffView)
        with whole_form():
            rule = widgets.radio(
                "Undominated",
                bind(view, "rule"),
                _RULES,
                help="A regimen is dominated if another gives at least as much healthy life with no more medication. "
                "That depends on the later years' plan. "
                "“Every” is so strict that it often leaves nothing before the last year.",
            )
            days = widgets.number(
                "Smallest difference that matters, in healthy days", bind(view, "matters_days"), 0
            )
            burden = widgets.number(
                f"… and in {BURDEN_UNITS[front.measure]}",
                bind(view, "matters_burden"),
                0,
                called="The smallest difference in medication",
            )
        table = remembered(
            "undominated", (_key(front), days, burden), lambda: front.undominated(days=days, burden=burden)
        )
        download_table("Download these sets", lambda: table, "undominated")
        download_table("Download the whole front", front.to_frame, "front")
    with left:
        marginal = (
            Look("transparent", "inherit", MARGINAL_SIGN),
            "Only just: another is clearly better in one way, and hardly worse in the other",
        )
        show_key(
            [
                (LOOKS[CONTROL], GUIDELINE_WORDS),
                *((LOOKS[status], words) for status, words in VERDICTS.items()),
                *[marginal] * bool(days or burden),
            ]
        )
        show_heatmap(
            undominated_cells(front, table, rule), PATIENT_TERMS, key="heatmap undominated", clickable=False
        )
