import re

import pytest
from playwright.sync_api import expect

from simsets_core import sbmcc
from simsets_core.charts.patient.figure import patient_figure
from simsets_core.hypertension import PROFILES, find_sets
from tests.browser import CHARTS, new_page, settle, visit
from tests.first_screen.reading import SIGNS, Tables, curve_points, signs_in

VISIBLE_TEXT = """() => {
  const walker = document.createTreeWalker(document.querySelector('[data-testid="stMain"]'), NodeFilter.SHOW_TEXT)
  const texts = []
  while (walker.nextNode()) {
    const holder = walker.currentNode.parentElement
    const seen = holder.checkVisibility({opacityProperty: true, visibilityProperty: true})
    const box = holder.getBoundingClientRect()
    const apart = holder.closest('[data-testid="stVegaLiteChart"], [data-testid="stIconMaterial"]')
    if (seen && !apart && box.width > 1 && box.top < innerHeight) texts.push(walker.currentNode.data)
  }
  return texts.join(" ")
}"""
FOCUSED = """() => {
  const {ariaLabel, labels, innerText} = document.activeElement
  return `${ariaLabel ?? labels?.[0]?.innerText ?? innerText.slice(0, 50)}; `
}"""
# Each level text of the figure, as far as its letters reach.
TEXT_BOXES = """texts => texts.filter(text => text.textContent && !text.__data__.angle).map(text => {
  const {left, right, top, bottom} = text.getBoundingClientRect()
  return {text: text.textContent, left, right, top: top + 3, bottom: bottom - 3}
})"""


def note(tab):
    return tab.locator(".side_marks text", has_text=re.compile("^At "))


def sent_messages(tab):
    sent = []
    tab.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    return sent


def test_the_first_screen_holds_the_whole_figure_and_at_most_120_words(server, tab):
    visit(tab, server)
    words = [word for word in tab.evaluate(VISIBLE_TEXT).split() if re.search(r"\w", word)]
    assert "amlodipine" in words
    assert len(words) <= 120, " ".join(words)
    for part in (CHARTS, ".key", '[data-testid="stSlider"] >> nth=-1'):
        expect(tab.locator(part)).to_be_in_viewport(ratio=1)
    expect(tab.get_by_test_id("stSidebarLogo")).to_be_visible()


def test_a_drag_shows_sbmcc_on_that_many_batches_and_asks_the_server_nothing(server, tab):
    sent = sent_messages(tab)
    visit(tab, server)
    result = find_sets(PROFILES["one-drug"].patient, curve_batches=500)
    shown, before = Tables(patient_figure(result).tables), len(sent)
    rows = [result.model.names.index(name) for name in shown.row_names]
    points = curve_points(tab)
    tab.mouse.move(*points[0])
    tab.mouse.down()
    for point, batches in zip(points, shown.batches, strict=True):
        tab.mouse.move(*point)
        expect(note(tab)).to_contain_text(f"At {batches} batches")
        verdicts = sbmcc(result.run.first(batches), margin=1 / 365.25).to_frame(0).verdict
        assert signs_in(tab) == verdicts.map(SIGNS).to_numpy().reshape(10, -1)[:, rows].ravel().tolist()
    tab.mouse.up()
    assert len(sent) == before > 0

    expect(note(tab)).to_have_text("At 500 batches. Your B is 300.")
    tab.get_by_role("slider", name="Batches (B)").press("ArrowLeft")
    expect(note(tab)).to_contain_text("At 200 batches. Drag")


@pytest.mark.parametrize("path", ["", "paper", "model"])
def test_the_keyboard_plays_the_frames_and_they_end_on_the_chosen_b(server, tab, path):
    sent = sent_messages(tab)
    visit(tab, f"{server}/{path}?B=30")
    play, chosen, before = tab.get_by_role("checkbox", name="Watch it converge"), signs_in(tab), len(sent)
    tab.evaluate(
        """() => {
          const side = document.querySelector(".side_marks")
          window.played = new Set()
          new MutationObserver(() => played.add(side.textContent.match(/At (\\d+)/)[1]))
            .observe(side, {subtree: true, childList: true, characterData: true})
        }"""
    )
    play.press("Space")
    expect(play).not_to_be_checked(timeout=30_000)
    assert tab.evaluate("[...played]")[:4] == ["10", "15", "20", "30"]
    expect(note(tab)).to_contain_text("At 30 batches. Drag")
    assert signs_in(tab) == chosen
    assert len(sent) == before


def test_a_finger_drags_along_the_curve_on_a_phone(chromium, server):
    tab = chromium.new_context(
        viewport={"width": 390, "height": 1400}, has_touch=True, is_mobile=True
    ).new_page()
    points, touch = curve_points(visit(tab, server)), tab.context.new_cdp_session(tab)
    level = points[-2][1]
    for step, (x, _) in enumerate(points[-2:1:-1]):
        event = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": [{"x": x, "y": level}]})
    expect(note(tab)).to_contain_text("At 20 batches")
    tab.context.close()


def test_the_tab_key_reaches_all_of_the_page(server, tab):
    visit(tab, server).get_by_role("link", name="Sets", exact=True).focus()
    reached = ""
    for _ in range(25):
        tab.keyboard.press("Tab")
        reached += tab.evaluate(FOCUSED)
        if "Download CSV" in reached:
            break
    stops = (
        "Cholesterol",
        "Ten-year risk",
        "Similar",
        "Robustness",
        "Watch it",
        "never allowed",
        "How to read",
        "Download",
    )
    assert all(stop in reached for stop in stops), reached
    places = [reached.index(stop) for stop in stops]
    assert places == sorted(places)


def test_a_cell_has_its_figures_and_a_click_shows_its_years_intervals(server, tab):
    visit(tab, server)
    cell = tab.locator(".cells_marks path").nth(25)
    cell.hover()
    expect(tab.locator("#vg-tooltip-element")).to_contain_text(
        re.compile(r"Year 3, age 60: lisinopril.*days \(.* to ")
    )
    expect(tab.get_by_role("button", name="Show data")).to_be_hidden()
    cell.click()
    expect(tab.locator(".side_marks")).to_contain_text("Year 3, age 60")
    expect(tab.locator(".estimates_marks path")).to_have_count(9)
    cell.click()
    expect(note(tab)).to_be_visible()


def test_another_patient_leaves_nothing_of_the_last_in_the_figure(server, tab):
    visit(tab, f"{server}/?patient=resistant")
    expected = signs_in(tab), sorted(tab.locator(".labels_marks text").all_text_contents())
    visit(tab, server)
    tab.mouse.click(*curve_points(tab)[0])
    tab.get_by_role("combobox", name="Patient").click()
    tab.get_by_role("option", name=PROFILES["resistant"].title).click()
    expect(tab.locator(".labels_marks")).to_contain_text("losartan")
    settle(tab)
    assert (signs_in(tab), sorted(tab.locator(".labels_marks text").all_text_contents())) == expected


@pytest.mark.parametrize(("width", "theme"), [(1440, "light"), (1280, "dark"), (390, "light")])
def test_nothing_in_the_figure_overlaps_or_is_cut_off(chromium, server, width, theme):
    tab = new_page(chromium, width, 900, theme)
    for path in ("", "?patient=resistant&kind=plausible", "?patient=stage2&evidence=2017", "paper"):
        visit(tab, f"{server}/{path}")
        boxes = tab.locator(".labels_marks text, .side_marks text").evaluate_all(TEXT_BOXES)
        assert len(boxes) > 40
        for index, one in enumerate(boxes):
            assert not one["text"].endswith("…")
            for other in boxes[:index]:
                across = min(one["right"], other["right"]) - max(one["left"], other["left"])
                down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
                assert min(across, down) <= 0, (path, one, other)
        parts = tab.locator('[data-testid="stMain"]').locator(
            "svg.marks, button:visible, .key > *, .tiles section"
        )
        assert (
            max(parts.evaluate_all("parts => parts.map(part => part.getBoundingClientRect().right)")) <= width
        )

    # The last page is the paper's: each title is centred over its ten years.
    edges = tab.locator(".cells_marks path").evaluate_all(
        "cells => cells.map(cell => cell.getBoundingClientRect())"
    )
    title = next(box for box in boxes if box["text"].startswith("Stage 1"))
    assert title["left"] + title["right"] == pytest.approx(edges[210]["left"] + edges[419]["right"], abs=2)
    tab.context.close()
