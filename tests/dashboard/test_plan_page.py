"""Plan, Trade-offs and the printable summary."""

import re

import numpy as np
import pytest

from simsets_core.charts.patient.plans import people_table, plan_cells
from simsets_core.charts.patient.summary import printable_summary
from simsets_core.hypertension import PROFILES, Settings, find_sets
from simsets_core.hypertension.models import EVIDENCE
from simsets_core.hypertension.plans.review import review_plan
from simsets_core.hypertension.report.note import record_note
from simsets_core.hypertension.report.numbers import signed
from simsets_core.ui.patient.state import PlanChoice, Start, Visit
from tests.dashboard.reading import charts_of, control, own_patient, state_of, text_of
from tests.hypertension.toy import TOY


def chart_with(page, column):
    return next((chart for chart in charts_of(page) if column in chart), None)


def planned(page):
    cells = chart_with(page, "planned")
    return cells[cells.planned].sort_values("epoch").action.tolist()


def guidelines_review(name, **settings):
    result = find_sets(PROFILES[name].patient, Settings(**settings))
    return review_plan(result, result.guideline)


def test_it_sets_the_plan_beside_staying_as_now_with_harms_and_ranges(open_page):
    page, review = open_page("plan", patient="smoker"), guidelines_review("smoker")
    row = review.comparison().set_index("plan").loc["This plan"]
    low, high = review.ranges()["This plan"]["days_over_as_now"]
    for words in (
        f"{signed(row.days_over_as_now)} ({signed(low)} to {signed(high)})",
        f"Number needed to treat – {np.ceil(1 / row.risk_reduction):.0f}",
        f"Number needed to harm – {np.floor(1 / row.added_harms):.0f}",
        *("most such harms pass", "One more drug", "Stop smoking", "Start a statin", "Less salt"),
    ):
        assert words in text_of(page)
    crowd = chart_with(page, "harm")[200:]
    assert (crowd.event.sum(), crowd.harm.sum()) == (round(100 * row.events), round(100 * row.harms))
    assert chart_with(page, "moved").moved.tolist() == pytest.approx(
        review.sensitivity()[["low", "high"]].to_numpy().ravel()
    )


def test_stopping_smoking_takes_two_fifths_off_the_plans_events_alone(open_page):
    page = open_page("plan", patient="smoker")
    before = chart_with(page, "harm").event.to_numpy().reshape(3, 100).sum(axis=1)
    control(page, "Also, for all years").set_value(["Stop smoking"]).run()
    after = chart_with(page, "harm").event.to_numpy().reshape(3, 100).sum(axis=1)
    assert after == pytest.approx(before * [1, 1, 0.61], abs=0.99)
    assert after[2] < before[2]


def test_sets_given_the_evidence_are_offered_only_where_the_model_has_them(open_page):
    page = open_page("plan", kind="plausible")
    expected = find_sets(PROFILES["one-drug"].patient, Settings(kind="plausible")).to_frame().status
    assert chart_with(page, "planned").status.tolist() == expected.tolist()
    page = open_page("plan", kind="plausible", evidence="2017")
    assert "Given the evidence" not in control(page, "Kind of set").options
    assert "This model gives no ranges" in text_of(page)
    assert chart_with(page, "moved") is None


@pytest.mark.parametrize("tick_first", [True, False])
def test_all_later_years_works_whether_ticked_first_or_last(open_page, tick_first):
    page = open_page("plan", Visit(plan=PlanChoice(Start.AS_NOW, year=4)))
    steps = [
        lambda: control(page, "And all later years").check(),
        lambda: control(page, "To").select("lisinopril 40"),
    ]
    for step in steps if tick_first else reversed(steps):
        step().run()
    assert planned(page) == ["lisinopril 20"] * 3 + ["lisinopril 40"] * 7
    assert "Not allowed, as it would leave BP over 140" in text_of(page)


def test_a_regimen_that_only_the_plan_holds_gets_a_row_and_belongs_to_its_model(open_page):
    def visit():
        return Visit(plan=PlanChoice(Start.OWN, {"2025": ("ramipril 5 + indapamide 2.5",)}))

    assert planned(open_page("plan", visit())) == ["ramipril 5 + indapamide 2.5"] * 10
    assert control(open_page("plan", visit(), evidence="2017"), "Plan").value == "Guideline"


def test_the_note_holds_this_patients_plan_and_not_the_last_ones(open_page):
    def note():
        page.session_state["note panel"] = True
        return page.run().code[0].value

    page = open_page("plan", Visit(plan=PlanChoice(Start.OWN, {"2025": ("ramipril 5",)})))
    assert "Plan considered: ramipril 5 throughout" in note()
    control(page, "Patient").select(PROFILES["smoker"].title).run()
    assert note() == record_note(guidelines_review("smoker"))


def test_one_preference_gives_one_gain_on_both_pages(open_page):
    page = open_page("tradeoffs")
    assert "The guideline's plan:" in text_of(page)
    control(page, "I would give up").set_value("30 healthy days").run()
    gain = re.search(r"at that preference: (\S+ healthy days against staying as now)", text_of(page))[1]
    visit = state_of(page, Visit)
    described = re.search(r"serious harms \S+ → \S+ (.*?)\. The guideline's plan is", text_of(page))[1]
    points = chart_with(page, "Medication")
    assert points.Plan.iloc[-1] == described
    control(page, "Open it on the Plan page").click().run()
    page = open_page("plan", visit)
    assert gain in text_of(page)
    assert control(page, "Healthy days the patient would give up").value == "30"


def test_the_keyboard_steps_along_the_front_of_events_against_harms(open_page):
    page = open_page("tradeoffs")

    def chosen():
        return chart_with(page, "Serious harms").iloc[-1]

    before = chosen()
    control(page, "Lighter").click().run()
    assert (chosen().x < before.x, chosen().y > before.y) == (True, True)
    front = chart_with(page, "Serious harms").query("plan == ''")
    assert front.x.is_monotonic_increasing
    assert front.y.is_monotonic_decreasing
    assert chosen().Plan in front.Plan.tolist()


@pytest.mark.parametrize(
    ("regimen", "title", "warned"),
    [
        ("lisinopril 40 + amlodipine 5", "Your own plan's BP drugs", False),
        ("losartan 100 + indapamide 2.5", "The guideline's plan", True),
    ],
)
def test_trade_offs_shows_the_users_own_plan_or_warns_of_replacing_it(open_page, regimen, title, warned):
    page = open_page("tradeoffs")
    state_of(page, Visit).plan.keep("2025", (regimen,))
    page.run()
    assert not page.exception
    assert f"{title}:" in text_of(page)
    assert any("replaces your own plan" in caption.value for caption in page.caption) == warned
    control(page, "Lighter").click().run()
    assert any("replaces your own plan" in caption.value for caption in page.caption)


def test_a_patient_with_no_alternative_gets_the_reason_and_no_front(open_page):
    page = open_page("tradeoffs", own_patient(age=40, sbp=110, dbp=68))
    assert "only the guideline's choice is allowed" in text_of(page)
    assert not charts_of(page)


@pytest.mark.parametrize("evidence", EVIDENCE)
@pytest.mark.parametrize("patient", ["frail", "young-woman", "resistant", "stage2"])
def test_no_page_or_summary_shows_nan_or_an_exponent(open_page, patient, evidence):
    if PROFILES[patient].patient.age < EVIDENCE[evidence].ages[0]:
        assert "Age must be from 40" in text_of(open_page("plan", patient=patient, evidence=evidence))
        return
    pages = [open_page(name, patient=patient, evidence=evidence, B=10) for name in ("plan", "tradeoffs")]
    words = " ".join(map(text_of, pages)) + printable_summary(
        guidelines_review(patient, evidence=evidence, batches=10)
    )
    charts = [chart for page in pages for chart in charts_of(page)]
    words += " ".join(chart.select_dtypes(exclude="number").to_csv() for chart in charts)
    assert not re.search(r"\b(nan|inf|infinity|\d(\.\d+)?e[+-]\d+)\b", words, re.IGNORECASE)
    assert all(np.isfinite(chart.select_dtypes("number")).all(axis=None) for chart in charts)


def test_the_charts_take_a_model_of_another_shape(monkeypatch):
    monkeypatch.setitem(EVIDENCE, "toy", TOY)
    review = guidelines_review("smoker", evidence="toy", batches=10, batch_size=100)
    cells = plan_cells(review)
    assert cells[cells.planned].action.tolist() == [review.model.names[action] for action in review.plan]
    assert people_table(review).event[200:].sum() == round(100 * review.outcomes["This plan"].events)
    assert printable_summary(review).count('class="planned"') == 3
