"""The best setting of a parameter, the reason that it is best, and pictures of it."""

import sys
from types import ModuleType
from typing import Any

from symrisk.explore.comparing import Advantage, beats
from symrisk.explore.figures import plot
from symrisk.explore.optimising import maximize, minimize
from symrisk.explore.page import explore
from symrisk.explore.results import Optimum

__all__ = ["Advantage", "Optimum", "beats", "explore", "maximize", "minimize", "plot"]


class _Package(ModuleType):
    """Importing this package binds the name `symrisk.explore`, so the package stands in for the function."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return explore(*arguments, **options)


sys.modules[__name__].__class__ = _Package
