"""Proofreading documents: sources → statements and prose → context → judging → findings → output."""

from symrisk.documents.findings import Finding
from symrisk.documents.report import Report
from symrisk.documents.runner import check

__all__ = ["Finding", "Report", "check"]
