"""Imports point one way, as docs/architecture.md says."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import symrisk

ORDER = """console errors caches budget precision pickling files tex
    language kernel printing evaluation reading refuter express bridge code prover deriving
    verdicts api linear_algebra models topics optima plots documents cli __main__"""
LAYERS = ORDER.split()
ROOT = Path(symrisk.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}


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


def modules_imported(path):
    """Wherever the import stands: at the top, in a function, or under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in MODULES else node.module


def test_there_is_no_import_circle():
    imports = {name: set(modules_imported(path)) & MODULES.keys() for name, path in MODULES.items()}
    assert "symrisk.errors" in imports["symrisk.budget"]
    TopologicalSorter(imports).prepare()  # raises CycleError, which lists the circle
