# What the scripts of principal, factanal and fa share. Needs rotation.R.

is_symmetric_table <- function(x) {
  nrow(x) == ncol(x) && nrow(x) > 1 && isSymmetric(unname(x), tol = 1e-8, tol1 = NULL)
}

# R takes a table for a correlation or covariance matrix only if it is symmetric to the last bits.
as_input <- function(x) {
  x <- data.matrix(as.data.frame(x)) + 0
  if (!is_symmetric_table(x)) return(x)
  rownames(x) <- colnames(x)
  (x + t(x)) / 2
}

# One of the arguments in the dots, whose names must not be matched in part.
option_of <- function(.name, .default, ...) if (.name %in% ...names()) list(...)[[.name]] else .default

is_nearly_singular <- function(r) max(eigenvalues_of(r)) > 1e6 * min(eigenvalues_of(r))

filled <- function(x, impute) {
  centre <- if (impute == "mean") mean else stats::median
  apply(x, 2, function(column) replace(column, is.na(column), centre(column, na.rm = TRUE)))
}

# The weighted matrix of raw data as it is defined, or NULL where psych's is that.
weighted_matrix <- function(x, weight, cor, ...) {
  if (cor == "poly") {
    return(parity_polychoric_corrected(x, weight = weight, correct = option_of("correct", 0.5, ...))$rho)
  }
  if (cor == "tet" || (cor == "cor" && !anyNA(x))) return(NULL)
  pairwise <- startsWith(option_of("use", "pairwise", ...), "pair")
  cell <- function(i, j) {
    rows <- stats::complete.cases(if (pairwise) x[, c(i, j)] else x)
    stats::cov.wt(x[rows, c(i, j)], weight[rows], cor = TRUE, method = "ML")[[cor]][1, 2]
  }
  m <- outer(seq_len(ncol(x)), seq_len(ncol(x)), Vectorize(cell))
  `dimnames<-`((m + t(m)) / 2, list(colnames(x), colnames(x)))
}

# Given raw data, psych factors their covariances only under cor = "cov".
psych_cor <- function(cor, covariances) if (covariances) "cov" else sub("pearson", "cor", cor)

has_no_inverse <- function(m) {
  sizes <- abs(eigenvalues_of(stats::cov2cor(m)))
  min(sizes) <= 1e-14 * max(sizes)
}

stop_unless_positive_definite <- function(m) {
  if (!is_positive_definite(m)) stop("the matrix is singular, or has a negative eigenvalue")
}

# Latent correlations that psych gives, though the data do not determine them. Needs polychoric.R.
stop_unless_estimable <- function(x, cor, weight, ...) {
  correct <- option_of("correct", 0.5, ...)
  if (cor == "poly") stop_if_overfull(x, weight, correct)
  graded <- x[, cor != "mixed" | apply(x, 2, function(column) length(table(column)) <= 8), drop = FALSE]
  if (cor == "mixed") stop_if_overfull(graded[, apply(graded, 2, function(column) length(table(column)) > 2), drop = FALSE], weight, correct)
  if (cor %in% c("poly", "tet", "mixed") && ncol(graded) > 1) stop_if_unbounded(graded)
}

# If no two cases disagree in order, or no two agree, the latent correlation is 1 or -1.
stop_if_unbounded <- function(x) {
  unbounded <- utils::combn(ncol(x), 2, function(pair) {
    cells <- unique(stats::na.omit(x[, pair]))
    order <- outer(cells[, 1], cells[, 1], "-") * outer(cells[, 2], cells[, 2], "-")
    all(order >= 0) || all(order <= 0)
  })
  if (any(unbounded)) stop("a correlation is 1 or -1, so the matrix is singular")
}

# Tied or empty columns, whose axes rounding decides; then also columns whose sign it decides.
has_equal_columns <- function(x) {
  sizes <- sort(colSums(x^2), decreasing = TRUE)
  any(-diff(sizes) < 1e-8 * utils::head(sizes, -1)) || has_empty_column(x)
}

has_empty_column <- function(x) min(colSums(x^2)) <= 1e-14 * max(colSums(x^2))

is_undecided <- function(x) {
  has_equal_columns(x) || any(abs(colSums(x)) <= 1e-8 * apply(abs(x), 2, max))
}

labelled <- function(x, like) if (!is.null(x)) `dimnames<-`(plain(x), dimnames(like))

column_of <- function(x, names) matrix(x, dimnames = list(names, NULL))

given <- function(x) if (length(x) && !anyNA(x)) unname(x)

# A rotation matrix with its columns numbered, then sorted and signed as R's models do it.
arranged <- function(unrotated, rotmat, prefix, with_phi = FALSE) {
  dimnames(rotmat) <- list(colnames(unrotated), paste0(prefix, seq_len(ncol(rotmat))))
  loadings <- unrotated %*% rotmat
  structure <- if (with_phi) loadings %*% solve(crossprod(rotmat)) else loadings
  signed <- sweep(rotmat, 2, ifelse(colSums(loadings) < 0, -1, 1), "*")
  sorted <- signed[, order(colSums(loadings * structure), decreasing = TRUE), drop = FALSE]
  tied <- is_undecided(unrotated) || has_equal_columns(loadings)
  if (tied) colnames(sorted) <- colnames(rotmat)
  sorted
}

as_numbered <- function(fit) {
  plain(fit$loadings)[, order(as.integer(gsub("\\D", "", colnames(fit$loadings)))), drop = FALSE]
}

# An unrotated psych fit, rotated as psych would have. This serves where psych offers no choice of
# normalisation, and where its varimax or its rot.mat is to be corrected.
rotated_fit <- function(fit, method, normalize, prefix, with_phi, corrected, steps = list()) {
  unrotated <- as_numbered(fit)
  arbitrary <- has_equal_columns(unrotated)
  if (method == "none" && is_undecided(unrotated)) colnames(fit$loadings) <- colnames(unrotated)
  if (method == "none" || ncol(unrotated) == 1) return(fit)
  raw <- rotation_matrix(unrotated, method, normalize, corrected, steps, arbitrary)
  rotmat <- arranged(unrotated, raw, prefix, with_phi)
  fit$loadings <- unrotated %*% rotmat
  fit$Phi <- if (is_oblique(method)) solve(crossprod(rotmat))
  fit$Structure <- unrotated %*% t(solve(rotmat))
  fit$rot.mat <- if (!is_undecided(unrotated)) (if (corrected) rotmat else raw)
  fit$complexity <- rowSums(fit$loadings^2)^2 / rowSums(fit$loadings^4)
  fit$Vaccounted <- rbind(colSums(fit$loadings * fit$Structure))
  fit
}

# The fields that principal and fa both give.
psych_fields <- function(fit, rotate) {
  loadings <- plain(fit$loadings)
  factors <- colnames(loadings)
  r <- plain(fit$r)
  unit <- max(diag(r))
  # Without a likelihood, R's figure comes from rounding error or from smoothing, or is NaN.
  implied <- stats::cov2cor(r - plain(fit$residual) + diag(diag(fit$residual)))
  testable <- !has_no_inverse(r) && is_positive_definite(implied)
  tested <- function(x) if (testable) given(x)
  inverted <- list(stats::cov2cor(r))
  if (testable) inverted <- list(suppressWarnings(psych::cor.smooth(inverted[[1]])), implied)
  rotated <- rotate != "none" && length(factors) > 1
  list(
    loadings = loadings,
    phi = if (rotated && is_oblique(rotate)) `dimnames<-`(fit$Phi, list(factors, factors)),
    structure = labelled(fit$Structure, loadings),
    weights = labelled(fit$weights, loadings),
    scores = if (!is.null(fit$scores)) `colnames<-`(plain(fit$scores), factors),
    rot_mat = if (rotated && !is.null(fit$rot.mat) && !has_empty_column(loadings)) `dimnames<-`(fit$rot.mat, list(NULL, factors)),
    values = unname(fit$values),
    communality = fit$communality,
    uniquenesses = fit$uniquenesses / unit,
    complexity = if (rotated || !has_equal_columns(loadings)) fit$complexity,
    ss_loadings = column_of(fit$Vaccounted[1, ], factors),
    residual = plain(fit$residual) / unit,
    fit = fit$fit,
    fit_off = fit$fit.off,
    rms = fit$rms / unit,
    chi = given(fit$chi / unit^2),
    dof = fit$dof,
    objective = tested(fit$objective),
    statistic = tested(fit$STATISTIC),
    pval = tested(fit$PVAL),
    condition = max(vapply(inverted, condition_number, 0))
  )
}

# rms, fit.off and chi from R's residuals above the diagonal. Given raw data, fa weights each by
# the rows behind it.
with_right_misfit <- function(fit, weighted = FALSE) {
  above <- upper.tri(fit$r)
  weights <- if (weighted) fit$np.obs else 1 + 0 * fit$r
  misfit <- sum((weights * fit$residual^2)[above])
  fit$rms <- sqrt(misfit * mean(1 / weights) / sum(above))
  fit$fit.off <- 1 - misfit / sum((weights * fit$r^2)[above])
  chi <- if (weighted) misfit else misfit * fit$n.obs
  if (fit$dof > 0) {
    fit$crms <- fit$rms * sqrt(sum(above) / fit$dof)
    fit$EPVAL <- stats::pchisq(chi, fit$dof, lower.tail = FALSE)
    for (name in c("EBIC", "ESABIC")) fit[[name]] <- fit[[name]] + chi - fit$chi
  }
  fit$chi <- chi
  fit
}

# psych's own figures for the same solution in standard units.
scale_free <- function(fit, alpha = 0.1) {
  standard <- plain(fit$loadings) / sqrt(diag(fit$r))
  psych::factor.stats(stats::cov2cor(fit$r), standard, fit$Phi, n.obs = fit$n.obs, alpha = alpha)
}

# psych smooths covariances into correlations, and tests against those a model in the old units.
with_right_test <- function(fit, ...) {
  if (all(abs(diag(fit$r) - 1) < 1e-8) || has_no_inverse(fit$r) || is_positive_definite(stats::cov2cor(fit$r))) return(fit)
  tests <- c("objective", "STATISTIC", "PVAL", "RMSEA", "BIC", "SABIC")
  utils::modifyList(fit, Filter(length, unclass(scale_free(fit, option_of("alpha", 0.1, ...)))[tests]))
}

# psych 2.4 ignores the weights of covariances. `fit` is given their matrix, and `halve` puts its
# other faults right.
with_weighted_covariances <- function(fit, halve) {
  function(...) {
    halved <- halve(..., reweigh = TRUE)
    replace(fit(..., reweigh = TRUE), names(halved), halved)
  }
}

# Before 2.6, psych summed the residuals on both sides of the diagonal. Its chi was twice what it is
# now, and its rms and fit.off were not yet `halved`.
as_in_psych_2_6 <- function(fields, halved) {
  chi <- list(chi = if (!is.null(fields$chi)) fields$chi / 2)
  if (halved) c(chi, rms = fields$rms / sqrt(2), fit_off = (1 + fields$fit_off) / 2) else chi
}

# Before 2.6, psych's R2 was always Grice's. This is what it gives now.
as_psych_2_6_r2 <- function(fields) {
  if (is.null(fields$r2)) return(list(r2 = NULL))
  implied <- with(fields, tcrossprod(structure) + diag(pmax(1 - rowSums(loadings^2), 0)))
  list(r2 = with(fields, column_of(colSums(structure * psych::Pinv(implied) %*% structure), rownames(r2))))
}

matrix_power <- function(m, to) {
  stop_unless_positive_definite(m)
  with(eigen(m, symmetric = TRUE), vectors %*% (values^to * t(vectors)))
}

# Score weights as they are defined, for what R's functions get wrong or do not offer.
right_weights <- function(method, r, loadings, phi, uniquenesses = NULL) {
  if (is.null(phi)) phi <- diag(ncol(loadings))
  if (is.null(uniquenesses)) uniquenesses <- diag(r) - rowSums(loadings %*% phi * loadings)
  regress <- function(target) if (has_no_inverse(r)) psych::Pinv(r) %*% target else solve(r, target)
  precise <- loadings / uniquenesses
  switch(method,
    model = solve(loadings %*% phi %*% t(loadings) + diag(uniquenesses), loadings %*% phi),
    Harman = loadings %*% solve(crossprod(loadings), tol = 1e-14),
    Bartlett = precise %*% solve(crossprod(loadings, precise), tol = 1e-14),
    Anderson = precise %*% matrix_power(crossprod(precise, r %*% precise), -0.5),
    tenBerge = {
      root <- matrix_power(phi, 0.5)
      regressed <- regress(loadings %*% root)
      regressed %*% matrix_power(crossprod(loadings %*% root, regressed), -0.5) %*% root
    },
    regress(loadings %*% phi)
  )
}
