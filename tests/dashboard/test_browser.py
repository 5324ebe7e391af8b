"""The real server, in Chromium."""

import re
from pathlib import Path
from urllib.parse import parse_qsl, urlparse

import psutil
import pytest
from playwright.sync_api import expect

from simsets_core.hypertension import PROFILES, Patient
from simsets_core.hypertension.case import read_case
from simsets_core.hypertension.models import EVIDENCE
from tests.browser import (
    CHARTS,
    choose,
    click,
    combobox,
    download,
    enter,
    go_to,
    main_text,
    new_page,
    serving,
    settle,
    visit,
)

HEATMAP_CELLS = '[class*="st-key-heatmap"] .mark-rect.role-mark path'
PAGES = ["", "plan", "tradeoffs", "paper", "tuning", "cohort", "model", "trial"]


def cell(page, year, action):
    cells = page.locator(HEATMAP_CELLS).all()
    rows = len(cells) // 10
    return cells[rows * (year - 1) + action]


def lines(page):
    """A chart that is updated in place keeps its labels in their first order."""
    return sorted(main_text(page).splitlines())


def own_woman(page):
    click(page, "New patient")
    choose(page, "Sex", "female")
    choose(page, "BP drugs taken now", "losartan 50")
    page.keyboard.press("Tab")
    choose(page, "Cholesterol units", "mmol/L")
    for label, value in {
        "Age": 72,
        "Systolic": 138,
        "Diastolic": 68,
        "Total cholesterol": "5,2",
        "HDL": 1.4,
        "eGFR": 52,
    }.items():
        enter(page, label, value)
    click(page, "Diabetes")
    click(page, "Done")
    assert "Woman, 72: 138/68 on losartan 50 mg" in main_text(page)


def test_a_deep_link_on_a_cold_server_stays_on_this_machine(tab, tmp_path):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    with (tmp_path / "log").open("w") as log, serving(cwd=tmp_path, log=log) as (address, process):
        visit(tab, f"{address}/plan?patient=stage2&B=45&drug_effect=0.5")
        assert all(phrase in main_text(tab) for phrase in ("Woman, 40", "effect on risk: 0.5"))
        for path in PAGES:
            visit(tab, f"{address}/{path}")
        sockets = psutil.Process(process.pid).net_connections()
    assert {end.ip for socket in sockets for end in (socket.laddr, socket.raddr) if end} == {"127.0.0.1"}
    assert {urlparse(url).hostname for url in requests if url.startswith("http")} == {"127.0.0.1"}
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_choices_survive_every_page_a_reload_back_and_a_link(chromium, server, tab):
    visit(tab, server)
    choose(tab, "Patient", PROFILES["diabetes"].title)
    tab.get_by_role("slider", name="Batches (B)").press("End")
    tab.get_by_role("slider", name="Draws in a batch").press("Home")
    click(tab, "Model and assumptions")
    enter(tab, "Seed", 7)
    click(tab, EVIDENCE["2017"].title)
    click(tab, "Near-optimal")
    enter(tab, "Baseline risk", 2)
    before = lines(tab)
    for title in ("Trade-offs", "Cohort", "Paper", "Sets"):
        go_to(tab, title)
    assert lines(tab) == before
    go_to(tab, "Plan")
    tab.go_back()
    settle(tab)
    assert lines(tab) == before
    other = visit(new_page(chromium), tab.url)
    assert lines(other) == before
    other.context.close()


def test_a_links_settings_outlast_pages_without_them_and_back_goes_a_page_at_a_time(server, tab):
    visit(tab, f"{server}/paper?patient=diabetes&B=45&kind=budget&budget=3&drug_effect=0.5&seed=-1")
    expect(tab.get_by_text("cannot be used")).to_contain_text("seed")
    for title in ("Trade-offs", "Sets", "Plan"):
        go_to(tab, title)
    settings = {"patient": "diabetes", "B": "45", "kind": "budget", "budget": "3", "drug_effect": "0.5"}
    for path in ("/", "/tradeoffs", "/paper"):
        tab.go_back()
        settle(tab)
        assert (urlparse(tab.url).path, dict(parse_qsl(urlparse(tab.url).query))) == (path, settings)
    go_to(tab, "Sets")
    tab.reload()
    settle(tab)
    assert all(phrase in main_text(tab) for phrase in ("Woman, 64", "risk: 0.5"))
    expect(tab.get_by_role("textbox", name="Budget")).to_have_value("3")


def test_an_own_patient_stays_in_one_browser_and_round_trips_through_a_case(
    chromium, server, tab, tmp_path, simsets
):
    own_woman(visit(tab, server))
    go_to(tab, "Plan")
    click(tab, cell(tab, 2, 0))
    plan = main_text(tab)
    assert re.search("Not allowed, as it .*: year 2", plan)
    assert not re.search("138|72|losartan", urlparse(tab.url).query)
    case = download(tab, "Save the case", tmp_path / "case.json")
    summary = download(tab, "Printable summary", tmp_path / "summary.html")

    other = visit(new_page(chromium), tab.url)
    assert "Still to fill in" in main_text(other)
    click(other, "Open a saved case")
    other.locator("input[type=file]").set_input_files(case)
    settle(other)
    expect(other.get_by_test_id("stMain")).to_contain_text("Woman, 72")
    assert lines(other) == lines(tab)
    other.locator("input[type=file]").set_input_files(
        {"name": "cut.json", "mimeType": "application/json", "buffer": case.read_bytes()[:90]}
    )
    expect(other.get_by_test_id("stMain")).to_contain_text("The current case is unchanged")
    settle(other)
    assert set(lines(tab)) < set(lines(other))
    assert re.search(r"This plan: (.*?guideline\.)", plan)[1] in " ".join(
        simsets("sets", "--case", case)[1].split()
    )

    other.context.set_offline(True)
    other.goto(summary.as_uri())
    assert other.locator("td.planned").count() == 10
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", other.pdf(format=paper))) == 1
    other.set_viewport_size({"width": 390, "height": 844})
    assert other.evaluate("document.documentElement.scrollWidth") <= 390
    other.context.close()

    click(tab, "Edit")
    enter(tab, "Systolic", "")
    assert "Still to fill in" in main_text(tab)
    assert tab.locator(CHARTS).count() == 0


def test_a_point_clicked_again_after_the_slider_is_the_one_that_goes_to_plan(server, tab):
    def chosen():
        return re.search(r"The plan you chose: (\S+ healthy days against staying as now)", main_text(tab))

    visit(tab, f"{server}/tradeoffs")
    point = tab.locator(".st-key-front-chart .mark-symbol.role-mark").last.locator("path").nth(3)
    click(tab, point)
    gain = chosen()[1]
    for key in ("End", "Home"):
        tab.get_by_role("slider", name="I would give up").press(key)
        settle(tab)
    assert not chosen()
    click(tab, point)
    assert chosen()[1] == gain
    click(tab, "Open it on the Plan page")
    expect(tab.get_by_test_id("stMain")).to_contain_text(f"This plan: {gain}")


def test_a_drug_a_goal_and_a_regimen_can_be_typed(server, tab, tmp_path):
    def type_into(name, words):
        box = combobox(tab, name)
        box.click()
        box.fill(words)
        tab.get_by_role("option", name=f"Add: {words}").click()
        settle(tab)

    click(visit(tab, f"{server}/plan"), "Edit")
    type_into("BP drugs taken now", "Metoprolol 25 bid")
    type_into("BP goal", "135-")
    assert "as in 140/90" in main_text(tab)
    type_into("BP goal", "135/85")
    type_into("To", "ramipril")
    expect(tab.get_by_text("The plan is unchanged")).to_contain_text("no dose")
    type_into("To", "Ramipril 5 mg")
    case = read_case(download(tab, "Save the case", tmp_path / "case.json").read_bytes())
    assert (case.patient.drugs, case.plan[0]) == ("lisinopril 20 + metoprolol 50", "ramipril 5")
    assert (case.settings.assumptions.goal_sbp, case.settings.assumptions.goal_dbp) == (135, 85)


def test_a_version_1_case_opens_whole_and_says_that_the_model_has_changed(server, tab):
    click(visit(tab, f"{server}/plan"), "Open a saved case")
    tab.locator("input[type=file]").set_input_files(Path(__file__).with_name("version_1_case.json"))
    main = tab.get_by_test_id("stMain")
    for words in (
        "Man, 70",
        "saved under an earlier model",
        "these are assumed: losartan 50",
        "plan's drugs were not named",
    ):
        expect(main).to_contain_text(words, timeout=20_000)
    expect(tab.get_by_role("combobox", name="To")).to_have_value("losartan 50 + amlodipine 2.5")


def test_the_keyboard_alone_takes_a_patient_to_a_saved_plan(server, tab, tmp_path):
    def reach(target):
        for _ in range(90):
            if target.evaluate("element => element === document.activeElement"):
                return tab.keyboard
            tab.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {target}")

    def press(role, name, key="Enter"):
        reach(tab.get_by_role(role, name=name, exact=True)).press(key)
        settle(tab)

    def pick(name, words):
        reach(combobox(tab, name)).press("ControlOrMeta+a")
        tab.keyboard.type(words)
        tab.get_by_role("option", name=words).first.wait_for()
        tab.keyboard.press("Enter")
        settle(tab)

    visit(tab, f"{server}/tradeoffs")
    press("button", "New patient")
    expect(tab.get_by_role("textbox", name="Age")).to_be_focused()
    tab.keyboard.type("61")
    pick("Sex", "female")
    for label, value in {"Systolic": 152, "Diastolic": 88, "Total cholesterol": 210, "HDL": 48}.items():
        reach(tab.get_by_role("textbox", name=label, exact=True)).type(str(value))
    pick("BP drugs taken now", "amlodipine 5")
    tab.keyboard.press("Tab")
    press("checkbox", "Diabetes", "Space")
    press("button", "Done")
    press("button", "Lighter")
    press("button", "Open it on the Plan page")
    pick("To", "amlodipine 5")
    with tab.expect_download() as started:
        press("button", "Save the case")
    case = read_case(started.value.path().read_bytes())
    values = {"age": 61, "sex": "female", "sbp": 152, "dbp": 88, "total_cholesterol": 210, "hdl": 48}
    assert (case.patient, case.plan[0]) == (
        Patient(**values, drugs="amlodipine 5", diabetes=True),
        "amlodipine 5",
    )


def test_on_a_phone_the_sidebar_gives_way_to_the_page(chromium, server):
    phone = visit(new_page(chromium, 390, 844), server)
    for target in (phone.get_by_role("link", name="Plan"), phone.get_by_role("button", name="New patient")):
        click(phone, phone.get_by_test_id("stExpandSidebarButton"))
        target.click()
        expect(phone.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
        settle(phone)
    expect(phone.get_by_role("textbox", name="Age")).to_be_in_viewport()
    phone.context.close()


@pytest.mark.parametrize(("width", "height", "theme"), [(1280, 720, "light"), (390, 844, "dark")])
def test_no_page_fails_or_overflows(chromium, server, width, height, theme):
    page, errors = new_page(chromium, width, height, theme), []
    page.on("pageerror", lambda error: errors.append(error))
    for path in PAGES:
        visit(page, f"{server}/{path}")
        assert page.locator(CHARTS).count() > 0, path
        assert (
            page.locator('[data-testid="stException"], [data-testid="stAlertContentError"]').count() == 0
        ), path
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth"), path
    page.context.close()
    assert errors == []
