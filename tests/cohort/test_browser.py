"""What lies between two steps on the Cohort page, in a real browser."""

import pytest
from playwright.sync_api import expect

from simsets_core.hypertension.cohort import synthetic_cohort
from simsets_core.tables import table_bytes, write_table
from tests import browser
from tests.browser import CHARTS, choose, click, download, main_text, settle, visit

SECOND_ROW = {"x": 150, "y": 88}
CODED = "MRN;Sex;Age;BP;Chol;HDL;Insured\na;1;55;148/88;200;45;1\nb;2;6;135/85;220;55;0\n"
CSV = "Everyone's sets (CSV)"


@pytest.fixture
def upload(tab, tmp_path):
    def run(**files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        tab.get_by_test_id("stMain").locator("input[type=file]").set_input_files(
            [tmp_path / it for it in files]
        )
        shows(tab, "Using ")
        expect(tab.get_by_test_id("stFileChip")).to_have_count(0, timeout=60_000)
        settle(tab)

    return run


def shows(tab, words):
    expect(tab.get_by_test_id("stMain")).to_contain_text(words, timeout=90_000)


def test_answers_outlive_a_mended_file_and_give_the_command_the_same_result(
    server, tab, upload, simsets, tmp_path
):
    visit(tab, f"{server}/cohort?seed=7&B=20")
    upload(**{"clinic.csv": CODED})
    choose(tab, "“1” means", "male")
    choose(tab, "“2” means", "female")
    click(tab, "Use these meanings")
    click(tab, "That is right")
    shows(tab, "1 row with a problem")
    upload(**{"mended.csv": CODED.replace(";6;", ";60;")})
    shows(tab, "2 patients")
    assert "clinic.csv" not in main_text(tab)
    assert "answers were kept" in main_text(tab)
    click(tab, "How the columns were read")
    answers = download(tab, "Save my answers", tmp_path / "answers.json")
    command = ["cohort", tmp_path / "mended.csv", "--out", tmp_path / "out.csv", "--seed", 7, "-B", 20]
    assert simsets(*command, "--answers", answers)[0] == 0
    assert download(tab, CSV, tmp_path / "page.csv").read_text() == (tmp_path / "out.csv").read_text()

    upload(**{"other.csv": "Name,Sex,Years,Pressure,TC,HDL-C\nx,1,55,148/88,200,45\n"})
    shows(tab, "Which means female")
    upload(**{"mended.csv": CODED.replace(";6;", ";60;"), "saved.json": answers.read_bytes()})
    shows(tab, "2 patients")


def test_files_are_joined_and_a_click_opens_a_patient(server, tab, upload):
    frame = synthetic_cohort(3).assign(age=[61, 47, 72])
    visit(tab, f"{server}/cohort?seed=7&B=20")
    upload(
        **{
            "people.xlsx": table_bytes(frame.drop(columns=["sbp", "hdl"]), "xlsx"),
            "lab.csv": table_bytes(frame[["id", "hdl"]]),
        }
    )
    shows(tab, "No column is headed as “Systolic BP”")
    click(tab, "Join the next upload")
    upload(**{"bp.csv": table_bytes(frame[["sbp", "id"]][::-1])})
    shows(tab, "3 patients")
    settle(tab)
    assert tab.locator(CHARTS).count() == 2
    # The grid is a canvas, which takes a click only in the cell that the pointer has rested on.
    tab.get_by_test_id("stDataFrame").hover(position=SECOND_ROW)
    settle(tab)
    tab.get_by_test_id("stDataFrame").click(position=SECOND_ROW, delay=50)
    expect(tab).not_to_have_url(f"{server}/cohort?seed=7&B=20")
    shows(tab, f"{frame.sbp[1]}/{frame.dbp[1]}")
    settle(tab)
    assert "seed=7" in tab.url
    assert "47" not in tab.url.partition("?")[2]
    tab.go_back()
    shows(tab, "Using people.xlsx, lab.csv, bp.csv")
    shows(tab, "3 patients")


def test_old_results_are_gone_during_a_run_and_a_stopped_run_can_be_run_again(server, tab, upload, tmp_path):
    visit(tab, f"{server}/cohort?B=20")
    old_download = tab.get_by_role("button", name=CSV)
    expect(old_download).to_be_visible()
    write_table(synthetic_cohort(2000), tmp_path / "many.csv")
    tab.get_by_test_id("stMain").locator("input[type=file]").set_input_files(tmp_path / "many.csv")
    stop = tab.get_by_test_id("stMain").get_by_role("button", name="Stop")
    expect(stop).to_be_visible(timeout=60_000)
    expect(old_download).to_be_hidden()
    stop.click()
    shows(tab, "stopped")
    settle(tab)
    assert ("left" in main_text(tab).split(), old_download.count()) == (False, 0)
    tab.get_by_role("button", name="Run again").click()
    expect(stop).to_be_visible(timeout=60_000)


def test_after_a_restart_the_sample_does_not_pass_for_the_users_file(tab, upload):
    port = browser.free_port()
    with browser.serving(port=port) as (address, _):
        visit(tab, f"{address}/cohort?B=20")
        upload(**{"clinic.csv": table_bytes(synthetic_cohort(3))})
        shows(tab, "3 patients")
    with browser.serving(port=port):
        expect(tab.get_by_role("radio", name="Within a budget")).to_be_enabled(timeout=90_000)
        click(tab, "Within a budget")
        shows(tab, "120 patients")
        settle(tab)
        assert "no real people" in main_text(tab)
        assert "clinic.csv" not in main_text(tab)
