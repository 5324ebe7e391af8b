"""How much to simulate: B and K for a margin or a resolution, and Hoeffding's size."""

from dataclasses import replace

import streamlit as st

from simsets_core import checks
from simsets_core.charts.numbers import amount
from simsets_core.mdp.exact import require_finite
from simsets_core.sets.simulation import DEFAULT_BATCH_SIZE
from simsets_core.sets.sizing import hoeffding_size, value_range
from simsets_core.sets.tuning import Size, Study
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.controls import BATCH_SIZES, BATCHES, set_controls
from simsets_core.ui.shell.errors import whole_form
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.widgets import bind, pressed
from simsets_core.ui.tuning.state import TuningInputs
from simsets_core.ui.tuning.subject import Subject


def show_size(subject: Subject, inputs: TuningInputs) -> None:
    study, terms = subject.study, subject.terms
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for_margin = study.margin > 0 and widgets.segments(
            "Find B and K for",
            bind(inputs, "for_margin"),
            {True: "The margin", False: "A resolution"},
            help="For the margin, an action that ties shows as good, and one that differs by twice the margin is out.",
        )
        size = _search(subject, margin=study.margin) if for_margin else _for_resolution(subject, inputs)
        st.markdown(
            f"**B = {size.batches:,} and K = {size.batch_size:,}**  \n"
            f"give a half-width of {amount(size.half_width * terms.scale)}.",
            width="content",
        )
        in_use = (size.batches, size.batch_size) == (study.batches, study.batch_size)
        # It stays enabled, as a click may come with a resolution that was typed just before.
        if pressed(
            "In use" if in_use else "Apply B and K", "apply", type="secondary" if in_use else "primary"
        ):
            set_controls(batches=size.batches, batch_size=size.batch_size)
            st.rerun()


def _for_resolution(subject: Subject, inputs: TuningInputs) -> Size:
    wanted = widgets.number(
        f"The resolution you want, in {plain(subject.terms.unit)}",
        bind(inputs.resolutions, subject.units_of, _usual_resolution(subject)),
        called="The resolution",
        width=280,
        help="The largest half-width in the first comparison. Smaller differences cannot be told apart.",
    )
    return _search(subject, resolution=checks.positive("The resolution", wanted) / subject.terms.scale)


def _usual_resolution(subject: Subject) -> float:
    """A day for a patient. A model's units are unknown, so there it is about half of what the defaults give."""
    if subject.terms.scale != 1:
        return 1.0
    usual = subject.measured(
        "Simulating",
        lambda study: Study(study.mdp, study.policy, study.state, progress=study.progress).by_alpha([0.05]),
        free=("alpha", "margin", "batches", "batch_size", "seed"),
    )
    return float(f"{usual['half_width'].item() / 2:.1g}") or 1.0


def _search(subject: Subject, resolution: float | None = None, margin: float | None = None) -> Size:
    def search(study: Study) -> Size:
        # It starts from a fixed K, so that applying its answer does not change the answer.
        return replace(study, batch_size=DEFAULT_BATCH_SIZE).size_for(
            resolution,
            margin=margin,
            batch_sizes=(BATCH_SIZES[0], BATCH_SIZES[-1]),
            batches=(BATCHES[0], BATCHES[-1]),
        )

    return subject.measured("Searching", search, resolution, free=("batch_size",))


def show_hoeffding(subject: Subject, inputs: TuningInputs) -> None:
    unit, kappa = plain(subject.terms.reward_unit), value_range(require_finite(subject.study.mdp))
    usual = 0.5 if subject.terms.scale != 1 else float(f"{kappa / 100:.1g}") or 1.0
    with st.container(horizontal=True), whole_form():
        beta = widgets.number("Chance of missing (β)", bind(inputs, "beta"), width=280)
        bound = bind(inputs.deltas, subject.units_of, usual)
        delta = widgets.number(f"Error allowed (δ), in {unit}", bound, called="The error allowed", width=280)
    beta, delta = (
        checks.positive("The chance of missing", beta, 1),
        checks.positive("The error allowed", delta),
    )
    checks.number("The error allowed", delta, kappa / 1e9)
    size = hoeffding_size(kappa, beta=beta, delta=delta)
    st.markdown(
        f"**{size:,} draws** put one estimate within {delta:,.12g} {unit} of the truth "
        f"with probability {1 - beta:.12g}."
    )
    offered = BATCH_SIZES[0] <= size <= BATCH_SIZES[-1]
    if pressed("Use as K", disabled=not offered) and offered:
        set_controls(batch_size=size)
        st.rerun()
    st.caption(
        f"Hoeffding's bound, κ² ln(2/β) / (2δ²), where κ = {amount(kappa)} is the range of the total reward. "
        "The paper takes it as K, with β = 0.01 and δ = 0.5. It bounds the worst case for one estimate, "
        "and says little about a set's resolution."
    )
