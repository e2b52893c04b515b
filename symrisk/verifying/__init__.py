"""Deciding a claim with the refuter and the prover, and reporting the verdict."""

from symrisk.verifying.deciding import decide
from symrisk.verifying.verdict import Verdict

__all__ = ["Verdict", "decide"]
