"""The inverses that generated code calls. An exported function carries a copy of those that it needs."""

import numpy as np


def inverse(matrix: np.ndarray) -> np.ndarray:
    if np.linalg.cond(matrix) > 1e14:
        raise np.linalg.LinAlgError("a matrix to invert is singular to working precision")
    return np.linalg.inv(matrix)


def significant(X: np.ndarray, U: np.ndarray, s: np.ndarray, V: np.ndarray, eps: float) -> tuple[int, int]:
    """The rank by numpy.linalg.matrix_rank, and how many singular values are more than rounding error.

    The second is larger if some columns or rows are small, since their rounding errors are small too.
    """
    rank = int(np.count_nonzero(s > s[0] * max(X.shape) * eps))
    left, small, right = U[:, rank:], s[rank:], V[:, rank:]
    error = 64 * eps * (np.abs(left) * (np.abs(X) @ np.abs(right))).sum(0)
    is_real = (small > error) & (np.abs((left * (X @ right)).sum(0) - small) < 1e-4 * small)
    return rank, rank + int(np.cumprod(is_real).sum())


def truncated_svd(X: np.ndarray, shift: float = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cut at the numerical rank. A ridge, which has a shift, loses only what is rounding error."""
    eps = float(np.finfo(X.dtype if X.dtype == np.float32 else float).eps)
    U, s, Vt = np.linalg.svd(X.astype(float), full_matrices=False)
    rank, kept = significant(X, U, s, Vt.T, eps)
    count = kept if shift else rank
    return U[:, :count], s[:count], Vt[:count].T


def pseudoinverse(X: np.ndarray) -> np.ndarray:
    U, s, V = truncated_svd(X)
    return V / s @ U.T


def least_squares(X: np.ndarray, shift: float = 0) -> np.ndarray:
    """The inverse of X.T @ X + shift * I, times X.T."""
    U, s, V = truncated_svd(X, shift)
    if (shift == 0 and len(s) < len(V)) or not (s * s + shift).all():
        raise np.linalg.LinAlgError("a matrix to invert is singular to working precision")
    return V * (s / (s * s + shift)) @ U.T


def gram_inverse(X: np.ndarray, shift: float = 0) -> np.ndarray:
    """The inverse of X.T @ X + shift * I."""
    _, s, V = truncated_svd(X, shift)
    if (shift == 0 and len(s) < len(V)) or not (s * s + shift).all():
        raise np.linalg.LinAlgError("a matrix to invert is singular to working precision")
    unseen = (np.eye(len(V)) - V @ V.T) / shift if len(s) < len(V) else 0
    return V / (s * s + shift) @ V.T + unseen
