"""The value of a term. There is one evaluator, and the arithmetic that it computes in is passed to it."""
