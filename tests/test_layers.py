"""Imports point down the layers, never up or across."""

import ast
from pathlib import Path

import exactweights

ROOT = Path(exactweights.__file__).parent
LEVELS = {
    "errors": 0,
    "progress": 0,
    "verify": 0,
    "exact": 1,
    "weights": 2,
    "formats": 3,
    "claims": 4,
    "audit": 4,
    "teaching": 4,
    "testing": 5,
    "plots": 5,
    "cli": 6,
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_down():
    for path in set(ROOT.rglob("*.py")) - set(ROOT.glob("__*__.py")):
        layer = path.relative_to(ROOT).parts[0].removesuffix(".py")
        for name in imports(path):
            package, _, rest = name.partition(".")
            target = rest.partition(".")[0]
            if package == "exactweights" and target != layer:
                assert LEVELS[target] < LEVELS[layer], f"{path.name} imports {name}"
