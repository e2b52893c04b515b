"""Deciding a claim with the refuter and the prover, and reporting the verdict."""

from symrisk.verdicts.verdict import Verdict, decide

__all__ = ["Verdict", "decide"]
