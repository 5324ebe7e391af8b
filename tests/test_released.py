"""A program that followed the manual of release 0.1.0 keeps working."""

import importlib
import re
import shlex
from pathlib import Path

import pytest

from simsets_core.hypertension.cohort import synthetic_cohort
from simsets_core.tables.models import model_template, policy_template
from tests.hypertension.test_case import VERSION_1

_, *_PARTS = re.split(
    r"^# (\S+)\n\n(?=```)",
    (Path(__file__).parent / "fixtures/released_examples.txt").read_text(encoding="utf-8"),
    flags=re.MULTILINE,
)
PAGES = dict(zip(_PARTS[::2], _PARTS[1::2], strict=True))
# Named in the manual's text, and in no example.
NAMES = {
    "simsets_core": "from_gymnasium from_mdptoolbox from_quantecon hoeffding_size value_range",
    "simsets_core.hypertension": "extreme_plans fewest_drugs optimum",
    "simsets_core.hypertension.case": "Case read_case",
    "simsets_core.charts.cohort": "fewer_drugs set_sizes",
    "simsets_core.tables": "read_table",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_its_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), names)
    assert capsys.readouterr().out or list(tmp_path.iterdir())


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_its_commands_run(page, simsets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    synthetic_cohort(5).to_excel("patients.xlsx", index=False)
    model_template().to_csv("machine.csv", index=False)
    policy_template().to_csv("policy.csv", index=False)
    Path("simsets-case.json").write_text(VERSION_1)
    for line in "".join(blocks(page, "sh")).splitlines():
        status, _, errors = simsets(*shlex.split(line, comments=True)[1:])
        assert status == 0, f"{line}: {errors}"


@pytest.mark.parametrize("module", NAMES)
def test_its_names_are_where_it_said(module):
    assert all(callable(getattr(importlib.import_module(module), name)) for name in NAMES[module].split())
