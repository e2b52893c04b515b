"""Derive, check and typeset the mathematics of statistical learning."""
