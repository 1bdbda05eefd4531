# psych::principal. Needs rotation.R and factor_model.R.

parity_principal <- function(...) fit_principal(...)

parity_principal_corrected <- function(...) fit_principal(..., corrected = TRUE)

parity_principal_residuals_counted_twice <- function(...) {
  as_in_psych_2_6(fit_principal(...), halved = TRUE)
}

parity_principal_older_determinacy <- function(...) as_psych_2_6_r2(fit_principal(...))

parity_principal_unweighted_covariances <- with_weighted_covariances(
  parity_principal, parity_principal_residuals_counted_twice
)

fit_principal <- function(r, rotate = "varimax", normalize = NULL, covar = FALSE, cor = "cor",
                          scores = TRUE, algorithm = "bb", ..., weight = NULL,
                          oblique.scores = TRUE, corrected = FALSE, listed = NULL,
                          reweigh = corrected) {
  x <- as_input(r)
  raw <- !is_symmetric_table(x)
  covar <- covar || cor == "cov"
  cor <- psych_cor(cor, raw && (cor == "cov" || (corrected && covar)))
  if (corrected && raw && !length(listed)) stop_unless_estimable(x, cor, weight, ...)
  reweighted <- if (reweigh && !is.null(weight)) weighted_matrix(x, weight, cor, ...)
  usual <- rotate == "varimax"
  if (is.null(normalize)) normalize <- usual
  call <- function(...) {
    fit <- if (is.null(reweighted)) {
      psych::principal(x, covar = covar, cor = cor, scores = scores, weight = weight, oblique.scores = oblique.scores, ...)
    } else {
      psych::principal(reweighted, covar = covar, n.obs = nrow(x), ...)
    }
    # Under oblique.scores = FALSE, psych returns the pattern that it scored as the structure.
    if (!is.null(fit$Phi)) fit$Structure <- if (oblique.scores) fit$Structure else fit$loadings %*% fit$Phi
    # psych 2.4 does not return the matrix.
    if (is.null(fit[["r"]])) fit$r <- fit$residual + tcrossprod(fit$loadings, fit$Structure)
    fit
  }

  options <- rotation_options(...)
  as_psych <- !corrected && !reweigh && psych_rotates(rotate, normalize, options, algorithm, "principal")
  if (as_psych) {
    given <- c(r_spelling(list(...)), if (normalize != usual) list(normalize = normalize))
    fit <- do.call(call, c(list(rotate = rotate), given))
  } else {
    fit <- call(rotate = "none", ...)
    steps <- steps_of(rotate, algorithm, options)
    fit <- rotated_fit(fit, rotate, normalize, component_prefix(rotate), FALSE, corrected, steps)
    fit$weights <- component_weights(fit, scores && raw, corrected, oblique.scores)
    if (raw) fit$scores <- standardised(x, covar, ...) %*% fit$weights
  }
  if (!scores) fit$scores <- NULL
  fields <- psych_fields(if (corrected) with_right_misfit(with_right_test(fit)) else fit, rotate)
  fields["r2"] <- list(if (cor != "cov" && !(covar && !raw)) component_r2(fit, as_psych, corrected))
  # Without scores, psych may smooth a singular matrix first. That moves it by 1e-10, not 1e-14.
  if (!(scores && raw) && has_no_inverse(fit$r)) fields$condition <- 1e4 * fields$condition
  fields
}

component_r2 <- function(fit, as_psych, corrected) {
  if (any(fit$uniquenesses <= 1e-8) || !is_positive_definite(fit$r)) return(NULL)
  structure <- plain(fit$Structure)
  r2 <- if (corrected) {
    colSums(structure * solve(fit$r, structure, tol = 0))
  } else if (as_psych) {
    fit$R2
  } else {
    psych::factor.stats(fit$r, plain(fit$loadings), fit$Phi)$R2
  }
  # Where rounding takes it past 1, psych puts 0.999 in its place.
  column_of(replace(r2, r2 == 0.999, 1), colnames(fit$loadings))
}

component_weights <- function(fit, scoring, corrected, oblique) {
  structure <- plain(if (oblique || !scoring) fit$Structure else fit$loadings)
  if (has_no_inverse(fit$r)) {
    if (scoring && !corrected) structure else psych::Pinv(fit$r, 1e-14) %*% structure
  } else if (scoring || is_positive_definite(stats::cov2cor(fit$r))) {
    solve(fit$r, structure, tol = 0)
  } else {
    psych::Pinv(psych::cor.smooth(fit$r)) %*% structure
  }
}

standardised <- function(x, covar, ..., missing = FALSE, impute = "median") {
  scale(if (missing) filled(x, impute) else x, scale = !covar)
}
