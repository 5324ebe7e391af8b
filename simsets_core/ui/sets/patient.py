"""A patient's figure, its key, and how to read it."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from simsets_core.charts.patient.cells import patient_frames
from simsets_core.charts.patient.figure import patient_figure, robustness_figure, shown_rows
from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.report import patient as about
from simsets_core.hypertension.report import sets as words
from simsets_core.hypertension.report.exclusions import exclusion_reason
from simsets_core.hypertension.report.numbers import counted
from simsets_core.hypertension.robustness import robustness
from simsets_core.ui.shell.drawing import show_figure
from simsets_core.ui.shell.html import folded_html, key_html, labelled, show_html, tag
from simsets_core.ui.shell.results import remembered

ROBUSTNESS = (
    "One at a time, scenarios halve and double the dislike of medication, the drugs' effect, the risk and, if the "
    "model counts them, the harms. Each cell counts those in which it is in the set."
)


@dataclass
class SetsView:
    robust: bool = False


def show_patient_sets(result: PatientSets, robust: bool) -> None:
    if robust:
        figure = remembered("figure", (result, robust), lambda: robustness_figure(result, robustness(result)))
    else:
        figure = remembered("figure", (result, robust), lambda: patient_figure(result))
    show_figure(figure, "Each regimen's doses, BP, events and harms, and the years in which it is in the set")
    show_html(key_html(figure.key, _folded_rows(result)))


def _folded_rows(result: PatientSets) -> str:
    model = result.model
    folded = np.setdiff1d(model.by_strength, shown_rows(model, patient_frames(result)), assume_unique=True)
    barred = [action for action in folded if not model.allowed[:, action].any()]
    lines = [
        labelled(f"{model.names[action]}:", f"it {exclusion_reason(model, model.exclusions[0, action])}.")
        for action in barred
    ]
    others = f"{len(folded) - len(barred):,} more in the download" if len(folded) > len(barred) else ""
    return folded_html(f"{len(barred):,} never allowed", lines) + tag("span", others)


def show_how_to_read(result: PatientSets) -> None:
    panel = st.expander("How to read this", key="how to read", on_change="rerun")
    if panel.open:
        with panel:
            show_html(*(labelled(heading, text) for heading, text in _reading(result).items()))


def _reading(result: PatientSets) -> dict[str, str]:
    model, settings = result.model, result.settings
    cells = (
        f"● is shown to be within {counted(settings.margin, 'healthy day')}; ○ may or may not be. "
        if settings.margin and not result.sets.settled[result.sets.members].all()
        else ""
    )
    side = (
        "The curve is the largest half-width of the first year's intervals. Drag along it to see the sets from that "
        "many batches. Click a cell for its year's intervals, and again for the curve."
        if result.run
        else "Beside the table is one year's difference for each row. Click a cell for its year."
    )
    return {
        "Rows.": f"Each is a prescription. {about.doses(model)} BP is this year's: green if it meets the goal of "
        f"{about.goal(model)} and is not too low. The bars are for staying on that row in all years. {words.REACHED}",
        "Blue cells.": f"{words.kind_explained(settings)} {cells}Elsewhere, a deeper shade is a larger difference. "
        f"Point at a cell for its figures. {words.years_without_choice(model)}",
        "This year:": words.alternatives(result),
        "Precision.": f"{words.resolution(result)} {side}",
        "Over the years.": f"{words.how_to_read(settings)} {words.range_of_plans(result)}",
        "The model.": f"{about.risk(model)} {about.healthy_days(model)} {about.model_limits(model)} {about.DISCLAIMER}",
    }
