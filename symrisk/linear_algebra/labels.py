"""The labels of pandas objects. Entries are matched by position, so labels that disagree are refused."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from symrisk.errors import InputError

Labels = tuple[list[Hashable], ...]  # for each axis


def labels_of(value: Any) -> Labels:
    return tuple(map(list, value.axes)) if hasattr(value, "to_numpy") and hasattr(value, "axes") else ()


class LabelledAxes:
    """For each size, the first labels that were seen along it."""

    def __init__(self) -> None:
        self._seen: dict[Hashable, tuple[str, list[Hashable]]] = {}

    def check(self, name: str, labels: Labels, sizes: Sequence[Hashable]) -> None:
        for size, own in zip(sizes, labels, strict=False):
            other, first = self._seen.setdefault(size, (name, own))
            known = set(first)
            for label, expected in zip(own, first, strict=False):
                if label != expected and label in known:
                    raise InputError(
                        f"{name} has the label {label!r} where {other} has {expected!r}; put them in one "
                        "order with .reindex, or pass .to_numpy() to match them by position"
                    )
