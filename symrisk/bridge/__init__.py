"""SymPy, lists and arrays in and out. SymPy is imported on the first use of a name that needs it."""

from importlib import import_module
from typing import Any

from symrisk.bridge.mixed_problems import Posed, problem_from
from symrisk.bridge.numbers import exact, from_numbers

_NEEDING_SYMPY = {
    name: module
    for module, names in {
        "sympy_givens": "given_from_sympy",
        "inward": "assumptions from_sympy",
        "numerical": "numerical_from_sympy",
        "outward": "to_sympy",
        "symbols": "Symbols",
        "operators": "ArgMin Cov Define Distributed E Independent Inv Moments Norm "
        "Normal Pinv Random Rank Relation Tr Var",
    }.items()
    for name in names.split()
}
__all__ = ["Posed", "exact", "from_numbers", "problem_from", *_NEEDING_SYMPY]


def __getattr__(name: str) -> Any:
    if name not in _NEEDING_SYMPY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_NEEDING_SYMPY[name]}"), name)
