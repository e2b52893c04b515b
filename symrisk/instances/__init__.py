"""A second meaning for every term, at concrete sizes and in exact arithmetic, and the refuter built on it.

Nothing here depends on the prover, so each guards the other.
"""

from symrisk.instances.examining import QUICK, THOROUGH, Effort, Findings, Held, examine, recheck
from symrisk.instances.failures import Undefined
from symrisk.instances.instance import Instance, JointLaw, Value, evaluate
from symrisk.instances.judging import Counterexample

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
