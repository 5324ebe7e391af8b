"""`python -m pytest -p tests.no_browser` leaves out the tests that need a browser."""


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if "chromium" in item.fixturenames])
    items[:] = [item for item in items if "chromium" not in item.fixturenames]
