# psych::principal. Needs rotation.R and factor_model.R.

fit_principal <- function(r, rotate = "varimax", normalize = NULL, covar = FALSE, cor = "cor",
                          scores = TRUE, ..., mend = FALSE) {
  x <- as_input(r)
  raw <- !is_symmetric_table(x)
  # Given raw data, psych factors their covariances only under cor = "cov".
  covar <- covar || cor == "cov"
  cor <- if (covar && raw) "cov" else if (cor == "pearson") "cor" else cor
  call <- function(rotate) {
    psych::principal(x, rotate = rotate, covar = covar, cor = cor, scores = TRUE, ...)
  }
  if (is.null(normalize)) normalize <- rotate == "varimax"
  if (!mend && normalize == (rotate == "varimax")) {
    fit <- call(rotate)
  } else if (!mend && rotate %in% c("varimax", "Varimax", "quartimax", "oblimin")) {
    fit <- psych::principal(x, rotate = rotate, covar = covar, cor = cor, normalize = normalize, ...)
  } else {
    fit <- rotated_principal(call("none"), rotate, normalize, mend)
  }
  if (mend && raw && has_no_inverse(fit$r)) fit$scores <- standardised(x, covar, ...) %*% fit$weights
  if (!scores) fit$scores <- NULL
  psych_fields(if (mend) with_whole_misfit(fit) else fit, rotate)
}

rotated_principal <- function(unrotated, rotate, normalize, mend) {
  fit <- rotated_fit(unrotated, rotate, normalize, if (rotate == "oblimin") "TC" else "RC", FALSE, mend)
  # Weights and scores turn as the structure does.
  turn <- qr.solve(plain(unrotated$loadings), plain(fit$Structure), tol = 1e-30)
  fit$weights <- plain(unrotated$weights) %*% turn
  if (!is.null(fit$scores)) fit$scores <- unrotated$scores %*% turn
  if (mend && has_no_inverse(fit$r)) fit$weights <- psych::Pinv(fit$r, 1e-14) %*% plain(fit$Structure)
  fit
}

standardised <- function(x, covar, missing = FALSE, impute = "median", ...) {
  fill <- function(column) replace(column, is.na(column), match.fun(impute)(column, na.rm = TRUE))
  scale(if (missing) apply(x, 2, fill) else x, scale = !covar)
}

parity_principal <- function(...) fit_principal(...)

parity_principal_mended <- function(...) fit_principal(..., mend = TRUE)
