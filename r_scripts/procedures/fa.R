# psych::fa. Needs rotation.R and factor_model.R.

fit_fa <- function(r, rotate = "oblimin", normalize = NULL, scores = "regression", fm = "minres",
                   covar = FALSE, cor = "cor", smc = TRUE, ..., mend = FALSE) {
  x <- as_input(r)
  raw <- !is_symmetric_table(x)
  covar <- covar || cor == "cov"
  if (cor == "pearson") cor <- "cor"
  method <- if (scores %in% c("none", "model")) "regression" else scores
  call <- function(...) {
    psych::fa(x, fm = fm, scores = method, SMC = smc, covar = covar, cor = cor, ...)
  }
  usual <- rotate %in% c("varimax", "promax")
  if (is.null(normalize)) normalize <- usual
  if (!mend && normalize == usual) {
    fit <- call(rotate = rotate, ...)
  } else if (!mend && rotate %in% c("Varimax", "quartimax", "oblimin")) {
    fit <- call(rotate = rotate, normalize = normalize, ...)
  } else {
    unrotated <- call(rotate = "none", ...)
    prefix <- sub("\\d+$", "", colnames(unrotated$loadings)[1])
    fit <- rotated_fit(unrotated, rotate, normalize, prefix, TRUE, mend)
    fit$weights <- fa_weights(fit, if (mend || !raw) fit$r else x, method)
  }
  if (scores == "model") {
    fit$weights <- model_weights(plain(fit$loadings), plain(fit$Structure), fit$uniquenesses)
  }
  if (raw && (mend || normalize != usual || scores == "model")) {
    fit$scores <- scale(x, scale = !(covar && (mend || scores == "model"))) %*% fit$weights
  }
  if (scores == "none") fit$weights <- NULL
  if (scores == "none" || !raw) fit$scores <- NULL
  fields <- psych_fields(if (mend && !raw) with_whole_misfit(fit) else fit, rotate)
  indexed <- !is.null(fields$statistic) && fit$dof > 0
  c(fields, list(
    e_values = fit$e.values,
    rmsea = if (indexed) fit$RMSEA[[1]],
    rmsea_interval = if (indexed) unname(fit$RMSEA[2:3]),
    tli = if (indexed) fit$TLI,
    cfi = if (indexed) fit$CFI,
    bic = if (indexed) fit$BIC
  ))
}

# psych::factor.scores, given the raw data or a matrix.
fa_weights <- function(fit, x, method) {
  loadings <- plain(fit$loadings)
  if (!is_symmetric_table(x)) return(psych::factor.scores(x, loadings, fit$Phi, method)$weights)
  # factor.scores knows only correlations, so covariances are rescaled around it.
  deviations <- sqrt(diag(x))
  r <- stats::cov2cor(x)
  loadings <- loadings / deviations
  if (!has_no_inverse(r) || method %in% c("Bartlett", "Anderson")) {
    return(psych::factor.scores(r, loadings, fit$Phi, method)$weights / deviations)
  }
  phi <- if (is.null(fit$Phi)) diag(ncol(loadings)) else fit$Phi
  if (method != "tenBerge") return(psych::Pinv(x) %*% plain(fit$Structure))
  oblique <- plain(fit$loadings) %*% matrix_power(phi, 0.5)
  regressed <- psych::Pinv(x) %*% oblique
  regressed %*% matrix_power(crossprod(oblique, regressed), -0.5) %*% matrix_power(phi, 0.5)
}

parity_fa <- function(...) fit_fa(...)

parity_fa_mended <- function(...) fit_fa(..., mend = TRUE)
