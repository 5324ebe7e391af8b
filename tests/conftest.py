import os
import shutil

import pytest
from streamlit.testing.v1 import AppTest

from simsets_core.cli import main
from simsets_core.faults import APOLOGY
from simsets_core.ui.shell.state import Tab
from tests import browser


def _entry(name):
    import streamlit as st

    import app
    from simsets_core.ui.shell.layout import page_frame

    if name == "sets":
        app.main()
    else:
        # AppTest cannot switch to a page that st.navigation names by an absolute path.
        page = st.navigation([st.Page(app.PAGES / f"{name}.py")])
        with page_frame(name):
            page.run()


@pytest.fixture
def open_page():
    """open_page("plan", Visit(...), B=30) runs a page with those parts of the state and that link."""

    def run(name, *parts, **link):
        page = AppTest.from_function(_entry, args=(name,), default_timeout=120)
        address = {key: str(value) for key, value in link.items()}
        page.session_state["tab"] = Tab(address, {type(part): part for part in parts})
        page.run()
        assert not page.exception
        assert APOLOGY not in [error.value for error in page.error], page.code[-1].value
        return page

    return run


@pytest.fixture
def simsets(capsys):
    """simsets("sets", "--profile", "stage2") gives the exit status, standard output and standard error."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def chromium():
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("SIMSETS_REQUIRE_BROWSER") else pytest.skip)("no chromium on PATH")
    with browser.chromium() as instance:
        yield instance


@pytest.fixture(scope="session")
def server(chromium):
    """The address of a running dashboard."""
    with browser.serving() as (address, _):
        yield address


@pytest.fixture
def tab(chromium):
    """A new browser profile's page, 1440 × 900."""
    page = browser.new_page(chromium)
    yield page
    page.context.close()
