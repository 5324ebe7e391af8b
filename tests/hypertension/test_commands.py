import io
import json
from dataclasses import replace

import pandas as pd
import pytest

from simsets_core.hypertension import (
    PROFILES,
    Assumptions,
    Settings,
    build_model,
    find_sets,
    harm_front,
    review_plan,
)
from simsets_core.hypertension.report.plan import plan_effect
from tests.hypertension.test_case import VERSION_1

ONE_DRUG = PROFILES["one-drug"].patient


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
    line = "Taken now, but to be avoided: ramipril."
    assert simsets(*arguments)[1].startswith(line)
    assert simsets(*arguments, "--format", "csv")[2].startswith(line)
    assert json.loads(simsets(*arguments, "--format", "json")[1])["safety"][0] == line


def test_the_front_of_harms(simsets):
    _, out, _ = simsets("tradeoffs", "--profile", "frail", "--show", "harms", "--format", "csv")
    expected = harm_front(build_model(PROFILES["frail"].patient)).to_frame()
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out)), expected, check_dtype=False)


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
