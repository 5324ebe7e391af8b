"""A real server on loopback, and Chromium to drive it. Tests and benchmarks share these."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

SIMSETS = [sys.executable, "-m", "simsets_core"]
CHARTS = '[data-testid="stVegaLiteChart"]'


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(command=(*SIMSETS, "app", "--port"), cwd=None, log=subprocess.DEVNULL, port=None):
    """Runs `command` with a port appended, and yields its address and process."""
    port = port or free_port()
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    process = subprocess.Popen([*command, str(port)], cwd=cwd, env=environment, stdout=log, stderr=log)
    address = f"http://127.0.0.1:{port}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(1200):
            try:
                direct.open(f"{address}/_stcore/health").close()
                break
            except OSError:
                assert process.poll() is None, "the server stopped"
                time.sleep(0.05)
        yield address, process
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium():
    flags = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-gpu",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


def new_page(browser, width=1440, height=900, theme="light"):
    return browser.new_context(viewport={"width": width, "height": height}, color_scheme=theme).new_page()


def settle(page):
    """Waits until the script has run and its charts are drawn."""
    page.wait_for_timeout(350)
    page.locator('[data-testid="stMain"] [data-testid="stElementContainer"]:visible').first.wait_for()
    expect(page.get_by_test_id("stApp")).to_have_attribute(
        "data-test-script-state", "notRunning", timeout=60_000
    )
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0, timeout=30_000)
    expect(page.locator(f"{CHARTS}:not(:has(.marks))")).to_have_count(0, timeout=30_000)


def visit(page, url):
    page.goto(url)
    settle(page)
    return page


def combobox(page, label):
    exact = page.get_by_role("combobox", name=label, exact=True)
    return exact if exact.count() else page.get_by_role("combobox", name=label)


def choose(page, label, option):
    box = combobox(page, label)
    # A list closes when the page scrolls, so that must be over before it opens.
    box.scroll_into_view_if_needed()
    page.wait_for_timeout(100)
    box.click()
    # Emptied first: a scroll can close the list, and typing the text that is there would not open it again.
    box.fill("")
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def enter(page, label, value):
    field = page.get_by_role("textbox", name=label, exact=True)
    field.fill(str(value))
    field.press("Enter")
    settle(page)


def click(page, target):
    (page.get_by_text(target, exact=True).first if isinstance(target, str) else target).click(force=True)
    settle(page)


def page_link(page, title):
    link = page.get_by_role("link", name=title, exact=True)
    if link.is_visible():
        return link
    page.get_by_role("button", name="Research").click()
    return page.get_by_role("menuitem", name=title, exact=True)


def go_to(page, title):
    page_link(page, title).click()
    settle(page)


def main_text(page):
    return page.get_by_test_id("stMain").inner_text()


def download(page, label, path):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    started.value.save_as(path)
    return path
