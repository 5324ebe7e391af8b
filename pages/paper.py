"""The paper's Figures 3 and 4, computed live, with a guided tour."""

import numpy as np
import streamlit as st

from simsets_core.charts.cells import patient_cells, patient_key
from simsets_core.charts.lines import marked_curve
from simsets_core.hypertension import wording
from simsets_core.hypertension.assumptions import DAYS_A_YEAR
from simsets_core.hypertension.paper import claims, largest_half_widths
from simsets_core.hypertension.profiles import PAPER_PROFILES
from simsets_core.hypertension.settings import Settings
from simsets_core.ui.patient.consultation import patient_sets
from simsets_core.ui.sets.figure import PATIENT_TERMS, show_convergence, show_heatmap
from simsets_core.ui.sets.tour import show_tour
from simsets_core.ui.shell.controls import simulation_controls
from simsets_core.ui.shell.drawing import show_key, show_table

METHOD = """
**The model.** Each year, a healthy patient takes one of 21 regimens, and then stays healthy, has a heart attack or a
stroke, or dies of something else. Such a chain of choices and chances is a Markov decision process.

**Simulation (SBPE).** Working back from year 10, each regimen's year is simulated in B batches of K draws. A draw is
worth that year's healthy life, plus what following the guideline afterwards was found to be worth.

**Comparison (SBMCC).** Each regimen is compared with the guideline's choice. The scatter between batches shows how
large a difference chance alone can make across all of a year's comparisons. A regimen whose difference is no larger
stays in the set.

**Our corrections.** The published intervals miss the truth too often with few batches or rare events, and leave out
the error that each year inherits from the next. These figures use corrected ones; the Tuning page measures both.
"""

controls = simulation_controls()
settings = Settings(evidence="2017", **controls)
results = {
    name: patient_sets(profile.patient, settings, slot=name) for name, profile in PAPER_PROFILES.items()
}
curve = largest_half_widths(results)
days = curve["half_width"][curve["batches"] == settings.batches].item() * DAYS_A_YEAR
mean_size = np.mean([result.members.sum(axis=1) for result in results.values()])

show_tour(controls)
st.subheader(
    f"Figure 4: sets of {mean_size:.1f} regimens on average, at a resolution of {wording.amount(days)} healthy days",
    anchor=False,
)
with st.container(key="panels"):
    for panel, (name, result) in zip(st.columns([2, 1, 1, 1], gap="xsmall"), results.items(), strict=True):
        with panel:
            st.markdown(f"**{PAPER_PROFILES[name].title}**")
            cells = patient_cells(result)
            cells["heading"] = cells["epoch"].astype(str)
            terms = PATIENT_TERMS._replace(across="Year")
            show_heatmap(cells, terms, key=f"heatmap {name}", clickable=False, row_labels=name == "elevated")
show_key(patient_key(settings.kind))
st.caption(f"{wording.MODEL_BIAS} {wording.how_to_read(settings)}")

left, right = st.columns([2, 3], gap="medium")
with left:
    show_convergence(
        marked_curve(curve, settings.batches, DAYS_A_YEAR),
        "in year 1 of any profile",
        PATIENT_TERMS,
        "Figure 3: convergence",
    )
with right:
    st.subheader("The method", anchor=False)
    st.markdown(METHOD)

st.subheader("Where our results differ from the paper's", anchor=False)
show_table([("The paper says", "Here, at your settings", ""), *claims(results, curve)])
st.caption(
    "W. J. Marrero, “Simulation-based sets of similar-performing actions in finite Markov decision process models”, "
    "Winter Simulation Conference 2022. This page uses its 2017 evidence. The paper gives no numbers for its profiles; "
    "ours fit its description (a non-smoking woman without diabetes, cholesterol 180, HDL 55 mg/dL, "
    f"BP 125/75, 136.5/85 or 145/85). The model was not tuned towards its text. **{wording.DISCLAIMER}**"
)
