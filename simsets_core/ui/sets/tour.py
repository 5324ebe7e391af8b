"""The guided tour. The current step is whichever the controls match, so a link or a reload keeps it."""

from typing import Any, NamedTuple

import streamlit as st

from simsets_core.ui.shell.controls import set_controls

_PAPER = {"alpha": 0.05, "batches": 300, "batch_size": None, "seed": 0}


class Step(NamedTuple):
    title: str
    controls: dict[str, Any]
    notice: str


STEPS = (
    Step(
        "The paper",
        _PAPER,
        "Stars are the guideline's choice in each year, and blue cells do about as well. Notice how many there "
        "are, and that the blue band is narrower for the older woman, whose risk is higher.",
    ),
    Step(
        "Few batches",
        _PAPER | {"batches": 30},
        "With a tenth of the simulation, the blue spreads. The patients have not changed: we can just tell less apart.",
    ),
    Step(
        "Many batches",
        _PAPER | {"batches": 2000},
        "The blue draws in towards the stars. Four times the batches halve the resolution, and there is no level at "
        "which it settles (Figure 3, below).",
    ),
    Step(
        "Stricter α",
        _PAPER | {"alpha": 0.001},
        "Asking for more certainty before ruling a regimen out keeps more in. No cell of step 1 has left the set.",
    ),
    Step(
        "Another seed",
        _PAPER | {"seed": 1},
        "The same settings as step 1, with other random draws. Switch between the two: the edges move by chance.",
    ),
    Step(
        "Near certainty",
        _PAPER | {"batch_size": 10**7},
        "With ten million draws a batch, few cells stay blue. A set measures simulation noise, not clinical "
        "indifference; for that, use “Within a budget” on the Sets page.",
    ),
)


def show_tour(controls: dict[str, Any]) -> None:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.markdown("**Tour**", width="content")
        for number, step in enumerate(STEPS, 1):
            kind = "primary" if step.controls == controls else "secondary"
            st.button(f"{number} · {step.title}", type=kind, on_click=set_controls, kwargs=step.controls)  # type: ignore[arg-type]
    notices = (step.notice for step in STEPS if step.controls == controls)
    st.markdown(next(notices, "These are your own settings. Choose a step to rejoin the tour."))
