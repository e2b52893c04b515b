"""Integrals, series and means under a density. Each value is guessed, then proved through the kernel."""
