"""The dashboard's repaints in Chromium, beside an empty Streamlit page."""

import shutil
import sys
import tempfile
from pathlib import Path

import psutil

from tests.benchmarks.measure import Row, duration, ratio, seconds
from tests.benchmarks.repaints import click, drag, medians, slide, typed, work
from tests.browser import CHARTS, chromium, new_page, serving, settle, visit

ROOT = Path(__file__).parents[2]
EMPTY_PAGE = """
import streamlit as st
controls = {
    "slide": lambda: st.select_slider("Control", range(10), 5),
    "type": lambda: st.text_input("Control"),
    "click": lambda: st.radio("Control", ["one", "other"]),
}
st.write(controls[st.query_params.get("control", "slide")]())
"""
EMPTY_CONTROLS = (slide("Control"), typed("Control", "2", "1"), click("other", "one"))
BATCHES = slide("Batches (B)")
SETS_CONTROLS = {
    "B": BATCHES,
    "α": slide("Significance level"),
    # The stop to the left of the default has the same K, and would repaint nothing.
    "K": slide("Draws in a batch", "ArrowRight", "ArrowLeft"),
    "the margin": typed("Margin", "2", "1"),
    "the kind of set": click("Near-optimal", "Similar"),
}


def script(folder, name, source):
    Path(folder, name).write_text(source, encoding="utf-8")
    return {"command": [sys.executable, "-m", "streamlit", "run", name, "--server.port"], "cwd": folder}


def rows():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        shutil.copytree(ROOT / ".streamlit", Path(folder, ".streamlit"))
        empty = script(folder, "empty.py", EMPTY_PAGE)
        empty_start = cold_start(browser, '[data-testid="stMarkdown"]', **empty)
        start = cold_start(browser, f"{CHARTS} .marks")
        yield Row(
            "Cold start to the drawn figure", start, "s", detail=f"an empty page: {duration(empty_start)}"
        )
        with serving(**empty) as empty_server, serving() as server:
            controls = open_pages(browser, server[0], empty_server[0])
            times = medians(controls)
            yield from repaint_rows(times)
            yield from work_rows(controls, server[1], empty_server[1])


def open_pages(browser, address, empty):
    def tab(path="", server=address):
        return visit(new_page(browser), f"{server}/{path}")

    sets, robust = tab(), tab()
    robust.get_by_text("Robustness", exact=True).click()
    settle(robust)
    return {
        **{("empty", each.kind): (tab(f"?control={each.kind}", empty), each) for each in EMPTY_CONTROLS},
        **{("Sets", name): (sets, each) for name, each in SETS_CONTROLS.items() if each.kind != "click"},
        ("Sets", "the kind of set"): (tab(), SETS_CONTROLS["the kind of set"]),
        ("drag", "Sets"): drag(tab()),
        ("drag", "Paper"): drag(tab("paper")),
        "Robustness": (robust, BATCHES),
        "Plan": (tab("plan"), BATCHES),
        "Trade-offs": (tab("tradeoffs"), slide("give up", "ArrowRight", "ArrowLeft")),
        "Paper": (tab("paper"), BATCHES),
    }


def repaint_rows(times):
    sets = times["Sets", "B"]
    for name, control in SETS_CONTROLS.items():
        measured, empty = times["Sets", name], times["empty", control.kind]
        # The target is for the sidebar's controls.
        target = None if control.kind == "click" else 3
        yield ratio(
            f"Repaint of Sets / an empty page, on a change of {name}", measured, empty, at_most=target
        )
    for page in ("Sets", "Paper"):
        frame, empty = times["drag", page], times["empty", "slide"]
        yield ratio(f"A frame of the drag on {page} / an empty page's repaint", frame, empty, at_most=1)
    for page in ("Robustness", "Plan", "Trade-offs"):
        yield ratio(f"Repaint of {page} / Sets", times[page], sets, at_most=1.5)
    yield ratio("Repaint of Paper, four patients / Sets", times["Paper"], sets)


def work_rows(controls, server, empty_server):
    page, control = controls["Sets", "B"]
    ours = work(page, control, psutil.Process(server.pid))
    empty = work(*controls["empty", "slide"], psutil.Process(empty_server.pid))
    elements, marks = page.get_by_test_id("stElementContainer"), page.locator(".marks :is(path, text, line)")
    yield Row(
        "The browser's share of the CPU time in a repaint of Sets",
        100 * ours.browser / (ours.browser + ours.server),
        "%",
        detail=f"server {duration(ours.server)}; browser {duration(ours.browser)}, with scripts "
        f"{duration(ours.scripts)} and layout {duration(ours.layout)}. An empty page: server "
        f"{duration(empty.server)}, browser {duration(empty.browser)}",
    )
    detail = f"{elements.count()} Streamlit elements, and {marks.count()} marks in the figure"
    yield Row("Sent to the browser in a repaint of Sets", ours.sent / 1000, "kB", detail=detail)


def cold_start(browser, selector, **server):
    page = new_page(browser)

    def start():
        with serving(**server) as (address, _):
            page.goto(address)
            page.locator(selector).first.wait_for()

    taken = seconds(start)
    page.context.close()
    return taken
