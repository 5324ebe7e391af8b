import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.browser import CHARTS, serving, visit


@pytest.fixture(scope="module")
def unpacked_wheel(tmp_path_factory):
    """`python -m` looks in the working folder first, so commands that run there see only the wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder)
    return folder


def test_the_wheel_finds_sets(unpacked_wheel, simsets):
    arguments = ["sets", "--profile", "stage2", "--format", "csv"]
    script = f"import simsets_core.cli as cli; print(cli.__file__); cli.main({arguments})"
    out = subprocess.check_output([sys.executable, "-c", script], cwd=unpacked_wheel, text=True)
    source, *table = out.splitlines()
    assert Path(source).is_relative_to(unpacked_wheel)
    assert table == simsets(*arguments)[1].splitlines()


def test_the_wheel_serves_the_dashboard_with_its_own_settings(unpacked_wheel, tab):
    with (unpacked_wheel / "log").open("w") as log, serving(cwd=unpacked_wheel, log=log) as (address, _):
        assert visit(tab, f"{address}/plan").locator(CHARTS).count() > 0
        assert tab.get_by_test_id("stAlertContentError").count() == 0
    assert (unpacked_wheel / "log").read_text().count("URL") == 1, "it also listens beyond loopback"
