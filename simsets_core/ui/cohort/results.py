"""The Cohort page's parts: its table, its run, and what is shown of the result."""

from collections.abc import Hashable

import pandas as pd
import streamlit as st

from simsets_core.charts.cohort import fewer_drugs, set_sizes
from simsets_core.hypertension import wording
from simsets_core.hypertension.assumptions import YEARS
from simsets_core.hypertension.cohort import Cohort, CohortSets, run_cohort
from simsets_core.hypertension.evidence import EVIDENCE
from simsets_core.hypertension.regimens import Regimen
from simsets_core.hypertension.settings import Settings
from simsets_core.tables import FORMATS
from simsets_core.tables.writing import EXCEL_ROWS
from simsets_core.ui.cohort.state import CohortInputs
from simsets_core.ui.patient.assumptions import Assumed
from simsets_core.ui.patient.state import open_patient
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.drawing import draw, show_table
from simsets_core.ui.shell.files import download_table
from simsets_core.ui.shell.results import long_run, remembered
from simsets_core.ui.shell.state import part
from simsets_core.ui.shell.widgets import bind, pressed

GROUPINGS = {"stage": "BP stage", "age": "Age", "sex": "Sex", "risk": "Ten-year risk"}
# A larger cohort waits for a click, so that its columns can be checked and several controls moved first.
RUNS_UNASKED = 2000


def cohort_sets(cohort: Cohort, key: Hashable, settings: Settings) -> CohortSets | None:
    """None while a large cohort waits for its click."""
    job, inputs = (key, settings), part(CohortInputs)
    task = f"the sets of {len(cohort):,} patients"
    if len(cohort) > RUNS_UNASKED and inputs.started != job:
        if pressed(f"Find {task}", "find the sets", type="primary"):
            inputs.started = job
            st.rerun()
        return None
    return long_run(
        f"Finding {task}",
        job,
        lambda report: run_cohort(cohort, settings, progress=report),
        slot="cohort sets",
    )


def show_years(result: CohortSets) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Group by", width="content")
        by = widgets.segments(
            "Group by", bind(part(CohortInputs), "group_by"), GROUPINGS, label_visibility="collapsed"
        )
    table = pd.concat([result.by_year(), result.by_year(by)], ignore_index=True)
    charts = {
        "Regimens in the set, on average": set_sizes,
        "Share who could take fewer drugs than the guideline gives": fewer_drugs,
    }
    for column, (title, chart) in zip(st.columns(2, gap="medium"), charts.items(), strict=True):
        # The key makes the two stack before their cells get too narrow.
        with column, st.container(key=f"heatmap {chart.__name__}"):
            st.markdown(f"**{title}**")
            draw(chart, table, key=f"{chart.__name__} {by}", alt=f"{title}, by year")
    risk = EVIDENCE[result.settings.evidence].threshold_outcome_name
    st.caption(
        "Patients are grouped as they are today, and counted in brackets. "
        + {
            "stage": "“At goal” and “not at goal” are on BP drugs. ",
            "risk": f"Risk is of {risk} without BP drugs. ",
        }.get(by, "")
        + "A regimen with fewer drugs may miss the BP goal."
    )


def show_outcomes(result: CohortSets) -> None:
    st.markdown("**What four ten-year plans lead to**")
    outcomes = result.outcomes()
    shown = {
        "": outcomes["plan"],
        "Drugs a day": outcomes["mean_drugs"].map("{:.1f}".format),
        "Healthy years": outcomes["healthy_years"].map("{:.2f}".format),
        "Healthy days over no treatment": outcomes["days_over_no_treatment"].map(wording.signed),
        "Heart attacks and strokes per 1,000": outcomes["events_per_1000"].map("{:.1f}".format),
        "In the whole cohort": outcomes["events"].map(wording.amount),
    }
    show_table([list(shown), *zip(*shown.values(), strict=True)])
    st.caption(f"{wording.HEALTHY_DAYS} {wording.MODEL_BIAS}")


def show_patients(result: CohortSets) -> None:
    st.markdown("**This year, patient by patient. Click one to open them on the Sets page.**")
    table = remembered("cohort patients", result, lambda: _patient_rows(result))
    event = st.dataframe(
        table,
        hide_index=True,
        key="cohort patient",
        on_select="rerun",
        selection_mode="single-cell",
        column_config={"Risk": st.column_config.NumberColumn(format="%.1f%%")},
    )
    for index, _ in event.selection.cells:
        if patient := result.cohort.patients[result.ran[index]]:
            units = result.cohort.readings["total_cholesterol"].units or "mg/dL"
            open_patient(patient, units, part(Assumed).dislike_days)
            st.switch_page("pages/sets.py")


def _patient_rows(result: CohortSets) -> pd.DataFrame:
    rows = result.to_frame(years=1).iloc[result.ran]
    patients = [patient for position in result.ran if (patient := result.cohort.patients[position])]

    def named(plan: str) -> list[str]:
        return [
            Regimen(*doses).name for doses in zip(rows[f"{plan}_standard"], rows[f"{plan}_half"], strict=True)
        ]

    return pd.DataFrame(
        {
            "Row": rows["row"],
            "Identifier": rows["id"],
            "Age": rows["age"],
            "Sex": rows["sex"].astype(str),
            "BP": [wording.pressure(patient.sbp, patient.dbp) for patient in patients],
            "Stage": rows["start_stage"].astype(str),
            "Risk": 100 * rows["start_risk"],
            "Guideline": named("guideline"),
            "Set size": rows["set_size"],
            "Fewest drugs in the set": named("fewest"),
        }
    )


def show_problems(result: CohortSets) -> None:
    if not (words := result.left_out()):
        return
    st.warning(words)
    with st.expander("The problems", expanded=not result.ran.size):
        pairs = zip(result.cohort.ids, result.problems, strict=True)
        st.dataframe(
            [{"Identifier": name, "Problem": problem} for name, problem in pairs if problem], hide_index=True
        )


def show_downloads(result: CohortSets) -> None:
    with st.container(horizontal=True):
        for format, title in zip(FORMATS, ("CSV", "Excel", "Parquet"), strict=True):
            if format != "xlsx" or YEARS * len(result.cohort) <= EXCEL_ROWS:
                download_table(
                    f"Everyone's sets ({title})",
                    lambda: result.to_frame(with_settings=True),
                    "cohort-sets",
                    format,
                )
        if result.weights.any():
            download_table("The charts' data (CSV)", result.by_year_and_group, "cohort-years")
            download_table("The four plans (CSV)", result.outcomes, "cohort-plans")
