"""The only code that can make a theorem. It replays a certificate, and rejects what it does not recognise."""

from symrisk.kernel.check import Leaf, Proof, Split, Theorem, check
from symrisk.kernel.context import Context, Fact, Is, Rejected
from symrisk.kernel.facts import Step, infer
from symrisk.kernel.goals import subgoals
from symrisk.kernel.sequent import FALSE, Goal, negation, replaced, root_goal

__all__ = [
    "FALSE",
    "Context",
    "Fact",
    "Goal",
    "Is",
    "Leaf",
    "Proof",
    "Rejected",
    "Split",
    "Step",
    "Theorem",
    "check",
    "infer",
    "negation",
    "replaced",
    "root_goal",
    "subgoals",
]
