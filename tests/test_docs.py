import importlib
import inspect
import re
import shlex
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert capsys.readouterr().out or list(tmp_path.iterdir()), "the examples neither print nor write"


def test_examples_of_the_patients_commands_run(simsets):
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [
        shlex.split(line, comments=True)[1:]
        for line in lines
        if re.match("simsets (sets|tradeoffs) --(profile|age)", line)
    ]
    assert commands
    assert [command for command in commands if simsets(*command)[0] != 0] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_headings_find_them(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text(encoding="utf-8")):
        headings = re.findall(
            r"^#+ (.+)", (page.parent / (target or page.name)).read_text(encoding="utf-8"), re.M
        )
        assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


REFERENCE = dict(
    re.findall(
        r"^## `(.+?)`\n(.*?)(?=^## |\Z)",
        (ROOT / "docs/reference.md").read_text(encoding="utf-8"),
        re.M | re.S,
    )
)


@pytest.mark.parametrize("package", REFERENCE)
def test_the_reference_has_every_public_name_and_each_function_explains_its_parameters(package):
    module = importlib.import_module(package)
    listed = {
        name
        for row in re.findall(r"^\| (`.+?) \|", REFERENCE[package], re.M)
        for name in re.findall(r"\w+", row)
    }
    assert listed == set(module.__all__)
    functions = [value for name in listed if inspect.isfunction(value := getattr(module, name))]
    unexplained = [
        f"{function.__name__}({name})"
        for function in functions
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is not parameter.VAR_KEYWORD and not re.search(rf"\b{name}\b", function.__doc__)
    ]
    assert unexplained == []


def test_the_talks_links_open(open_page):
    links = re.findall(
        r"localhost:8501/(\w*)\??([^`]*)`", (ROOT / "docs/talks.md").read_text(encoding="utf-8")
    )
    assert len(links) == 5
    for name, query in links:
        page = open_page(name or "sets", **dict(parse_qsl(query)))
        assert not page.error
        assert not page.toast, "a link's value was not understood"
        assert dict(page.query_params).keys() == dict(parse_qsl(query)).keys()
