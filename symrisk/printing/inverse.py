"""The inverses that generated code calls. An exported function carries a copy of those that it needs."""

import numpy as np


def inverse(matrix: np.ndarray) -> np.ndarray:
    if np.linalg.cond(matrix) > 1e14:
        raise np.linalg.LinAlgError("a matrix to invert is singular to working precision")
    return np.linalg.inv(matrix)


def truncated_svd(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Without the singular values that numpy.linalg.matrix_rank takes for rounding error."""
    with np.errstate(over="ignore"):
        was_float32 = (X.astype(np.float32) == X).all() and (X % 2**-12).any()
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    kept = s > s[0] * max(X.shape) * np.finfo(np.float32 if was_float32 else float).eps
    return U[:, kept], s[kept], Vt[kept].T


def pseudoinverse(X: np.ndarray) -> np.ndarray:
    U, s, V = truncated_svd(X)
    return V / s @ U.T


def least_squares(X: np.ndarray, shift: float = 0) -> np.ndarray:
    """The inverse of X.T @ X + shift * I, times X.T."""
    U, s, V = truncated_svd(X)
    if (shift == 0 and len(s) < len(V)) or not (s * s + shift).all():
        raise np.linalg.LinAlgError("a matrix to invert is singular to working precision")
    return V * (s / (s * s + shift)) @ U.T


def gram_inverse(X: np.ndarray, shift: float = 0) -> np.ndarray:
    """The inverse of X.T @ X + shift * I."""
    _, s, V = truncated_svd(X)
    if (shift == 0 and len(s) < len(V)) or not (s * s + shift).all():
        raise np.linalg.LinAlgError("a matrix to invert is singular to working precision")
    unseen = (np.eye(len(V)) - V @ V.T) / shift if len(s) < len(V) else 0
    return V / (s * s + shift) @ V.T + unseen
