"""Terms and calculations as LaTeX, Markdown and plain text."""

from symrisk.printing.formula import declaration, definition, latex, text
from symrisk.printing.layout import Line, chain_latex, chain_markdown, chain_text, standalone
from symrisk.printing.prose import Prose, escape_text, prose
from symrisk.printing.structure import summands

__all__ = [
    "Line",
    "Prose",
    "chain_latex",
    "chain_markdown",
    "chain_text",
    "declaration",
    "definition",
    "escape_text",
    "latex",
    "prose",
    "standalone",
    "summands",
    "text",
]
