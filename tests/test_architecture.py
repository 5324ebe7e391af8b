import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "simsets_core"
# Each may import only those before it.
ORDER = ["mdp", "sets", "tables", "multiobjective", "hypertension", "charts"]
FORBIDDEN = {
    name: {*ORDER[index + 1 :], "ui", "cli", "streamlit", "altair"} for index, name in enumerate(ORDER)
}
FORBIDDEN |= {"charts": {"ui", "cli", "streamlit"}, "ui": {"cli"}, "cli": {"ui"}}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_imports_point_one_way(layer):
    paths = list((PACKAGE / layer).rglob("*.py"))
    assert paths
    for path in paths:
        used = {name.removeprefix("simsets_core.").split(".")[0] for name in imported(path)}
        assert not used & {*FORBIDDEN[layer], "app", "pages", "tests"}, path
