import io
import json
from dataclasses import replace

import pandas as pd
import pytest

from simsets_core import sbmcc, sbpe
from simsets_core.hypertension import (
    PROFILES,
    Assumptions,
    Patient,
    Settings,
    build_model,
    find_sets,
    harm_front,
    plan_front,
    review_plan,
)
from simsets_core.hypertension.case import Case
from simsets_core.hypertension.report.plan import plan_effect
from tests.commands import assert_same_numbers, table_from
from tests.hypertension.test_case import VERSION_1

ONE_DRUG = PROFILES["one-drug"].patient


WOMAN = (
    "--age 72 --sex Female --sbp 138 --dbp 68 --total-cholesterol 5.2 --hdl 1.4 --units mmol/L --regimen 1,0"
)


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
    assert table.regimen[table.guideline].iloc[0].startswith("losartan")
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
    assert (
        table[table.plan].regimen.tolist() == ["losartan 50"] * 10 == table.plan_regimen[table.plan].tolist()
    )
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
    assert "Lower chlorthalidone to 12.5 mg; review within days" in out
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


def said(text):
    return " ".join(text.split())


@pytest.mark.parametrize("kind", ["similar", "plausible"])
def test_the_new_options_give_the_librarys_numbers(simsets, kind):
    status, out, _ = simsets(
        *(
            "sets",
            "--profile",
            "one-drug",
            "--drugs",
            "Ramipril 5mg",
            "--drugs",
            "atenolol 25 bd",
            "--avoid",
            "gout",
        ),
        *(
            "--avoid",
            "ACE",
            "--frail",
            "--albuminuria",
            "--goal",
            "135/85",
            "--margin-days",
            2,
            "--harms",
            0.5,
        ),
        *("--prefer", "felodipine", "--kind", kind, "--format", "csv"),
    )
    patient = replace(
        ONE_DRUG, drugs="ramipril 5, atenolol 50", avoid=("gout", "ace"), frail=True, albuminuria=True
    )
    assumptions = Assumptions(goal_sbp=135, goal_dbp=85, harms=0.5, prefer=("felodipine",))
    expected = find_sets(patient, Settings(kind=kind, margin_days=2, assumptions=assumptions)).to_frame()
    table = pd.read_csv(io.StringIO(out))
    assert status == 0
    columns = ["regimen", "standard", "half", "in_set", "verdict", "difference", "half_width"]
    pd.testing.assert_frame_equal(table[columns], expected[columns], check_dtype=False)
    assert table.loc[0, ["drugs", "avoid", "goal_sbp", "margin_days"]].tolist() == [
        patient.drugs,
        "gout ace",
        135,
        2,
    ]


@pytest.mark.parametrize(
    ("text", "plan"),
    [
        ("lisinopril 40, amlodipine 2,5", "lisinopril 40 + amlodipine 2.5"),
        ("none x2; 1,1 x7; ramipril 10", ["none"] * 2 + [(1, 1)] * 7 + ["ramipril 10"]),
        ("1,0 " * 9 + "2,0", [(1, 0)] * 9 + [(2, 0)]),
    ],
)
def test_a_plan_by_names_or_counts(simsets, text, plan):
    _, out, errors = simsets(
        "sets", "--profile", "one-drug", "--plan", text, "--with", "statin", "--format", "json"
    )
    assert json.loads(out)["plan"]["effect"] == plan_effect(
        review_plan(find_sets(ONE_DRUG), plan, ["statin"])
    )
    assert ("these are assumed" in said(errors)) == isinstance(plan, list)


def test_counts_replace_a_profiles_named_drugs(simsets):
    status, out, _ = simsets("sets", "--profile", "kidney-treated", "--regimen", "2,0")
    assert status == 0
    assert "these are assumed: losartan 50 + amlodipine 5 mg" in said(out)


@pytest.mark.parametrize("command", ["sets", "tradeoffs"])
def test_a_version_1_case_says_that_the_model_has_changed(simsets, tmp_path, command):
    (tmp_path / "case.json").write_text(VERSION_1)
    status, out, _ = simsets(command, "--case", tmp_path / "case.json")
    assert status == 0
    assert "saved under an earlier model" in said(out)


def test_safety_lines_come_first_in_every_format(simsets):
    arguments = ("sets", "--profile", "young-woman", "--drugs", "ramipril 5")
    line = "Taken now, but to be avoided (may become pregnant): ramipril."
    assert simsets(*arguments)[1].startswith(line)
    assert simsets(*arguments, "--format", "csv")[2].startswith(line)
    assert json.loads(simsets(*arguments, "--format", "json")[1])["safety"][0] == line


def test_the_front_of_harms(simsets):
    _, out, _ = simsets("tradeoffs", "--profile", "frail", "--show", "harms", "--format", "csv")
    expected = harm_front(build_model(PROFILES["frail"].patient)).to_frame()
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(out))[expected.columns], expected, check_dtype=False
    )
    assert pd.read_csv(io.StringIO(out)).loc[0, ["frail", "goal_sbp"]].tolist() == [True, 140]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--drugs", "lisinipril 20"], "Did you mean lisinopril?"),
        (["--drugs", "ramipril 5", "--regimen", "1,0"], "cannot go with"),
        (["--goal", "140"], "as in 140/90"),
        (["--plan", "losartan 50; none"], "needs 10 regimens"),
        (["--with", "stop-smoking"], "does not apply"),
        (["--evidence", "2017", "--kind", "plausible"], "no ranges"),
        (["--margin-days", "-1"], "from 0 to"),
    ],
)
def test_a_refusal_names_the_cause(simsets, arguments, message):
    status, out, errors = simsets("sets", "--profile", "one-drug", *arguments)
    assert (status, out) == (2, "")
    assert message in said(errors)
