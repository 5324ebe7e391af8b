import itertools
import re

import numpy as np
import pytest

from simsets_core.hypertension import PROFILES, Patient, Settings, find_sets
from simsets_core.hypertension.models import build_model
from simsets_core.hypertension.report.paper import WHY_THEY_DIFFER
from simsets_core.ui.sets.patient import SetsView
from simsets_core.ui.sets.tour import STEPS
from tests.dashboard.reading import control, own_patient, text_of
from tests.first_screen.reading import figure_of


def members(shown):
    return np.isin(shown.meanings(), ["control", "as good", "too close to call"])


def html_of(page, style):
    return next(
        element.proto.body for element in page.get("html") if f'class="{style}"' in element.proto.body
    )


def assert_shows(page, result):
    shown = figure_of(page)
    rows = [result.model.names.index(name) for name in shown.row_names]
    assert (members(shown) == result.members[:, rows]).all()
    assert members(shown).sum() == result.members.sum()


def test_the_page_opens_on_safety_then_tiles_then_the_librarys_sets(open_page):
    page = open_page("sets")
    assert_shows(page, find_sets(PROFILES["one-drug"].patient))
    phrases = (
        "Man, 58",
        "Check potassium",
        "Add amlodipine 2.5 mg",
        "9 → 6",
        "4 → 12",
        "Lightest",
        "as good",
    )
    places = [text_of(page).index(phrase) for phrase in phrases]
    assert places == sorted(places)
    assert re.search(r"\d never allowed none: it would leave BP over 140", text_of(page))


def test_controls_change_the_figure_and_no_seed_changes_the_tiles(open_page):
    page = open_page("sets", seed=5)
    control(page, "Batches (B)").set_value("50")
    control(page, "Draws in a batch").set_value("1,000").run()
    control(page, "Significance level").set_value("0.2").run()
    settings = Settings(alpha=0.2, batches=50, batch_size=1000, seed=5)
    assert_shows(page, find_sets(PROFILES["one-drug"].patient, settings))
    assert html_of(page, "tiles") == html_of(open_page("sets"), "tiles")


@pytest.mark.parametrize(("kind", "curve"), [("near-optimal", True), ("budget", False), ("plausible", False)])
def test_only_sets_from_a_run_have_a_curve(open_page, kind, curve):
    page = open_page("sets", kind=kind)
    assert bool(figure_of(page).batches) == curve
    assert ("Watch it converge" in page.get("vega_lite_chart")[0].proto.spec) == curve
    assert figure_of(open_page("sets", SetsView(robust=True), kind=kind, B=20)).cells.scenarios.any()


@pytest.mark.parametrize("kind", ["similar", "near-optimal", "budget", "plausible"])
def test_how_to_read_this_is_closed_until_asked_for(open_page, kind):
    page = open_page("sets", kind=kind, B=20)
    assert "Each is a prescription" not in text_of(page)
    page.session_state["how to read"] = True
    assert "Each is a prescription" in text_of(page.run())
    assert not page.error


def test_a_capped_value_is_said_in_the_tile_of_the_risk(open_page):
    tiles = html_of(open_page("sets", own_patient(total_cholesterol=340.0)), "tiles").split("<section>")
    events = next(tile for tile in tiles if "Events in" in tile)
    assert "inputs capped" in events
    assert "scored at its nearest limit: total cholesterol" in events
    assert "capped" not in text_of(open_page("sets"))


@pytest.mark.parametrize(
    ("name", "kind"), [("sets", "similar"), ("sets", "near-optimal"), ("paper", "similar")]
)
def test_no_corner_of_the_controls_writes_nan_an_exponent_or_a_resolution_of_0(open_page, name, kind):
    for alpha, batches, batch_size in itertools.product((0.001, 0.5), (10, 700), (100, 10**7)):
        page = open_page(name, kind=kind, alpha=alpha, B=batches, K=batch_size)
        shown = figure_of(page)
        words = " ".join([text_of(page), *shown.side.text, *shown.labels.text, *shown.cells.estimate])
        assert not re.search(r"\b(nan|inf|infinity)\b|\de[+-]\d|±0 |\b0\.0+ years", words, re.IGNORECASE)
        assert np.isfinite(shown.side[["u", "v"]]).all(axis=None)


def test_the_tour_sets_the_controls_and_what_it_says_is_so(open_page):
    page, figures = open_page("paper"), []
    for step in STEPS:
        control(page, step.title).click().run()
        assert step.notice in text_of(page)
        figures.append(figure_of(page))
    paper, many, strict, other_seed, certain, _ = (members(shown).reshape(4, 10, 21) for shown in figures)
    assert "narrower at 60 than at 40" in STEPS[0].notice
    assert paper[3].sum() < paper[2].sum()
    assert paper.sum() > many.sum() > 2 * certain.sum()
    assert strict[paper].all()
    assert (other_seed != paper).any()
    curve = figures[1].side.v[figures[1].side.kind == "point"].set_axis(figures[1].batches)
    assert curve[2000] / curve[500] == pytest.approx(0.5, rel=0.15)
    close = [(figures[-1].meanings(frame) == "too close to call").sum() for frame in (0, -1)]
    assert close[0] > 5 * close[1]


def test_what_the_paper_page_says_of_the_papers_risk_is_so(open_page):
    risks = [
        build_model(
            Patient(age=47, sex=sex, black=black, sbp=143, dbp=85, total_cholesterol=200, hdl=40), "2017"
        ).risk.total[0]
        for sex, black in itertools.product(("male", "female"), (False, True))
    ]
    assert f"any sex or race is {max(risks):.1%}" in WHY_THEY_DIFFER
    assert WHY_THEY_DIFFER in text_of(open_page("paper"))


def test_a_patient_with_no_alternative_still_sees_now_and_the_guidelines_path(open_page):
    patient = Patient(
        age=58, sex="male", sbp=178, dbp=104, total_cholesterol=200, hdl=45, drugs="lisinopril 20"
    )
    page, model = (
        open_page("sets", own_patient(sbp=178.0, dbp=104.0, hdl=45.0, drugs=("lisinopril 20",))),
        build_model(patient),
    )
    assert list(figure_of(page).row_names) == [
        model.names[a] for a in sorted({model.now, *model.guideline_plan})
    ]
    assert "only the guideline's choice is allowed" in text_of(page)
