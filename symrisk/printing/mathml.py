"""LaTeX as MathML, which browsers set without scripts or fonts from elsewhere."""

from __future__ import annotations

import html
import re
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

# What latex2mathml garbles without a word, and a spelling that it sets well.
_RESPELT = {
    r"\\(begin|end)\{aligned\}": r"\\\1{align*}",
    r"\\operatorname\*": r"\\operatorname",
    r"\\math(open|close)\{\}": "",
}
_ACTIVE_ATTRIBUTES = ("href", "style", "class", "id", "src")


def mathml(latex: str, display: bool = False) -> str:
    """A `math` element for an HTML page. Whatever the LaTeX holds, it brings no other markup and no link."""
    for pattern, spelling in _RESPELT.items():
        latex = re.sub(pattern, spelling, latex)
    root = convert_to_element(latex, display="block" if display else "inline")
    for element in root.iter():
        # The converter leaves entities in its text, and its own serialiser unescapes everything.
        element.text = element.text and html.unescape(element.text)
        element.attrib = {key: value for key, value in element.items() if key not in _ACTIVE_ATTRIBUTES}
        if element.tag == "mo" and element.text in ("(", ")", "|", "‖") and "fence" not in element.attrib:
            element.attrib.setdefault("stretchy", "false")
    return tostring(root, encoding="unicode", short_empty_elements=False)
