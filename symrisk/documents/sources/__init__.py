"""From files to prose, formulas and comments, each character traced to where it was written."""
