"""LaTeX as MathML, which browsers set without scripts or fonts from elsewhere."""

from __future__ import annotations

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

# What latex2mathml garbles without a word, and a spelling that it sets well.
_RESPELT = {
    r"\\(?:bm|boldsymbol|pmb)\s*(?:\{\s*(\\?[A-Za-z]+)\s*\}|(\\[A-Za-z]+|[A-Za-z]))": r"\\mathbf{\1\2}",
    r"\\operatorname\*": r"\\operatorname",
    r"\\mathds": r"\\mathbb",
}
_ATTRIBUTES = frozenset(
    {"mathvariant", "stretchy", "accent", "fence", "form", "width", "linethickness", "display"}
)
_TAG = re.compile("m[a-z]+")


def mathml(latex: str) -> str:
    """A `math` element for an HTML page, with words escaped and no attribute that could link or load."""
    for pattern, spelling in _RESPELT.items():
        latex = re.sub(pattern, spelling, latex)
    return _markup(convert_to_element(latex))


def _markup(element: Element) -> str:
    """The converter's own serialiser leaves a < in text as it is."""
    tag = element.tag if _TAG.fullmatch(element.tag) else "mrow"
    attributes = "".join(
        f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES
    )
    content = escape(unescape(element.text or "")) + "".join(map(_markup, element))
    return f"<{tag}{attributes}>{content}</{tag}>"
