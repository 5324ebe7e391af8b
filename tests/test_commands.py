import socket
import subprocess
import sys

import pytest

from simsets_core import sbmcc, sbpe, solve
from simsets_core.tables.models import model_template, read_model
from tests.commands import assert_same_numbers, table_from


def test_mdp_gives_the_librarys_numbers_and_keeps_labels_inert(simsets, tmp_path):
    model_template().replace("run", "=1+1").to_csv(path := tmp_path / "model.csv", index=False)
    mdp = read_model(path, 4)
    table = table_from(simsets, "mdp", path, "--horizon", 4, "-B", 20, "--state", "worn")
    assert_same_numbers(table, sbmcc(sbpe(mdp, solve(mdp).policy, 20)).to_frame(1))
    assert set(table.action) == {"'=1+1", "service", "sell"}
    assert (
        "End states, which earn nothing"
        in simsets("mdp", path, "--horizon", 4, "--kind", "budget", "--budget", 5)[2]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sets --age 50", "needs --sex, --sbp"),
        ("sets --profile nobody", "--profile"),
        ("sets --profile smoker --total-cholesterol 5.2", "looks like mmol/L"),
        ("sets --profile smoker --hdl 50 --units mmol/L", "looks like mg/dL"),
        ("sets --profile smoker --age 35 --evidence 2017", "from 40 to 79"),
        ("sets --profile smoker --sbp nan", "sbp is missing"),
        ("sets --profile smoker --regimen 2", "STANDARD,HALF"),
        ("sets --profile smoker --regimen 4,2", "5 or fewer"),
        ("sets --profile smoker --alpha 1", "alpha must be"),
        ("sets --profile smoker -B 1", "from 2 to 100,000"),
        ("sets --profile smoker -B 100001", "from 2 to 100,000"),
        ("sets --profile smoker -K 1000000001", "from 2 to 1,000,000,000"),
        ("sets --profile smoker --seed -1", "seed must be"),
        ("sets --profile smoker --budget-days 3", "needs --kind budget"),
        ("sets --profile smoker --discount 3", "discount must be"),
        ("sets --profile smoker --plan 9,9", "Year 1 of the plan"),
        ("sets --case missing.json", "does not exist"),
        ("mdp missing.csv", "does not exist"),
        ("trial", "Give either"),
        ("frobnicate", "No such command"),
    ],
)
def test_a_refusal_is_a_line_or_two_and_status_2(simsets, arguments, message):
    status, out, err = simsets(*arguments.split())
    assert (status, out) == (2, "")
    assert message in err
    assert len(err.splitlines()) <= 2


def test_a_port_in_use_is_refused(simsets):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = simsets("app", "--port", taken.getsockname()[1])
    assert status == 2
    assert "already in use" in err


def test_sets_imports_neither_streamlit_nor_altair():
    script = "import sys; from simsets_core.cli import main; main(['sets', '--profile', 'stage2']); print(*sys.modules)"
    words = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "simsets_core.hypertension.analysis" in words
    assert not {"streamlit", "altair", "pydantic"} & set(words)
