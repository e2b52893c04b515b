"""The values of formulas at explicit matrices."""
