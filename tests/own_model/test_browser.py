"""The Your model page in a real browser, where state and timing can go wrong."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from simsets_core.tables import table_bytes
from simsets_core.tables.models import matrix_template, model_template
from tests.browser import (
    CHARTS,
    choose,
    click,
    download,
    enter,
    free_port,
    go_to,
    main_text,
    new_page,
    serving,
    settle,
    visit,
)

OWN = "/model?model=My+own+file&B=10"
DOWNLOAD = "Download all states"
# Long enough to be seen running on any machine. No test waits for its end.
LONG_HORIZON = 300


def upload(page, table, name):
    page.locator("input[type=file]").first.set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": table_bytes(table)}
    )
    expect(page.get_by_role("heading", level=2)).to_have_text(re.compile(re.escape(name[:4])))
    settle(page)


def field(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def test_horizon_and_discount_belong_to_one_model(server, tab):
    visit(tab, f"{server}/model?B=10&horizon=5&gamma=0.9")
    assert "5 epochs, discount 0.9." in main_text(tab)
    choose(tab, "Model", "Shop stock")
    assert "8 epochs, discount 1." in main_text(tab)
    assert "horizon" not in tab.url
    choose(tab, "Model", "My own file")
    upload(tab, model_template(), "first.csv")
    enter(tab, "Horizon", 4)
    enter(tab, "Discount", "25%")
    upload(tab, model_template().replace("good", "mended"), "first.csv")
    expect(tab.get_by_role("combobox", name="State")).to_have_value("mended")
    assert "4 epochs, discount 0.8." in main_text(tab)
    choose(tab, "Model", "Ticket pricing")
    assert "5 epochs, discount 0.9." in main_text(tab)
    choose(tab, "Model", "My own file")
    assert "4 epochs, discount 0.8." in main_text(tab)
    upload(tab, matrix_template(), "second.csv")
    assert "10 epochs, discount 1," in main_text(tab)
    expect(field(tab, "Horizon")).to_have_value("")


def test_a_download_straight_after_typing_equals_the_commands_output(server, tab, simsets, tmp_path):
    (path := tmp_path / "costs.csv").write_bytes(table_bytes(matrix_template()))
    upload(visit(tab, server + OWN), matrix_template(), path.name)
    enter(tab, "Discount", "3%")
    field(tab, "Pay per QALY").fill("20000")
    saved = download(tab, DOWNLOAD, tmp_path / "sets.csv")
    options = "--horizon 10 --discount 3% --willingness 20000 -B 10 --format csv"
    printed = simsets("mdp", path, *options.split())[1]
    pd.testing.assert_frame_equal(pd.read_csv(saved), pd.read_csv(io.StringIO(printed)), check_dtype=False)


def test_a_long_run_hides_the_old_results_and_can_be_stopped_and_run_again(server, tab):
    visit(tab, f"{server}/model?model=Shop+stock&B=2000&horizon=2")
    field(tab, "Horizon").fill(str(LONG_HORIZON))
    field(tab, "Horizon").press("Enter")
    expect(tab.get_by_text(re.compile("Simulating: about"))).to_be_visible(timeout=60_000)
    expect(tab.get_by_role("button", name=DOWNLOAD)).to_be_hidden()
    expect(tab.locator(CHARTS).first).to_be_hidden()
    tab.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    expect(tab.get_by_text("Simulating: stopped.")).to_be_visible(timeout=60_000)
    settle(tab)
    assert DOWNLOAD not in main_text(tab)
    tab.get_by_role("button", name="Run again").click()
    expect(tab.get_by_text(re.compile("Simulating: about"))).to_be_visible(timeout=60_000)
    enter(tab, "Horizon", 3)
    expect(tab.locator(CHARTS)).to_have_count(2)


def test_after_a_restart_no_example_passes_for_the_users_file(chromium):
    port, page = free_port(), new_page(chromium)
    with serving(port=port) as (address, _):
        upload(visit(page, address + OWN), model_template(), "mine.csv")
    with serving(port=port):
        expect(page.get_by_role("combobox", name="State")).to_be_enabled(timeout=60_000)
        click(page, "Near-optimal")
        expect(page.get_by_text("Choose a model file in the sidebar")).to_be_visible(timeout=30_000)
        settle(page)
        assert "mine.csv" not in page.get_by_test_id("stApp").inner_text()
        expect(page.locator(CHARTS)).to_have_count(0)
    page.context.close()


def test_a_click_on_the_map_picks_the_state_every_time(server, tab):
    visit(tab, f"{server}/model?B=10&horizon=3")
    state, size_map = tab.get_by_role("combobox", name="State"), tab.locator(".st-key-size-map")
    for _ in range(2):
        size_map.scroll_into_view_if_needed()
        row = size_map.get_by_text("2 left").bounding_box()
        # The middle of the middle cell, where its number is.
        box = size_map.locator(".mark-text.role-mark text").nth(7).bounding_box()
        tab.mouse.click(box["x"] + box["width"] / 2, row["y"] + row["height"] / 2)
        expect(state).to_have_value("2 left")
        settle(tab)
        choose(tab, "State", "5 left")
        expect(state).to_have_value("5 left")


def test_the_sets_can_be_watched_converging(server, tab):
    visit(tab, f"{server}/model?horizon=3")
    expect(tab.get_by_text("At 300 batches")).to_be_visible()
    tab.get_by_text("Watch it converge").click()
    expect(tab.get_by_text(re.compile(r"At \d\d batches"))).to_be_visible()


def test_labels_stay_text_and_the_file_outlives_a_change_of_page(server, tab):
    labels = {"well": "![x](missing.png) **b** :red[c]", "dead": "<img src=missing.png> :smile: $x$"}
    table = matrix_template().replace(labels | {"treat": "<b>t</b>"}).rename(columns=labels)
    upload(visit(tab, server + OWN), table.assign(**{"<i>note</i>": "x"}), "*m*.csv")
    go_to(tab, "Tuning")
    go_to(tab, "Your model")
    shown = main_text(tab).replace("\u2060", "")
    assert all(text in shown for text in (*labels.values(), "*m*.csv", "<b>t</b>", "<i>note</i>"))
    assert tab.get_by_test_id("stMain").locator("img").count() == 0


@pytest.mark.parametrize("model", ["Ticket+pricing", "Sick-Sicker"])
def test_nothing_runs_off_a_phones_screen(chromium, server, model):
    page = visit(new_page(chromium, 390, 800, "dark"), f"{server}/model?B=10&model={model}")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    page.context.close()
