import re

import numpy as np
import pytest

from simsets_core import sbmcc
from simsets_core.charts import heatmap, patient_cells
from simsets_core.charts.figure.looks import LETTERS, PALETTE
from simsets_core.charts.patient.figure import patient_figure, robustness_figure
from simsets_core.charts.theme import INK
from simsets_core.hypertension import PROFILES, Patient, Settings, find_sets
from simsets_core.hypertension.models import EVIDENCE
from simsets_core.hypertension.plans.outcomes import outcome_of
from simsets_core.hypertension.robustness import robustness
from simsets_core.ui.sets.answer import answer_html
from tests.first_screen.reading import Tables
from tests.hypertension.toy import TOY

MAN = PROFILES["one-drug"].patient


def shown_for(result):
    shown = Tables(patient_figure(result).tables)
    return shown, [result.model.names.index(name) for name in shown.row_names]


def test_each_row_is_a_prescription_with_its_pressure_and_outcomes():
    result = find_sets(MAN)
    (shown, rows), model = shown_for(result), result.model
    drugs = ("lisinopril", "amlodipine", "chlorthalidone")
    for row, action in enumerate(rows):
        doses = [f"{drug} {dose}" for drug in drugs if (dose := shown.under(drug)[row]) != "·"]
        assert " + ".join(doses) == model.names[action]
        assert shown.under("BP")[row] == f"{int(model.sbp[0, action])}/{int(model.dbp[0, action])}"
        kept = outcome_of(model, np.full(10, action))
        assert float(shown.under("events")[row]) == pytest.approx(100 * kept.events, abs=0.5)
        assert float(shown.under("harms")[row]) == pytest.approx(100 * kept.harms, abs=0.5)
    tags = dict(zip(shown.under(""), shown.row_names, strict=True))
    assert tags["now"] == "lisinopril 20"
    assert tags["guideline"] == "lisinopril 40 + amlodipine 10 + chlorthalidone 12.5"
    assert shown.under("BP")[0] == "143/86"


@pytest.mark.parametrize("profile", ["one-drug", "frail", "resistant", "young-woman"])
def test_rows_that_are_never_allowed_fold_away_but_now_stays(profile):
    result = find_sets(PROFILES[profile].patient, Settings(batches=10))
    model = result.model
    assert set(shown_for(result)[1]) == {*np.flatnonzero(model.allowed.any(axis=0)), model.now}


def test_each_frame_is_sbmcc_on_that_many_of_the_runs_batches():
    result = find_sets(MAN, Settings(alpha=0.1), curve_batches=500)
    shown, rows = shown_for(result)
    assert shown.batches[0] == 10
    assert shown.batches[-1] == 500
    for frame, batches in enumerate(shown.batches):
        sets = sbmcc(result.run.first(batches), 0.1, margin=1 / 365.25)
        assert (shown.meanings(frame) == sets.to_frame(0).verdict.to_numpy().reshape(10, -1)[:, rows]).all()
    close = [(shown.meanings(frame) == "too close to call").sum() for frame in (0, -1)]
    assert close[0] > 2 * close[1]


def test_the_papers_model_has_counts_and_no_harms():
    shown, _ = shown_for(find_sets(PROFILES["stage2"].patient, Settings(evidence="2017")))
    assert {"standard", "half", "events"} < set(shown.labels.text)
    assert "harms" not in set(shown.labels.text)
    assert "too close to call" not in shown.meanings()


def test_outside_a_near_optimal_set_the_guidelines_star_is_in_the_pages_ink():
    result = find_sets(
        PROFILES["stage2-age60"].patient, Settings(evidence="2017", kind="near-optimal", batch_size=10**7)
    )
    shown, _ = shown_for(result)
    stars = shown.grid("sign") == "★"
    assert stars.sum(axis=1).tolist() == [1] * 10
    outside = shown.grid("looks")[stars & (shown.meanings() == "lower")]
    assert {PALETTE[LETTERS.index(looks[shown.shape["frame"]])].ink for looks in outside} == {INK}


def test_robustness_counts_the_scenarios_in_the_same_figure():
    result = find_sets(MAN, Settings(batches=30))
    table = robustness(result)
    shown, (plain, rows) = Tables(robustness_figure(result, table).tables), shown_for(result)
    assert shown.labels.equals(plain.labels)
    counts = table.scenarios.to_numpy().reshape(10, -1)[:, rows]
    written = np.where(result.model.allowed[:, rows], counts.astype(str), "")
    assert (np.where(shown.grid("sign") == "★", "8", shown.grid("sign")) == written).all()


def test_a_model_of_three_years_and_200_actions_is_charted(monkeypatch):
    monkeypatch.setitem(EVIDENCE, "toy", TOY)
    patient = Patient(age=60, sex="male", sbp=150, dbp=90, total_cholesterol=200, hdl=50)
    result = find_sets(patient, Settings(evidence="toy", batches=20))
    shown, rows = shown_for(result)
    assert shown.meanings().shape == (3, 30)
    assert {result.model.now, *result.guideline} < set(rows)
    assert len(*heatmap(patient_cells(result)).to_dict()["datasets"].values()) == 600


def test_any_patient_has_a_figure_and_an_answer():
    rng = np.random.default_rng(0)
    drugs = [
        "",
        "amlodipine 5",
        "atenolol 50",
        "ramipril 10, indapamide 1.5, nifedipine 60, spironolactone 25",
    ]
    for _ in range(40):
        sbp = int(rng.integers(95, 215))
        patient = Patient(
            age=int(rng.integers(40, 80)),
            sex=str(rng.choice(["male", "female"])),
            sbp=sbp,
            dbp=sbp // 2 + 8,
            total_cholesterol=200,
            hdl=50,
            egfr=int(rng.choice([25, 90])),
            drugs=str(rng.choice(drugs)),
            avoid=[(), ("ace", "arb", "ccb", "thiazide", "mra")][int(rng.random() < 0.2)],
        )
        kind = str(rng.choice(["similar", "near-optimal", "budget", "plausible"]))
        result = find_sets(patient, Settings(kind=kind, batches=10))
        shown, rows = shown_for(result)
        assert result.members[:, rows].sum() == result.members.sum()
        assert np.isfinite(shown.labels[["wide", "tight", "share", "bar"]]).all(axis=None)
        words = " ".join(
            [answer_html(result, "mg/dL"), *shown.labels.text, *shown.side.text, *shown.cells.estimate]
        )
        assert not re.search(r"\b(nan|inf)\b", words)
