"""Timing a page in Chromium, from a key press, click or move of the pointer to the repainted page."""

import statistics
from collections.abc import Callable
from typing import NamedTuple

from tests.first_screen.reading import curve_points

ROUNDS, WARM_UP = 9, 3
# Resolves, once the page has been still for a while, to the time from the event to the frame that followed
# the last change to its content.
WATCH = """type => {
  window.repainted = new Promise(resolve => {
    let start, painted, timer
    addEventListener(type, event => { start = event.timeStamp }, {capture: true, once: true})
    const content = '[data-testid="stVegaLiteChart"], [data-testid="stMarkdown"], [data-testid="stHtml"]'
    const running = () => document.querySelector('[data-test-script-state="running"]')
    const finish = () => {
      if (running()) timer = setTimeout(finish, 200)
      else { observer.disconnect(); resolve((painted - start) / 1000) }
    }
    const observer = new MutationObserver(changes => {
      const inside = node => (node.closest ? node : node.parentElement)?.closest(content)
      const holds = node => inside(node) || node.querySelector?.(content)
      const changed = change => inside(change.target) || [...change.addedNodes].some(holds)
      if (!start || !changes.some(changed)) return
      requestAnimationFrame(() => setTimeout(() => { painted = performance.now() }))
      clearTimeout(timer)
      timer = setTimeout(finish, 200)
    })
    observer.observe(document.querySelector('[data-testid="stMain"]'),
                     {subtree: true, childList: true, characterData: true, attributeFilter: ["d", "fill", "transform"]})
  })
}"""
REPAINTED = "Promise.race([repainted, new Promise((_, fail) => setTimeout(fail, 20000, `no repaint of ${location}`))])"


class Control(NamedTuple):
    """The browser is slower over some controls than others, so each is compared with its own `kind`."""

    kind: str
    event: str
    act: Callable


def slide(label, out="ArrowLeft", back="ArrowRight"):
    """Three stops out and back: between two alone, the browser would find each figure in its cache."""
    keys = 3 * [out] + 3 * [back]
    return Control(
        "slide", "keydown", lambda page, turn: page.get_by_role("slider", name=label).press(keys[turn % 6])
    )


def typed(label, *values):
    def act(page, turn):
        field = page.get_by_role("textbox", name=label)
        field.fill(values[turn % 2])
        field.press("Enter")

    return Control("type", "keydown", act)


def click(*labels):
    return Control(
        "click", "pointerup", lambda page, turn: page.get_by_text(labels[turn % 2], exact=True).first.click()
    )


def drag(page):
    """Holds the pointer down on the curve. Each turn jumps to its other end, which changes the most cells."""
    first, *_, last = curve_points(page)
    page.mouse.move(*last)
    page.mouse.down()
    return page, Control("slide", "pointermove", lambda page, turn: page.mouse.move(*(first, last)[turn % 2]))


def repaint(page, control, turn):
    page.evaluate(WATCH, control.event)
    control.act(page, turn)
    return page.evaluate(REPAINTED)


def medians(controls):
    """Every control takes a turn in each round, so that a busy moment slows them alike."""
    rounds = [
        {name: repaint(*how, turn) for name, how in controls.items()} for turn in range(WARM_UP + ROUNDS)
    ]
    return {name: statistics.median(times[name] for times in rounds[WARM_UP:]) for name in controls}


class Work(NamedTuple):
    """What one repaint takes. Times are seconds of CPU."""

    server: float
    browser: float
    """Its main thread, of which `scripts` and `layout` (with styles) are parts; the rest is mostly painting."""
    scripts: float
    layout: float
    sent: float
    """Bytes."""


def work(page, control, server, turns=6):
    """`server` is the psutil.Process behind `page`."""
    session, frames = page.context.new_cdp_session(page), []
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    session.send("Network.enable")
    session.on(
        "Network.webSocketFrameReceived", lambda frame: frames.append(frame["response"]["payloadData"])
    )

    def so_far():
        metrics = {
            metric["name"]: metric["value"] for metric in session.send("Performance.getMetrics")["metrics"]
        }
        return Work(
            sum(server.cpu_times()[:2]),
            metrics["TaskDuration"],
            metrics["ScriptDuration"],
            metrics["LayoutDuration"] + metrics["RecalcStyleDuration"],
            sum(map(len, frames)) * 3 / 4,  # from base 64
        )

    before = so_far()
    for turn in range(WARM_UP + ROUNDS, WARM_UP + ROUNDS + turns):
        repaint(page, control, turn)
    return Work(*((end - start) / turns for start, end in zip(before, so_far(), strict=True)))
