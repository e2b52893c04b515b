"""The smallest edit, or the missing hypothesis, that makes a false claim provable."""

from symrisk.verdicts.repairs.repair_search import REPAIR_WORK, Repair, best_repair, repairs

__all__ = ["REPAIR_WORK", "Repair", "best_repair", "repairs"]
