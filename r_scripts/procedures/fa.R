# psych::fa. Needs rotation.R, factor_model.R and factanal.R.

parity_fa <- function(...) fit_fa(...)

parity_fa_corrected <- function(...) fit_fa(..., corrected = TRUE)

parity_fa_residuals_counted_twice <- function(r, ..., np.obs = NULL) {
  fields <- fit_fa(r, ..., np.obs = np.obs)
  halved <- is_symmetric_table(as_input(r)) && is.null(np.obs)
  c(as_in_psych_2_6(fields, halved), if (!is.null(fields$crms)) {
    list(crms = fields$crms / if (halved) sqrt(2) else 1)
  }, if (!is.null(fields$ebic)) list(
    epval = stats::pchisq(fields$chi / 2, fields$dof, lower.tail = FALSE),
    ebic = fields$ebic - fields$chi / 2,
    esabic = fields$esabic - fields$chi / 2
  ))
}

parity_fa_unweighted_covariances <- function(...) {
  with_weighted_covariances(parity_fa, parity_fa_residuals_counted_twice)(...)
}

parity_fa_older_determinacy <- function(...) as_psych_2_6_r2(fit_fa(...))

# `listed` is the deviations that Python lists. Without it, R decides for itself which apply.
fit_fa <- function(r, nfactors = 1, rotate = "oblimin", normalize = NULL, scores = "regression",
                   fm = "minres", covar = FALSE, cor = "cor", smc = TRUE, algorithm = "bb",
                   ..., weight = NULL, np.obs = NULL, missing = FALSE, impute = "none",
                   oblique.scores = FALSE, grice = FALSE, n.rotations = 1, hyper = 0.15,
                   n.iter = 1, p = 0.05, seed = NULL, corrected = FALSE, listed = NA,
                   reweigh = corrected) {
  x <- as_input(r)
  raw <- !is_symmetric_table(x)
  covar <- covar || cor == "cov"
  cor <- psych_cor(cor, covar && raw)
  if (corrected && raw && all(is.na(listed))) stop_unless_estimable(x, cor, weight, ...)
  if (!is.null(seed)) use_seed(seed)
  if (!is.null(np.obs)) np.obs <- as.matrix(np.obs)
  usual <- rotate %in% c("varimax", "promax")
  if (is.null(normalize)) normalize <- usual
  options <- rotation_options(...)
  # psych gives the factors of "ols" no names.
  as_psych <- !corrected && !reweigh && fm != "ols" && psych_rotates(rotate, normalize, options, algorithm, "fa")
  method <- if (scores %in% c("none", "model")) "regression" else scores
  reweighted <- if (reweigh && !is.null(weight)) weighted_matrix(x, weight, cor, ...)
  call <- function(..., data = x, how = fm) {
    fit <- function(...) psych::fa(..., nfactors = nfactors, fm = how, SMC = smc, covar = covar)
    if (is.null(reweighted)) return(fit(data, cor = cor, weight = weight, np.obs = np.obs, ...))
    names <- colnames(data)
    fit(reweighted[names, names], n.obs = nrow(x), np.obs = psych::pairwiseCount(data), ...)
  }

  if (as_psych) {
    given <- c(r_spelling(list(...)), if (normalize != usual) list(normalize = normalize))
    if (rotate == "TargetQ") given$Target <- list(given$Target)
    if (grice && has_grice()) given$Grice <- TRUE
    fit <- do.call(call, c(given, list(
      rotate = rotate, scores = method, missing = missing, impute = impute, n.iter = n.iter, p = p,
      oblique.scores = oblique.scores, n.rotations = n.rotations, hyper = hyper
    )))
    if (n.rotations > 1 && !is.null(fit$rot.mat)) {
      # psych then gives rot.mat signs that belong to no start, so the winner's own is compared.
      use_seed(seed)
      unrotated <- as_numbered(call(rotate = "none", ...))
      options$Tmat <- best_start(unrotated, rotate, normalize, options, n.rotations, hyper, FALSE)
      fit$rot.mat <- rotation_matrix(unrotated, rotate, normalize, FALSE, options)
    }
  } else {
    fit <- unrotated_fa(call, x, nfactors, fm, smc, covar, corrected, listed, ...)
    prefix <- sub("\\d+$", "", colnames(fit$loadings)[1])
    steps <- steps_of(rotate, algorithm, options)
    if (n.rotations > 1 && nfactors > 1 && rotate != "none") {
      steps$Tmat <- best_start(as_numbered(fit), rotate, normalize, steps, n.rotations, hyper, corrected)
    }
    fit <- rotated_fit(fit, rotate, normalize, prefix, with_phi = TRUE, corrected, steps)
    if (is_proper(fit)) fit[QUALITY] <- score_quality(fit$r, plain(fit$loadings), fit$Phi, grice)
  }
  if (!as_psych || scores == "model") {
    rows <- if (raw && missing) filled(x, impute) else x
    phi <- if (!oblique.scores) fit$Phi
    fit$weights <- if (corrected || scores == "model") {
      usual_matrix <- cor == "cor" && is.null(weight) && startsWith(option_of("use", "pairwise", ...), "pair")
      scored <- if (raw && missing && usual_matrix) stats::cor(rows) else fit$r
      right_weights(if (scores == "model") scores else method, scored, plain(fit$loadings), phi)
    } else {
      psych::factor.scores(rows, plain(fit$loadings), phi, method)$weights
    }
    centred_only <- covar && (corrected || scores == "model")
    if (raw) fit$scores <- scores_of(rows, fit$weights, missing, impute, !centred_only)
  }
  if (scores == "none") fit$weights <- NULL
  if (scores == "none" || !raw) fit$scores <- NULL
  if (!as_psych && n.iter > 1) {
    refit <- function(rows, ..., n.obs) {
      fit_fa(rows, nfactors, rotate, normalize, "none", fm, covar, if (raw) cor else "cor", smc,
             algorithm, ..., n.rotations = n.rotations, hyper = hyper, corrected = corrected)
    }
    fit$cis <- bootstrapped(function(rows) refit(rows, ...), x, fit, n.iter, p, corrected)
  }
  if (corrected) fit <- with_right_misfit(with_right_test(fit, ...), weighted = raw || !is.null(np.obs))
  if (corrected && !grice && is_proper(fit)) fit$R2 <- right_r2(plain(fit$loadings), fit$Phi)
  fields <- psych_fields(fit, rotate)
  c(fields, fa_fields(fit, !is.null(fields$statistic), covar, corrected, ...))
}

unrotated_fa <- function(call, x, nfactors, fm, smc, covar, corrected, listed, ...) {
  fit <- if (corrected && fm == "alpha" && nfactors == 1) {
    one_alpha_factor(call(how = "pa", ...), smc, ...)
  } else if ("search_cut_short" %in% listed && fm %in% c("minres", "uls", "ols")) {
    best_over_orders(function(data) call(data = data, rotate = "none", ...), x, fm)
  } else {
    call(rotate = "none", ...)
  }
  if (fm == "ols") colnames(fit$loadings) <- paste0("OLS", seq_len(nfactors))
  if (!corrected) return(fit)
  if (fit$fm %in% c("ml", WEIGHTED)) stop_unless_positive_definite(fit$r)
  if (fm == "alpha" && nfactors > 1) {
    start <- function(columns) if (length(smc) > 1) smc[columns] else smc
    fit$values <- alpha_values(fit$r, function(m, columns) {
      limits <- list(...)[intersect(...names(), c("min.err", "max.iter"))]
      do.call(psych::fa, c(list(m, nfactors, fm = fm, rotate = "none", SMC = start(columns), covar = covar), limits))
    })
  }
  if (fit$fm %in% WEIGHTED) return(weighted_minimum(fit, fm, ...))
  searched <- fit$fm %in% c("minres", "uls", "ols", "ml")
  if (searched && max(abs(diag(fit$r) - 1)) > 1e-8) return(covariance_optimum(fit, ...))
  lost <- if (identical(listed, NA)) fm == "ml" && !covar && loses_its_way(fit) else "optimiser_gave_up" %in% listed
  if (lost) ml_optimum(fit, ...) else fit
}

# The fields of fa that principal lacks.
fa_fields <- function(fit, tested, covar, corrected, ..., alpha = 0.1) {
  indexed <- tested && fit$dof > 0
  empirical <- fit$dof > 0 && !covar && !is.null(given(fit$chi))
  null <- if (indexed && corrected && covar) scale_free(fit) else fit
  factors <- colnames(fit$loadings)
  among <- function(m) matrix(m, length(factors), dimnames = list(factors, factors))
  proper <- !covar && is_proper(fit)
  coarse <- proper && all(seq_along(factors) %in% max.col(round(abs(fit$Structure), 12), "first"))
  list(
    # Of principal axes and alpha factors, psych gives only a sum.
    communalities = if (!fit$fm %in% c("pa", "alpha") && length(fit$communalities) > 1) column_of(fit$communalities, rownames(fit$r)),
    e_values = fit$e.values,
    rmsea = if (indexed) fit$RMSEA[[1]],
    rmsea_interval = if (indexed) rmsea_interval(fit, alpha),
    tli = if (indexed) null$TLI,
    cfi = if (indexed && null$null.chisq - null$null.dof > max(fit$STATISTIC - fit$dof, 0)) null$CFI,
    null_chisq = if (indexed) null$null.chisq,
    bic = if (indexed) fit$BIC,
    sabic = if (indexed) fit$SABIC,
    crms = if (fit$dof > 0) fit$crms / max(diag(fit$r)),
    epval = if (empirical) fit$EPVAL,
    ebic = if (empirical) fit$EBIC,
    esabic = if (empirical) fit$ESABIC,
    r2 = if (proper) column_of(fit$R2, factors),
    # psych fills an empty factor with 1e-15, so its scores are rounding error.
    r_scores = if (proper && !has_empty_column(fit$loadings)) among(fit$r.scores),
    valid = if (coarse) column_of(fit$valid, factors),
    score_cor = if (coarse) among(if (length(factors) > 1) fit$score.cor else 1),
    bootstrap = if (!is.null(fit$cis)) with(fit$cis, unname(cbind(plain(means), sds, as.matrix(ci), p))),
    bootstrap_phi = if (!is.null(fit$cis$means.rot)) with(fit$cis, unname(cbind(means.rot, sds.rot, as.matrix(ci.rot))))
  )
}

QUALITY <- c("R2", "r.scores", "valid", "score.cor")

has_grice <- function() "Grice" %in% names(formals(psych::fa))

is_proper <- function(fit) {
  all(abs(diag(fit$r) - 1) < 1e-8) && all(fit$communality < 1) && is_positive_definite(fit$r)
}

score_quality <- function(r, loadings, phi, grice) {
  found <- do.call(psych::factor.stats, c(list(r, loadings, phi), if (has_grice()) list(Grice = grice)))
  lapply(QUALITY, function(name) found[[name]])
}

# Grice's R2, of a matrix that the model fits exactly.
right_r2 <- function(loadings, phi) {
  implied <- loadings %*% (if (is.null(phi)) t(loadings) else phi %*% t(loadings))
  structure <- if (is.null(phi)) loadings else loadings %*% phi
  colSums(structure * solve(`diag<-`(implied, 1), structure))
}

# Scores as factor.scores makes them, from any weights.
scores_of <- function(rows, weights, missing, impute, scale = TRUE) {
  if (missing && impute != "none") rows <- filled(rows, impute)
  z <- base::scale(rows, scale = scale)
  if (impute == "none") return(z %*% weights)
  base::scale(replace(z, is.na(z), 0) %*% weights / rowSums(!is.na(z)))
}

# Whether the matrix is nearly singular, or the search from psych's start outlasts 100 iterations.
loses_its_way <- function(fit) {
  search <- function(maxit) {
    start <- cbind(1 - psych::smc(fit$r))
    tryCatch(error = function(error) NULL, {
      factanal_of(covmat = fit$r, factors = fit$factors, start = start, maxit = maxit)("none")
    })
  }
  is_nearly_singular(fit$r) || (is.null(search(100)) && !is.null(search(5000)))
}

# psych's own fit, from whichever order of the columns lets its search get furthest.
best_over_orders <- function(fit_to, x, fm) {
  p <- ncol(x)
  rolled <- lapply(seq_len(min(p, 8)) - 2, function(by) (seq_len(p) + by) %% p + 1)
  orders <- rep_len(c(rolled, lapply(rolled, rev)), 16)
  fits <- Map(seq_along(orders), orders, f = function(turn, columns) {
    data <- x[if (is_symmetric_table(x)) columns else seq_len(nrow(x)), columns]
    # Few variables have few orders, so the last bits of a matrix's correlations are varied too.
    if (is_symmetric_table(x)) data <- data * (1 - (turn - 1) * 2^-53 * (row(data) != col(data)))
    fit <- fit_to(data)
    back <- order(columns)
    for (name in c("loadings", "Structure")) fit[[name]] <- plain(fit[[name]])[back, , drop = FALSE]
    for (name in c("r", "residual")) fit[[name]] <- plain(fit[[name]])[back, back]
    if (is.matrix(fit$np.obs)) fit$np.obs <- fit$np.obs[back, back]
    for (name in c("communality", "communalities", "uniquenesses", "complexity")) {
      fit[[name]] <- fit[[name]][back]
    }
    fit
  })
  criterion <- function(fit) {
    residual <- `diag<-`(fit$r, fit$communalities) - tcrossprod(fit$loadings)
    switch(fm,
      uls = sum(residual^2),
      wls = sum(residual^2 / tcrossprod(diag(solve(fit$r)))),
      gls = sum(solve(fit$r, residual)^2),
      sum(residual[lower.tri(residual)]^2)
    )
  }
  values <- vapply(fits, criterion, 0)
  # The first is in the order given, and stands unless another is better by more than rounding.
  fits[[which(values <= min(values) * (1 + 1e-9))[1]]]
}

# psych's interval. Where its search misses a limit, the search is widened.
rmsea_interval <- function(fit, alpha) {
  limit <- function(below) {
    excess <- function(ncp) stats::pchisq(fit$STATISTIC, fit$dof, ncp) - below
    if (excess(0) <= 0) return(0)
    ncp <- stats::uniroot(excess, c(0, fit$STATISTIC), extendInt = "downX", tol = 1e-10)$root
    sqrt(ncp / (fit$dof * (fit$n.obs - 1)))
  }
  interval <- unname(fit$RMSEA[2:3])
  ifelse(is.na(interval), vapply(c(1 - alpha / 2, alpha / 2), limit, 0), interval)
}

# psych multiplies the i-th eigenvalue by a number that belongs to the i-th variable. Moving the
# variables up by one shows those numbers' ratios, and the eigenvalues sum to the variables' count.
alpha_values <- function(r, fit_to) {
  moved <- c(seq_len(nrow(r))[-1], 1)
  given <- fit_to(r, seq_len(nrow(r)))$values
  ratios <- fit_to(r[moved, moved], moved)$values / given
  values <- given / cumprod(c(1, utils::head(ratios, -1)))
  unname(values / mean(values))
}

# psych cannot find one alpha factor, but it can find two in two unrelated copies of the matrix.
# `fit` is any one-factor fit of the same data.
one_alpha_factor <- function(fit, smc, min.err = 0.001, max.iter = 50, ...) {
  fit_to <- function(m, ...) {
    psych::fa(m, 2, fm = "alpha", rotate = "none", SMC = smc, min.err = 2 * min.err, max.iter = max.iter)
  }
  twice <- fit_to(kronecker(diag(2), fit$r))
  copy <- plain(twice$loadings)[seq_len(nrow(fit$r)), ]
  loadings <- copy %*% svd(copy)$v[, 1]
  fit <- with_loadings(fit, loadings * sign(sum(loadings)), "alpha", alpha = option_of("alpha", 0.1, ...))
  fit$values <- alpha_values(kronecker(diag(2), fit$r), fit_to)[c(TRUE, FALSE)]
  fit
}

# psych's maximum-likelihood fit, taken on to the optimum.
ml_optimum <- function(fit, ...) {
  stop_unless_positive_definite(fit$r)
  psi <- pmax(fit$uniquenesses, 0.005)
  reached <- list(correlation = fit$r, factors = fit$factors, n.obs = NA, uniquenesses = psi)
  best <- at_optimum(reached, lower = 0.005)
  # psych numbers the factors by their eigenvalues, and then sorts them by their sizes.
  loadings <- plain(best$loadings)
  numbers <- rank(-colSums(loadings^2 / best$uniquenesses), ties.method = "first")
  fit <- with_loadings(fit, loadings, "ML", numbers, option_of("alpha", 0.1, ...))
  fit$values <- eigenvalues_of(`diag<-`(fit$r, fit$communality))
  fit
}

# An unrotated fit, with other loadings and psych's figures for them.
with_loadings <- function(fit, loadings, prefix, numbers = 1, alpha = 0.1) {
  dimnames(loadings) <- list(rownames(fit$r), paste0(prefix, numbers))
  measures <- psych::factor.stats(fit$r, loadings, n.obs = fit$n.obs, np.obs = fit$np.obs, alpha = alpha)
  utils::modifyList(fit, c(unclass(measures), list(
    loadings = loadings,
    Structure = loadings,
    communality = rowSums(loadings^2),
    communalities = pmin(rowSums(loadings^2), 0.995 * diag(fit$r)),
    uniquenesses = diag(fit$r) - rowSums(loadings^2),
    Vaccounted = rbind(colSums(loadings^2))
  )))
}
