"""The values of integrals, series and means under a density. Each is guessed, then proved through the kernel."""
