"""The real server, in Chromium."""

import re
from urllib.parse import parse_qsl, urlparse

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from simsets_core.hypertension import PROFILES, find_sets
from simsets_core.tables.models import model_template
from tests.browser import (
    CHARTS,
    choose,
    click,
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
PAGES = ["", "plan", "tradeoffs", "paper", "tuning?view=Half-width", "cohort", "model", "trial"]


def cell(page, year, action):
    return page.locator(HEATMAP_CELLS).nth(21 * (year - 1) + action)


def lines(page):
    """A chart that is updated in place keeps its labels in their first order."""
    return sorted(main_text(page).splitlines())


def own_woman(page):
    click(page, "New patient")
    choose(page, "Sex", "female")
    choose(page, "Current BP drugs", "1 drug at standard dose")
    choose(page, "Cholesterol units", "mmol/L")
    for label, value in {
        "Age": 72,
        "Systolic": 138,
        "Diastolic": 68,
        "Total cholesterol": 5.2,
        "HDL": 1.4,
        "eGFR": 52,
    }.items():
        enter(page, label, value)
    click(page, "Diabetes")
    click(page, "Done")
    assert "Woman, 72, BP 138/68 on 1 drug at standard dose: not at goal" in main_text(page)


def test_a_deep_link_on_a_cold_server_stays_on_this_machine(tab, tmp_path):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    with (tmp_path / "log").open("w") as log, serving(cwd=tmp_path, log=log) as (address, process):
        visit(tab, f"{address}/plan?patient=stage2&B=45&drug_effect=0.5")
        assert all(phrase in main_text(tab) for phrase in ("Woman, 40", "B 45", "Changed assumptions"))
        for path in PAGES:
            visit(tab, f"{address}/{path}")
        sockets = psutil.Process(process.pid).net_connections()
    assert {end.ip for socket in sockets for end in (socket.laddr, socket.raddr) if end} == {"127.0.0.1"}
    assert {urlparse(url).hostname for url in requests if url.startswith("http")} == {"127.0.0.1"}
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_the_first_screen_holds_both_charts_with_hover_click_and_download(server, tab, tmp_path):
    visit(tab, server)
    boxes = [chart.bounding_box() for chart in tab.locator(CHARTS).all()]
    assert [box["y"] + box["height"] <= 900 for box in boxes] == [True, True]
    tooltip = tab.locator("#vg-tooltip-element")
    cell(tab, 2, 0).hover(force=True)
    expect(tooltip).to_contain_text("Not allowed: would leave BP over 150")
    cell(tab, 3, 3).hover(force=True)
    expect(tooltip).to_contain_text(re.compile(r"3 \(age 57\).*days \(.* to .*\).*Exact difference.*BP"))
    click(tab, cell(tab, 3, 3))
    assert "Differences in year 3" in main_text(tab)
    table = pd.read_csv(download(tab, "Download the table", tmp_path / "sets.csv"))
    assert table.in_set.tolist() == find_sets(PROFILES["smoker"].patient).members.ravel().tolist()
    assert (table.seed[0], table.batches[0]) == (0, 300)


def test_choices_survive_every_page_a_reload_back_and_a_link(chromium, server, tab):
    visit(tab, server)
    choose(tab, "Patient", "Woman, 64, diabetes, stage 2")
    tab.get_by_role("slider", name="Batches (B)").press("End")
    tab.get_by_role("slider", name="Draws in a batch").press("Home")
    click(tab, "Model and assumptions")
    enter(tab, "Seed", 7)
    click(tab, "2017")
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
    assert all(phrase in main_text(tab) for phrase in ("Woman, 64", "at most 3 healthy days", "risk: 0.5"))


def test_an_own_patient_stays_in_one_browser_and_round_trips_through_a_case(
    chromium, server, tab, tmp_path, simsets
):
    own_woman(visit(tab, server))
    go_to(tab, "Plan")
    click(tab, cell(tab, 2, 1))
    plan = main_text(tab)
    assert "year 2: 1 drug at half dose" in plan
    assert not re.search("138|72", urlparse(tab.url).query)
    case = download(tab, "Save the case", tmp_path / "case.json")
    summary = download(tab, "Printable summary", tmp_path / "summary.html")

    other = visit(new_page(chromium), tab.url)
    assert "Still to fill in" in main_text(other)
    click(other, "Open a saved case")
    other.locator("input[type=file]").set_input_files(case)
    settle(other)
    expect(other.get_by_test_id("stMain")).to_contain_text("Woman, 72")
    assert main_text(other) == plan
    other.locator("input[type=file]").set_input_files(
        {"name": "cut.json", "mimeType": "application/json", "buffer": case.read_bytes()[:90]}
    )
    expect(other.get_by_test_id("stMain")).to_contain_text("The current case is unchanged")
    settle(other)
    assert main_text(other).endswith(plan)
    assert re.search(r"This plan: (.*?\)\.)", plan)[1] in " ".join(simsets("sets", "--case", case)[1].split())

    other.context.set_offline(True)
    other.goto(summary.as_uri())
    assert other.locator("td.planned").count() == 10
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", other.pdf(format=paper))) == 1
    other.context.close()

    click(tab, "Edit")
    enter(tab, "Systolic", "")
    assert "Still to fill in" in main_text(tab)
    assert tab.locator(CHARTS).count() == 0


def test_a_point_of_the_front_goes_to_the_plan_page(server, tab):
    visit(tab, f"{server}/tradeoffs")
    click(tab, tab.locator(".st-key-front-chart .mark-symbol.role-mark path").nth(20))
    plan = re.search(r"The plan you clicked .*? drug-years: (.*?)\.", main_text(tab))[1]
    click(tab, "Open it on the Plan page")
    expect(tab.get_by_test_id("stMain")).to_contain_text(f"Plan considered: {plan}.")


def test_an_uploaded_models_labels_stay_text(server, tab):
    labels = {"run": "![x](missing.png) **b** :red[c]", "scrapped": "<img src=missing.png> :smile: $x$"}
    content = model_template().replace(labels).to_csv(index=False).encode()
    visit(tab, f"{server}/model?model=My+own+file&horizon=5")
    tab.locator("input[type=file]").first.set_input_files(
        {"name": "*m*.csv", "mimeType": "text/csv", "buffer": content}
    )
    expect(tab.locator(CHARTS)).to_have_count(2)
    go_to(tab, "Tuning")
    go_to(tab, "Your model")
    shown = main_text(tab).replace("\u2060", "")
    assert all(label in shown for label in (*labels.values(), "*m*.csv"))
    assert tab.get_by_test_id("stMain").locator("img").count() == 0


def test_a_long_sweep_shows_progress_and_stops_when_a_control_changes(server, tab):
    visit(tab, f"{server}/tuning?view=Stability&B=10")
    tab.get_by_role("slider", name="Batches (B)").press("End")
    tab.get_by_role("slider", name="Seeds").press("End")
    expect(tab.get_by_text(re.compile("Repeating: about"))).to_be_visible()
    tab.get_by_text("Hoeffding size").click()
    expect(tab.get_by_text("put one estimate within")).to_be_visible()


@pytest.mark.parametrize(("width", "height", "theme"), [(1280, 720, "light"), (768, 1024, "dark")])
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
