"""Proofreading documents: sources → statements → context → judging → findings → output."""

from symrisk.documents.checking import check
from symrisk.documents.findings import Finding, Report

__all__ = ["Finding", "Report", "check"]
