# psych::principal. Needs rotation.R and factor_model.R.

parity_principal <- function(...) fit_principal(...)

parity_principal_mended <- function(...) fit_principal(..., mend = TRUE)

fit_principal <- function(r, rotate = "varimax", normalize = NULL, covar = FALSE, cor = "cor",
                          scores = TRUE, ..., mend = FALSE) {
  x <- as_input(r)
  raw <- !is_symmetric_table(x)
  covar <- covar || cor == "cov"
  cor <- psych_cor(cor, covar && raw)
  usual <- rotate == "varimax"
  if (is.null(normalize)) normalize <- usual
  call <- function(...) psych::principal(x, covar = covar, cor = cor, ...)

  if (!mend && normalize == usual) {
    fit <- call(rotate = rotate, ...)
  } else if (!mend && rotate %in% c("varimax", "Varimax", "quartimax", "oblimin")) {
    fit <- call(rotate = rotate, normalize = normalize, ...)
  } else {
    prefix <- if (rotate == "oblimin") "TC" else "RC"
    fit <- rotated_fit(call(rotate = "none", ...), rotate, normalize, prefix, FALSE, mend)
    if (!has_no_inverse(fit$r)) {
      fit$weights <- solve(fit$r, plain(fit$Structure))
    } else {
      fit$weights <- if (mend || !raw) pseudo_weights(fit) else fit$Structure
    }
    if (raw) fit$scores <- standardised(x, covar, ...) %*% fit$weights
  }
  # The weights that psych gives when it has no scores to compute.
  if (!scores && raw && has_no_inverse(fit$r)) fit$weights <- pseudo_weights(fit)
  if (!scores) fit$scores <- NULL
  psych_fields(if (mend) with_whole_misfit(fit) else fit, rotate)
}

pseudo_weights <- function(fit) psych::Pinv(fit$r, 1e-14) %*% plain(fit$Structure)

standardised <- function(x, covar, missing = FALSE, impute = "median", ...) {
  fill <- function(column) replace(column, is.na(column), match.fun(impute)(column, na.rm = TRUE))
  scale(if (missing) apply(x, 2, fill) else x, scale = !covar)
}
