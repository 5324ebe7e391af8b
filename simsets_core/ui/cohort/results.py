"""The Cohort page's run, and what is shown of its result."""

import math
from collections.abc import Hashable
from functools import partial

import pandas as pd
import streamlit as st

from simsets_core.charts.cohort import fewer_drugs, set_sizes
from simsets_core.hypertension.cohort import Cohort, CohortSets, report, run_cohort
from simsets_core.hypertension.cohort.running import with_goal
from simsets_core.hypertension.report.numbers import span
from simsets_core.hypertension.report.patient import events, healthy_days, model_limits
from simsets_core.hypertension.report.sets import kind_explained
from simsets_core.hypertension.settings import Settings
from simsets_core.ui.cohort.questions import doses_control
from simsets_core.ui.cohort.state import CohortInputs
from simsets_core.ui.patient.assumptions import set_assumptions
from simsets_core.ui.patient.state import open_patient
from simsets_core.ui.sets.answer import tiles_html
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.drawing import draw, show_table
from simsets_core.ui.shell.files import download_table
from simsets_core.ui.shell.html import show_html
from simsets_core.ui.shell.results import long_run, remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind, pressed

GROUPINGS = {"stage": "BP stage", "age": "Age", "sex": "Sex", "risk": "Risk", "step": "Next step"}
# A larger cohort waits for a click, so that its columns can be checked and several controls moved first.
RUNS_UNASKED = 2000
# Each format's button, and the largest cohort that gets all years in it: Excel is slow to write, CSV is large.
DOWNLOADS = {
    "csv": ("Everyone's sets (CSV)", 30_000),
    "xlsx": ("Excel", 5_000),
    "parquet": ("Parquet", math.inf),
}


def cohort_sets(cohort: Cohort, key: Hashable, settings: Settings) -> CohortSets | None:
    """None while a large cohort waits for its click."""
    job, inputs, count = (key, settings), part(CohortInputs), sum(map(bool, cohort.patients))
    task = f"the sets of {count:,} patients"
    if count > RUNS_UNASKED and inputs.started != job:
        if pressed(f"Find {task}", "find the sets", type="primary"):
            inputs.started = job
            st.rerun()
        return None
    return long_run(
        f"Finding {task}",
        job,
        lambda progress: run_cohort(cohort, settings, progress=progress),
        "cohort sets",
    )


def show_problems(result: CohortSets) -> None:
    if urgent := report.urgent_care(result):
        st.error(f"**{urgent}**")
    if words := report.left_out(result):
        with st.expander(words, expanded=not result.ran.size, icon="⚠️"):
            pairs = zip(result.cohort.ids, result.problems, strict=True)
            rows = [(name, problem) for name, problem in pairs if problem]
            st.dataframe(pd.DataFrame(rows, columns=["Identifier", "Problem"]), hide_index=True)
    if (doses := result.cohort.answers.doses) or result.cohort.undosed:
        doses_control("result", doses or "none")


def show_answer(result: CohortSets) -> None:
    show_html(tiles_html(report.tiles(result)))


def show_years(result: CohortSets) -> None:
    by = widgets.segments(
        "Group by",
        bind(part(CohortInputs), "group_by"),
        GROUPINGS,
        label_visibility="collapsed",
    )
    table = pd.concat([result.by_year(), result.by_year(by)], ignore_index=True)
    charts = {
        "Regimens in the set, on average": set_sizes,
        "Could take fewer drugs, % of the group": fewer_drugs,
    }
    for column, (title, chart) in zip(st.columns(2, gap="medium"), charts.items(), strict=True):
        # The key makes the two stack before their cells get too narrow.
        with column, st.container(key=f"heatmap {chart.__name__}"):
            st.markdown(f"**{title}**")
            draw(chart, table, key=f"{chart.__name__} {by}", alt=f"{title}, by year")


def show_outcomes(result: CohortSets) -> None:
    st.markdown(f"**What each plan leads to in {span(result.years)}**")
    show_table(report.plan_rows(result))


def show_patients(result: CohortSets) -> None:
    st.markdown("**This year, patient by patient.** Click one to open their sets.")
    event = st.dataframe(
        remembered("cohort patients", result, lambda: _patient_rows(result)),
        hide_index=True,
        key="cohort patient",
        on_select="rerun",
        selection_mode="single-cell",
        column_config={
            "Risk": st.column_config.NumberColumn(format="%.1f%%"),
            "Safety": st.column_config.TextColumn(width="medium"),
        },
    )
    for index, _ in event.selection.cells:
        open_patient(result.patients[index], result.cohort.readings["total_cholesterol"].units or "mg/dL")
        set_assumptions(with_goal(result.settings, result.cohort.goals[result.ran[index]]).assumptions)
        st.switch_page("pages/sets.py")


def _patient_rows(result: CohortSets) -> pd.DataFrame:
    rows = result.to_frame(years=1).iloc[result.ran]
    return pd.DataFrame(
        {
            "Identifier": rows["id"],
            "Age": rows["age"],
            "Sex": rows["sex"].astype(str),
            "BP": [f"{patient.sbp:.0f}/{patient.dbp:.0f}" for patient in result.patients],
            "Risk": 100 * rows["start_risk"],
            "Now": rows["now_regimen"].astype(str),
            "Next step": rows["next_step"].astype(str),
            "Safety": rows["safety"].astype(str),
            "Guideline reaches": rows["guideline_regimen"].astype(str),
            "Set size": rows["set_size"],
            "Fewest drugs in the set": rows["fewest_regimen"].astype(str),
            "Note": rows["note"],
            "Row": rows["row"],
        }
    )


def show_downloads(result: CohortSets) -> None:
    with st.container(horizontal=True):
        for format, (label, most) in DOWNLOADS.items():
            years = None if result.ran.size <= most else 1
            table = partial(result.to_frame, years=years, with_settings=True)
            download_table(f"{label}, year 1" if years else label, table, "cohort-sets", format)
        if result.weights.any():
            settings = result.provenance()
            download_table(
                "The charts' data", lambda: result.by_year_and_group().assign(**settings), "cohort-years"
            )
            download_table("The plans' data", lambda: result.outcomes().assign(**settings), "cohort-plans")


def show_how_to_read(result: CohortSets) -> None:
    model = result.first_model
    basis = "as now" if model.evidence.names_drugs else "without BP drugs"
    with st.expander("How to read this"):
        st.markdown(
            f"- **A set.** {kind_explained(result.settings)} One with fewer drugs may miss the BP goal.\n"
            "- **Groups** are as the patients are today, and counted in brackets. “At goal” and “not at goal” are "
            f"on BP drugs. Risk is of {events(model)} in ten years, {basis}.\n"
            f"- **Drugs a day** leave out those kept for another reason, such as a beta blocker.\n"
            f"- {healthy_days(model)}\n"
            f"- {model_limits(model)}"
        )
