"""Linear regression on a fixed design: state the model, and the engine derives the risk."""

from symrisk.models.affine_maps import Estimator
from symrisk.models.estimators import (
    Ensemble,
    GradientDescent,
    LeastSquares,
    Linear,
    LinearPredictor,
    MinNorm,
    OnFeatures,
    Ridge,
)
from symrisk.models.model import LinearModel
from symrisk.models.risk import Risk

__all__ = [
    "Ensemble",
    "Estimator",
    "GradientDescent",
    "LeastSquares",
    "Linear",
    "LinearModel",
    "LinearPredictor",
    "MinNorm",
    "OnFeatures",
    "Ridge",
    "Risk",
]
