"""Closed forms, shortest forms and readable steps. Every line is checked by the kernel."""

from symrisk.deriving.calculation import Calculation, StepError
from symrisk.deriving.derivation import Derivation, derivation
from symrisk.deriving.explanation import Explanation, explanation
from symrisk.deriving.length import length
from symrisk.deriving.strategy import shortest

__all__ = [
    "Calculation",
    "Derivation",
    "Explanation",
    "StepError",
    "derivation",
    "explanation",
    "length",
    "shortest",
]
