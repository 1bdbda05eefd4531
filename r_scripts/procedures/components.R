# Unrotated principal components, and scaling.

# The direction of a component without variance is arbitrary, so only its variance is compared.
determined <- function(columns, variances) {
  if (is.null(columns)) return(NULL)
  unclass(columns)[, (variances > 1e-14 * variances[1])[seq_len(ncol(columns))], drop = FALSE]
}

parity_prcomp <- function(x, center = TRUE, scale = FALSE, rank = NULL, ...) {
  fit <- stats::prcomp(x, center = center, scale. = scale, rank. = rank, ...)
  variances <- fit$sdev^2
  list(
    sdev = fit$sdev, variances = variances,
    rotation = determined(fit$rotation, variances), x = determined(fit[["x"]], variances),
    # Unasked, these hold whatever an earlier scale() left on x.
    center = if (isFALSE(center)) rep(0, nrow(fit$rotation)) else unname(fit$center),
    scale = if (isFALSE(scale)) rep(1, nrow(fit$rotation)) else unname(fit$scale)
  )
}

parity_princomp <- function(x, covmat = NULL, fix.sign = TRUE, ...) {
  fit <- if (is.null(covmat)) {
    stats::princomp(x, fix_sign = fix.sign, ...)
  } else {
    covmat <- as.matrix(covmat)
    rownames(covmat) <- colnames(covmat)
    stats::princomp(covmat = covmat, fix_sign = fix.sign, ...)
  }
  variances <- unname(fit$sdev^2)
  list(
    variances = variances,
    loadings = determined(fit$loadings, variances), scores = determined(fit$scores, variances),
    center = if (is.null(covmat)) unname(fit$center), scale = unname(fit$scale)
  )
}

parity_scale <- function(x, center = TRUE, scale = TRUE, method = "z") {
  each <- function(table, summary) apply(table, 2, summary, na.rm = TRUE)
  if (method == "range") {
    if (isTRUE(center)) center <- each(x, min)
    if (isTRUE(scale)) scale <- each(x, max) - each(x, min)
  }
  if (method == "unit_length" && isTRUE(scale)) scale <- sqrt(each(base::scale(x, center, FALSE)^2, sum))
  list(scaled = base::scale(x, center = center, scale = scale))
}
