"""The only code that can make a theorem. It replays a certificate, and rejects what it does not recognise."""

from symrisk.kernel.check import Leaf, Proof, Split, Theorem, check
from symrisk.kernel.facts import Context, Fact, Is, Rejected, Step
from symrisk.kernel.goals import FALSE, Goal, root_goal, subgoals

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
    "root_goal",
    "subgoals",
]
