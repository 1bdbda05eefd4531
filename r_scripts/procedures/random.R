# Random correlation matrices at a cost that does not depend on the number of rows.

# Distributed as cor() of n rows of p independent normals: Bartlett's decomposition of the Wishart.
wishart_correlation <- function(n, p) {
  rank <- min(n - 1, p)
  root <- matrix(0, rank, p)
  diag(root) <- sqrt(stats::qchisq(stats::runif(rank), df = n - seq_len(rank)))
  above <- upper.tri(root)
  root[above] <- stats::rnorm(sum(above))
  stats::cov2cor(crossprod(root))
}
