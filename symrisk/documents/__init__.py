"""Proofreading documents: sources → statements → context → judging → findings → output."""

from symrisk.documents.findings import Finding, Report
from symrisk.documents.runner import check

__all__ = ["Finding", "Report", "check"]
