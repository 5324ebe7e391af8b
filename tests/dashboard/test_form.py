"""The patient's form and the sidebar."""

import pytest

from simsets_core.hypertension import PROFILES, Patient
from simsets_core.ui.patient.assumptions import Assumed
from simsets_core.ui.patient.state import Visit
from tests.dashboard.reading import charts_of, control, own_patient, state_of, text_of


def labels(page):
    return [
        widget.label
        for kind in ("selectbox", "multiselect", "checkbox", "button")
        for widget in page.get(kind)
    ]


def with_assumptions_open(page):
    page.session_state["assumptions panel"] = True
    return page.run()


@pytest.mark.parametrize("name", PROFILES)
def test_an_example_comes_through_the_form_unchanged(name):
    assert Visit(name).patient() == PROFILES[name].patient


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("Systolic", "", "Still to fill in: Systolic BP"),
        ("Systolic", "1480", "Systolic BP must be from 70 to 270"),
        ("Systolic", "148/88", "Systolic BP must be a number, not “148/88”"),
        ("Total cholesterol", "5,2", "Total cholesterol of 5.2 looks like mmol/L"),
        ("Age", "85", "Age must be from 30 to 79"),
        ("Margin", "-1", "The margin must be a number from 0 to 3650"),
        ("Budget", "a week", "The budget must be a number, not “a week”"),
    ],
)
def test_a_bad_field_is_named_as_on_the_page_and_leaves_the_form_but_no_result(
    open_page, field, value, message
):
    page = open_page("plan", own_patient(), kind="budget")
    assert charts_of(page)
    control(page, field).set_value(value).run()
    assert message in text_of(page)
    assert not charts_of(page)
    assert control(page, field).value == value
    assert control(page, "HDL").value == "50"


@pytest.mark.parametrize("name", ["sets", "plan", "tradeoffs"])
@pytest.mark.parametrize("others", [{"hdl": None}, {"age": 85}, {}])
def test_very_high_pressure_is_said_once_whatever_else_is_wrong(open_page, name, others):
    assert text_of(open_page(name, own_patient(sbp=190, **others), B=10)).count("prompt clinical care") == 1


def test_drugs_are_picked_or_typed_and_another_dose_replaces_the_last(open_page):
    page = open_page("tradeoffs", own_patient())
    control(page, "BP drugs taken now").set_value(["amlodipine 5", "Metoprolol tartrate 25 mg bid"]).run()
    control(page, "BP drugs taken now").select("amlodipine 10").run()
    control(page, "Reasons to avoid").select("Gout").run()
    control(page, "Frail").check().run()
    values = {"age": 58, "sex": "male", "sbp": 148, "dbp": 88, "total_cholesterol": 200, "hdl": 50}
    assert state_of(page, Visit).patient() == Patient(
        **values, drugs="amlodipine 10, metoprolol 50", avoid=("gout",), frail=True
    )
    control(page, "BP drugs taken now").set_value(["amlodipin 5"]).run()
    assert "Did you mean amlodipine?" in text_of(page)


def test_a_woman_under_50_is_asked_about_pregnancy_and_her_answer_is_hers_alone(open_page):
    page = open_page("tradeoffs", patient="stage2")
    assert "Until that is answered" in text_of(page)
    control(page, "Yes").click().run()
    assert state_of(page, Visit).patient().may_become_pregnant is True
    assert "Yes" not in labels(page)
    control(page, "Edit").click().run()
    assert control(page, "May she become pregnant?").value == "yes"
    control(page, "Sex").select("male").run()
    assert state_of(page, Visit).patient().may_become_pregnant is None
    assert "May she become pregnant?" not in labels(page)


def test_a_clinics_goal_passes_to_the_next_patient_and_a_patients_own_does_not(open_page):
    page = open_page("tradeoffs", goal_sbp=150, goal_dbp=85)
    assert control(page, "BP goal").value == "150/85"
    assert "at goal" not in text_of(page)
    control(page, "Patient").select(PROFILES["smoker"].title).run()
    assert "stage 2" in text_of(page)
    assert state_of(page, Visit).goal_sbp is None
    control(page, "BP goal").select("140/90, NICE, WHO").run()
    control(page, "Patient").select(PROFILES["one-drug"].title).run()
    assert "over the goal of 140/90" in text_of(page)


def test_an_own_patient_waits_while_an_example_is_shown_and_new_patient_clears_her(open_page):
    page = open_page("tradeoffs", own_patient(age=61))
    control(page, "Patient").select(PROFILES["frail"].title).run()
    control(page, "Patient").select("My own patient").run()
    assert "Man, 61" in text_of(page)
    control(page, "New patient").click().run()
    assert [control(page, label).value for label in ("Age", "Systolic", "HDL")] == ["", "", ""]


def test_another_drug_of_a_class_can_be_preferred(open_page):
    page = open_page("tradeoffs", prefer="indapamide")
    assert "indapamide" in text_of(page)
    assert "chlorthalidone" not in text_of(page)
    assert control(with_assumptions_open(page), "Preferred drugs").value == ["indapamide (thiazide)"]


def test_changed_assumptions_are_signed_and_can_be_reset(open_page):
    page = open_page("sets", drug_effect=0.5)
    assert "Drugs' effect on risk: 0.5 (default: 1)" in page.warning[0].value
    control(page, "Reset").click().run()
    assert not page.warning
    assert "Discount factor must be" in text_of(open_page("sets", Assumed(discount=3.0)))
