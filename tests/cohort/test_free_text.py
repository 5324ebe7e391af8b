"""A practice's export: whole lists of medicines, allergies and diagnoses."""

import random

import pyreadstat
import pytest

from simsets_core.hypertension.cohort import Choices, read_cohort, run_cohort
from simsets_core.hypertension.cohort.columns.answering import with_columns_chosen
from simsets_core.hypertension.drugs.formulary import FORMULARY
from tests.cohort.test_columns import table, values
from tests.cohort.test_questions import asked, doubted, scored

AS_SUGGESTED = Choices(others="read")
OTHERS = [
    "Atorvastatin 20mg nocte",
    "metformin 1g bd",
    "Omeprazole 20 mg",
    "levothyroxine 50 mcg",
    "aspirin 75",
    "paracetamol prn",
    "Salbutamol 100mcg inhaler, 2 puffs qds",
    "timolol 0.5% eye drops",
    "gliclazide 80",
    "prednisolone 5",
    "hydroxyzine 25",
    "Vitamin D 800 IU",
    "sertraline 50 since April",
    "hydroxychloroquine 200",
    "loratadine 10",
    "tamsulosin 0,4 mg",
]


def read(columns, without=""):
    return read_cohort(table(columns, without), choices=AS_SUGGESTED)


def test_bp_drugs_are_found_among_any_others():
    rng, lists, expected = random.Random(0), [], []
    for drug in FORMULARY.values():
        entries = [*rng.sample(OTHERS, 4), f"{drug.name.title()} {drug.standard_mg:g} mg"]
        lists.append(rng.choice(["; ", ", ", "\n", " | ", " + "]).join(rng.sample(entries, 5)))
        expected.append(f"{drug.name} {drug.standard_mg:g}")
    assert doubted(table({"Repeats": lists})) == ["Repeats"]
    assert values(read({"Repeats": lists}), "drugs") == expected


@pytest.mark.parametrize(
    "entry",
    [
        "amlodipin 5",
        "cilazapril 5",
        "nitrendipine 20",
        "water tablet",
        "Эналаприл 10",
        "something for BP",
        "unknown",
        "ramipril 5, stopped in May",
        "ramipril 5, patient is not taking it",
        "ramipril 5, when required",
        "allergic to ramipril",
    ],
)
def test_what_may_be_about_a_bp_drug_is_never_passed_over(entry):
    cohort = read({"Medication": [f"aspirin 75; {entry}", "aspirin 75, losartan 50", "ramipril 5"]})
    assert values(cohort, "drugs") == [None, "losartan 50", "ramipril 5"]


def test_instructions_stay_with_their_drug():
    assert values(
        read({"Medication": ["metformin 500, twice daily, enalapril 10, twice daily"]}), "drugs"
    ) == ["enalapril 20"]
    columns = {"Drug 1": ["metformin", "ramipril"], "Dose 1": [500, 5], "Drug 2": ["losartan", "aspirin"]}
    assert values(read(columns | {"Dose 2": [50, 75]}), "drugs") == ["losartan 50", "ramipril 5"]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        (
            "Amlodipine 10mg tablets, One To Be Taken Each Day, 28 tablet; Aspirin 75mg, 56 tablet",
            "amlodipine 10",
        ),
        (
            "enalapril 10 mg tablet - Take 1 tablet by mouth twice daily for high blood pressure",
            "enalapril 20",
        ),
        ("Hyzaar 100-25 mg; Lipitor 10", "losartan 100 + hydrochlorothiazide 25"),
        ("lisinopril 10 tablet", "lisinopril 10"),
        ("ramipril 5mg, 2 capsules daily", None),
        ("ramipril 5mg, two to be taken each day", None),
        ("ramipril 5mg, 1/2 tablet daily", None),
        ("ramipril 5mg, 1 tablet at breakfast and 1 tablet at supper", None),
        ("ramipril 5mg, 1 tablet on alternate days", None),
    ],
)
def test_a_pharmacys_label(label, expected):
    assert values(read({"Repeat medication": [label]}), "drugs") == [expected]


def test_smoking_as_a_practice_records_it():
    smokers = [
        "Cigarette smoker",
        "Light smoker (1-9 cigs/day)",
        "Heavy tobacco smoker",
        "Smokes tobacco daily",
    ]
    others = ["Never smoked tobacco", "Stopped smoking", "Ex-heavy smoker", "Current non-smoker"]
    cohort = read_cohort(table({"Smoking status": [*smokers, *others, "Never assessed", "Passive smoker"]}))
    assert values(cohort, "smoker") == [*[True] * 4, *[False] * 4, None, None]


def test_frailty_and_the_kidneys_in_a_list_of_problems():
    cohort = read({"Problems": ["Severe frailty", "CKD 4 with proteinuria", "mild frailty"]})
    assert (values(cohort, "frail"), values(cohort, "albuminuria")) == ([1, 0, 0], [0, 1, 0])
    assert "No column gives the eGFR, but kidney disease is mentioned in: 'Problems'." in cohort.notes()


def test_under_bp_meds_nothing_is_passed_over():
    assert values(read_cohort(table({"BP meds": ["Telma 40", "ramipril 5"]})), "drugs") == [
        None,
        "ramipril 5",
    ]


def test_what_was_passed_over_is_named_and_tells_of_statins_and_diabetes():
    frame = table({"Medication": ["Lipitor 20, bisoprolol 5", "metformin 500", "nystatin", ""]})
    cohort = read_cohort(frame, choices=AS_SUGGESTED)
    assert (values(cohort, "statin"), values(cohort, "diabetes")) == ([1, 0, 0, 0], [0, 1, 0, 0])
    assert "Not counted as BP drugs: 'lipitor', 'metformin', 'nystatin'." in cohort.notes()
    first = run_cohort(cohort).to_frame().iloc[0]
    assert first["note"].endswith("Not counted as BP drugs: lipitor.")
    assert first["now_regimen"] == "bisoprolol 5"
    assert not any(values(read_cohort(frame.assign(Diabetes="no"), choices=AS_SUGGESTED), "diabetes"))
    declined = Choices(others="read", columns={"statin": None})
    assert not any(values(read_cohort(frame, choices=declined), "statin"))


@pytest.mark.parametrize("heading", ["Past medication", "Drug allergies", "Stopped"])
def test_drugs_that_are_not_taken_are_not_read_as_taken(heading):
    assert values(read({heading: ["ramipril 5", "none"]}), "drugs") == ["", ""]


def test_allergies():
    expected = {
        "ACE inhibitors - cough": ("cough",),
        "Ramipril (lip swelling)": ("angioedema",),
        "Norvasc: ankle oedema; penicillin": ("ankle-swelling",),
        "indapamide": ("thiazide",),
        "penicillin (April 2019), atenolol": (),
        "NKDA": (),
        "": (),
        "ramipirl": None,
        "gout; ramipirl": None,
        "Zestoretic": ("ace", "thiazide"),
        "yes": None,
    }
    assert values(read({"Allergies": list(expected)}), "avoid") == list(expected.values())


def test_reasons_come_from_all_their_columns():
    columns = {"avoid": ["mra", "", ""], "Gout": ["Y", "N", "?"], "ACEi cough": [0, 1, 0]}
    assert values(read(columns), "avoid") == [("gout", "mra"), ("cough",), None]
    assert all(read_cohort(table(columns).drop(columns="ACEi cough"), "2017").patients)


def test_a_list_of_problems_is_read_for_every_field():
    problems = [
        "Gout; chronic cough",
        "CABG 2019",
        "T2DM",
        "prediabetes, no gout",
        "FH: stroke",
        "FH, MI 2018",
    ]
    cohort = read({"Problems": [*problems, "Cardiovascular disease risk assessment", ""]})
    assert values(cohort, "avoid") == [("gout",), None, (), (), (), None, (), ()]
    assert values(cohort, "diabetes") == [0, None, 1, 0, 0, None, 0, 0]
    saved = Choices.from_json(cohort.answers.to_json())
    assert read_cohort(cohort.table.to_frame(), choices=saved).patients == cohort.patients


def test_saved_answers_hold_for_a_month_without_strokes():
    saved = read({"Problems": ["stroke", "asthma"]}).answers
    assert values(read_cohort(table({"Problems": ["gout", "asthma"]}), choices=saved), "avoid") == [
        ("gout",),
        (),
    ]


@pytest.mark.parametrize(
    ("field", "headings"),
    [
        ("avoid", ["Problems"]),
        ("avoid", ["Allergies"]),
        ("diabetes", []),
        ("diabetes", ["Problems"]),
        ("statin", ["Meds"]),
    ],
)
def test_correcting_one_field_leaves_a_list_to_the_others(field, headings):
    columns = {
        "Problems": ["stroke", "gout, T2DM", ""],
        "Allergies": ["", "", "ramipril"],
        "Meds": ["", "metformin 500, losartan 50", "simvastatin 20"],
    }
    first = read(columns)
    corrected = read_cohort(
        table(columns), choices=with_columns_chosen(first.answers, first.readings, field, headings)
    )
    before, after = (
        {name: it.headings for name, it in cohort.readings.items()} for cohort in (first, corrected)
    )
    assert after == before | {field: ", ".join(headings)}


def test_icd_codes():
    cohort = read({"Dx": ["I10, I25.1", "I10", "I10;I639", "E11.9", "I50"]})
    assert values(cohort, "diabetes") == [None, False, None, True, None]


@pytest.mark.parametrize(
    "column", [{"First name": ["Tia", "Al"]}, {"State": ["MI", "OH"]}, {"Area": ["G45", "E10"]}]
)
def test_names_and_places_are_no_diagnoses(column):
    assert scored(table(column)) == [True, True]


@pytest.mark.parametrize("column", [{"EDD": ["2027-05-01", ""]}, {"Gestation (weeks)": [20, None]}])
def test_a_due_date_or_weeks_mark_a_pregnancy(column):
    assert scored(table(column | {"sex": "f"}), others="read") == [False, True]


@pytest.mark.parametrize(
    "column", [{"LBXSCR": [1.001, 2.001, 0.6]}, {"Creatinine (µmol/L)": [88.4, 176.8, 53]}]
)
def test_egfr_from_creatinine(column):
    """At age 50, by CKD-EPI 2021."""
    assert values(read(column | {"age": 50, "sex": ["m", "m", "f"]}), "egfr") == [92, 40, 109]
    assert values(read_cohort(table(column | {"eGFR": 70})), "egfr") == [70] * 3


def test_a_surveys_labels_stand_in_for_headings(tmp_path):
    frame = table({"q1": [55, 8], "q2": [1, 2], "q3": [5.2, None]}, "age sex total_cholesterol").assign(
        hdl=1.2
    )
    labels = {"q1": "Age at interview", "q2": "Sex of respondent", "q3": "Total cholesterol (mmol/L)"}
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", column_labels=labels, variable_value_labels={"q2": {1: "Women", 2: "Men"}}
    )
    cohort = read_cohort(tmp_path / "a.sav")
    assert (cohort.patients[0].sex, round(cohort.patients[0].total_cholesterol)) == ("female", 201)
    assert cohort.problems[1] == "Row 2: aged 8, and the model is for ages 30 to 79."


def test_the_question_tells_what_would_be_read_from_what_would_not():
    (question,) = asked(table({"Gout": [1, 0], "Insured": [1, 0]}))
    assert "for reading: 'Gout' (as avoid). No reading is suggested for: 'Insured'" in question.words
