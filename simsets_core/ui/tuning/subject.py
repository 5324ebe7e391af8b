"""What is tuned: the patient, or one state of the user's own model."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import pandas as pd
import streamlit as st

from simsets_core.charts.cells import Columns, model_grid
from simsets_core.charts.patient.cells import patient_grid
from simsets_core.charts.sets import YEAR_AND_AGE
from simsets_core.hypertension.assumptions import DAYS_A_YEAR
from simsets_core.hypertension.models.model import HEALTHY
from simsets_core.hypertension.report.advice import urgent_care
from simsets_core.hypertension.report.patient import who
from simsets_core.hypertension.report.sets import years_without_choice
from simsets_core.sets.tuning import Study
from simsets_core.ui.model.source import model_sidebar, state_picker
from simsets_core.ui.patient.assumptions import show_changes
from simsets_core.ui.patient.consultation import consultation_sidebar
from simsets_core.ui.shell.errors import MissingInput
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.results import long_run

Result = TypeVar("Result")
_SETTINGS = ("alpha", "margin", "batches", "batch_size", "seed")


class Terms(NamedTuple):
    """What the page calls things. `scale` is the number of `unit`s in one of the model's own `reward_unit`s."""

    epoch: str
    across: str
    control: str
    unit: str
    scale: float
    reward_unit: str


class Subject(NamedTuple):
    key: Hashable
    """Changes whenever the model, the policy or the state does."""
    units_of: str
    """The same for subjects whose amounts can be compared."""
    study: Study
    terms: Terms
    grid: Callable[[], Columns]

    def measured(
        self, task: str, sweep: Callable[[Study], Result], *extra: Hashable, free: tuple[str, ...] = ()
    ) -> Result:
        """The result of `sweep`, which does not depend on the settings that are `free`."""
        settings = [getattr(self.study, name) for name in _SETTINGS if name not in free]
        return long_run(
            task,
            (self.key, *settings, *extra),
            lambda progress: sweep(replace(self.study, progress=progress)),
        )

    def described(self, table: pd.DataFrame) -> pd.DataFrame:
        """`table` for a download: with the unit, and each setting that it has no column for."""
        settings: dict[str, Any] = {name: getattr(self.study, name) for name in _SETTINGS}
        settings |= {"margin": self.study.margin * self.terms.scale, "unit": self.terms.unit}
        return table.assign(**{name: value for name, value in settings.items() if name not in table})


def patient_subject() -> Subject:
    consultation = consultation_sidebar()
    model, settings = consultation.model(), consultation.settings
    st.caption(f"{plain(who(model.patient))}. The sets similar to the guideline.")
    if urgent := urgent_care(model.patient.sbp, model.patient.dbp):
        st.error(f"**{urgent}**")
    show_changes(model.assumptions, settings.evidence)
    if not model.has_choice:
        raise MissingInput(f"There is nothing to tune. {years_without_choice(model)}")
    study = Study(
        model.mdp,
        model.guideline,
        HEALTHY,
        alpha=settings.alpha,
        margin=settings.margin / DAYS_A_YEAR,
        batches=settings.batches,
        batch_size=settings.batch_size or model.batch_size,
        seed=settings.seed,
    )
    terms = Terms("year", YEAR_AND_AGE, "the guideline", "healthy days", DAYS_A_YEAR, "healthy years")
    key = (model.patient, settings.evidence, model.assumptions)
    return Subject(key, terms.unit, study, terms, lambda: patient_grid(model))


def model_subject() -> Subject:
    own, controls = model_sidebar()
    st.caption(f"{plain(own.title)}. The sets similar to {plain(own.policy_name)}.")
    state = state_picker(own.mdp)
    study = Study(own.mdp, own.policy, state, margin=own.margin, **controls)
    epoch, across = ("state", "") if own.mdp.endless else ("epoch", "Epoch")
    terms = Terms(epoch, across, own.policy_name, own.unit, 1, own.unit)
    return Subject((own.key, state), own.title, study, terms, lambda: model_grid(own.mdp))
