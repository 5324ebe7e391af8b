"""The plan being edited: a starting point, and the years that the user has changed."""

from collections.abc import Sequence

import streamlit as st

from simsets_core.charts.patient.cells import patient_key
from simsets_core.charts.patient.plans import plan_cells
from simsets_core.charts.patient.regimens import regimen_heatmap
from simsets_core.checks import InputError
from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.models.model import Change
from simsets_core.hypertension.plans.choosing import AnyPlan, as_now, lightest_plan, names_of, optimum
from simsets_core.hypertension.plans.review import AS_NOW, GUIDELINE, PlanReview, review_plan
from simsets_core.hypertension.report.plan import OPTION_TITLES
from simsets_core.ui.patient.state import Start, visit
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.clicks import draw_clickable
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.html import key_html, show_html, tag
from simsets_core.ui.shell.results import remembered
from simsets_core.ui.shell.widgets import Bound, bind

_STARTS = {
    Start.AS_NOW: AS_NOW,
    Start.GUIDELINE: GUIDELINE,
    Start.LIGHTEST: "Lightest",
    Start.OPTIMUM: "Optimum",
    Start.OWN: "My own",
}


def plan_controls(result: PatientSets) -> PlanReview:
    """A starting point follows the settings; a plan of one's own stays as it is."""
    model, choice = result.model, visit().plan
    own = choice.own.get(model.evidence.name)
    with st.container(horizontal=True, gap="medium"):
        bound = bind(choice, "start")
        start = widgets.segments(
            "Plan",
            bound._replace(value=Start.GUIDELINE) if choice.start is Start.OWN and not own else bound,
            {start: title for start, title in _STARTS.items() if own or start is not Start.OWN},
            help="Lightest: each year, the fewest drugs that do as well as the guideline, within the margin. "
            "Optimum: the allowed regimens with the most healthy days in this model.",
        )
        changes: Sequence[Change] = ()
        if model.changes_offered:
            offered = {change: OPTION_TITLES[change.value] for change in model.changes_offered}
            changes = widgets.several("Also, for all years", bind(choice, "changes"), offered, pills=True)
    return remembered(
        "review",
        (result, start, own, changes),
        lambda: review_plan(result, _plan_from(start, own, result), changes),
    )


def _plan_from(start: Start, own: AnyPlan | None, result: PatientSets) -> AnyPlan:
    match start:
        case Start.OWN if own is not None:
            return own
        case Start.AS_NOW:
            return as_now(result.model)
        case Start.LIGHTEST:
            return lightest_plan(result)
        case Start.OPTIMUM:
            return optimum(result.model)
    return result.guideline


class PlanEditor:
    """A click in the heatmap changes a year, and so do the controls beneath it, which a keyboard can reach."""

    def __init__(self, review: PlanReview) -> None:
        self.review, self.model, self.choice = review, review.model, visit().plan
        self.names = list(names_of(review.model, review.plan))

    def show_heatmap(self) -> None:
        cells = remembered("plan cells", self.review, lambda: plan_cells(self.review))
        draw_clickable(
            regimen_heatmap,
            cells.drop(columns=["difference", "low", "high", "exact"]),
            lambda cell: self._change(int(cell["epoch"]), cell["action"]),
            key="heatmap plan",
            alt="Each year's set, with the plan outlined",
            clickable=True,
        )
        unit = " Doses are in mg a day." if self.model.evidence.names_drugs else ""
        show_html(
            key_html(patient_key(self.review.result)),
            tag("small", f"The plan is outlined: click a cell to change that year.{unit}"),
        )

    def show_controls(self) -> None:
        choice, model = self.choice, self.model
        with st.container(horizontal=True, vertical_alignment="bottom", key="plan-year"):
            year = widgets.select("Change year", bind(choice, "year"), range(1, model.years + 1), width=90)
            widgets.select(
                "To",
                Bound(self.names[year - 1], lambda name: self._change(choice.year, name)),
                [model.names[action] for action in model.by_strength],
                accept_new_options=model.evidence.names_drugs,
                help="Choose a regimen, or type any other." if model.evidence.names_drugs else None,
            )
            widgets.checkbox("And all later years", bind(choice, "onwards", then=self._carry_on))

    def _carry_on(self) -> None:
        if self.choice.onwards:
            self._change(self.choice.year, self.names[self.choice.year - 1])

    def _change(self, year: int, wanted: str) -> None:
        try:
            name = self.model.regimen_of(wanted).name
        except InputError as error:
            st.toast(plain(f"The plan is unchanged: the regimen {error}"), duration="long")
            return
        # In place, so that a second click that comes before the page is drawn again keeps the first.
        for changed in range(year - 1, len(self.names) if self.choice.onwards else year):
            self.names[changed] = name
        self.choice.year = year
        self.choice.keep(self.model.evidence.name, tuple(self.names))
