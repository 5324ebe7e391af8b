"""Drugs by name, and the other fields of today's practice."""

import pytest

from simsets_core.hypertension.cohort import Choices, read_cohort
from simsets_core.hypertension.cohort.columns.questions import Needs
from tests.cohort.test_columns import table, values
from tests.cohort.test_questions import asked, doubted


@pytest.mark.parametrize("heading", ["drugs", "BP meds", "Current medication", "Antihypertensives"])
def test_drugs_as_prescribers_write_them(heading):
    cells = ["Lisinopril/HCTZ 20/12.5 mg", "", "Norvasc 2,5 bid", "amlodipin 5", "?"]
    cohort = read_cohort(table({heading: [*cells, "losartan 50", "ramipril 5"]}))
    assert values(cohort, "drugs")[:5] == [
        "lisinopril 20 + hydrochlorothiazide 12.5",
        "",
        "amlodipine 5",
        None,
        None,
    ]
    assert "Did you mean amlodipine?" in cohort.problems[3]


def test_an_empty_cell_is_a_gap_where_the_file_has_a_word_for_no_drugs():
    assert values(read_cohort(table({"drugs": ["none", "", "losartan 50"]})), "drugs") == [
        "",
        None,
        "losartan 50",
    ]


def test_drugs_without_doses_get_one_question():
    frame = table({"drugs": ["amlodipine", "losartan 100, bisoprolol", "ramipril 5"]})
    assert [(it.needs, it.words[:6]) for it in asked(frame)] == [(Needs.DOSES, "2 rows")]
    assumed = read_cohort(frame, choices=Choices(doses="standard"))
    assert values(assumed, "drugs")[0] == "amlodipine 5"
    assert "Standard doses are assumed" in assumed.notes()[0]
    assert values(read_cohort(frame, choices=Choices(doses="none")), "drugs") == [None, None, "ramipril 5"]


def test_a_bare_yes_is_scored_only_if_doses_may_be_assumed(simsets, tmp_path):
    frame = table({"On BP meds": [0, 1, 3]})
    assert (values(read_cohort(frame), "regimen"), read_cohort(frame).undosed) == ([(0, 0), None, None], 2)
    assert values(read_cohort(frame, choices=Choices(doses="standard")), "regimen") == [
        (0, 0),
        (1, 0),
        (3, 0),
    ]
    frame.to_csv(tmp_path / "in.csv", index=False)
    assert "would score 2 more" in simsets("cohort", tmp_path / "in.csv", "--out", tmp_path / "out.csv")[1]


def test_drugs_in_several_columns_are_all_read_or_asked_about():
    frame = table({"Drug 1": ["ramipril 5", "none"], "Drug 2": ["amlodipine 10", "none"]})
    assert values(read_cohort(frame), "drugs") == ["ramipril 5 + amlodipine 10", ""]
    frame = table(
        {
            "Drug 1": ["ramipril", ""],
            "Dose 1": [5, None],
            "Frequency": ["twice daily", ""],
            "Also": ["atenolol 50", ""],
        }
    )
    assert doubted(frame) == ["Dose 1", "Frequency", "Also"]
    assert values(read_cohort(frame, choices=Choices(others="read")), "drugs") == [
        "ramipril 10 + atenolol 50",
        "",
    ]


@pytest.mark.parametrize(
    "column",
    [
        {"Medication": ["metformin 500, amlodipine 5", "omeprazole 20"]},
        {"Notes": ["started ramipril in May", ""]},
        {"Amlodipine": [5, 10]},
        {"Gout": ["yes", "no"]},
        {"Urine ACR": [45.5, 3]},
    ],
    ids=str,
)
def test_what_bears_on_the_drugs_is_asked_about(column):
    assert doubted(table(column)) == list(column)


def test_a_mark_and_the_names_must_agree():
    frame = table({"Treated": ["yes", "no", "yes", "no"], "drugs": ["ramipril 5", "ramipril 5", "", ""]})
    assert values(read_cohort(frame), "drugs") == ["ramipril 5", None, None, ""]


def test_the_other_fields():
    columns = {
        "sex": ["f", "f", "f", "m", "f", "f"],
        "Avoid": ["Gout; cough", "", "none", "", "nuts", ""],
        "Frail": ["yes", "no", "no", "no", "no", "no"],
        "Albuminuria": [0, 1, 0, 0, 0, 0],
        "Childbearing potential": ["yes", "no", "", "yes", "", ""],
        "BP target": ["<140/90", "", "", "", "", "140"],
    }
    cohort = read_cohort(table(columns))
    assert values(cohort, "avoid") == [("cough", "gout"), (), (), (), None, None]
    assert values(cohort, "may_become_pregnant")[:4] == [True, False, None, None]
    assert (values(cohort, "frail")[:2], values(cohort, "albuminuria")[:2]) == ([True, False], [False, True])
    assert cohort.goals[:2] == [(140, 90), None]
    assert ["'nuts'" in cohort.problems[4], "as in 140/90" in cohort.problems[5]] == [True, True]
    assert all(read_cohort(table(columns), "2017").patients)
