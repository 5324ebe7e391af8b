"""Nobody is scored or left out on a guess: files that once were misread, and others of their kinds."""

import json
import random
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from simsets_core import InputError
from simsets_core.hypertension.cohort import Choices, UnclearColumnsError, read_cohort, synthetic_cohort
from simsets_core.hypertension.cohort.columns.questions import Needs
from simsets_core.tables import read_table
from tests.cohort.test_columns import CELLS, MAN, table, values

FILES = Path(__file__).parents[1] / "fixtures" / "cohorts"


def scored(source, choices=None, **answers):
    return [bool(patient) for patient in read_cohort(source, choices=choices or Choices(**answers)).patients]


def asked(source, choices=None, **answers):
    with pytest.raises(UnclearColumnsError) as refusal:
        scored(source, choices, **answers)
    return refusal.value.questions


def doubted(source, choices=None, **answers):
    (question,) = asked(source, choices, **answers)
    return [doubt.column.heading for doubt in question.doubts]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pregnant", [0, 0]),
        ("nhanes_cvd", [0, 0, 0]),
        ("not_pregnant", [1, 1, 1, 0]),
        ("coded_stroke", [1, 1]),
        ("tiny_zero_flags", [1, 1]),
        ("never_smokers", [1, 1, 1]),
        ("nhanes_labels", [1, 1, 1]),
    ],
)
def test_who_is_scored_without_a_question(name, expected):
    assert scored(FILES / f"{name}.csv") == expected


@pytest.mark.parametrize(
    ("name", "smokers"),
    [
        ("never_smokers", [0, 1, 0]),
        ("nhanes_labels", [0, 1, 0]),
        ("tiny_zero_flags", [0, 1]),
        ("coded_stroke", [0, 1]),
    ],
)
def test_who_smokes(name, smokers):
    assert values(read_cohort(FILES / f"{name}.csv"), "smoker") == smokers


@pytest.mark.parametrize(
    ("name", "heading", "answer", "expected"),
    [
        ("cvd_headings", "PREVSTRK", "read", [0, 0, 0, 0]),
        ("middle_initial", "MI", "ignore", [1] * 5),
        ("later_events", "CVD", "ignore", [1, 1]),
        ("other_medication", "Medication", "ignore", [1] * 4),
        ("body_weight", "Weight", "ignore", [1] * 10),
        ("smk", "smk", "read", [1, 1]),
    ],
)
def test_a_doubt_is_one_question_that_one_option_answers(name, heading, answer, expected, simsets, tmp_path):
    command = ["cohort", FILES / f"{name}.csv", "--out", out := tmp_path / "out.csv", "--years", 1, "-B", 5]
    status, _, message = simsets(*command)
    assert (status, len(message.splitlines()), out.exists()) == (2, 1, False)
    assert f"'{heading}'" in message
    assert f"--others {answer}" in message
    assert simsets(*command, "--others", answer)[0] == 0
    assert [not problem for problem in read_table(out)["problem"].text] == expected
    assert ("weight" in read_table(out)) == (name == "smk")


def test_a_smoker_and_weights_under_short_headings():
    cohort = read_cohort(FILES / "smk.csv", choices=Choices(others="read"))
    assert (values(cohort, "smoker"), cohort.weights.tolist()) == ([True, False], [9120.5, 30411.2])


@pytest.mark.parametrize("weights", [[11.5, 13, 9], ["11st 4", "12st", "9st 2"], [0, 0, 80]])
def test_stones_and_zeros_are_no_survey_weights(weights):
    assert doubted(table({"Weight": weights})) == ["Weight"]


def test_one_high_pressure_is_enough_for_the_prompt_care_note():
    assert list(map(bool, read_cohort(FILES / "not_pregnant.csv").urgent)) == [False, False, False, True]
    assert all(read_cohort(table({"bp": ["220/", "220"]}, "sbp dbp")).urgent)


def test_the_encoding_is_named_and_can_be_set(simsets, tmp_path):
    command = ["cohort", FILES / "central_european.csv", "--out", out := tmp_path / "out.csv", "-B", 5]
    assert "read as Windows-1252" in simsets(*command)[1]
    assert "read as Windows-1250" in simsets(*command, "--encoding", "cp1250")[1]
    assert read_table(out)["id"].text[0].startswith("Łukasz")
    assert read_table(out)["id"].text[0] in (FILES / "central_european.csv").read_text("cp1250")


@pytest.mark.parametrize(
    "column",
    [
        {"Herzinfarkt": ["ja", "nein"]},
        {"var17": [1, 2]},
        {"flag": ["x", ""]},
        {"Had bypass surgery": [True, False]},
        {"Stroke date": ["2019-03-02", ""]},
        {"Weeks of gestation": [22, None]},
        {"Cigarettes a day": [20, 0]},
        {"Creatinine": [2.4, 0.9]},
        {"Diagnoses": ["asthma; stroke in 2019", "gout"]},
        {"History": ["MI 2018", ""]},
        {"Problems": ["asthma", "T2DM"]},
        {"CVD free": [0, 0]},
        {"Notes": ["", "20 weeks pregnant"]},
    ],
    ids=str,
)
def test_what_might_matter_is_asked_about(column):
    assert doubted(table(column)) == list(column)
    assert (
        scored(table(column), others="ignore") == scored(table(column), ignore=list(column)) == [True, True]
    )


@pytest.mark.parametrize(
    "column",
    [
        {"Heart rate": [72, 80]},
        {"Mother had a stroke": ["yes", "no"]},
        {"CVD risk score": [12.5, 3]},
        {"Height": [170, 182]},
        {"Postcode": ["AB1", "CD2"]},
        {"Opted out": ["no", "no"]},
        {"Last name": ["Stenton", "Hart"]},
        {"Empty": ["", ""]},
    ],
    ids=str,
)
def test_what_cannot_matter_is_not(column):
    assert read_cohort(table(column)).patients == [MAN, MAN]


def test_a_studys_later_events_are_not_suggested_as_past_disease():
    frame = table(
        {"PREVCHD": 0, "PREVSTRK": [1, 0], "STROKE": [0, 1], "ANYCHD": [0, 1], "TIMESTRK": [10, 4000]}
    )
    assert doubted(frame) == ["PREVSTRK", "STROKE", "ANYCHD"]
    assert scored(frame, others="read") == [False, True]


@pytest.mark.parametrize(
    "heading", ["Non-smoker", "No CVD", "Free of diabetes", "Ever been pregnant", "Ever smoked"]
)
def test_a_column_that_says_the_opposite_or_speaks_of_the_past_is_never_suggested(heading):
    (question,) = asked(table({heading: [1, 0]}))
    assert [doubt.suggested for doubt in question.doubts] == [False]


def test_a_list_of_diagnoses_can_exclude_and_is_not_printed():
    cohort = read_cohort(
        table({"Diagnoses": ["asthma; MI 2018", "migraine", ""]}), choices=Choices(others="read")
    )
    assert list(map(bool, cohort.patients)) == [False, True, True]
    assert "migraine" not in repr(cohort) + cohort.answers.to_json()


def test_diabetes_in_any_of_its_columns_counts():
    frame = table({"T1DM": ["yes", "no", "", "no", ""], "T2DM": ["no", "yes", "no", "?", ""]})
    assert values(read_cohort(frame), "diabetes") == [True, True, False, None, None]
    assert doubted(table({"Diabetes": "no", "Insulin-treated diabetes": ["yes", "no"]})) == [
        "Insulin-treated diabetes"
    ]


def test_all_doubts_are_one_question():
    assert doubted(table({"a": [1, 0], "Tobacco": [1, 0], "Had a TIA?!x": [0, 1]})) == [
        "a",
        "Tobacco",
        "Had a TIA?!x",
    ]


def test_past_disease_takes_several_columns_or_none_each_with_its_codes():
    frame = table({"Stroke": [1, 0, 0, 0], "Angina": [1, 1, 2, 1], "q7": ["-", "A", "-", "-"]})
    assert [(it.needs, it.heading) for it in asked(frame)] == [(Needs.CODES, "Angina")]
    codes = {"cvd": {1: "no", 2: "yes"}}
    assert scored(frame, codes=codes) == [0, 1, 0, 1]
    every = {"cvd": ["Stroke", "Angina", "q7"]}
    assert scored(frame, columns=every, codes=codes | {"q7": {"A": "yes"}}) == [0, 0, 0, 1]
    assert scored(frame, ignore="Angina") == [0, 1, 1, 1]
    assert scored(frame, columns={"cvd": None}) == [1, 1, 1, 1]
    assert doubted(frame, columns={"cvd": "q7"}, codes={"q7": {"A": "yes"}}) == ["Stroke", "Angina"]


def test_a_date_is_a_yes_and_what_is_unknown_is_no_no():
    cells = ["2019", "03/04/2019", "TIA", "", "NA", "never", "?", "#N/A", "maybe"]
    assert scored(table({"Previous stroke": cells})) == [0, 0, 0, 1, 1, 1, 0, 0, 0]
    frame = table({"sex": ["m", "f", "f", "f"], "Pregnant": ["Unknown", "Unknown", "no", "no"]})
    assert scored(frame) == [1, 0, 1, 1]


def test_excels_merged_cells_errors_and_formulas(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([*CELLS, "Previous stroke"])
    for cell in ["yes", None, "#N/A", "=1=1", "no", "no", "no"]:
        book.active.append([*CELLS.values(), cell])
    book.active.merge_cells("G2:G3")
    book.save(tmp_path / "clinic.xlsx")
    assert scored(tmp_path / "clinic.xlsx") == [0, 0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("codes", [{1: "male"}, {1: "male", 2: "male"}])
def test_half_an_answer_about_codes_is_asked_again(codes):
    assert asked(table({"sex": [1, 1, 2]}), codes={"sex": codes})[0].needs is Needs.CODES


def test_the_later_of_two_answers_about_codes_wins():
    codes = {"Gender": {1: "male", 2: "female"}, "sex": {1: "female", 2: "male"}}
    assert values(read_cohort(table({"Gender": [1, 2]}, "sex"), choices=Choices(codes=codes)), "sex") == [
        "female",
        "male",
    ]


def test_an_empty_cell_is_a_no_once_the_user_says_so():
    frame = table({"Smoker": ["yes", ""]})
    assert values(read_cohort(frame), "smoker") == [True, None]
    assert values(read_cohort(frame, choices=Choices(codes={"smoker": {"": "no"}})), "smoker") == [
        True,
        False,
    ]


def test_saved_answers_hold_for_the_same_columns_and_not_for_new_ones():
    frame = table({"sex": [1, 2], "Had bypass": [0, 1], "Insured": [1, 0]})
    first = read_cohort(frame, choices=Choices(codes={"sex": {1: "male", 2: "female"}}, others="read"))
    saved = Choices.from_json(first.answers.to_json())
    assert scored(frame, saved) == scored(frame.drop(columns="Insured"), saved) == [True, False]
    assert doubted(frame.assign(Stroke=[1, 0], q9=[0, 1]), saved) == ["Stroke", "q9"]
    assert asked(frame.drop(columns="Had bypass"), saved)[0].field == "cvd"


def test_version_1_of_saved_answers_opens_and_damage_is_refused():
    saved = json.loads((FILES / "answers_v1.json").read_text())
    assert scored(FILES / "later_events.csv", Choices.from_json(json.dumps(saved))) == [True, True]
    for change, words in [
        ({"version": 2}, "Upgrade"),
        ({"colums": {}}, "damaged"),
        ({"format": "x"}, "not a file"),
    ]:
        with pytest.raises(InputError, match=words):
            Choices.from_json(json.dumps(saved | change))


def test_whatever_a_yes_no_column_is_called_it_is_read_or_asked_about():
    rng = random.Random(0)
    for _ in range(60):
        heading = "".join(rng.choices("abcdeghiklmnoprstuv_ 1", k=rng.randint(2, 9))) + "q"
        cells = rng.choice([[0, 1], [2, 1], ["No", "Yes"], [False, True], ["", "Y"]])
        assert doubted(table({heading: cells})) == [" ".join(heading.split())]
    assert all(scored(synthetic_cohort(20)))


def test_nhanes_as_it_is_published(simsets, tmp_path):
    """Made-up people under the names, labels and codes of the 2021-2023 files."""
    files = {
        "DEMO": {
            "RIDSTATR Interview/Examination status": [2, 2, 2, 2, 2, 1],
            "RIAGENDR Gender": [1, 2, 2, 1, 1, 2],
            "RIDAGEYR Age in years at screening": [55, 62, 33, 70, 8, 50],
            "RIDEXPRG Pregnancy status at exam": [None, None, 1, None, None, None],
            "WTMEC2YR Full sample 2 year MEC exam weight": [9000] * 6,
        },
        "BPXO": {
            "BPXOSY1 Systolic": [146, 150, 140, 150],
            "BPXOSY2 Systolic": [150] * 4,
            "BPXODI1 Diastolic": [88] * 4,
        },
        "TCHOL": {
            "WTPH2YR Phlebotomy 2 Year Weight": [12000, 0, 1, 1],
            "LBXTC Total Cholesterol (mg/dL)": [200] * 4,
        },
        "HDL": {
            "WTPH2YR Phlebotomy 2 Year Weight": [12000, 0, 1, 1],
            "LBDHDD Direct HDL-Cholesterol": [45] * 4,
        },
        "SMQ": {
            "SMQ020 Smoked at least 100 cigarettes in life": [2, 1, 2, 2],
            "SMQ040 Do you now smoke cigarettes?": [None, 1, None, None],
            "SMD650 Avg # cigarettes/day during past 30 days": [None, 20, None, None],
        },
        "MCQ": {
            "MCQ010 Ever been told you have asthma": [1, 2, 2, 2],
            "MCQ160E Ever told you had heart attack": [2, 2, 2, 2],
            "MCQ160F Ever told you had a stroke": [2, 2, 2, 1],
            "MCD180F Age when told you had a stroke": [None, None, None, 61],
            "MCQ300A Close relative had heart attack?": [1, 2, 2, 2],
        },
    }
    for name, columns in files.items():
        frame = pd.DataFrame({key.split()[0]: cells for key, cells in columns.items()}, dtype=float)
        frame.insert(0, "SEQN", 130378.0 + frame.index)
        labels = ["Respondent sequence number", *(key.partition(" ")[2] for key in columns)]
        shuffled = frame if name == "DEMO" else frame[::-1]
        pyreadstat.write_xport(
            shuffled, tmp_path / f"{name}_L.xpt", column_labels=labels, file_format_version=5
        )
    paths = [tmp_path / f"{name}_L.xpt" for name in files]
    cohort = read_cohort(paths)
    assert cohort.patients[0] == MAN
    assert (values(cohort, "smoker"), cohort.weights[:2].tolist()) == ([0, 1, *[None] * 4], [12000, 0])
    assert ["pregnancy" in cohort.problems[2], "cardiovascular" in cohort.problems[3]] == [True, True]
    assert simsets("cohort", *paths, "--out", tmp_path / "out.csv", "--years", 1, "-B", 5)[0] == 0
    assert read_table(tmp_path / "out.csv")["id"].text == [str(130378 + n) for n in range(6)]


def test_a_patient_whom_the_file_of_diagnoses_lacks_is_not_taken_as_healthy():
    people, diagnoses = table({"id": ["a", "b"]}), pd.DataFrame({"id": ["a"], "Previous MI": ["no"]})
    assert scored([people, diagnoses]) == [True, False]
    with pytest.raises(InputError, match="share no identifier"):
        read_cohort([people, diagnoses.rename(columns={"id": "MRN"})])


def test_statas_value_labels_say_what_codes_mean(tmp_path):
    frame = table({"sex": [1, 2], "smoker": [1, 2]})
    labels = {"sex": {1: "Female", 2: "Male"}, "smoker": {1: "Never", 2: "Current"}}
    pyreadstat.write_dta(frame, tmp_path / "survey.dta", variable_value_labels=labels)
    cohort = read_cohort(tmp_path / "survey.dta")
    assert (values(cohort, "sex"), values(cohort, "smoker")) == (["female", "male"], [False, True])
