from dataclasses import replace

import pytest

from simsets_core.hypertension import (
    PROFILES,
    Assumptions,
    Patient,
    Settings,
    build_model,
    find_sets,
    review_plan,
)
from simsets_core.hypertension.findings import Alert, findings
from simsets_core.hypertension.report import advice, numbers, patient, sets
from simsets_core.hypertension.report.fronts import point_effect
from simsets_core.hypertension.report.note import record_note

MAN = Patient(age=58, sex="male", sbp=143, dbp=86, total_cholesterol=200, hdl=45)
THREE = "losartan 100, amlodipine 10, chlorthalidone 25"


@pytest.mark.parametrize(
    ("change", "step"),
    [
        ({"drugs": "lisinopril 20"}, "Add amlodipine 2.5 mg; review in a month."),
        ({"drugs": "lisinopril 10"}, "Raise lisinopril to 20 mg; review in a month."),
        ({}, "Start losartan 25 mg and amlodipine 2.5 mg; review in a month."),
        ({"frail": True}, "Start losartan 25 mg; review in a month."),
        ({"drugs": "atenolol 50"}, "Add losartan 25 mg; review in a month."),
        ({"drugs": "ramipril 5", "avoid": "cough"}, "Change ramipril to losartan 50 mg; review in a month."),
        (
            {"drugs": "ramipril 5", "avoid": "angioedema"},
            "Stop ramipril; add amlodipine 2.5 mg; review within days.",
        ),
        ({"avoid": "high-potassium, gout, ccb"}, "Refer to a specialist; review in a month."),
        ({"drugs": THREE, "egfr": 40}, "Refer to a specialist; review in a month."),
        ({"drugs": THREE, "egfr": 40, "sbp": 134}, "Continue as now; review in 3–6 months."),
        (
            {"drugs": "amlodipine 10, hctz 25", "sex": "female", "age": 45},
            "Ask about pregnancy before the next drug; review in a month.",
        ),
        (
            {"drugs": "bisoprolol 5, furosemide 40", "sbp": 96, "dbp": 58},
            "Reconsider bisoprolol and furosemide; review within days.",
        ),
        ({"drugs": THREE}, "Add spironolactone 25 mg; review in a month."),
        ({"drugs": THREE, "sbp": 106, "dbp": 64}, "Lower chlorthalidone to 12.5 mg; review in a month."),
        ({"drugs": "losartan 25", "sbp": 96, "dbp": 60}, "Stop losartan; review within days."),
        ({"drugs": "losartan 50", "sbp": 124, "dbp": 76}, "Continue as now; review in 3–6 months."),
        ({"age": 35, "sbp": 134, "dbp": 84}, "Lifestyle change; no drug yet; review in 3–6 months."),
        ({"sbp": 112, "dbp": 70}, "No drug needed; recheck BP in a year."),
        ({"sbp": 190}, "Start losartan 25 mg and amlodipine 2.5 mg; review within days."),
    ],
)
def test_the_next_step(change, step):
    assert str(advice.next_step(build_model(replace(MAN, **change)))) == step


@pytest.mark.parametrize(
    ("change", "evidence", "phrases"),
    [
        (
            {"age": 35, "sbp": 134, "dbp": 84},
            "2025",
            ["stage 1", "a drug starts in year 2, for BP that stays up"],
        ),
        ({"drugs": "lisinopril 20"}, "2025", ["over the goal of 130/80", "Likely to end on lisinopril 40 +"]),
        (
            {"sbp": 112, "dbp": 70},
            "2025",
            ["normal BP", "none. Any other regimen would treat BP that is under"],
        ),
        (
            {"sbp": 111, "dbp": 94, "drugs": "hctz 25"},
            "2025",
            ["over the goal, but more would take BP too low"],
        ),
        ({"sbp": 104, "dbp": 58, "drugs": "atenolol 50"}, "2025", ["BP is low", "Reconsider atenolol"]),
        ({}, "2017", ["stage 2", "Start 2 drugs at half dose", "Likely to end on"]),
        (
            {"sbp": 98, "dbp": 54, "regimen": (3, 0)},
            "2017",
            ["BP is low", "Step down gradually to 3 drugs (2 standard, 1 half)"],
        ),
    ],
)
def test_the_answer_in_words(change, evidence, phrases):
    result = find_sets(replace(MAN, **change), Settings(evidence=evidence, batches=10))
    text = " ".join([patient.headline(result.model), *sets.answer(result).values()])
    assert [phrase for phrase in phrases if phrase not in text] == []


AT_GOAL = replace(MAN, sbp=124, dbp=76, drugs="amlodipine 5")
WOMAN = {"sex": "female", "age": 45}


@pytest.mark.parametrize(
    ("change", "alerts"),
    [
        ({}, ""),
        ({"sbp": 98, "drugs": "atenolol 50"}, "LOW_ON_DRUGS"),
        ({"sbp": 98, "drugs": ""}, ""),
        ({"sbp": 85, "dbp": 50, "drugs": ""}, "VERY_LOW"),
        ({"sbp": 200, "drugs": ""}, "VERY_HIGH BLOOD_TEST"),
        ({"drugs": "verapamil 240, atenolol 50"}, "SLOW_HEART"),
        ({"drugs": "verapamil 240"}, ""),
        ({"sbp": 134, "drugs": "", "age": 45}, "CONFIRM_DIAGNOSIS"),
        ({"avoid": "ankle-swelling", "sbp": 116, "dbp": 70}, "TAKES_AVOIDED"),
        (WOMAN, "PREGNANCY_UNANSWERED"),
        (WOMAN | {"may_become_pregnant": False}, ""),
        (WOMAN | {"drugs": "ramipril 5"}, "UNSAFE_IN_PREGNANCY PREGNANCY_UNANSWERED"),
        (WOMAN | {"drugs": "ramipril 5", "may_become_pregnant": False}, "UNSAFE_IF_PLANS_CHANGE"),
        (WOMAN | {"drugs": "ramipril 5", "may_become_pregnant": True}, "TAKES_AVOIDED PREGNANCY_POSSIBLE"),
        ({"sbp": 132}, "BLOOD_TEST"),
        ({"sbp": 134, "drugs": THREE}, "RESISTANT"),
        ({"sbp": 160, "drugs": f"{THREE}, spironolactone 50"}, "RESISTANT NO_DRUG_LEFT"),
        ({"sbp": 175, "drugs": "amlodipine 10", "egfr": 40}, "BLOOD_TEST"),
        ({"sbp": 150, "drugs": "triamterene/hctz 37.5/25"}, "RAISES_POTASSIUM BLOOD_TEST"),
        ({"sbp": 150, "dbp": 52, "drugs": "amlodipine 10"}, "LOW_DIASTOLIC BLOOD_TEST"),
        ({"albuminuria": True}, "KIDNEYS_UNPROTECTED"),
        ({"albuminuria": True, "drugs": "losartan 50"}, ""),
        ({"age": 35, "sbp": 142, "drugs": ""}, "YOUNG_ONSET CONFIRM_DIAGNOSIS BLOOD_TEST"),
        ({"egfr": 25}, "KIDNEY_SPECIALIST"),
        (
            {"egfr": 25, "sbp": 116, "dbp": 70, "drugs": "spironolactone 25"},
            "TAKES_AVOIDED KIDNEY_SPECIALIST",
        ),
    ],
)
def test_each_safety_line_shows_only_where_it_applies(change, alerts):
    model = build_model(replace(AT_GOAL, **change))
    assert [finding.alert for finding in findings(model)] == [Alert[name] for name in alerts.split()]
    assert len({line.text for line in advice.safety_lines(model)}) == len(alerts.split())


def test_the_note_holds_the_safety_lines_of_the_plan_too():
    result = find_sets(AT_GOAL)
    assert "potassium" not in record_note(review_plan(result, result.guideline))
    assert "raising ramipril" in record_note(review_plan(result, "ramipril 5"))


@pytest.mark.parametrize("kind", ["similar", "near-optimal", "plausible"])
@pytest.mark.parametrize(("name", "evidence"), [("one-drug", "2025"), ("frail", "2025"), ("stage1", "2025")])
def test_no_seed_changes_the_tiles_or_the_note(name, evidence, kind):
    results = [
        find_sets(PROFILES[name].patient, Settings(evidence=evidence, kind=kind, batches=10, seed=seed))
        for seed in range(20)
    ]
    words = {(str(advice.tiles(result)), record_note(review_plan(result, "none"))) for result in results}
    assert len(words) == 1
    assert len({result.sets.half_width.tobytes() for result in results}) == 20


def test_a_loss_against_staying_as_now_does_not_read_as_advice_to_stay():
    young = find_sets(replace(PROFILES["young-woman"].patient, sbp=165), Settings(kind="budget"))
    for words in (
        record_note(review_plan(young, young.guideline)),
        point_effect(young.model, young.guideline),
    ):
        assert "Staying as now is not allowed, as it would leave BP over 140" in words
        assert "no lasting damage" in words
    older = find_sets(MAN, Settings(kind="budget"))
    assert "Staying as now" not in record_note(review_plan(older, older.guideline))


def test_a_higher_regimen_is_named():
    result = find_sets(PROFILES["smoker"].patient, Settings(evidence="2017", batches=10))
    best = result.model.exact_days[0][result.model.allowed[0]].max()
    assert f"({numbers.signed(best)} healthy days)" in sets.alternatives(result)


def test_what_a_model_leaves_out_or_was_told_to_change_is_said():
    model = build_model(
        PROFILES["frail"].patient, "2017", Assumptions(goal_sbp=140, drug_effect=0.5, lowest_sbp=120)
    )
    assert patient.how_read(model)[-1] == "This model leaves out: frail and systolic goal."
    assert patient.changed_assumptions(model).endswith("defaults. Drugs' effect on risk: 0.5 (default: 1).")


@pytest.mark.parametrize(
    ("shares", "shown"),
    [
        ((0.094, 0.062), ["9", "6"]),
        ((0.0, 0.012), ["0", "1.2"]),
        ((0.054, 0.046), ["5.4", "4.6"]),
        ((1.2, 0), ["120", "0"]),
    ],
)
def test_people_in_100(shares, shown):
    assert numbers.in_100(*shares) == shown
