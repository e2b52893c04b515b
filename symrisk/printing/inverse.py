"""The inverse that generated code calls. An exported function carries a copy of its source."""

import numpy as np


def inverse(matrix: np.ndarray) -> np.ndarray:
    if np.linalg.cond(matrix) > 1e14:
        raise np.linalg.LinAlgError("a matrix to invert is singular to working precision")
    return np.linalg.inv(matrix)
