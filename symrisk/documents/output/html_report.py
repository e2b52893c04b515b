"""A report as one HTML page that needs no network and runs no script."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from itertools import groupby

from symrisk.documents.findings import FLAGGED, SUSPECT, UNDECIDED, VERIFIED, Finding
from symrisk.documents.output.terminal import comment_blocks, details, summary
from symrisk.printing.mathml import mathml

_GROUPS = {"flagged": FLAGGED, "suspect": SUSPECT, "verified": VERIFIED, "undecided": UNDECIDED}
_STYLE = """
:root { color-scheme: light dark; --flagged: #c62828; --verified: #2e7d32;
  --suspect: #c2571a; --undecided: #a86b00; --other: #68727c }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.05rem; margin-top: 2rem; overflow-wrap: anywhere }
label { margin-right: 1.2rem; white-space: nowrap }
article { border-left: 5px solid var(--tone); margin: .5rem 0; padding: .35rem .8rem;
  background: color-mix(in srgb, var(--tone) 7%, transparent) }
article b { color: var(--tone) }
article small { opacity: .7; margin-right: .6rem }
.formula { overflow-x: auto; overflow-y: hidden; padding: .35rem 0; font-size: 1.15rem }
math { math-style: normal }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 0 .8rem; margin: 0;
  align-items: baseline }
dt { opacity: .7 } dd { margin: 0; overflow-wrap: anywhere }
""" + "".join(
    f".{group} {{ --tone: var(--{group}) }}\n"
    f"body:has(#{group}:not(:checked)) article.{group} {{ display: none }}\n"
    for group in (*_GROUPS, "other")
)


def page(report: Sequence[Finding], notices: Sequence[str], files: int) -> str:
    boxes = "".join(
        f'<label><input type="checkbox" id="{g}" checked> {g}</label>' for g in (*_GROUPS, "other")
    )
    sections = (
        f"<h2>{escape(file)}</h2>\n" + "\n".join(map(_article, found))
        for file, found in groupby(report, key=lambda finding: finding.file)
    )
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in [*summary(report, files), *notices])
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>symrisk check</title><style>{_STYLE}</style>\n<h1>symrisk check</h1>\n"
        + f"{paragraphs}<p>{boxes}</p>\n"
        + "\n".join([*sections, *(f"<pre>{escape(block)}</pre>" for block in comment_blocks(report))])
        + "\n</html>\n"
    )


def _article(finding: Finding) -> str:
    group = next((name for name, statuses in _GROUPS.items() if finding.status in statuses), "other")
    rows = "".join(
        f"<dt>{label}</dt><dd>{_formula(text) if text is finding.repair else escape(text)}</dd>"
        for label, text in details(finding)
    )
    place = f"cell {finding.cell}, " * bool(finding.cell) + f"line {finding.line}"
    return (
        f'<article class="{group}"><small>{place}</small><b>{finding.status}</b> {escape(finding.reason)}'
        f"{_formula(finding.statement)}<dl>{rows}</dl></article>"
    )


def _formula(latex: str) -> str:
    try:
        markup = mathml(latex)
    except Exception:  # the converter's errors share no narrower base
        markup = f"<code>{escape(latex)}</code>"
    return f'<div class="formula">{markup}</div>'
