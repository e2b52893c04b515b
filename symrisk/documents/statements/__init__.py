"""From prose and formulas to chains of relations, each with what the words around it say."""
