"""The same answers from other Python libraries."""

from itertools import combinations

import numpy as np
import ordinalcorr
import pandas as pd
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, FactorAnalysis
from sklearn.preprocessing import scale

from benchmarks.data import FACTORS
from parity.stats.inputs import Floats


def communalities(x: pd.DataFrame) -> Floats:
    """Components and their scores, without the rotation that scikit-learn lacks."""
    pca = PCA(FACTORS, svd_solver="covariance_eigh")
    pca.fit_transform(scale(x))
    return np.asarray(x.shape[1] * pca.explained_variance_ratio_ @ pca.components_**2)


def uniquenesses(x: pd.DataFrame) -> Floats:
    fit = FactorAnalysis(FACTORS, rotation="varimax", random_state=1).fit(scale(x))
    return np.asarray(fit.noise_variance_)


def closure(r: pd.DataFrame) -> Floats:
    tree = linkage(squareform((1 - np.abs(r.to_numpy())) / 2, checks=False), "single")
    return np.asarray(1 - squareform(cophenet(tree)))


def heights(r: pd.DataFrame) -> Floats:
    return np.asarray(linkage(squareform(1 - np.abs(r.to_numpy()), checks=False), "average")[:, 2])


def lloyd(x: pd.DataFrame) -> Floats:
    start = x.to_numpy()[:FACTORS]
    return np.asarray(KMeans(FACTORS, init=start, max_iter=500, tol=0).fit(x).labels_ + 1)


def polychoric(x: pd.DataFrame) -> Floats:
    values, rho = x.to_numpy(dtype=float), np.eye(x.shape[1])
    for i, j in combinations(range(len(rho)), 2):
        both = ~np.isnan(values[:, i] + values[:, j])
        rho[i, j] = rho[j, i] = ordinalcorr.polychoric(values[both, i], values[both, j])
    return rho
