"""The normal form: sums of words in matrix letters, with scalar coefficients. The kernel trusts it."""
