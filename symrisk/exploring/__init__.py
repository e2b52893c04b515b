"""The best setting of a parameter, the reason that it is best, and pictures of it."""

from symrisk.exploring.comparing import Advantage, beats
from symrisk.exploring.figures import plot
from symrisk.exploring.optimising import maximize, minimize
from symrisk.exploring.page import explore
from symrisk.exploring.results import Optimum

__all__ = ["Advantage", "Optimum", "beats", "explore", "maximize", "minimize", "plot"]
