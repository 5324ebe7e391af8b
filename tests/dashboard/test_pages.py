import itertools
import re

import numpy as np
import pytest

from simsets_core.hypertension import PROFILES, Settings, find_sets
from simsets_core.ui.model.source import ModelInputs
from simsets_core.ui.patient.assumptions import Assumed
from simsets_core.ui.patient.robustness import SetsView
from simsets_core.ui.patient.state import PlanChoice, Visit
from simsets_core.ui.sets.tour import STEPS
from simsets_core.ui.shell.controls import Controls
from simsets_core.ui.tuning.state import TuningInputs
from simsets_core.ui.tuning.views import VIEWS
from tests.dashboard.reading import charts_of, control, own_patient, state_of, text_of


def test_the_main_page_opens_on_an_example_with_the_librarys_numbers(open_page):
    page = open_page("sets")
    result = find_sets(PROFILES["smoker"].patient)
    heatmap, curve = charts_of(page)
    assert heatmap.status.tolist() == result.to_frame().status.tolist()
    assert curve[curve.chosen].half_width.item() == pytest.approx(
        365.25 * np.nanmax(result.sets.half_width[0, 0])
    )
    assert 500 in curve.batches.values
    for phrase in (
        "stage 2 hypertension",
        "Our reading of the guideline",
        "cannot be told apart",
        "not medical advice",
        "Worst inside the sets",
    ):
        assert phrase in text_of(page)


def test_controls_change_the_result(open_page):
    page = open_page("sets", evidence="2017", seed=1)
    control(page, "Patient").select("Woman, 40, stage 2")
    control(page, "Batches (B)").set_value("50")
    control(page, "Draws in a batch").set_value("1,000")
    control(page, "Seed").set_value("5").run()
    control(page, "Significance level").set_value("0.2").run()
    settings = Settings(evidence="2017", alpha=0.2, batches=50, batch_size=1000, seed=5)
    assert (
        charts_of(page)[0].status.tolist()
        == find_sets(PROFILES["stage2"].patient, settings).to_frame().status.tolist()
    )


@pytest.mark.parametrize(
    ("name", "kind"),
    [("sets", "similar"), ("sets", "near-optimal"), ("paper", "similar"), ("model", "similar")],
)
def test_no_corner_of_the_controls_shows_nan_or_infinity(open_page, name, kind):
    for alpha, batches, batch_size in itertools.product((0.001, 0.5), (10, 2000), (100, 10**7)):
        page = open_page(
            name, patient="elevated", evidence="2017", kind=kind, alpha=alpha, B=batches, K=batch_size
        )
        charts = charts_of(page)
        assert charts
        assert not page.error
        words = text_of(page) + " ".join(chart.select_dtypes(exclude="number").to_csv() for chart in charts)
        assert not re.search(r"\b(nan|inf|infinity)\b", words, re.IGNORECASE)
        assert all(np.isfinite(chart.select_dtypes("number")).all(axis=None) for chart in charts)


@pytest.mark.parametrize("name", ["sets", "tradeoffs", "tuning"])
def test_a_patient_with_no_alternative_gets_the_reason_and_no_chart(open_page, name):
    page = open_page(name, own_patient(age=40.0, sbp=110.0, dbp=68.0))
    assert "only the guideline's choice is allowed: BP is under 130/80" in text_of(page)
    assert not charts_of(page)


@pytest.mark.parametrize("name", ["sets", "plan", "tradeoffs"])
@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("Systolic", "", "Still to fill in: Systolic BP"),
        ("Systolic", "1480", "Systolic BP must be from 70 to 270"),
        ("Total cholesterol", "5,2", "Total cholesterol of 5.2 looks like mmol/L"),
        ("Age", "85", "Age must be from 30 to 79"),
    ],
)
def test_a_bad_field_shows_its_message_and_no_result(open_page, name, field, value, message):
    page = open_page(name, own_patient())
    assert charts_of(page)
    control(page, field).set_value(value).run()
    assert message in text_of(page)
    assert "Man, 58" not in text_of(page)
    assert not charts_of(page)


def test_very_high_pressure_is_said_first_even_with_other_fields_blank(open_page):
    assert "prompt clinical care" in open_page("sets", own_patient(sbp=190.0, hdl=None)).main.error[0].value


def test_changed_assumptions_are_signed_and_can_be_reset(open_page):
    published = charts_of(open_page("sets"))[0]
    page = open_page("sets", drug_effect=0.5)
    assert "Drugs' effect on risk: 0.5 (default: 1)" in page.warning[0].value
    assert not charts_of(page)[0].equals(published)
    control(page, "Reset").click().run()
    assert not page.warning
    assert charts_of(page)[0].equals(published)
    assert "Discount factor must be" in text_of(open_page("sets", Assumed(discount=3.0)))


def test_budget_and_robustness_views(open_page):
    page = open_page("sets", SetsView(robust=True), kind="budget", budget=14.0)
    assert "loses at most 14 healthy days against the guideline" in text_of(page)
    assert {0, 1} < set(charts_of(page)[0].share)


def test_a_plan_can_be_started_and_changed(open_page):
    page = open_page("plan", Visit(plan=PlanChoice(start="No treatment")))
    assert "Not allowed, as it would leave BP over 150" in text_of(page)
    control(page, "Change year").select("4").run()
    control(page, "And all later years").check().run()
    control(page, "To").select("1 drug at standard dose").run()
    assert "years 1–3: no drugs; years 4–10: 1 drug at standard dose" in page.code[0].value
    people = next(chart for chart in charts_of(page) if "fate" in chart)
    assert (people.fate[200:] != "Neither").sum() == 8


def test_the_preference_slider_moves_the_plan(open_page):
    page = open_page("tradeoffs")
    assert "A plan on the front near the guideline's" in text_of(page)
    assert "5 drugs" not in text_of(page)
    control(page, "I would give up").set_value("nothing").run()
    assert "5 drugs at standard dose throughout" in text_of(page)
    control(page, "I would give up").set_value("730 healthy days").run()
    assert "1 drug at standard dose throughout" in text_of(page)


def test_the_tour_sets_the_controls_and_what_it_says_is_so(open_page):
    page, members = open_page("paper"), []
    for step in STEPS:
        control(page, step.title).click().run()
        assert step.notice in text_of(page)
        members.append(np.array([chart.status.isin(["control", "in set"]) for chart in charts_of(page)[:4]]))
    paper, few, many, strict, other_seed, certain = members
    assert few.sum() > paper.sum() > many.sum() > certain.sum()
    assert paper[3].sum() < paper[2].sum()
    assert strict[paper].all()
    assert (other_seed != paper).any()


@pytest.mark.parametrize("subject", ["The patient", "Your model"])
@pytest.mark.parametrize("view", VIEWS)
def test_every_tuning_view_shows_a_result(open_page, subject, view):
    page = open_page("tuning", TuningInputs(subject, view, coverage_runs=20, stability_runs=20), B=20)
    assert not page.error
    assert (
        page.success or len(charts_of(page)) == sum("Download" in button.label for button in page.button) > 0
    )


def test_the_size_for_one_day_can_be_applied(open_page):
    page = open_page("tuning")
    control(page, "Apply B and K").click().run()
    assert control(page, "In use")
    result = find_sets(
        PROFILES["smoker"].patient,
        Settings(batches=state_of(page, Controls).batches, batch_size=state_of(page, Controls).batch_size),
    )
    assert 0.85 < 365.25 * np.nanmax(result.sets.half_width[0, 0]) <= 1


def test_a_large_model_shows_a_part_of_its_heatmap(open_page):
    page = open_page("model", model="Shop stock", horizon=45, B=10, kind="budget")
    assert charts_of(page)[0].epoch.nunique() == 30
    assert "Horizon must be a whole number" in text_of(open_page("model", ModelInputs(horizon=0)))
