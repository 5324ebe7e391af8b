"""Trade-offs year by year: the best regimen at each preference, and those that no other beats."""

import streamlit as st

from simsets_core.charts.patient.regimens import regimen_heatmap
from simsets_core.charts.patient.tradeoffs import (
    MARGINAL_SIGN,
    VERDICTS,
    preference_chart,
    preference_strips,
    undominated_cells,
)
from simsets_core.charts.theme import LOOKS, Look
from simsets_core.hypertension.plans.fronts import BURDEN_UNITS, Front
from simsets_core.sets.result import CONTROL
from simsets_core.ui.patient.state import visit
from simsets_core.ui.patient.tradeoffs import TradeoffView
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.drawing import draw, show_key
from simsets_core.ui.shell.errors import whole_form
from simsets_core.ui.shell.files import download_table
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind

_RULES = {"some": "With some later plan", "every": "With every later plan"}
_MARGINAL = (
    Look("transparent", "inherit", MARGINAL_SIGN),
    "Only just: another is clearly better in one way, and hardly worse in the other",
)


def show_preferences(front: Front) -> None:
    strips = preference_strips(front, visit().dislike_days)
    draw(
        preference_chart, strips, key="preferences", alt="The highest regimen in each year at each preference"
    )


def show_undominated(front: Front) -> None:
    view, unit = part(TradeoffView), BURDEN_UNITS[front.measure]
    left, right = st.columns([13, 7], gap="medium")
    with right:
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
                f"… and in {unit}",
                bind(view, "matters_burden"),
                0,
                called=f"The smallest difference in {unit}",
            )
        table = remembered(
            "undominated", (front, days, burden), lambda: front.undominated(days=days, burden=burden)
        )
        download_table(
            "Download these sets",
            lambda: front.with_settings(table, matters_days=days, matters_burden=burden),
            "undominated",
        )
    with left:
        key = [
            (LOOKS[CONTROL], "Guideline"),
            *((LOOKS[status], words) for status, words in VERDICTS.items()),
        ]
        show_key([*key, _MARGINAL] if days or burden else key)
        cells = undominated_cells(front, table, rule)
        draw(regimen_heatmap, cells, key="heatmap undominated", alt="The undominated regimens in each year")
