"""From a key press or click to the repainted page, in Chromium, beside an empty Streamlit page."""

import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.measure import Row, duration, ratio, seconds
from tests.browser import CHARTS, chromium, new_page, serving, visit

CONFIG = Path(__file__).parents[2] / ".streamlit"
EMPTY_PAGE = """
import streamlit as st
controls = {
    "slide": lambda: st.select_slider("Control", range(10), 5),
    "step": lambda: st.number_input("Control", value=0),
    "click": lambda: st.radio("Control", ["2025", "2017"]),
}
st.write(controls[st.query_params.get("control", "slide")]())
"""
REPEATS = 15
# Resolves, once the page has been still for a while, to the time from the event to the frame that followed
# the last change to its content.
WATCH = """() => {
  window.repainted = new Promise(resolve => {
    let start, painted, timer
    for (const type of ["keydown", "pointerup"])
      addEventListener(type, event => { start ??= event.timeStamp }, {capture: true, once: true})
    const content = '[data-testid="stVegaLiteChart"], [data-testid="stMarkdown"], [data-testid="stHtml"]'
    const observer = new MutationObserver(changes => {
      const changed = change => (change.target.closest ? change.target : change.target.parentElement)?.closest(content)
      if (!start || !changes.some(changed)) return
      requestAnimationFrame(() => setTimeout(() => { painted = performance.now() }))
      clearTimeout(timer)
      timer = setTimeout(() => { observer.disconnect(); resolve((painted - start) / 1000) }, 300)
    })
    observer.observe(document.querySelector('[data-testid="stMain"]'),
                     {subtree: true, childList: true, characterData: true, attributeFilter: ["d", "fill", "transform"]})
  })
}"""


class Control(NamedTuple):
    """A click takes the browser longer than a key, so each control is compared with its own kind."""

    kind: str
    act: Callable


def slide(label):
    keys = ("ArrowRight", "ArrowLeft")
    return Control("slide", lambda page, turn: page.get_by_role("slider", name=label).press(keys[turn % 2]))


def step(label):
    return Control("step", lambda page, turn: page.get_by_role("spinbutton", name=label).press("ArrowUp"))


def click(*labels):
    return Control("click", lambda page, turn: page.get_by_text(labels[turn % 2], exact=True).first.click())


def repaint(page, control, turn):
    page.evaluate(WATCH)
    control.act(page, turn)
    return page.evaluate(
        "Promise.race([repainted, new Promise((_, fail) => setTimeout(fail, 20000, `no repaint of ${location}`))])"
    )


def medians(controls):
    """Every control takes a turn in each round, so that a busy moment slows them alike."""
    rounds = [{name: repaint(*how, turn) for name, how in controls.items()} for turn in range(REPEATS + 2)]
    return {name: statistics.median(times[name] for times in rounds[2:]) for name in controls}


def controls_by_page(browser, address):
    def tab(path=""):
        return visit(new_page(browser), f"{address}/{path}")

    sets, plan, robust, assumptions, tradeoffs = tab(), tab("plan"), tab(), tab(), tab("tradeoffs")
    robust.get_by_text("Check robustness").click()
    assumptions.get_by_text("Assumptions", exact=True).click()
    batches = slide("Batches (B)")
    return {
        "Sets": {
            "B": (sets, batches),
            "α": (sets, slide("Significance level")),
            "K": (sets, slide("Draws in a batch")),
            "seed": (sets, step("Seed")),
            "evidence": (tab(), click("2017", "2025")),
        },
        "Kinds and assumptions": {
            "kind": (tab(), click("Near-optimal", "Similar")),
            "baseline risk": (assumptions, step("Baseline risk")),
        },
        "Robustness": {"B": (robust, batches)},
        "Plan": {"B": (plan, batches), "start": (tab("plan"), click("Optimum", "Fewest drugs in the sets"))},
        "Trade-offs": {
            "preference": (tradeoffs, slide("give up")),
            "evidence": (tab("tradeoffs"), click("2017", "2025")),
        },
        "Paper": {"B": (tab("paper"), batches)},
    }


def rows():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        shutil.copytree(CONFIG, Path(folder, ".streamlit"))
        Path(folder, "empty.py").write_text(EMPTY_PAGE)
        empty_command = [sys.executable, "-m", "streamlit", "run", "empty.py", "--server.port"]
        empty_start = cold_start(browser, '[data-testid="stMarkdown"]', command=empty_command, cwd=folder)
        yield Row(
            "Cold start to drawn charts",
            cold_start(browser, f"{CHARTS} .marks"),
            "s",
            detail=f"an empty page: {duration(empty_start)}",
        )
        with serving(empty_command, cwd=folder) as (empty, _), serving() as (address, _):
            pages = controls_by_page(browser, address)
            controls = {(name, control): how for name, page in pages.items() for control, how in page.items()}
            for control in (slide("Control"), step("Control"), click("2017", "2025")):
                controls["empty", control.kind] = (
                    visit(new_page(browser), f"{empty}?control={control.kind}"),
                    control,
                )
            times = medians(controls)
    main = {"slide": "B", "step": "seed", "click": "evidence"}
    for name, page in pages.items():
        against = "an empty page" if name == "Sets" else "Sets"
        compared = [
            ratio(
                f"Repaint of {name} / {against}, {label}" + " (its worst control)" * (name != "Sets"),
                times[name, label],
                times["empty", control.kind] if name == "Sets" else times["Sets", main[control.kind]],
                at_most={"Sets": 3, "Paper": None}.get(name, 1.5),
            )
            for label, (_, control) in page.items()
        ]
        yield from compared if name == "Sets" else [max(compared, key=lambda row: row.value)]


def cold_start(browser, selector, **server):
    page = new_page(browser)

    def start():
        with serving(**server) as (address, _):
            page.goto(address)
            page.locator(selector).first.wait_for()

    taken = seconds(start)
    page.context.close()
    return taken
