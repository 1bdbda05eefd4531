"""Screening, rotated principal components and factor analysis as scikit-learn transformers."""

try:
    import sklearn  # noqa: F401
except ImportError as error:
    raise ImportError(
        'parity.sklearn needs scikit-learn. Install it with: pip install "r-parity[sklearn]"'
    ) from error

from parity.sklearn.models import FactorAnalysis, RotatedPCA
from parity.sklearn.screener import Screener

__all__ = ["FactorAnalysis", "RotatedPCA", "Screener"]
