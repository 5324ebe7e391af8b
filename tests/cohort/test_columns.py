"""Files as people have them: each is read right, gets a question, or gets a row's problem."""

import random
from dataclasses import replace

import pandas as pd
import pytest

from simsets_core.hypertension import Patient
from simsets_core.hypertension.cohort import (
    Choices,
    UnclearColumnsError,
    cohort_template,
    read_cohort,
    sources,
    synthetic_cohort,
)
from simsets_core.hypertension.cohort.sample import template_instructions
from simsets_core.tables import FORMATS, table_bytes

CELLS = {"age": "55", "sex": "male", "sbp": "148", "dbp": "88", "total_cholesterol": "200", "hdl": "45"}
MAN = Patient(age=55, sex="male", sbp=148, dbp=88, total_cholesterol=200, hdl=45)


def table(columns, without=""):
    """The man's row, once for each cell of `columns`."""
    return pd.DataFrame({name: cell for name, cell in CELLS.items() if name not in without.split()} | columns)


def values(cohort, field):
    return [patient and getattr(patient, field) for patient in cohort.patients]


@pytest.mark.parametrize(
    "text",
    [
        "Age (years),Gender,Systolic,Diastolic,Cholesterol,HDL-C\n55,M,148,88,200,45",
        "AGE , SEX ,SBP (mmHg),DBP (mm Hg),TC mg/dL,hdl_mg_dl\n55.7, Man ,148 mmHg,88,200 mg/dl,45",
        "Clinic list\n\nAge;Sex (M/F);Blood pressure;Total chol.;HDL cholesterol\n\n55;m;148 / 88;200,0;45",
        "age,male,sysBP,diaBP,totChol,HDL,currentSmoker,BPMeds\n55,1,148,88,200,45,0,0",
        'age,"Sex (1=female, 2=male)",bp_systolic,bp_diastolic,chol,hdl,Smoker?\n55,2,148,88,200,45,Never',
        "Age,Sex,Blood pressure,,Cholesterol,\n,,Systolic,Diastolic,Total,HDL\n55,male,148,88,200,45",
        "age,sex,sbp,dbp,tc,hdl,Family history of diabetes,Weight (kg)\n55,male,148,88,200,45,yes,80",
    ],
)
def test_usual_headings_and_spellings(text):
    cohort = read_cohort(text.encode("cp1252"))
    assert (cohort.patients, cohort.weights) == ([MAN], None)


def test_nhanes_names_codes_and_skipped_questions():
    text = (
        "SEQN,WTINT2YR,WTMEC2YR,RIDAGEYR,RIAGENDR,RIDRETH1,BPXSY1,BPXSY2,BPXDI1,BPXDI2,LBXTC,LBDTCSI,LBDHDDSI,"
        "DIQ010,SMQ020,SMQ040,BPQ020,BPQ040A,BPQ050A\n"
        "83732.0,1,900.5,55,1,3,146,150,88,0,200,5.17,1.5,2,2,,2,,\n"
        "83733.0,1,800,55,2,4,148,,86,90,200,5.17,1.5,1,1,2,1,2,\n"
        "83734.0,1,700,55,1,1,148,,88,,200,5.17,1.5,3,1,3,1,1,2\n"
        "83735.0,1,600,55,1,3,148,,88,,200,5.17,1.5,9,2,,2,,\n"
        "83736.0,1,500,55,1,3,148,,88,,200,5.17,1.5,2,1,,2,,\n"
        "83737.0,1,400,55,1,3,148,,88,,200,5.17,1.5,2,2,,1,1,1\n"
    )
    cohort, man = read_cohort(text.encode(), "2017"), replace(MAN, hdl=1.5 * 38.67)
    woman = replace(man, sex="female", black=True, diabetes=True, smoker=True)
    assert cohort.patients == [man, woman, man, None, None, None]
    assert cohort.weights[:2].tolist() == [900.5, 800]
    for problem, words in zip(
        cohort.problems[3:], ["'9'", "'SMQ040' has no value", "without doses"], strict=True
    ):
        assert words in problem


@pytest.mark.parametrize(
    ("field", "columns", "expected"),
    [
        (
            "smoker",
            {"Smoking status": ["Current", "Ex-smoker", "never", "Y", "FALSE", "", "?"]},
            [1, 0, 0, 1, 0, None, None],
        ),
        ("smoker", {"smoker": [1, 0, 0, 9, None]}, [1, 0, 0, None, None]),
        ("smoker", {"smoker": ["yes", "no", "no?", "-1"]}, [1, 0, None, None]),
        ("diabetes", {"DM": ["Type 2", "prediabetes", "None", "gestational"]}, [1, 0, 0, None]),
        (
            "black",
            {"Race": ["Black or African American", "Non-Hispanic White", "Non-Black", "White/Black"]},
            [1, 0, 0, None],
        ),
        ("sex", {"Female": ["yes", "no"]}, ["female", "male"]),
        ("sex", {"Sex": ["F", "m", "w", "X"]}, ["female", "male", "female", None]),
        ("hdl", {"HDL (mmol/L)": ["1", "45 mg/dL", "45", "2"]}, [38.67, 45, None, 77.34]),
        ("egfr", {"eGFR (mL/min/1.73 m²)": ["55", ">60", ""]}, [55, None, None]),
    ],
)
def test_cells_are_read_or_get_a_problem(field, columns, expected):
    assert values(read_cohort(table(columns, field), "2017"), field) == expected


@pytest.mark.parametrize(
    ("field", "columns", "answer", "expected"),
    [
        ("sex", {"sex": [0, 1]}, Choices(codes={"sex": {0: "F", 1: "male"}}), ["female", "male"]),
        ("sex", {"Gender": [1, 2]}, Choices(codes={"sex": {"1": "male", "2": "female"}}), ["male", "female"]),
        (
            "sex",
            {"sex": ["H", "M"]},
            Choices(codes={"sex": {"H": "male", "M": "female"}}),
            ["male", "female"],
        ),
        (
            "smoker",
            {"smoker": [1, 2, 0]},
            Choices(codes={"smoker": {1: "no", 2: "yes"}}),
            [False, True, None],
        ),
        ("black", {"race": [0, 1]}, Choices(codes={"black": {0: "yes", 1: "no"}}), [True, False]),
        ("smoker", {"Ever smoked": ["yes"]}, Choices({"smoker": None}), [False]),
        ("smoker", {"Tobacco use": ["yes"]}, Choices({"smoker": "tobacco use"}), [True]),
        ("sbp", {"SBP": [150], "Systolic": [140]}, Choices({"sbp": "Systolic"}), [140]),
        ("hdl", {"Chol/HDL": [6], "Good": [40]}, Choices({"hdl": "Good"}), [40]),
        ("sbp", {"Visit 2": [150]}, Choices({"sbp": "Visit 2"}), [150]),
        ("hdl", {"hdl": [1, 2]}, Choices(units="mmol/L"), [38.67, 77.34]),
        ("hdl", {"hdl (mmol/L)": [40, 50]}, Choices(units="mg/dL"), [40, 50]),
    ],
)
def test_what_could_be_misread_gets_a_question(field, columns, answer, expected):
    frame = table(columns, field)
    if answer.units:
        frame = frame.rename(columns={"total_cholesterol": "total_cholesterol (mg/dL)"})
    with pytest.raises(UnclearColumnsError, match="Choices") as refusal:
        read_cohort(frame, "2017")
    assert [it.field or it.doubts[0].about for it in refusal.value.questions] == [field]
    assert values(read_cohort(frame, "2017", answer), field) == expected


def test_body_weight_is_never_a_survey_weight_unasked():
    cohort = read_cohort(table({"Weight": [82, 95]}))
    assert cohort.weights is None
    assert "looks like body weight" in repr(cohort)
    with pytest.raises(UnclearColumnsError, match="as weight"):
        read_cohort(frame := table({"weight": [82, 95]}))
    assert read_cohort(frame, choices=Choices({"weight": "weight"})).weights.tolist() == [82, 95]
    assert "is negative" in read_cohort(table({"weight": [0.5, -1]})).problems[1]


def test_nobody_on_drugs_is_taken_as_untreated():
    marks = ["yes", "no", "", "amlodipine", "1", "None"]
    assert values(read_cohort(table({"On BP meds": marks}), choices=Choices(doses="none")), "regimen") == [
        None,
        (0, 0),
        None,
        None,
        None,
        (0, 0),
    ]
    rows = [
        ("yes", "1", "0", (1, 0)),
        ("yes", "0", "0", None),
        ("yes", "", "", None),
        ("yes", "1", "", None),
        ("no", "", "", (0, 0)),
        ("no", "1", "0", None),
        ("no", "one", "0", None),
        ("", "0", "0", (0, 0)),
        ("", "", "", None),
        ("ramipril", "0", "1", (0, 1)),
        ("ramipril", "0", "0", None),
        ("yes", "4", "2", None),
        ("yes", "0.5", "0", None),
    ]
    treated, standard, half, expected = map(list, zip(*rows, strict=True))
    cohort = read_cohort(
        table({"Antihypertensives": treated, "regimen_standard": standard, "regimen_half": half})
    )
    assert values(cohort, "regimen") == expected


def test_absent_columns_are_listed_with_what_was_assumed():
    cohort = read_cohort(table({"Remarks": ["well"]}))
    how = cohort.how_read().set_index("field")["read_as"]
    assert how["egfr"] == "absent; assumed: 90"
    assert how["on_bp_drugs"] == "absent; assumed: nobody"
    assert "black" not in how
    assert cohort.notes() == ["Columns not read: 'Remarks'."]


def test_a_field_that_the_evidence_ignores_stops_nothing():
    assert values(read_cohort(table({"race": [1, 2]})), "black") == [False, False]
    assert values(read_cohort(table({"black": ["yes", ""]})), "black") == [True, False]


def test_bad_rows_keep_their_place_and_an_urgent_bp_is_still_flagged():
    text = "id,age,sex,bp,tc,hdl\n\n007,55,m,148/88,200,45\n8,55,m,148,200,45\n"
    text += "9,55,m,148/88,200,4,5\n10,,m,220/99,200,45\n"
    cohort = read_cohort(text.encode())
    assert (cohort.ids, cohort.patients) == (["007", "8", "9", "10"], [MAN, None, None, None])
    assert cohort.problems[1] == "Row 4: column 'bp': '148' is not a BP; write it as 148/88."
    assert cohort.problems[2].startswith("Row 5 has 7 cells")
    assert list(map(bool, cohort.urgent)) == [False, False, False, True]


@pytest.mark.parametrize("format", FORMATS)
def test_the_template_holds_no_patient_and_needs_only_the_needed_columns(format):
    def saved(frame):
        return table_bytes(frame, format, instructions=template_instructions())

    with pytest.raises(ValueError, match="no rows"):
        read_cohort(saved(cohort_template()))
    filled = pd.DataFrame([CELLS]).reindex(columns=cohort_template().columns)
    cohort = read_cohort(saved(filled))
    assert (cohort.patients, cohort.ids != [""]) == ([MAN], True)
    assert "assumed: Smokes, Diabetes" in cohort.assumed()


def test_the_instructions_examples_are_a_patient_with_nothing_assumed():
    instructions = template_instructions()
    cohort = read_cohort(pd.DataFrame([instructions["Example"].tolist()], columns=instructions["Column"]))
    assert all(cohort.patients)
    assert all(cohort.readings[name].columns for name in cohort_template())


def test_random_ways_of_saving_give_the_same_patients():
    frame, rng = synthetic_cohort(20), random.Random(0)
    frame["sbp"] += 0.5
    expected = read_cohort(frame).patients
    for _ in range(15):
        separator, case = rng.choice(",;\t"), rng.choice([str.upper, str.title, str.lower])
        saved = frame[rng.sample(list(frame), frame.shape[1])]
        text = saved.to_csv(index=False, sep=separator, decimal="." if separator == "," else ",")
        text = rng.choice(["", "Praxis Süd\n\n"]) + case(text).replace(
            separator, rng.choice(["", " "]) + separator
        )
        data = text.replace("\n", rng.choice(["\r\n", "\n\n"])).encode(
            rng.choice(["cp1252", "utf-16", "utf-8-sig"])
        )
        assert read_cohort(data).patients == expected


def test_the_limit_on_patients_from_both_sides(monkeypatch):
    monkeypatch.setattr(sources, "MAX_PATIENTS", 3)
    assert len(read_cohort(synthetic_cohort(3))) == 3
    with pytest.raises(ValueError, match="4 rows, and the limit is 3"):
        read_cohort(synthetic_cohort(4))


@pytest.mark.parametrize("heading", ["Previous MI", "CVD (Y/N)", "Hx of stroke/TIA", "Pregnant?"])
def test_people_outside_the_model_get_a_problem(heading):
    others = {"Family history of CVD": "yes", "CVD risk": "12"}
    cohort = read_cohort(table({heading: ["No", "0", "", "Yes", "unsure"]} | others).assign(sex="f"))
    assert list(map(bool, cohort.patients)) == [True, True, True, False, False]
    assert all("does not cover" in problem for problem in cohort.problems[3:])
    assert "Columns not read: 'Family history of CVD', 'CVD risk'." in cohort.notes()


def test_a_laboratorys_values_and_repeated_identifiers():
    columns = {
        "id": ["007", "007", "008"],
        "eGFR": [">90", "≥ 90", "75"],
        "Chol (mmol/L)": ["5.2", "5.0", "210"],
    }
    cohort = read_cohort(table(columns | {"hdl": "1.2"}, without="total_cholesterol"))
    assert values(cohort, "egfr") == [90, 90, None]
    assert "210 looks like mg/dL" in cohort.problems[2]
    assert cohort.notes() == ["Identifiers in several rows, each of which counts: '007'."]
