"""The paper's Figures 3 and 4, computed live, with a guided tour."""

import streamlit as st

from simsets_core.charts.figure.columns import Caption
from simsets_core.charts.patient.figure import profiles_figure
from simsets_core.hypertension.profiles import PAPER_PROFILES
from simsets_core.hypertension.report import paper
from simsets_core.hypertension.report.patient import DISCLAIMER, model_limits
from simsets_core.hypertension.report.sets import how_to_read
from simsets_core.hypertension.settings import Settings
from simsets_core.ui.patient.consultation import patient_sets
from simsets_core.ui.sets.tour import show_tour, tour_margin
from simsets_core.ui.shell.controls import simulation_controls
from simsets_core.ui.shell.drawing import show_figure
from simsets_core.ui.shell.html import heading_html, key_html, labelled, show_html, table_html, tag

controls = simulation_controls(None)
controls["margin_days"] = tour_margin()
settings = Settings(evidence="2017", **controls)
results = {
    name: patient_sets(profile.patient, settings, slot=name) for name, profile in PAPER_PROFILES.items()
}
figure = profiles_figure({Caption(*paper.PANELS[name]): result for name, result in results.items()})

show_html(heading_html("The paper's Figures 4 and 3, live", paper.mean_size(results)))
show_tour(controls)
show_figure(figure, "The sets of the paper's four women in each year, and the half-width against batches")
show_html(key_html(figure.key))

show_html(
    tag("h3", "Where our results differ from the paper's"),
    tag("p", paper.WHY_THEY_DIFFER),
    table_html([("The paper says", "Here, at your settings", ""), *paper.claims(results)]),
)
with st.expander("How to read this"):
    show_html(
        *(labelled(heading, text) for heading, text in paper.METHOD.items()),
        labelled("The figure.", f"{how_to_read(settings)} {model_limits(results['stage1'].model)}"),
    )
show_html(tag("small", f"{paper.SOURCE} {DISCLAIMER}"))
