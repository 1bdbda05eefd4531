# The minima that psych misses: those of wls, gls and minchi, and any on covariances. Needs fa.R.

# Newton's steps on the gradient, which find the last digits where the value has stopped falling.
polished <- function(point, gradient, free = rep(TRUE, length(point)), steps = 2, tolerance = 1e-8) {
  slope <- function(moved) gradient(replace(point, free, moved))[free]
  for (step in seq_len(steps * any(free))) {
    control <- list(ndeps = rep(1e-6, sum(free)))
    hessian <- stats::optimHess(point[free], function(moved) 0, slope, control = control)
    point[free] <- point[free] - psych::Pinv(hessian, tolerance) %*% slope(point[free])
  }
  point
}

WEIGHTED <- c("wls", "gls", "minchi", "old.min")
TIGHT <- list(rel.tol = 1e-15, sing.tol = 0, x.tol = 1e-12, iter.max = 5000, eval.max = 10000)

# The loadings that minimise the sum of the weighted squares of the residuals.
by_weighted_cells <- function(r, start, weights) {
  residual <- function(loadings) {
    left <- r - tcrossprod(matrix(loadings, nrow(r)))
    `diag<-`(left, pmin(diag(left) - 0.005, 0))
  }
  weights <- weights / mean(diag(weights))
  value <- function(loadings) sum(weights * residual(loadings)^2)
  gradient <- function(loadings) c(-4 * (weights * residual(loadings)) %*% matrix(loadings, nrow(r)))
  polished(stats::nlminb(c(start), value, gradient, control = TIGHT)$par, gradient)
}

# The loadings that minimise the trace of the square of solve(r, residual), over the logarithms of
# the uniquenesses. For given uniquenesses, the best loadings are those of maximum likelihood.
by_generalised_squares <- function(r, start) {
  kept <- seq_len(ncol(start))
  loadings_at <- function(logs) with(eigen(r / tcrossprod(exp(logs / 2)), symmetric = TRUE), {
    exp(logs / 2) * t(t(vectors[, kept]) * sqrt(pmax(values[kept] - 1, 0)))
  })
  relative <- function(logs) solve(r, r - tcrossprod(loadings_at(logs)) - diag(exp(logs)))
  value <- function(logs) sum(relative(logs) * t(relative(logs)))
  gradient <- function(logs) -2 * exp(logs) * diag(solve(r, t(relative(logs))))
  floor <- log(0.005)
  logs <- stats::optim(
    log(pmax(1 - rowSums(start^2), 0.005)), value, gradient,
    method = "L-BFGS-B", lower = floor, upper = 0, control = list(maxit = 5000)
  )$par
  logs <- stats::nlminb(logs, value, gradient, lower = floor, upper = 0, control = TIGHT)$par
  loadings_at(polished(logs, gradient, logs > floor & logs < 0, 1, 1e-5))
}

# The minimum of wls, gls or minchi that is nearest to psych's uls solution.
weighted_minimum <- function(fit, fm, ...) {
  r <- stats::cov2cor(fit$r)
  start <- plain(psych::fa(r, fit$factors, fm = "uls", rotate = "none")$loadings)
  best <- switch(fm,
    gls = by_generalised_squares(r, start),
    wls = by_weighted_cells(r, start, 1 / tcrossprod(diag(solve(r)))),
    old.min = by_weighted_cells(r, start, 1 + 0 * r),
    minchi = by_weighted_cells(r, start, fit$np.obs)
  )
  loadings <- with(svd(matrix(best, nrow(r)) * sqrt(diag(fit$r))), t(t(u) * d))
  with_optimum(fit, loadings, seq_len(fit$factors), ...)
}

# The loadings that minimise the squared residuals of covariances, over the uniquenesses' shares of
# the variances.
by_plain_squares <- function(m, start) {
  kept <- seq_len(ncol(start))
  reduced <- function(shares) m - diag(shares * diag(m))
  loadings_at <- function(shares) with(eigen(reduced(shares), symmetric = TRUE), {
    t(t(vectors[, kept]) * sqrt(pmax(values[kept], 0)))
  })
  residual <- function(shares) reduced(shares) - tcrossprod(loadings_at(shares))
  value <- function(shares) sum(residual(shares)^2)
  gradient <- function(shares) -2 * diag(m) * diag(residual(shares))
  hessian <- function(shares) stats::optimHess(shares, value, gradient, control = list(ndeps = rep(1e-5, nrow(m))))
  ends <- lapply(list(pmax(1 - rowSums(start^2), 0.005), rep(0.005, nrow(m))), function(from) {
    stats::nlminb(from, value, gradient, hessian, lower = 0.005, upper = 1, control = TIGHT)
  })
  # The second start stands only if it ends lower by more than rounding.
  gain <- (ends[[1]]$objective - ends[[2]]$objective) / (ends[[1]]$objective + 2 * min(diag(m))^2)
  shares <- ends[[if (gain > 1e-6) 2 else 1]]$par
  units <- sqrt(abs(diag(hessian(shares))))
  slope <- function(scaled) gradient(scaled / units) / units
  loadings_at(polished(shares * units, slope, shares > 0.005) / units)
}

# The optimum for covariances, sought from psych's fit of their correlations.
covariance_optimum <- function(fit, ...) {
  start <- psych::fa(stats::cov2cor(fit$r), fit$factors, fm = if (fit$fm == "ml") "ml" else "uls", rotate = "none")
  loadings <- if (fit$fm == "ml") as_numbered(ml_optimum(start)) * sqrt(diag(fit$r)) else by_plain_squares(fit$r, plain(start$loadings))
  numbers <- order(colSums(loadings^2), decreasing = TRUE)
  with_optimum(fit, loadings[, numbers, drop = FALSE], numbers, ...)
}

with_optimum <- function(fit, loadings, numbers, ...) {
  loadings <- t(t(loadings) * ifelse(colSums(loadings) < 0, -1, 1))
  fit <- with_loadings(fit, loadings, sub("\\d+$", "", colnames(fit$loadings)[1]), numbers, option_of("alpha", 0.1, ...))
  fit$values <- eigenvalues_of(`diag<-`(fit$r, fit$communality))
  fit
}
