"""How every command prints and fails."""

import json
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simsets_core.cli import trial
from simsets_core.cli.output import print_table

SETS = [sys.executable, "-m", "simsets_core", "sets", "--profile", "stage2", "-B", "10"]


def test_output_is_utf_8_where_the_system_asks_for_cp1252(simsets):
    done = subprocess.run(SETS, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert done.returncode == 0
    assert "α" in done.stdout.decode()
    assert done.stdout.decode().split() == simsets(*SETS[3:])[1].split()


@pytest.mark.parametrize(("unbuffered", "output"), [("1", "csv"), ("", "table")])
def test_output_cut_short_by_a_full_disk_fails(tmp_path, unbuffered, output):
    resource = pytest.importorskip("resource")
    with (tmp_path / "out").open("wb") as file:
        done = subprocess.run(
            [*SETS, "--format", output],
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            stdout=file,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
        )
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1] == "simsets: File too large. The output is incomplete."


@pytest.mark.parametrize("kind", [ValueError, KeyError, np.linalg.LinAlgError])
def test_a_fault_of_ours_is_reported_as_ours_without_the_users_data(simsets, monkeypatch, tmp_path, kind):
    def faulty():
        raise kind("Jane Roe, systolic 187") from TypeError("Jane Roe")

    monkeypatch.setattr(trial, "synthetic_trial", faulty)
    status, out, err = simsets("trial", "--write-example", tmp_path / "jane.csv")
    assert (status, out) == (1, "")
    assert "a fault in SimSets" in err
    assert f"{kind.__name__} at" in err
    assert "cli/trial.py, line" in err
    assert f"numpy {np.__version__}" in err
    assert "jane" not in err.lower()
    assert str(Path.cwd()) not in err


@pytest.mark.parametrize("rows", [0, 1, 4001])
def test_json_is_strict_and_whole(capsys, rows):
    numbers = np.resize([0.1 + 0.2, np.nan, np.inf, -np.inf], rows)
    print_table(pd.DataFrame({"at": range(rows), "x": numbers, "label": "é}", "flag": True}), "json", seed=3)
    cells = [0.1 + 0.2, None, "inf", "-inf"]
    assert json.loads(capsys.readouterr().out, parse_constant=pytest.fail) == {
        "format_version": 1,
        "seed": 3,
        "rows": [{"at": at, "x": cells[at % 4], "label": "é}", "flag": True} for at in range(rows)],
    }


def test_json_takes_no_more_memory_for_more_rows(monkeypatch, tmp_path):
    def peak(rows):
        table = pd.DataFrame({"value": np.linspace(0, 1, rows), "label": "service"})
        with (tmp_path / "out.json").open("w") as file, monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", file)
            tracemalloc.start()
            print_table(table, "json")
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return most

    assert peak(40_000) < 1.5 * peak(4000)
