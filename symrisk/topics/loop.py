"""Gradient descent as it is typeset: the bare loop, which checks nothing."""

from typing import Any


def gradient_descent(X: Any, y: Any, eta: Any, T: int, b: Any) -> Any:
    """Run T steps of size eta on ½‖y − Xb‖², from b."""
    t = 0
    while t < T:
        b = b - eta * (X.T @ (X @ b - y))
        t = t + 1
    return b
