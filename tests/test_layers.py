"""Imports point one way, as docs/architecture.md says."""

import ast
from pathlib import Path

import symrisk

ORDER = """console errors caches budget precision pickling files tex
    language printing evaluation reading bridge code refuter kernel prover deriving
    verdicts api linear_algebra models topics optima plots documents cli __main__"""
LAYERS = ORDER.split()
ROOT = Path(symrisk.__file__).parent


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "symrisk":
            yield from node.module.split(".")[1:2] or (alias.name for alias in node.names)


def test_imports_point_down():
    upward = []
    for path in sorted(set(ROOT.rglob("*.py")) - {ROOT / "__init__.py"}):
        own = path.relative_to(ROOT).parts[0].removesuffix(".py")
        allowed = set(LAYERS[: LAYERS.index(own) + 1])
        upward += [(path.name, other) for other in imported(path) if other not in allowed]
    assert upward == []
