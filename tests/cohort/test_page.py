"""The Cohort page's questions and words. What happens between steps is in test_browser.py."""

import pytest

from simsets_core.hypertension import Settings
from simsets_core.hypertension.cohort import report, run_cohort, synthetic_cohort
from simsets_core.tables import table_bytes
from simsets_core.ui.cohort import results
from simsets_core.ui.cohort.state import CohortInputs
from simsets_core.ui.shell.files import Upload
from tests.cohort.test_columns import table
from tests.cohort.test_questions import FILES
from tests.dashboard.reading import control

CLINIC = (
    b"MRN;Sex;Age;BP;Chol;HDL\n![](x);1;55;148/88;5,2;1,1\n=A1;2;25;190/88;5,2;1,1\n007;2;65;135/85;6;1,4\n"
)


@pytest.fixture
def with_file(open_page):
    def run(content, **inputs):
        content = (FILES / content).read_bytes() if isinstance(content, str) else content
        return open_page("cohort", CohortInputs((Upload.of("clinic.csv", content),), **inputs), B=20)

    return run


def words(page):
    return " ".join(element.value for element in [*page.markdown, *page.caption, *page.warning, *page.error])


def patients(page, column):
    return page.dataframe[-1].value[column].tolist()


def test_it_opens_on_the_sample_with_the_librarys_answer(open_page):
    page = open_page("cohort", kind="budget")
    assert "no real people" in words(page)
    text = " ".join(element.proto.body for element in page.get("html"))
    assert all(
        tile.value in text for tile in report.tiles(run_cohort(synthetic_cohort(), Settings(kind="budget")))
    )


def test_codes_and_units_are_answered_on_the_page_and_half_an_answer_is_none(with_file):
    page = with_file(CLINIC)
    assert (len(page.warning), len(page.dataframe)) == (2, 0)
    control(page, "Yes, it is mmol/L").click().run()
    for code in "12":
        control(page, f"“{code}” means").select("male").run()
        control(page, "Use these meanings").click().run()
        assert ("Say which means female" in words(page), len(page.dataframe)) == (True, 0)
    control(page, "“2” means").select("female").run()
    control(page, "Use these meanings").click().run()
    assert (patients(page, "Identifier"), patients(page, "Sex")) == (["![](x)", "007"], ["male", "female"])
    assert page.dataframe[0].value["Problem"][0].startswith("Row 3: Age must be")
    assert "prompt clinical care in row 3" in words(page)


@pytest.mark.parametrize(("button", "scored"), [("That is right", ["d"]), ("None is needed", ["c", "d"])])
def test_one_click_answers_the_doubts(with_file, button, scored):
    page = with_file(table_bytes(table({"id": ["c", "d"], "Had a bypass": [1, 0], "Insured": [0, 1]})))
    assert (len(page.warning), len(page.dataframe)) == (1, 0)
    assert patients(control(page, button).click().run(), "Identifier") == scored


def test_a_column_can_be_corrected_or_turned_off(with_file):
    frame = synthetic_cohort(2).assign(later=[171, 172], dbp=80, Stroke=["no", "yes"], Angina="no")
    page = with_file(table_bytes(frame), correcting="sbp")

    def change(label, value):
        control(page, label).set_value(value)
        page.session_state["cohort columns"] = True
        page.run()

    page.session_state["cohort columns"] = True
    page.run()
    change("Column for “Systolic BP”", "later")
    assert patients(page, "BP") == ["171/80"]
    change("Correct", "Past cardiovascular disease")
    change("Columns for “Past cardiovascular disease”", ["Angina"])
    assert patients(page, "BP") == ["171/80", "172/80"]


def test_the_encoding_is_shown_and_can_be_set(with_file):
    page = with_file("central_european.csv")
    assert control(page, "The text's encoding").value.startswith("Windows-1252")
    control(page, "The text's encoding").select("Windows-1250 (Central European)").run()
    assert patients(page, "Identifier")[0].startswith("Łukasz")


def test_a_large_cohort_waits_for_a_click(with_file, monkeypatch):
    monkeypatch.setattr(results, "RUNS_UNASKED", 2)
    page = with_file(table_bytes(synthetic_cohort(3)))
    assert not page.dataframe
    control(page, "Find the sets of 3 patients").click().run()
    assert len(page.dataframe[0].value) == 3


def test_downloads_carry_the_settings_and_a_large_workbook_holds_the_first_year(with_file, monkeypatch):
    tables = {}
    monkeypatch.setitem(results.DOWNLOADS, "xlsx", ("Excel", 2))
    monkeypatch.setattr(results, "download_table", lambda label, table, *_: tables.update({label: table()}))
    with_file(table_bytes(synthetic_cohort(3)))
    assert [len(tables[label]) for label in ("Excel, year 1", "Parquet")] == [3, 30]
    assert [set(table["batches"]) for table in tables.values()] == [{20}] * 5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\x81\x8d,b\n1,2\n", "Set its encoding"),
        (b"age,sex,sbp,sbp\n1,2,3,4\n", "one heading"),
    ],
)
def test_an_error_names_the_file_and_is_no_dead_end(with_file, content, cause):
    page = with_file(content)
    assert cause in page.error[0].value
    assert "clinic" in page.error[0].value
    assert page.header
    assert control(page, "Template")
    assert "no real people" in words(control(page, "Remove").click().run())
