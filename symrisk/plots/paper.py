"""A matplotlib figure that needs no pyplot, and whose files are the same on every run."""

from __future__ import annotations

import io
from threading import RLock
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_saving = RLock()  # matplotlib's settings are global, so threads would restore each other's


class PaperFigure(Figure):
    optimum: Any = None  # the proved minimum, if there is one

    def savefig(self, *arguments: Any, **options: Any) -> None:
        # Publishers refuse Type 3 fonts, and an SVG's identifiers are random without a salt.
        with _saving, rc_context({"pdf.fonttype": 42, "svg.hashsalt": "symrisk"}):
            super().savefig(*arguments, **options)

    def as_bytes(self, form: str, dpi: int = 200) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format=form, dpi=dpi, metadata=_UNDATED[form])
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self.as_bytes("png", dpi=110)
