import io
import json
import socket
import subprocess
import sys

import pandas as pd
import pytest

from simsets_core import sbmcc, sbpe, solve
from simsets_core.hypertension import (
    PROFILES,
    Assumptions,
    Patient,
    Settings,
    build_model,
    find_sets,
    plan_front,
)
from simsets_core.hypertension.case import Case
from simsets_core.tables.models import model_template, read_model

WOMAN = (
    "--age 72 --sex Female --sbp 138 --dbp 68 --total-cholesterol 5.2 --hdl 1.4 --units mmol/L --regimen 1,0"
)


def table_from(simsets, *arguments):
    status, out, _ = simsets(*arguments, "--format", "csv")
    assert status == 0
    return pd.read_csv(io.StringIO(out))


def assert_same_numbers(table, expected):
    for column in ("in_set", "value", "difference", "half_width", "exact_difference"):
        assert table[column].tolist() == pytest.approx(expected[column].tolist(), nan_ok=True, rel=1e-12)


@pytest.mark.parametrize("kind", ["similar", "near-optimal", "budget"])
def test_the_command_gives_the_librarys_numbers(simsets, kind):
    options = (
        f"{WOMAN} --diabetes --egfr 52 --kind {kind} --alpha 0.1 -B 40 -K 1e4 --seed 3 --drug-effect 0.5"
    )
    patient = Patient.in_units(
        "mmol/L",
        age=72,
        sex="female",
        sbp=138,
        dbp=68,
        total_cholesterol=5.2,
        hdl=1.4,
        regimen=(1, 0),
        diabetes=True,
        egfr=52,
    )
    settings = Settings(
        kind=kind, alpha=0.1, batches=40, batch_size=10_000, seed=3, assumptions=Assumptions(drug_effect=0.5)
    )
    table = table_from(simsets, "sets", *options.split())
    assert_same_numbers(table, find_sets(patient, settings).to_frame())
    assert len(table) == 210
    assert table[["guideline", "allowed", "in_set"]].dtypes.tolist() == [bool] * 3
    assert table.loc[0, ["seed", "batches", "batch_size", "drug_effect", "measured_sbp"]].tolist() == [
        3,
        40,
        10_000,
        0.5,
        138,
    ]


def test_the_high_level_call_is_the_public_steps(simsets):
    model = build_model(PROFILES["stage2"].patient, evidence="2017")
    sets = sbmcc(sbpe(model.mdp, model.guideline, batches=300, batch_size=model.batch_size, rng=0))
    assert_same_numbers(
        table_from(simsets, "sets", "--profile", "stage2", "--evidence", "2017"), sets.to_frame(0)
    )


def test_json_is_strict_even_with_infinite_widths(simsets):
    _, out, _ = simsets(
        "sets",
        "--profile",
        "elevated",
        "--evidence",
        2017,
        "--quantile",
        "published",
        "-K",
        2,
        "-B",
        20_000,
        "--alpha",
        1e-4,
        "--format",
        "json",
    )
    rows = json.loads(out, parse_constant=pytest.fail)["rows"]
    assert {row["half_width"] for row in rows if not row["allowed"]} == {None}
    assert len(rows) == 210


def test_a_case_opens_to_the_same_numbers_and_options_change_it(simsets, tmp_path):
    case = Case(patient=PROFILES["smoker"].patient, settings=Settings(batches=25, seed=8), plan=[(1, 0)] * 10)
    (path := tmp_path / "case.json").write_text(case.to_json())
    table = table_from(simsets, "sets", "--case", path)
    assert_same_numbers(table, find_sets(case.patient, case.settings).to_frame())
    assert table[table.plan].regimen.tolist() == ["1 drug at standard dose"] * 10
    assert table_from(simsets, "sets", "--case", path, "--no-smoker").loc[0, ["smoker", "seed"]].tolist() == [
        False,
        8,
    ]


def test_very_high_pressure_is_said_first(simsets):
    _, out, _ = simsets("sets", "--profile", "smoker", "--sbp", 210, "--robustness", "--plan", "0,0")
    assert out.startswith("BP over 180 systolic")
    assert "scored at its nearest limit" in " ".join(out.split())


@pytest.mark.parametrize(("sbp", "dbp", "urgent"), [(75, 40, True), (98, 54, False)])
def test_low_pressure_on_drugs_is_not_called_at_goal(simsets, sbp, dbp, urgent):
    out = " ".join(
        simsets("sets", "--profile", "diabetes", "--sbp", sbp, "--dbp", dbp, "--regimen", "3,0")[1].split()
    )
    assert out.startswith("Systolic BP under 90 needs prompt clinical care") == urgent
    assert "BP is low" in out
    assert "step down gradually" in out
    assert "at goal" not in out


def test_tradeoffs_gives_the_librarys_front(simsets):
    front = plan_front(build_model(PROFILES["diabetes"].patient), "drugs")
    arguments = ("tradeoffs", "--profile", "diabetes", "--measure", "drugs")
    assert table_from(simsets, *arguments).healthy_days.tolist() == pytest.approx(front.healthy_days.tolist())
    assert (
        table_from(simsets, *arguments, "--show", "undominated", "--matters-days", 2).some.tolist()
        == front.undominated(days=2).some.tolist()
    )
    assert (
        json.loads(simsets(*arguments, "--show", "preferences", "--format", "json")[1])["rows"][-1][
            "dislike_to"
        ]
        == "inf"
    )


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
