"""Beamer shows a formula in steps. The last step is the one that is checked."""

from __future__ import annotations

import re

OVERLAY = re.compile(r"<(?:[a-z]+[:@])?[-\d+.,() ]+(?:\|[^<>]*)?>")
_USE = re.compile(rf"\\[A-Za-z]+\s*({OVERLAY.pattern})")


class Overlays:
    """`shows` must be asked of each overlay of the formula in turn, since <+> counts them."""

    def __init__(self, formula: str) -> None:
        self._counter = 0
        ranges = [span for overlay in _USE.findall(formula) for span in self._ranges(overlay)]
        self.last = max((step for span in ranges for step in span if step is not None), default=1)
        self._counter = 0

    def _ranges(self, overlay: str) -> list[tuple[int, int | None]]:
        steps = re.sub(r"^[a-z]+[:@]|\([^()]*\)|\s", "", overlay[1:-1].partition("|")[0])
        self._counter += "+" in steps
        ranges: list[tuple[int, int | None]] = []
        for span in re.sub(r"[+.]", str(self._counter), steps).split(","):
            first, last = (re.sub(r"\D", "", span.split("-")[end])[:6] for end in (0, -1))
            ranges.append((int(first or 1), int(last) if last else None))
        return ranges

    def shows(self, overlay: str) -> bool:
        return any(first <= self.last <= (last or self.last) for first, last in self._ranges(overlay))
