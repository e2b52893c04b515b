r"""Names in SymPy and in Python beside names in LaTeX: beta_hat is \hat{\beta}."""

from __future__ import annotations

import re

from symrisk.printing.unicode_names import LETTERS

_SPELT = {"lamda": "lambda", "lam": "lambda", **{letter: name for name, letter in LETTERS.items()}}
_ACCENT = "hat|bar|tilde"
_LETTER = "|".join([*sorted([*LETTERS, *_SPELT], key=len, reverse=True), "[A-Za-z]"])
_NAME = re.compile(
    rf"(?:\\(?P<before>{_ACCENT}) ?\{{?)?\\?(?P<letter>{_LETTER})(?(before)\}}?)(?:_?(?P<after>{_ACCENT}))?"
    r"(?:(?P<digits>[0-9]+)|_\{?(?P<label>\\?[A-Za-z0-9]+|\*)\}?)?(?P<star>\^\*|\^\{\*\})?(?P<primes>'*)"
)


def latex_name(name: str) -> str:
    """The name as the LaTeX reader spells it. One that is not a decorated letter becomes harmless text."""
    found = _NAME.fullmatch(name)
    if found is None:
        return _as_text(name)
    written = _letter(found["letter"])
    for accent in filter(None, (found["before"], found["after"])):
        written = f"\\{accent}{{{written}}}"
    if label := found["digits"] or found["label"]:
        written += f"_{{{'*' if label == 'star' else _letter(label.lstrip(chr(92)))}}}"
    return written + ("^{*}" if found["star"] else "") + found["primes"]


def plain_name(name: str) -> str:
    r"""A natural SymPy name for a name in LaTeX: sigma, beta_1, betahat."""
    plain = re.sub(r"\\(operatorname|mathbf|boldsymbol|mathrm|text)(?![a-z])", "", name)
    plain = re.sub(rf"\\({_ACCENT})\{{+([^{{}}]*)\}}", r"\2\1", plain)
    return re.sub(r"[\\{} ]", "", plain)


def _letter(word: str) -> str:
    word = _SPELT.get(word, word)
    return f"\\{word}" if word in LETTERS else word


def _as_text(name: str) -> str:
    if re.fullmatch("[A-Za-z]+", name):
        return rf"\operatorname{{{name}}}"
    safe = re.sub("[^A-Za-z0-9_]", lambda found: f"({ord(found[0]):x})", name)
    return r"\mathrm{" + safe.replace("_", r"\_") + "}"
