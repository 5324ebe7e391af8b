import io

import pandas as pd
from playwright.sync_api import expect

from simsets_core.hypertension import Settings
from simsets_core.hypertension.cohort import run_cohort, synthetic_cohort
from simsets_core.tables import table_bytes
from simsets_core.ui.cohort import results as parts
from simsets_core.ui.cohort.state import CohortInputs
from simsets_core.ui.shell.files import Upload
from tests.browser import CHARTS, main_text, settle, visit

CLINIC = (
    b"MRN;Sex;Age;BP;Chol;HDL\n![](x);1;55;148/88;5,2;1,1\n=A1;2;25;190/88;5,2;1,1\n007;2;65;135/85;6;1,4\n"
)
SECOND_ROW = {"x": 150, "y": 88}


def with_file(open_page, content, **inputs):
    return open_page("cohort", CohortInputs(Upload.of("clinic.csv", content), **inputs))


def words(page):
    return " ".join(element.value for element in [*page.markdown, *page.caption, *page.warning, *page.error])


def labelled(elements, label):
    return next(element for element in elements if element.label == label)


def test_it_opens_on_the_sample_with_the_librarys_answer(open_page):
    text = words(open_page("cohort", kind="budget"))
    assert "Synthetic sample, no real people: 120 patients" in text
    assert run_cohort(synthetic_cohort(), Settings(kind="budget")).answer() in text


def test_questions_are_answered_on_the_page(open_page):
    page = with_file(open_page, CLINIC)
    assert (len(page.warning), len(page.dataframe)) == (2, 0)
    labelled(page.selectbox, "“1” means").select("male")
    labelled(page.selectbox, "“2” means").select("female")
    labelled(page.button, "Use these meanings").click().run()
    labelled(page.radio, "Units").set_value("mmol/L").run()
    problems, patients = (table.value for table in page.dataframe)
    assert patients[["Identifier", "Sex"]].to_numpy().tolist() == [["![](x)", "male"], ["007", "female"]]
    assert problems["Problem"][0].startswith("Row 3: age must be")
    assert "prompt clinical care in row 3" in words(page)


def test_a_column_can_be_corrected(open_page):
    content = table_bytes(synthetic_cohort(2).assign(later=[171, 172], dbp=80))
    page = with_file(open_page, content, correcting="sbp")
    page.session_state["cohort columns"] = True
    page.run()
    labelled(page.selectbox, "Column for “Systolic BP”").select("later").run()
    assert page.dataframe[0].value["BP"].tolist() == ["171/80", "172/80"]


def test_a_large_cohort_waits_for_a_click(open_page, monkeypatch):
    monkeypatch.setattr(parts, "RUNS_UNASKED", 2)
    page = with_file(open_page, table_bytes(synthetic_cohort(3)))
    assert not page.dataframe
    labelled(page.button, "Find the sets of 3 patients").click().run()
    assert len(page.dataframe[0].value) == 3


def test_a_file_that_gives_nothing_says_why(open_page):
    assert "is empty" in words(with_file(open_page, b""))
    assert "2 rows with a problem" in words(
        with_file(open_page, table_bytes(synthetic_cohort(2).assign(age=5)))
    )


def test_in_a_browser_upload_download_and_open_a_patient(server, tab, tmp_path):
    frame = synthetic_cohort(3).assign(age=[61, 47, 72])
    (path := tmp_path / "clinic.xlsx").write_bytes(table_bytes(frame, "xlsx"))
    visit(tab, f"{server}/cohort?seed=7&B=20").locator("input[type=file]").set_input_files(path)
    expect(tab.get_by_text("3 patients.", exact=True)).to_be_visible(timeout=30_000)
    settle(tab)
    assert tab.locator(CHARTS).count() == 2
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Everyone's sets (CSV)").click()
    expected = table_bytes(run_cohort(path, Settings(seed=7, batches=20)).to_frame(with_settings=True))
    pd.testing.assert_frame_equal(pd.read_csv(download.value.path()), pd.read_csv(io.BytesIO(expected)))
    # The grid is a canvas, which takes a click only in the cell that the pointer has rested on.
    tab.get_by_test_id("stDataFrame").hover(position=SECOND_ROW)
    settle(tab)
    tab.get_by_test_id("stDataFrame").click(position=SECOND_ROW, delay=50)
    expect(tab.get_by_role("heading", name=f", 47, BP {frame.sbp[1]}/{frame.dbp[1]}")).to_be_visible(
        timeout=30_000
    )
    settle(tab)
    assert "seed=7" in tab.url
    assert "47" not in tab.url.partition("?")[2]
    # Streamlit adds a step to the history for each change of the address.
    while "/cohort" not in tab.url:
        tab.go_back()
    expect(tab.get_by_text("3 patients.", exact=True)).to_be_visible(timeout=30_000)
    settle(tab)
    assert "Using clinic.xlsx" in main_text(tab)
