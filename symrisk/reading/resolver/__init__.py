"""From syntax to a typed tree, and from that to shapes and terms.

The names here are the policy for documents. They load on first use, since most claims need none of them.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symrisk.reading.lenient_parser import parse_leniently
    from symrisk.reading.readings import Readings
    from symrisk.reading.resolver.lenient import Resolved, resolve
    from symrisk.reading.resolver.members import with_members_joined
    from symrisk.reading.resolver.notation import Notation
    from symrisk.reading.resolver.posing import Posed, pose
    from symrisk.reading.resolver.randomness import Randomness, infer_randomness
    from symrisk.reading.resolver.shapes import Shape, Shapes, infer_shapes
    from symrisk.reading.resolver.size_classes import Misfit
    from symrisk.reading.resolver.symbols import Form, Label, Level, Symbol
    from symrisk.reading.resolver.tree import Declared, Expr

_NAMES = {
    "lenient": "Readings Resolved parse_leniently resolve",
    "members": "with_members_joined",
    "notation": "Notation",
    "posing": "Posed pose",
    "randomness": "Randomness infer_randomness",
    "size_classes": "Misfit",
    "shapes": "Shape Shapes infer_shapes",
    "symbols": "Form Label Level Symbol",
    "tree": "Declared Expr",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = [
    "Declared", "Expr", "Form", "Label", "Level", "Misfit", "Notation", "Posed", "Randomness", "Readings",
    "Resolved", "Shape", "Shapes", "Symbol", "infer_randomness", "infer_shapes", "parse_leniently", "pose",
    "resolve", "with_members_joined",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
