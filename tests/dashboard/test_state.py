"""A tab's state between steps, in Chromium. AppTest cannot show these faults: they lie in what the browser resends."""

import re
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect

from simsets_core.hypertension import PROFILES, Assumptions, Patient, Settings
from simsets_core.hypertension.case import Case, read_case
from tests.browser import choose, click, download, enter, go_to, main_text, page_link, serving, settle, visit
from tests.dashboard.walk import Walk

WOMAN = Patient(age=72, sex="female", sbp=158, dbp=78, total_cholesterol=201, hdl=54, diabetes=True)


def saved(tab, tmp_path):
    return read_case(download(tab, "Save the case", tmp_path / "saved.json").read_bytes())


def field(tab, label):
    return tab.get_by_role("textbox", name=label, exact=True)


def give_case(tab, case):
    click(tab, "Open a saved case")
    file = {"name": "case.json", "mimeType": "application/json", "buffer": case.to_json().encode()}
    tab.locator("input[type=file]").set_input_files(file)


def test_a_link_survives_a_click_on_another_page_and_a_reload(server, tab, tmp_path):
    visit(tab, f"{server}/?patient=stage2&evidence=2017&B=30")
    go_to(tab, "Plan")
    first = saved(tab, tmp_path)
    assert (first.patient, first.settings) == (
        PROFILES["stage2"].patient,
        Settings(evidence="2017", batches=30),
    )
    go_to(tab, "Trade-offs")
    expect(tab.get_by_text("SimSets was restarted")).to_have_count(0)
    tab.reload()
    settle(tab)
    go_to(tab, "Plan")
    assert saved(tab, tmp_path) == first


def test_a_case_survives_a_change_of_page_at_once_with_its_assumptions(server, tab, tmp_path):
    settings = Settings(
        seed=4, budget_days=3, batches=45, assumptions=Assumptions(drug_effect=0.5, dislike_days=30)
    )
    give_case(visit(tab, server), Case(patient=WOMAN, settings=settings))
    expect(tab.get_by_test_id("stMain")).to_contain_text("Woman, 72")
    go_to(tab, "Plan")
    again = saved(tab, tmp_path)
    assert (again.patient, again.settings) == (WOMAN, settings)


def test_a_value_typed_without_enter_reaches_the_next_page_and_the_next_download(server, tab, tmp_path):
    click(visit(tab, server), "Edit")
    field(tab, "Age").fill("66")
    page_link(tab, "Plan").click()
    settle(tab)
    expect(field(tab, "Age")).to_have_value("66")
    field(tab, "Systolic").fill("171")
    patient = saved(tab, tmp_path).patient
    assert (patient.age, patient.sbp) == (66, 171)


@pytest.mark.parametrize("way", ["typed over", "example", "new"])
def test_a_plan_and_a_preference_go_with_their_patient(server, tab, tmp_path, way):
    visit(tab, f"{server}/tradeoffs?patient=diabetes")
    tab.get_by_role("slider", name="I would give up").press("End")
    settle(tab)
    click(tab, "Open it on the Plan page")
    hers = saved(tab, tmp_path)
    assert hers.settings.assumptions.dislike_days == 730
    if way == "example":
        choose(tab, "Patient", PROFILES["smoker"].title)
    elif way == "new":
        click(tab, "New patient")
        assert "Still to fill in: Age, Sex" in main_text(tab)
        choose(tab, "Sex", "male")
        for label, value in {
            "Age": 50,
            "Systolic": 160,
            "Diastolic": 95,
            "Total cholesterol": 200,
            "HDL": 40,
        }.items():
            enter(tab, label, value)
    else:
        click(tab, "Edit")
        enter(tab, "Age", 50)
    his = saved(tab, tmp_path)
    assert his.settings == Settings()
    expect(tab.get_by_role("radio", name="Guideline")).to_be_checked()
    expect(tab.get_by_role("radio", name="My own")).to_have_count(0)
    if way == "typed over":
        click(tab, "Same patient: keep them")
        corrected = saved(tab, tmp_path)
        assert (corrected.patient.age, corrected.plan, corrected.settings) == (50, hers.plan, hers.settings)


def test_apply_uses_the_resolution_just_typed_and_outlasts_a_reload(server, tab):
    def applied():
        return dict(pair.split("=") for pair in urlparse(tab.url).query.split("&"))["K"]

    visit(tab, f"{server}/tuning")
    click(tab, "A resolution")
    tab.get_by_role("textbox", name="The resolution you want").fill("0,2")
    click(tab, tab.get_by_role("button", name="Apply B and K"))
    size = applied()
    assert f"K = {int(size):,}" in main_text(tab)
    expect(tab.get_by_role("button", name="In use")).to_be_visible()
    tab.reload()
    settle(tab)
    go_to(tab, "Sets")
    assert applied() == size


def test_a_long_run_hides_the_last_results_and_can_be_stopped_and_run_again(server, tab):
    visit(tab, f"{server}/tuning?view=Stability&B=10")
    old = tab.get_by_role("button", name="Download the data")
    expect(old).to_be_visible()
    tab.get_by_role("slider", name="Batches (B)").press("End")
    tab.get_by_role("slider", name="Seeds").press("End")
    left = tab.get_by_text(re.compile("about .* left"))
    expect(left).to_be_visible(timeout=20_000)
    expect(old).to_be_hidden()
    click(tab, tab.get_by_role("button", name="Stop"))
    assert "stopped" in main_text(tab)
    expect(left).to_have_count(0)
    expect(old).to_have_count(0)
    tab.get_by_role("button", name="Run again").click()
    expect(left).to_be_visible(timeout=20_000)
    go_to(tab, "Sets")


def test_after_a_restart_the_form_and_the_results_agree(chromium, tab):
    with serving() as (address, _):
        give_case(visit(tab, f"{address}/?B=30"), Case(patient=WOMAN, settings=Settings(batches=50)))
        expect(tab.get_by_test_id("stMain")).to_contain_text("Woman, 72", timeout=20_000)
        click(tab, "Edit")
    with serving(port=urlparse(address).port):
        expect(tab.get_by_test_id("stApp")).to_have_attribute(
            "data-test-connection-state", "CONNECTED", timeout=90_000
        )
        click(tab, "Near-optimal")
        expect(tab.get_by_test_id("stMain")).to_contain_text("Still to fill in", timeout=60_000)
        expect(field(tab, "Age")).to_have_value("")
        expect(tab.get_by_text("SimSets was restarted")).to_be_visible()
        assert "Woman, 72" not in main_text(tab)
        expect(tab.get_by_role("slider", name="Batches (B)")).to_have_attribute("aria-valuetext", "50")


def test_a_short_random_walk(server, tab, tmp_path):
    Walk(tab, server, seed=0, folder=tmp_path).run(25)


def test_streamlits_promotion_is_never_shown(server, tab):
    bundle = tab.request.get(
        server + re.search(r'src="\.(/static/js/index[^"]+)', tab.request.get(server).text())[1]
    )
    visit(tab, server)
    for name in ("stSkillsNudge", "stSkillsInstallCallout"):
        tab.evaluate(f"document.body.innerHTML += `<p data-testid={name}>Enable skills</p>`")
        expect(tab.get_by_test_id(name)).to_be_hidden()
    assert "stSkillsNudge" in bundle.text(), "Streamlit has renamed it"


def test_the_default_k_is_named_and_follows_the_model(server, tab):
    sidebar = visit(tab, server).get_by_test_id("stSidebar")
    assert "100,000 (default)" in sidebar.inner_text()
    click(tab, "Model and assumptions")
    click(tab, "The paper's model (2017)")
    assert "the paper's" in sidebar.inner_text()
    go_to(tab, "Plan")
    click(tab, "Model and assumptions")
    click(tab, "Today's practice (2025)")
    assert "100,000 (default)" in sidebar.inner_text()
    assert "K=" not in tab.url
    assert "healthy days against staying as now" in main_text(tab)
