import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from simsets_core.multiobjective import synthetic_trial
from simsets_core.ui.trial.state import TrialInputs
from tests.browser import CHARTS, choose, download, main_text, settle, visit
from tests.dashboard.reading import charts_of, text_of


@pytest.mark.parametrize("rule", ["pareto", "strong", "convex"])
def test_it_opens_on_the_synthetic_trial(open_page, rule):
    page = open_page("trial", TrialInputs(budget=100, answered_for="example", form={"rule": rule}))
    assert all(words in text_of(page) for words in ("1,460 patients", "made up", "over 100, sampled"))
    clouds, _, *planes = charts_of(page)
    assert clouds.Action.nunique() == len(planes) == 5
    next(box for box in page.selectbox if box.label == "Decision").select("Stage 2: Intolerance").run()
    assert charts_of(page)[0].Action.nunique() == 4


def test_columns_mapped_on_the_page_give_the_commands_sets(server, tab, tmp_path, simsets):
    frame = synthetic_trial(120).replace("Quetiapine", "<b>![x](missing.png)</b>")
    frame.loc[5, "symptom_score"] = None
    frame.to_excel(path := tmp_path / "trial.xlsx", index=False)
    choose(visit(tab, f"{server}/trial"), "Trial", "My own file")
    tab.locator("input[type=file]").first.set_input_files(path)
    expect(tab.get_by_text("choose two or more outcomes")).to_be_visible()
    for label, column in {
        "Outcomes where higher is better": "symptom_score",
        "Outcomes where lower is better": "weight_score",
        "Stage 1 action": "phase1_drug",
        "Stage 1 tailoring terms": "intake_bmi",
    }.items():
        choose(tab, label, column)
        tab.keyboard.press("Tab")
    settle(tab)
    assert "1 row dropped for missing values: 1 without symptom_score" in main_text(tab)
    assert "<b>![x](missing.png)</b>" in main_text(tab)
    assert tab.get_by_test_id("stMain").locator("img").count() == 0
    assert tab.locator(CHARTS).count() == 7
    mapping = download(tab, "Save the mapping", tmp_path / "mapping.json")
    shown = pd.read_csv(download(tab, "Download each patient's set", tmp_path / "sets.csv"))
    printed = simsets("trial", path, "--mapping", mapping, "--format", "csv")[1]
    pd.testing.assert_frame_equal(shown, pd.read_csv(io.StringIO(printed)))
