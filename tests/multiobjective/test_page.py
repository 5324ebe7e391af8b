"""The Trial page. What concerns its state is tested in a real browser."""

import io
import json
import re
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

from simsets_core.multiobjective import (
    SYNTHETIC_MAPPING,
    fit_trial,
    read_mapping,
    read_trial,
    synthetic_trial,
)
from simsets_core.ui.shell.files import Upload
from simsets_core.ui.trial.state import OWN, Draft, TrialInputs
from tests.browser import (
    CHARTS,
    choose,
    download,
    free_port,
    go_to,
    main_text,
    serving,
    settle,
    visit,
)
from tests.dashboard.reading import charts_of, control, text_of
from tests.multiobjective.test_fitted_q import small_trial
from tests.multiobjective.test_patients import FRAME, YES_NO, filled, mapping

SMALL = synthetic_trial(150)
QUICK = SYNTHETIC_MAPPING.model_copy(update={"budget": 100})


def own(frame, mapped):
    saved = mapped if isinstance(mapped, bytes) else read_mapping(mapped).to_json().encode()
    file = Upload.of("mine.csv", frame.to_csv(index=False).encode())
    return TrialInputs(OWN, file, mapping_file=Upload.of("mine.json", saved))


def send(tab, which, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
    tab.locator("input[type=file]").nth(which).set_input_files(file)
    expect(tab.get_by_test_id("stSidebar")).to_contain_text(name)
    tab.wait_for_timeout(500)
    settle(tab)


def open_own(tab, address, frame, mapped):
    visit(tab, f"{address}/trial?trial=own")
    send(tab, 1, "mine.json", mapped.to_json())
    send(tab, 0, "mine.csv", frame.to_csv(index=False))
    expect(tab.get_by_text(re.compile("^In the set:"))).to_be_visible(timeout=60_000)


@pytest.mark.parametrize("rule", ["pareto", "strong", "convex"])
def test_it_opens_on_the_synthetic_trial(open_page, rule):
    inputs = TrialInputs()
    inputs.draft.budget, inputs.draft.rule = 100, rule
    page = open_page("trial", inputs)
    assert all(
        words in text_of(page) for words in ("1,460 patients", "made up", "over 100, sampled", "95% conf")
    )
    clouds, _, *planes = charts_of(page)
    assert clouds.Action.nunique() == len(planes) == 5
    control(page, "Decision").select("Stage 2: Intolerance").run()
    assert charts_of(page)[0].Action.nunique() == 4


def test_the_form_holds_all_of_a_mapping():
    stages = mapping(
        {"actions": ["B", "A"]}, {"responders": {"column": "r", "values": ["", "1"]}, "arm": "why"}
    )
    outcomes = [{"column": "z", "better": "lower", "threshold": 2}, {"column": "y", "better": "higher"}]
    rest = {
        "outcomes": outcomes,
        "id": "who",
        "categories": ["score"],
        "alpha": None,
        "budget": 7,
        "rule": "convex",
    }
    saved = read_mapping(stages | rest | {"earlier_actions": False})
    assert Draft.of(saved).mapping() == saved


def test_it_takes_one_outcome_and_three_stages(open_page):
    frame, mapped = small_trial(2, 60, outcomes=1, stages=3, arms={"one": "ab"})
    page = open_page("trial", own(frame, mapped))
    assert control(page, "Decision").options == ["Stage 1: all", "Stage 2: one", "Stage 3: one"]
    assert set(charts_of(page)[0].up) == {""}
    assert "published screening" in text_of(page)


def test_a_new_patient_gets_the_librarys_set(open_page):
    mapped = mapping({"tailoring_terms": ["age", "site"]})
    page = open_page("trial", own(FRAME, mapped))
    control(page, "Patient").select("A new patient").run()
    control(page, "site").select("West")
    control(page, "age").set_value("95,5").run()
    expected = fit_trial(read_trial(FRAME, mapped)).sets_for({"age": 95.5, "site": "West"})
    centres = charts_of(page)[0].query("sign != ''")
    assert centres.x.tolist() == pytest.approx(expected.y_low.tolist())
    assert centres.x_bar.tolist() == pytest.approx(expected.y_allowance.tolist())
    assert centres.kept.tolist() == expected.in_set.tolist()
    assert "Nobody in this arm had such a value of age" in text_of(page)


@pytest.mark.parametrize(
    ("answer", "patients"), [("Yes, they are responders", 240), ("No, they were", 240 - sum(YES_NO == "yes"))]
)
def test_one_click_answers_the_question_about_responders(open_page, answer, patients):
    page = open_page("trial", own(filled(FRAME.a1).assign(responder=YES_NO), mapping()))
    assert "with 'yes' in column 'responder' were not randomised" in text_of(page)
    assert not charts_of(page)
    control(page, answer).click().run()
    assert f"{patients} patients" in text_of(page)
    assert charts_of(page)


def test_a_renamed_column_is_named_and_can_be_chosen_anew(open_page):
    page = open_page("trial", own(SMALL.rename(columns={"phase1_drug": "first", "id": " ID"}), QUICK))
    assert [error.value.replace("\\", "") for error in page.error] == [
        "mine.csv has no column 'phase1_drug'. Under Columns, choose another."
    ]
    control(page, "Stage 1 action").select("first").run()
    assert "150 patients, of whom" in text_of(page)
    for label, unset in {"Patient identifier": "the row number", "Stage 2 action": "no such stage"}.items():
        control(page, label).select(unset).run()
    assert "150 patients." in text_of(page)
    assert control(page, "Patient").value == "2"


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        (replace(own(SMALL, QUICK), file=Upload.of("mine.csv", b"")), "mine.csv"),
        (own(SMALL, b"{"), "'mine.json' is not a mapping file"),
        (own(SMALL, QUICK.to_json().replace("3.0", "-3").encode()), "'mine.json', outcome 1, threshold"),
        (own(SMALL.assign(intake_bmi=25), QUICK), "mine.csv: In stage 1, column 'intake_bmi' is the same"),
    ],
)
def test_an_error_names_the_file_and_leaves_the_heading_and_the_examples(open_page, inputs, words):
    page = open_page("trial", inputs)
    assert words in page.error[0].value.replace("\\", "")
    assert page.header
    assert control(page, "A synthetic trial")


def test_a_hand_made_mapping_outlives_a_mended_file_and_gives_the_commands_sets(
    server, tab, tmp_path, simsets
):
    frame = SMALL.replace("Quetiapine", "<b>![x](missing.png)</b>")
    frame.loc[5, "symptom_score"] = None
    visit(tab, f"{server}/trial?trial=own")
    send(
        tab,
        0,
        "first.csv",
        frame.astype(object).replace({"intake_bmi": {frame.intake_bmi[0]: "high"}}).to_csv(),
    )
    for label, column in {
        "Outcomes where higher is better": "symptom_score",
        "Outcomes where lower is better": "weight_score",
        "Stage 1 action": "phase1_drug",
        "Stage 1 tailoring terms": "intake_bmi",
    }.items():
        choose(tab, label, column)
        tab.keyboard.press("Tab")
    settle(tab)
    assert "first.csv: Row 2, column 'intake_bmi'" in main_text(tab).replace("\u2060", "")
    frame.to_csv(path := tmp_path / "mended.csv", index=False)
    send(tab, 0, path.name, path.read_text())
    go_to(tab, "Paper")
    go_to(tab, "Trial")
    assert "1 row dropped for missing values" in main_text(tab)
    assert "<b>![x](missing.png)</b>" in main_text(tab)
    assert tab.get_by_test_id("stMain").locator("img").count() == 0
    assert tab.locator(CHARTS).count() == 7
    saved = download(tab, "Save the mapping", tmp_path / "mapping.json")
    shown = pd.read_csv(download(tab, "Download each patient's set", tmp_path / "sets.csv"))
    printed = simsets("trial", path, "--mapping", saved, "--format", "csv")[1]
    pd.testing.assert_frame_equal(shown, pd.read_csv(io.StringIO(printed)))
    assert shown.loc[0, ["rule", "alpha", "budget", "seed"]].tolist() == ["pareto", 0.05, 10_000, 0]


def test_what_is_saved_or_downloaded_has_the_threshold_just_typed(server, tab, tmp_path):
    open_own(tab, server, SMALL, QUICK.model_copy(update={"rule": "strong", "alpha": None}))
    field = tab.get_by_role("textbox", name=re.compile("matters in symptom"))
    field.fill("7,5")
    saved = json.loads(download(tab, "Save the mapping", tmp_path / "mapping.json").read_text())
    assert (saved["outcomes"][0]["threshold"], saved["budget"], saved["alpha"]) == (7.5, 100, None)
    settle(tab)
    field.fill("40")
    shown = pd.read_csv(download(tab, "Download each patient's set", tmp_path / "sets.csv"))
    before = fit_trial(read_trial(SMALL, saved)).to_frame()
    saved["outcomes"][0]["threshold"] = 40
    assert shown.status.tolist() == fit_trial(read_trial(SMALL, saved)).to_frame().status.tolist()
    assert shown.status.tolist() != before.status.tolist()


def test_changing_the_decision_keeps_the_patient(server, tab):
    open_own(tab, server, SMALL, QUICK)
    patient = SMALL[SMALL.phase2_reason == "Intolerance"].iloc[3]
    choose(tab, re.compile("Patient$"), patient.id)
    choose(tab, "Decision", "Stage 2: Intolerance")
    assert f"phase2_panss {patient.phase2_panss:g}, phase2_bmi {patient.phase2_bmi:g}" in main_text(tab)
    choose(tab, "Decision", "Stage 2: Poor efficacy")
    assert f"{patient.id} did not face this decision" in main_text(tab)
    assert tab.locator(CHARTS).count() == 0
    choose(tab, "Decision", "Stage 1")
    assert f"intake_panss {patient.intake_panss:g}, intake_bmi {patient.intake_bmi:g}" in main_text(tab)


def test_a_long_fit_hides_the_old_sets_and_can_be_stopped_and_run_again(server, tab):
    open_own(tab, server, synthetic_trial(3000), QUICK)
    tab.get_by_role("slider", name="Most later policies").press("End")
    expect(tab.get_by_role("button", name="Stop")).to_be_visible()
    expect(tab.get_by_text(re.compile("^In the set:"))).to_be_hidden()
    expect(tab.get_by_role("button", name="Download each")).to_be_hidden()
    tab.get_by_role("button", name="Stop").click()
    expect(tab.get_by_text("Finding every patient's set: stopped.")).to_be_visible(timeout=60_000)
    settle(tab)
    assert " left" not in main_text(tab)
    tab.get_by_role("button", name="Run again").click()
    expect(tab.get_by_role("button", name="Stop")).to_be_visible()
    tab.get_by_role("slider", name="Most later policies").press("Home")
    expect(tab.get_by_text(re.compile("^In the set:"))).to_be_visible(timeout=60_000)


def test_after_a_restart_no_result_stands_under_the_users_file_name(tab):
    port = free_port()
    with serving(port=port) as (address, _):
        open_own(tab, address, SMALL, QUICK)
    with serving(port=port):
        # Streamlit keeps the old page until the next click.
        expect(tab.get_by_test_id("stApp")).to_have_attribute(
            "data-test-connection-state", "CONNECTED", timeout=60_000
        )
        tab.get_by_text("Convex").click()
        expect(tab.get_by_text("Choose a file in the sidebar")).to_be_visible(timeout=60_000)
        settle(tab)
        assert "mine.csv" not in tab.locator("body").inner_text()
        assert tab.locator(CHARTS).count() == 0
