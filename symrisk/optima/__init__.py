"""The best setting of a parameter, and the reason that it is best."""

from symrisk.optima.advantage import Advantage, beats
from symrisk.optima.extrema import maximize, minimize
from symrisk.optima.optimum import Optimum

__all__ = ["Advantage", "Optimum", "beats", "maximize", "minimize"]
