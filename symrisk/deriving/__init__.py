"""Closed forms, shortest forms and readable steps. Every line is checked by the kernel."""

from symrisk.deriving.calculation import Calculation, StepError
from symrisk.deriving.deriving import derivation, shortest
from symrisk.deriving.explaining import Explanation, explanation
from symrisk.deriving.length import length
from symrisk.deriving.record import Derivation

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
