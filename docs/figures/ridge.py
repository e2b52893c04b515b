"""Draws the README's figure. Run it as: python docs/figures/ridge.py"""

from pathlib import Path

import sympy as sp

import symrisk
from symrisk.files import write_whole

lam = sp.Symbol("lambda", positive=True)
model = symrisk.LinearModel([[1, 0, 1], [0, 2, 1]], beta=[1, -1, 2], noise_variance=4)
risk = model.risk(symrisk.Ridge(lam), second_moment=sp.eye(3))
figure = symrisk.plot(risk, lam, simulate=True, trials=10_000)
write_whole(Path(__file__).with_suffix(".png"), figure.as_bytes("png", dpi=120))
