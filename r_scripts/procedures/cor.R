parity_cor <- function(x, y = NULL, ...) {
  correlation <- stats::cor(x, y, ...)
  # Rank correlations of fewer than two rows come back without names.
  if (is.matrix(correlation) && is.null(dimnames(correlation))) {
    dimnames(correlation) <- list(colnames(x), colnames(if (is.null(y)) x else y))
  }
  list(correlation = correlation)
}

parity_cov <- function(...) {
  list(covariance = stats::cov(...))
}

parity_pairwise_count <- function(...) {
  list(counts = psych::pairwiseCount(...))
}
