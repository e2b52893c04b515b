"""A small grammar of mathematical English: what a sentence says of its formulas."""
