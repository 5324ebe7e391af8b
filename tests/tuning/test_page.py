"""The Tuning page."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from simsets_core import MixedPolicy, Study, sbmcc, sbpe
from simsets_core.charts.tuning import coverage
from simsets_core.hypertension import PROFILES, Settings, find_sets
from simsets_core.hypertension.profiles import DEFAULT_PROFILE
from simsets_core.tables.models import model_template, read_model
from simsets_core.ui.model.examples import EXAMPLES
from simsets_core.ui.model.state import OWN, ModelInputs
from simsets_core.ui.shell.controls import Controls
from simsets_core.ui.shell.files import Upload
from simsets_core.ui.tuning.state import MODEL, PATIENT, STABILITY, SWEEPS, VIEWS, TuningInputs
from tests.browser import download, settle, visit
from tests.dashboard.reading import charts_of, control, own_patient, state_of, text_of

DAYS = 365.25


def patients_sets(**settings):
    return find_sets(PROFILES[DEFAULT_PROFILE].patient, Settings(**settings)).sets


def applied(page):
    control(page, "Apply B and K").click().run()
    assert control(page, "In use")
    controls = state_of(page, Controls)
    return {"batches": controls.batches, "batch_size": controls.batch_size}


def quick(subject, view):
    return TuningInputs(subject, view, coverage_runs=20, stability_runs=20)


def upload(name, table):
    return Upload.of(name, table.to_csv(index=False).encode())


def test_it_opens_on_its_charts_with_the_librarys_numbers_marked(open_page):
    charts = charts_of(open_page("tuning", alpha=0.03, B=150, K=2000))
    sets = patients_sets(alpha=0.03, batches=150, batch_size=2000)
    assert [chart[chart.chosen].value.item() for chart in charts] == [150, 2000, 0.03] * 2
    for chart in charts:
        choice = chart[chart.chosen]
        assert choice.half_width.item() == pytest.approx(DAYS * np.nanmax(sets.half_width[0, 0]))
        assert choice.set_size.item() == pytest.approx(sets.members[:, 0].sum(axis=1).mean())
        assert chart.half_width.iloc[0] > chart.half_width.iloc[-1]


def test_the_size_for_the_margin_settles_what_is_not_near_it(open_page):
    page = open_page("tuning")
    sets = patients_sets(**applied(page))
    unsettled = (sets.members & ~sets.settled)[:, 0]
    assert (sets.half_width[:, 0][unsettled] <= sets.margin / 2).all()


def test_the_size_for_a_resolution_gives_it(open_page):
    page = open_page("tuning", TuningInputs(for_margin=False))
    control(page, "The resolution you want").set_value("0,3").run()
    assert 0.25 < DAYS * np.nanmax(patients_sets(**applied(page)).half_width[0, 0]) <= 0.3


@pytest.mark.parametrize(
    ("typed", "words"),
    [("0", "The resolution must be a number above 0"), ("0.0001", "out of reach"), ("", "is empty")],
)
def test_a_resolution_that_cannot_be_had_leaves_the_charts(open_page, typed, words):
    page = open_page("tuning", TuningInputs(for_margin=False))
    control(page, "The resolution you want").set_value(typed).run()
    assert words in text_of(page)
    assert not re.search(r"\de[+-]\d", text_of(page))
    assert len(charts_of(page)) == 6


def test_a_pressure_that_needs_prompt_care_is_said_here_too(open_page):
    assert "prompt" in open_page("tuning", own_patient(sbp=210.0), B=20).error[0].value


def test_a_patient_with_no_alternative_gets_the_reason_and_no_chart(open_page):
    page = open_page("tuning", own_patient(age=40.0, sbp=110.0, dbp=68.0), evidence="2017")
    assert "nothing to tune" in text_of(page)
    assert not charts_of(page)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("source", [PATIENT, *EXAMPLES])
def test_every_view_shows_a_result_for_the_patient_and_each_example(open_page, source, view):
    parts = [quick(PATIENT, view)] if source == PATIENT else [quick(MODEL, view), ModelInputs(source)]
    page = open_page("tuning", *parts, B=20)
    assert not page.error
    assert charts_of(page) or "draws** put one estimate" in text_of(page)


@pytest.mark.parametrize("view", [SWEEPS, STABILITY])
def test_it_follows_a_model_with_no_horizon_and_a_mixed_policy(open_page, view):
    mdp = read_model(model_template(), np.inf, 0.9)
    chances = mdp.allowed[0] / mdp.allowed[0].sum(axis=1, keepdims=True)
    rows = [
        (mdp.state_labels[state], mdp.action_labels[action], chances[state, action])
        for state, action in np.argwhere(mdp.allowed[0] & ~mdp.ended[:, None])
    ]
    run = sbpe(mdp, MixedPolicy(chances), 20)
    margin = 1.5 * float(np.nanmax(np.abs(sbmcc(run).difference[0, 0])))
    policy = upload("policy.csv", pd.DataFrame(rows, columns=["state", "action", "probability"]))
    inputs = ModelInputs(
        OWN, "none", "0.9", margin=margin, file=upload("mine.csv", model_template()), policy_file=policy
    )
    chart = charts_of(open_page("tuning", quick(MODEL, view), inputs, B=20))[0]
    sets = sbmcc(run, margin=margin)
    assert sets.members[0, 0].any()
    if view == SWEEPS:
        assert chart[chart.chosen].half_width.item() == pytest.approx(np.nanmax(sets.half_width[0, 0]))
        assert chart[chart.chosen].set_size.item() == sets.members[0, 0].sum()
    else:
        assert chart.share.round().tolist() == sets.members[0, 0, mdp.allowed[0, 0]].tolist()
        assert "★" not in set(chart.sign)


def test_a_resolution_stays_with_its_model(open_page):
    first, second, *_ = EXAMPLES
    page = open_page("tuning", TuningInputs(MODEL, for_margin=False), ModelInputs(first), B=20)
    control(page, "The resolution you want").set_value("0.77").run()
    control(page, "Model").select(second).run()
    assert control(page, "The resolution you want").value != "0.77"
    control(page, "Model").select(first).run()
    assert control(page, "The resolution you want").value == "0.77"


def test_released_links_open_their_charts(open_page):
    page = open_page("tuning", view="Set size", B=20)
    assert not page.toast
    assert len(charts_of(page)) == 6


def test_coverage_has_one_dashed_line():
    spec = coverage(pd.DataFrame(columns=["nominal"]), quantiles=("calibrated", "published")).to_json()
    assert spec.count("strokeDash") == 1


def test_what_is_applied_or_downloaded_has_what_was_just_typed(server, tab, tmp_path):
    visit(tab, f"{server}/tuning?B=20")
    tab.get_by_text("A resolution", exact=True).click()
    tab.get_by_role("textbox", name="The resolution you want").fill("0.5")
    tab.get_by_role("button", name="Apply B and K").click()
    expect(tab.get_by_role("button", name="In use")).to_be_visible(timeout=60_000)
    settle(tab)
    tab.get_by_role("textbox", name=re.compile("^Margin")).fill("3")
    table = pd.read_csv(download(tab, "Download the data", tmp_path / "tuning.csv"))
    choice = table[table.chosen].iloc[0]
    assert choice[["batches", "alpha", "margin", "seed", "unit"]].tolist() == [20, 0.05, 3, 0, "healthy days"]
    usual = patients_sets(batches=20)
    size = Study(usual.mdp, usual.policy, batches=20).size_for(0.5 / 365.25)
    assert (choice.batch_size, choice.half_width) == pytest.approx(
        (size.batch_size, size.half_width * 365.25)
    )
    assert choice.half_width <= 0.5
    sets = patients_sets(batches=20, batch_size=int(choice.batch_size), margin_days=3)
    assert choice.set_size == pytest.approx(sets.members[:, 0].sum(axis=1).mean())
