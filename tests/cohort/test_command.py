import io
import os
import signal
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest

from simsets_core.cli import main
from simsets_core.tables import FORMATS, read_table

CLINIC = "MRN;Sex;Age;BP;Chol;HDL\n007;1;55;148/88;5,2;1,1\n=A1;2;25;148/88;5,2;1,1\n"
ANSWERS = ["--codes", "sex:1=male,2=female", "--units", "mmol/L"]


@pytest.fixture(autouse=True)
def clinic(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(CLINIC)


@pytest.mark.parametrize("format", FORMATS)
def test_the_command_equals_simsets_sets_and_keeps_identifiers(format, capsys):
    settings = ["--seed", "5", "-B", "30", "--evidence", "2017", "--dislike-days", "20"]
    assert main(["cohort", "in.csv", "--out", f"out.{format}", *ANSWERS, *settings]) == 0
    printed = capsys.readouterr().out
    assert "1 = male, 2 = female" in printed
    assert "1 row with a problem" in printed
    assert "007" not in printed
    patient = "--age 55 --sex male --sbp 148 --dbp 88 --total-cholesterol 5.2 --hdl 1.1 --units mmol/L"
    main(["sets", *patient.split(), *settings, "--format", "csv"])
    alone, table = pd.read_csv(io.StringIO(capsys.readouterr().out)), read_table(f"out.{format}")
    assert table["id"].text == ["007"] * 10 + ["'=A1" if format == "csv" else "=A1"]
    assert table["set_size"].text == [*map(str, alone.groupby("year").in_set.sum()), ""]
    assert table["problem"].text[-1].startswith("Row 3: Age must be from 40 to 79")
    assert set(table["seed"].text) == {"5"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["in.csv", "--out", "out.csv"], "--codes 'sex:1=female|male,2=female|male'"),
        (["in.csv", "--out", "out.csv", *ANSWERS[:2]], "--units mmol/L"),
        (["in.csv", "--out", "out.csv", *ANSWERS, "--column", "age="], "--column 'age=HEADING'"),
        (["in.csv", "--out", "out.csv", "--column", "height=Age"], "not a field"),
        (["in.csv", "--out", "out.csv", *ANSWERS, "--column", "age=Years"], "no column 'Years'"),
        (["in.csv", "--out", "out.csv", "--codes", "sex:1=yes"], "'female' or 'male'"),
        (["in.csv", "--out", "out.csv", "--codes", "1=male"], "Write it as in"),
        (["in.csv", "--out", "absent/out.csv", *ANSWERS], "does not exist"),
        (["in.csv", "--out", "in.csv", *ANSWERS], "is the file being read"),
        (["absent.csv", "--out", "out.csv"], "cannot be read"),
        (["--template", "--out", "in.csv"], "exists"),
        (["--out", "out.csv"], "Give a FILE"),
    ],
)
def test_a_refusal_is_short_and_writes_nothing(arguments, words, capsys, tmp_path):
    assert main(["cohort", *arguments]) == 2
    message = capsys.readouterr().err
    assert words in message
    assert len(message.splitlines()) <= 2
    assert [path.read_text() for path in tmp_path.iterdir()] == [CLINIC]


def test_answers_are_saved_and_given_again(simsets, tmp_path):
    assert simsets("cohort", "in.csv", "--out", "a.csv", *ANSWERS, "--save-answers", "a.json")[0] == 0
    assert simsets("cohort", "in.csv", "--out", "b.csv", "--answers", "a.json")[0] == 0
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()
    other = ["--answers", "a.json", "--codes", "sex:1=female,2=male", "--years", "1"]
    assert simsets("cohort", "in.csv", "--out", "c.csv", *other)[0] == 0
    assert read_table("c.csv")["sex"].text == ["female", ""]
    assert "007" not in (tmp_path / "a.json").read_text()


def test_the_template_comes_with_its_instructions(simsets):
    assert "Systolic BP in mmHg" in simsets("cohort", "--template", "--out", "t.xlsx")[1]
    assert "Systolic BP in mmHg" in str(read_table("t.xlsx", sheet="Instructions").to_frame().to_numpy())


def workers_of(process):
    return [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl+C to a process group")
@pytest.mark.parametrize("stop", ["ctrl+c", "terminate", "kill"])
def test_a_stop_leaves_the_old_file_alone_and_no_worker(stop, tmp_path):
    assert main(["cohort", "--sample", "4000", "--out", "many.csv"]) == 0
    command = [
        sys.executable,
        *["-m", "simsets_core", "cohort", "many.csv", "--out", "in.csv", "--workers", "2"],
    ]
    with psutil.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        # A worker has a second thread once it has started. Ctrl+C comes before that, during its imports.
        threads = 1 if stop == "ctrl+c" else 2
        while run.poll() is None and sum(it.num_threads() >= threads for it in workers_of(run)) < 2:
            time.sleep(0.05)
        time.sleep(0.15)
        children = run.children()
        os.killpg(run.pid, signal.SIGINT) if stop == "ctrl+c" else getattr(run, stop)()
        # Every child holds this pipe, so it ends only when they all have.
        errors = run.communicate(timeout=60)[1]
    assert len(children) >= 2
    assert stop == "kill" or (run.returncode, errors.strip()) == (130, "Stopped.")
    assert (tmp_path / "in.csv").read_text() == CLINIC
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "many.csv"]
