"""A second meaning for every term, at concrete sizes and in exact arithmetic, and the refuter built on it.

Nothing here depends on the prover, so each guards the other.
"""

from symrisk.refuter.examine import QUICK, THOROUGH, Effort, Findings, Held, examine, recheck
from symrisk.refuter.failures import Undefined
from symrisk.refuter.instance import Instance, JointLaw, Value, evaluate
from symrisk.refuter.outcome import Counterexample

__all__ = [
    "QUICK",
    "THOROUGH",
    "Counterexample",
    "Effort",
    "Findings",
    "Held",
    "Instance",
    "JointLaw",
    "Undefined",
    "Value",
    "evaluate",
    "examine",
    "recheck",
]
