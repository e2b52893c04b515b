"""Derive, check and typeset the mathematics of statistical learning."""

from importlib import import_module
from typing import Any

# Each name is imported when it is first used, so that proving a LaTeX claim never waits for SymPy.
_EXPORTS = {
    "api": "calculation derive prove simplify",
    "bridge": "ArgMin Cov Define Distributed E Independent Inv Moments Norm Normal Pinv Random Rank "
    "Relation Tr Var",
    "code": "algorithm to_numpy typeset",
    "deriving": "Derivation StepError",
    "documents": "check",
    "errors": "InputError SymriskError Undecided",
    "optima": "Advantage Optimum beats maximize minimize",
    "plots": "explore plot",
    "models": "Ensemble GradientDescent LeastSquares Linear LinearModel LinearPredictor MinNorm OnFeatures "
    "Ridge Risk",
    "topics": "GaussianDesign Overparameterised ambiguity bias_variance ensemble_risk ensemble_variance "
    "excess_risk excess_risk_signs gradient_descent sampled_bias_variance subset_excess_risk",
    "verdicts": "Verdict",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
