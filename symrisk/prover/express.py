"""The names of `symrisk.express`, for the modules that still import them from here."""

from symrisk.express import Expresser, express, is_family, signed_sum, times

__all__ = ["Expresser", "express", "is_family", "signed_sum", "times"]
