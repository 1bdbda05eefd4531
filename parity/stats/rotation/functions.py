"""The rotation functions of R, GPArotation and psych, for a matrix of loadings."""

from typing import Any, Unpack

import pandas as pd

from parity.errors import Refusal
from parity.stats.conventions import r_conventions
from parity.stats.deviations import Departures
from parity.stats.display import Result
from parity.stats.inputs import Data, check_number, numeric_frame
from parity.stats.rotation.options import Search, read_target, spelt_out
from parity.stats.rotation.rotate import Rotate, Rotation, rotate_loadings
from parity.stats.rotation.varimax import R_EPS, clusters, towards


@r_conventions()
def varimax(x: Data, normalize: bool = True, eps: float = R_EPS, *, as_r: bool = False) -> Rotation:
    """Rotate so that each factor has a few large loadings, as R's ``varimax``.

    The answer is R's stopping point, or the converged rotation if that is more than 0.01 away.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    normalize : bool, default True
        Kaiser's normalisation: rotate as if every row had unit length.
    eps : float, default 1e-5
        Stop at the first pass that raises the criterion by less than this share.
    as_r : bool, default False
        Give R's number even where it fails its own definition. See `deviations` in the result.

    Returns
    -------
    Rotation
        `loadings` and `rotmat`, in the order and signs that the rotation left them.

    References
    ----------
    Kaiser, H. F. (1958). The varimax criterion for analytic rotation in factor analysis.
    Psychometrika, 23, 187-200.

    Examples
    --------
    >>> import parity
    >>> loadings = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.varimax(loadings).loadings.round(2)
         V1    V2
    0  0.78 -0.20
    1  0.78 -0.06
    2  0.29 -0.70
    3  0.01 -0.71
    """
    return rotate_loadings(read_loadings(x), "varimax", normalize, Departures(as_r), eps=eps)


@r_conventions()
def promax(x: Data, m: float = 4, *, normalize: bool = False, as_r: bool = False) -> Rotation:
    """Rotate by varimax and then obliquely towards powers of the loadings, as R's ``promax``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    m : float, default 4
        The power.
    normalize : bool, default False
        Fit the target on rows of unit length, as `fa` does.
    as_r : bool, default False
        Give R's number even where it fails its own definition. See `deviations` in the result.

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Hendrickson, A. E. and White, P. O. (1964). Promax: a quick method for rotation to oblique
    simple structure. British Journal of Statistical Psychology, 17, 65-70.

    Examples
    --------
    >>> import parity
    >>> loadings = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.promax(loadings).loadings.round(2)
         V1    V2
    0  0.77 -0.08
    1  0.80  0.07
    2  0.16 -0.69
    3 -0.13 -0.74
    """
    check_number("m", m, 1)
    return rotate_loadings(read_loadings(x), "promax", normalize, Departures(as_r), pro_m=m)


@r_conventions()
def promax_psych(x: Data, m: float = 4, *, as_r: bool = False) -> Rotation:
    """Rotate by promax, as psych's ``Promax``, whose numbers are those of `promax`.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    m : float, default 4
        The power.
    as_r : bool, default False
        Keep the point where R's varimax stops, even if it falls short.

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`.

    References
    ----------
    Hendrickson, A. E. and White, P. O. (1964). Promax: a quick method for rotation to oblique
    simple structure. British Journal of Statistical Psychology, 17, 65-70.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.promax_psych(x).loadings.iloc[0].round(2).tolist()
    [0.77, -0.08]
    """
    return promax(x, m, as_r=as_r)


@r_conventions()
def promax_spss(x: Data, m: float = 4, *, as_r: bool = False) -> Rotation:
    """Rotate by promax as SPSS defines it.

    The target is made from the varimax loadings with their rows scaled to unit length, and is
    fitted to the varimax loadings themselves. R's ``promax`` scales neither, and psych's both.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    m : float, default 4
        The power, which SPSS calls kappa.
    as_r : bool, default False
        Keep the point where R's varimax stops, even if it falls short.

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Hendrickson, A. E. and White, P. O. (1964). Promax: a quick method for rotation to oblique
    simple structure. British Journal of Statistical Psychology, 17, 65-70.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.promax_spss(x).loadings.iloc[0].round(2).tolist()
    [0.78, -0.06]
    """
    check_number("m", m, 1)
    return rotate_loadings(read_loadings(x), "promax_spss", False, Departures(as_r), pro_m=m)


@r_conventions()
def target_rot(x: Data, keys: Data | None = None) -> Rotation:
    """Rotate obliquely by regression on a target, as psych's ``target.rot``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    keys : DataFrame or array, optional
        The target. By default each variable has ±1 on the factor that it loads most on, and 0 on
        the others. After varimax, that is the models' ``rotate="cluster"``.

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Hurley, J. R. and Cattell, R. B. (1962). The Procrustes program: producing direct rotation to
    test a hypothesized factor structure. Behavioral Science, 7, 258-262.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> wanted = [[1, 0], [1, 0], [0, -1], [0, -1]]
    >>> parity.target_rot(x, keys=wanted).loadings.iloc[0].round(2).tolist()
    [0.77, -0.08]
    """
    loadings = read_loadings(x)
    values, factors = loadings.to_numpy(), loadings.columns
    target = clusters(values) if keys is None else read_target("keys", keys, loadings)
    rotmat = pd.DataFrame(towards(values, target), factors, factors)
    return Rotation("cluster", False, loadings, rotmat)


@r_conventions()
@spelt_out
def quartimax(x: Data, tmat: Data | None = None, **search: Unpack[Search]) -> Rotation:
    """Rotate so that each variable has the fewest factors, as GPArotation's ``quartimax``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings` and `rotmat`, in the order and signs that the rotation left them.

    References
    ----------
    Jennrich, R. I. (2001). A simple general procedure for orthogonal rotation. Psychometrika, 66,
    289-306.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.quartimax(x).loadings.iloc[0].round(2).tolist()
    [0.79, -0.17]
    """
    return _projected(x, "quartimax", tmat=tmat, **search)


@r_conventions()
@spelt_out
def equamax(
    x: Data, tmat: Data | None = None, kappa: float | None = None, **search: Unpack[Search]
) -> Rotation:
    """Rotate so that the factors share the variance evenly, as GPArotation's ``equamax``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    kappa : float, optional
        Crawford and Ferguson's weight; by default the factors over twice the variables.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings` and `rotmat`, in the order and signs that the rotation left them.

    References
    ----------
    Crawford, C. B. and Ferguson, G. A. (1970). A general rotation criterion and its use in
    orthogonal rotation. Psychometrika, 35, 321-332.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.equamax(x).loadings.iloc[0].round(2).tolist()
    [0.78, -0.2]
    """
    return _projected(x, "equamax", tmat=tmat, kappa=kappa, **search)


@r_conventions()
@spelt_out
def oblimin(
    x: Data, tmat: Data | None = None, gam: float = 0, **search: Unpack[Search]
) -> Rotation:
    """Rotate obliquely by direct oblimin, as GPArotation's ``oblimin``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    gam : float, default 0
        SPSS's delta. Above 0 the factors correlate more, and below 0 less.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Jennrich, R. I. (2002). A simple general method for oblique rotation. Psychometrika, 67, 7-19.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.oblimin(x).loadings.iloc[0].round(2).tolist()
    [0.78, -0.08]
    """
    return _projected(x, "oblimin", tmat=tmat, gam=gam, **search)


@r_conventions()
@spelt_out
def quartimin(x: Data, tmat: Data | None = None, **search: Unpack[Search]) -> Rotation:
    """Rotate obliquely by oblimin with γ = 0, as GPArotation's ``quartimin``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Jennrich, R. I. (2002). A simple general method for oblique rotation. Psychometrika, 67, 7-19.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.quartimin(x).loadings.iloc[0].round(2).tolist()
    [0.78, -0.08]
    """
    return _projected(x, "quartimin", tmat=tmat, **search)


@r_conventions()
@spelt_out
def cft(x: Data, tmat: Data | None = None, kappa: float = 0, **search: Unpack[Search]) -> Rotation:
    """Rotate orthogonally by a Crawford-Ferguson criterion, as GPArotation's ``cfT``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    kappa : float, default 0
        The weight of the factors' complexity against the variables', from 0 to 1.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings` and `rotmat`, in the order and signs that the rotation left them.

    References
    ----------
    Crawford, C. B. and Ferguson, G. A. (1970). A general rotation criterion and its use in
    orthogonal rotation. Psychometrika, 35, 321-332.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.cft(x).loadings.iloc[0].round(2).tolist()
    [0.79, -0.17]
    """
    return _projected(x, "cfT", tmat=tmat, kappa=kappa, **search)


@r_conventions()
@spelt_out
def cfq(x: Data, tmat: Data | None = None, kappa: float = 0, **search: Unpack[Search]) -> Rotation:
    """Rotate obliquely by a Crawford-Ferguson criterion, as GPArotation's ``cfQ``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    kappa : float, default 0
        The weight of the factors' complexity against the variables', from 0 to 1.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Crawford, C. B. and Ferguson, G. A. (1970). A general rotation criterion and its use in
    orthogonal rotation. Psychometrika, 35, 321-332.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.cfq(x).loadings.iloc[0].round(2).tolist()
    [0.78, -0.08]
    """
    return _projected(x, "cfQ", tmat=tmat, kappa=kappa, **search)


@r_conventions()
@spelt_out
def geomint(
    x: Data, tmat: Data | None = None, delta: float = 0.01, **search: Unpack[Search]
) -> Rotation:
    """Rotate orthogonally by Yates's geomin, as GPArotation's ``geominT``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    delta : float, default 0.01
        What is added to each squared loading.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings` and `rotmat`, in the order and signs that the rotation left them.

    References
    ----------
    Browne, M. W. (2001). An overview of analytic rotation in exploratory factor analysis.
    Multivariate Behavioral Research, 36, 111-150.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.geomint(x).loadings.iloc[0].round(2).tolist()
    [0.79, -0.15]
    """
    return _projected(x, "geominT", tmat=tmat, delta=delta, **search)


@r_conventions()
@spelt_out
def geominq(
    x: Data, tmat: Data | None = None, delta: float = 0.01, **search: Unpack[Search]
) -> Rotation:
    """Rotate obliquely by Yates's geomin, as GPArotation's ``geominQ``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    delta : float, default 0.01
        What is added to each squared loading.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Browne, M. W. (2001). An overview of analytic rotation in exploratory factor analysis.
    Multivariate Behavioral Research, 36, 111-150.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.geominq(x).loadings.iloc[0].round(2).tolist()
    [0.78, -0.08]
    """
    return _projected(x, "geominQ", tmat=tmat, delta=delta, **search)


@r_conventions()
@spelt_out
def bentlert(x: Data, tmat: Data | None = None, **search: Unpack[Search]) -> Rotation:
    """Rotate orthogonally by Bentler's index of simplicity, as GPArotation's ``bentlerT``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings` and `rotmat`, in the order and signs that the rotation left them.

    References
    ----------
    Bentler, P. M. (1977). Factor simplicity index and transformations. Psychometrika, 42, 277-295.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.bentlert(x).loadings.iloc[0].round(2).tolist()
    [0.79, -0.18]
    """
    return _projected(x, "bentlerT", tmat=tmat, **search)


@r_conventions()
@spelt_out
def bentlerq(x: Data, tmat: Data | None = None, **search: Unpack[Search]) -> Rotation:
    """Rotate obliquely by Bentler's index of simplicity, as GPArotation's ``bentlerQ``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Bentler, P. M. (1977). Factor simplicity index and transformations. Psychometrika, 42, 277-295.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.bentlerq(x).loadings.iloc[0].round(2).tolist()
    [0.78, -0.08]
    """
    return _projected(x, "bentlerQ", tmat=tmat, **search)


@r_conventions()
@spelt_out
def infomaxt(x: Data, tmat: Data | None = None, **search: Unpack[Search]) -> Rotation:
    """Rotate orthogonally by McKeon's infomax, as GPArotation's ``infomaxT``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings` and `rotmat`, in the order and signs that the rotation left them.

    References
    ----------
    Browne, M. W. (2001). An overview of analytic rotation in exploratory factor analysis.
    Multivariate Behavioral Research, 36, 111-150.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.infomaxt(x).loadings.iloc[0].round(2).tolist()
    [0.18, 0.79]
    """
    return _projected(x, "infomaxT", tmat=tmat, **search)


@r_conventions()
@spelt_out
def infomaxq(x: Data, tmat: Data | None = None, **search: Unpack[Search]) -> Rotation:
    """Rotate obliquely by McKeon's infomax, as GPArotation's ``infomaxQ``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Browne, M. W. (2001). An overview of analytic rotation in exploratory factor analysis.
    Multivariate Behavioral Research, 36, 111-150.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.infomaxq(x).loadings.iloc[0].round(2).tolist()
    [0.09, 0.77]
    """
    return _projected(x, "infomaxQ", tmat=tmat, **search)


@r_conventions()
@spelt_out
def oblimax(x: Data, tmat: Data | None = None, **search: Unpack[Search]) -> Rotation:
    """Rotate obliquely to the greatest kurtosis of the loadings, as GPArotation's ``oblimax``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Saunders, D. R. (1961). The rationale for an "oblimax" method of transformation in factor
    analysis. Psychometrika, 26, 317-324.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.oblimax(x).loadings.iloc[0].round(2).tolist()
    [0.8, -0.03]
    """
    return _projected(x, "oblimax", tmat=tmat, **search)


@r_conventions()
@spelt_out
def simplimax(
    x: Data, tmat: Data | None = None, k: int | None = None, **search: Unpack[Search]
) -> Rotation:
    """Rotate obliquely to shrink the `k` smallest loadings, as GPArotation's ``simplimax``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    k : int, optional
        How many loadings should be near 0; by default all but one of each variable's.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Kiers, H. A. L. (1994). Simplimax: oblique rotation to an optimal target with simple structure.
    Psychometrika, 59, 567-579.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.simplimax(x).loadings.iloc[0].round(2).tolist()
    [0.77, -0.09]
    """
    return _projected(x, "simplimax", tmat=tmat, k=k, **search)


@r_conventions()
@spelt_out
def varimax_gpa(x: Data, tmat: Data | None = None, **search: Unpack[Search]) -> Rotation:
    """Rotate to varimax by gradient projection, as GPArotation's ``Varimax``.

    Unlike `varimax`, it does not normalise the rows by default.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings` and `rotmat`, in the order and signs that the rotation left them.

    References
    ----------
    Jennrich, R. I. (2001). A simple general procedure for orthogonal rotation. Psychometrika, 66,
    289-306.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.varimax_gpa(x).loadings.iloc[0].round(2).tolist()
    [0.78, -0.2]
    """
    return _projected(x, "Varimax", tmat=tmat, **search)


@r_conventions()
@spelt_out
def varimin(x: Data, tmat: Data | None = None, **search: Unpack[Search]) -> Rotation:
    """Rotate to the least value of the varimax criterion, as GPArotation's ``varimin``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings` and `rotmat`, in the order and signs that the rotation left them.

    References
    ----------
    Ertel, S. (2013). Factor Analysis: Healing an Ailing Model. Universitätsverlag Göttingen.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> parity.varimin(x).loadings.iloc[0].round(2).tolist()
    [0.69, 0.41]
    """
    return _projected(x, "varimin", tmat=tmat, **search)


@r_conventions()
@spelt_out
def bifactor(x: Data, tmat: Data | None = None, **search: Unpack[Search]) -> Rotation:
    """Rotate orthogonally to a general factor and group factors, as psych's ``bifactor``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings` and `rotmat`, in the order and signs that the rotation left them.

    References
    ----------
    Jennrich, R. I. and Bentler, P. M. (2011). Exploratory bi-factor analysis. Psychometrika, 76,
    537-549.

    Examples
    --------
    >>> import parity
    >>> x = parity.principal(parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]], 3).unrotated
    >>> parity.bifactor(x).loadings.iloc[0].round(2).tolist()
    [0.82, 0.01, 0.49]
    """
    return _projected(x, "bifactor", tmat=tmat, **search)


@r_conventions()
@spelt_out
def biquartimin(x: Data, tmat: Data | None = None, **search: Unpack[Search]) -> Rotation:
    """Rotate obliquely to a general factor and group factors, as psych's ``biquartimin``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Jennrich, R. I. and Bentler, P. M. (2012). Exploratory bi-factor analysis: the oblique case.
    Psychometrika, 77, 442-454.

    Examples
    --------
    >>> import parity
    >>> x = parity.principal(parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]], 3).unrotated
    >>> parity.biquartimin(x).loadings.iloc[0].round(2).tolist()
    [0.63, 0.01, 0.72]
    """
    return _projected(x, "biquartimin", tmat=tmat, **search)


@r_conventions()
@spelt_out
def targett(
    x: Data, tmat: Data | None = None, target: Data | None = None, **search: Unpack[Search]
) -> Rotation:
    """Rotate orthogonally towards a target, as GPArotation's ``targetT``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    target : DataFrame or array
        The loadings to come near to. A missing cell leaves that loading free.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings` and `rotmat`, in the order and signs that the rotation left them.

    References
    ----------
    Browne, M. W. (2001). An overview of analytic rotation in exploratory factor analysis.
    Multivariate Behavioral Research, 36, 111-150.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> wanted = [[1, 0], [1, 0], [0, -1], [0, -1]]
    >>> parity.targett(x, target=wanted).loadings.iloc[0].round(2).tolist()
    [0.78, -0.21]
    """
    return _projected(x, "targetT", tmat=tmat, target=target, **search)


@r_conventions()
@spelt_out
def targetq(
    x: Data, tmat: Data | None = None, target: Data | None = None, **search: Unpack[Search]
) -> Rotation:
    """Rotate obliquely towards a target, as GPArotation's ``targetQ``.

    Parameters
    ----------
    x : DataFrame or array
        Unrotated loadings: variables × factors.
    tmat : array, optional
        The rotation matrix to start from; by default the identity.
    target : DataFrame or array
        The loadings to come near to. A missing cell leaves that loading free.
    normalize, algorithm, eps, maxit, randomstarts, seed, as_r : optional
        Kaiser's normalisation (off); the steps, "bb" or the "legacy" ones of GPArotation before
        2026; the gradient at which to stop (1e-5); the most iterations; how many random starts to
        take the best of (none); the argument of R's ``set.seed`` for them; and whether to stay, as
        R does, on a start that has no slope but is no minimum (no).

    Returns
    -------
    Rotation
        `loadings`, the factor correlations `phi` and `rotmat`, in the order and signs that the
        rotation left them.

    References
    ----------
    Browne, M. W. (2001). An overview of analytic rotation in exploratory factor analysis.
    Multivariate Behavioral Research, 36, 111-150.

    Examples
    --------
    >>> import parity
    >>> x = [[0.7, 0.4], [0.6, 0.5], [0.7, -0.3], [0.5, -0.5]]
    >>> wanted = [[1, 0], [1, 0], [0, -1], [0, -1]]
    >>> parity.targetq(x, target=wanted).loadings.iloc[0].round(2).tolist()
    [0.81, 0.0]
    """
    return _projected(x, "targetQ", tmat=tmat, target=target, **search)


def _projected(
    x: Data, method: Rotate, normalize: bool = False, as_r: bool = False, **options: Any
) -> Rotation:
    return rotate_loadings(read_loadings(x), method, normalize, Departures(as_r), **options)


def read_loadings(x: Data | Result) -> pd.DataFrame:
    """A matrix of loadings, or those of a fitted model."""
    frame = numeric_frame(loadings_of(x))
    if frame.isna().any(axis=None):
        raise Refusal("The loadings have missing values. Give the full matrix.", "missing_values")
    return frame


def loadings_of(x: Any) -> Any:
    """prcomp calls them its rotation."""
    return getattr(x, "loadings", getattr(x, "rotation", x)) if isinstance(x, Result) else x
