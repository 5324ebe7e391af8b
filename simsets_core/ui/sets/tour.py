"""The guided tour. The current step is whichever the controls match, so a link or a reload keeps it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import streamlit as st

from simsets_core.hypertension.settings import MAX_DAYS
from simsets_core.ui.shell import link, widgets
from simsets_core.ui.shell.controls import set_controls
from simsets_core.ui.shell.html import show_html, tag
from simsets_core.ui.shell.state import part

_PAPER = {"alpha": 0.05, "batches": 300, "batch_size": None, "seed": 0, "margin_days": 0.0}
_MARGIN_DAYS = 3.0


@dataclass
class PaperMargin:
    """The paper has no margin, so this page keeps its own, apart from the patient's."""

    days: float = link.linked("paper_margin", 0.0, link.number(0, MAX_DAYS))


class Step(NamedTuple):
    title: str
    controls: dict[str, Any]
    notice: str


STEPS = (
    Step(
        "The paper",
        _PAPER,
        "Stars are the guideline's choice in each year, and blue cells cannot be told from it. With stage 2, the blue "
        "band is narrower at 60 than at 40, as the risk is higher.",
    ),
    Step(
        "Converge",
        _PAPER | {"batches": 2000},
        "Press “Watch it converge”, or drag along the curve. The blue draws in towards the stars: four times the "
        "batches halve the half-width, and it never levels off.",
    ),
    Step(
        "Stricter α",
        _PAPER | {"alpha": 0.001},
        "Asking for more certainty before ruling a regimen out keeps more in. No cell of step 1 has left the set.",
    ),
    Step(
        "Another seed",
        _PAPER | {"seed": 1},
        "The settings of step 1, with other random draws. Switch between the two: the edges move by chance.",
    ),
    Step(
        "Near certainty",
        _PAPER | {"batch_size": 10**7},
        "With ten million draws a batch, few cells stay blue. The paper's sets measure simulation noise, not what "
        "matters to a patient.",
    ),
    Step(
        "A margin",
        _PAPER | {"batches": 2000, "batch_size": 10**5, "margin_days": _MARGIN_DAYS},
        f"Call anything within {_MARGIN_DAYS:g} healthy days as good, and watch again. What was too close to call "
        "settles, and the sets converge on an answer that more computing will not change.",
    ),
)


def tour_margin() -> float:
    with st.sidebar:
        days: float = widgets.number(
            "Margin, healthy days",
            widgets.bind(part(PaperMargin), "days"),
            0,
            MAX_DAYS,
            called="The margin",
            help="A regimen is as good as the guideline's if it differs by no more than this. The paper has none.",
        )
    return days


def show_tour(controls: dict[str, Any]) -> None:
    with st.container(horizontal=True, gap="xsmall", key="tour"):
        for number, step in enumerate(STEPS, 1):
            kind: Any = "primary" if step.controls == controls else "secondary"
            st.button(f"{number} · {step.title}", type=kind, on_click=_go_to, args=(step,))
    notices = (step.notice for step in STEPS if step.controls == controls)
    show_html(
        tag("p", next(notices, "These are your own settings. Choose a step to rejoin the tour."), "notice")
    )


def _go_to(step: Step) -> None:
    simulation = dict(step.controls)
    part(PaperMargin).days = simulation.pop("margin_days")
    set_controls(**simulation)
