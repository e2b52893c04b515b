"""NumPy functions as formulas, and formulas as NumPy functions."""

from symrisk.code.export import to_numpy
from symrisk.code.functions import algorithm, formula, problem_from, typeset

__all__ = ["algorithm", "formula", "problem_from", "to_numpy", "typeset"]
