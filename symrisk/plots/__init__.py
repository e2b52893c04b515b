"""Figures for a paper, and pages with sliders."""

from symrisk.plots.figure import plot
from symrisk.plots.slider_page import explore

__all__ = ["explore", "plot"]
