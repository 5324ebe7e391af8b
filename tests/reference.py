"""Data sets that the project may not carry. Tests that need one skip where it is absent."""

from pathlib import Path

import pytest

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def reference_file(name):
    path = REFERENCE_DATA / name
    if not path.exists():
        pytest.skip(f"{name} is not distributed with the project; put it in ../shared/data")
    return path
