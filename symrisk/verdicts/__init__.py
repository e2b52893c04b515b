"""Deciding a claim with the refuter and the prover, and reporting the verdict."""

from symrisk.verdicts.decision import decide
from symrisk.verdicts.verdict import Verdict

__all__ = ["Verdict", "decide"]
