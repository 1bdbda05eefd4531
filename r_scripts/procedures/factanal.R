# stats::factanal. Needs rotation.R and factor_model.R.

parity_factanal <- function(x = NULL, rotation = "varimax", normalize = NULL, scores = "none",
                            ...) {
  factanal_fields(rotated_factanal(x, rotation, normalize, scores, ...), x, rotation, scores)
}

parity_factanal_corrected <- function(x = NULL, rotation = "varimax", normalize = NULL,
                                   scores = "none", covmat = NULL, lower = 0.005,
                                   algorithm = "bb", listed = NA, ...) {
  if (is.null(normalize)) normalize <- rotation == "varimax"
  stop_unless_positive_definite(if (is.null(x)) stats::cov2cor(as_input(covmat)) else stats::cor(x))
  fit <- patient_factanal(factanal_of(x, covmat = covmat, lower = lower, ...), lower, listed)
  unrotated <- plain(fit$loadings)
  if (rotation != "none" && ncol(unrotated) > 1) {
    steps <- factanal_steps(rotation, algorithm, ...)
    arbitrary <- has_equal_columns(unrotated)
    raw <- rotation_matrix(unrotated, rotation, normalize, corrected = TRUE, steps, arbitrary)
    fit$rotmat <- arranged(unrotated, raw, "Factor", with_phi = is_projected(rotation))
    fit$loadings <- labelled(unrotated %*% fit$rotmat, unrotated)
  }
  factanal_fields(fit, x, rotation, scores)
}

# Before R 4.5.1, rotmat was not sorted and signed with the loadings, and the factor correlations
# that R prints come from it. The matrix that does give R's loadings is found by regression.
parity_factanal_unsorted_factor_correlations <- function(x = NULL, rotation = "varimax",
                                                         normalize = NULL, scores = "none", ...) {
  # Before 4.5.0 the rotation also began from unsorted loadings, which matters to all but these.
  one_end <- c("Varimax", "quartimax", "equamax", "oblimin")
  sort_start <- is_projected(rotation) && !rotation %in% one_end
  fit <- rotated_factanal(x, rotation, normalize, scores, ..., sort_start = sort_start)
  unrotated <- rotated_factanal(x, "none", NULL, "none", ...)
  if (is_projected(rotation) && is_oblique(rotation) && scores == "regression") fit$scores <- NULL # these omitted Phi too
  fit$rotmat <- qr.solve(plain(unrotated$loadings), plain(fit$loadings))
  if (is_projected(rotation) && is_oblique(rotation) && fit$factors > 1) {
    # Nor did Phi count in the order of the factors.
    sorted <- order(diag(solve(crossprod(fit$rotmat), crossprod(plain(fit$loadings)))), decreasing = TRUE)
    for (part in intersect(c("loadings", "rotmat", "scores"), names(fit))) {
      fit[[part]] <- labelled(plain(fit[[part]])[, sorted], fit[[part]])
    }
  }
  factanal_fields(fit, x, rotation, scores)
}

for (name in paste0("parity_factanal", c("", "_corrected", "_unsorted_factor_correlations"))) {
  assign(name, on_chosen_rows(get(name), "scores"))
}

# A function that fits the given data, whatever the rotation, start and optimiser settings.
factanal_of <- function(x = NULL, factors, covmat = NULL, n.obs = NA, start = NULL, nstart = 1,
                        seed = NULL, lower = 0.005, maxit = NULL, ...) {
  data <- as_input(if (is.null(x)) covmat else x)
  if (!is.null(start)) start <- as.matrix(start)
  function(rotation, scores = "none", from = start, opt = list(maxit = maxit)[!is.null(maxit)]) {
    if (!is.null(seed)) use_seed(seed)
    control <- list(nstart = nstart, lower = lower, opt = opt)
    if (factors == 1) rotation <- "none" # which GPArotation would refuse to rotate
    fit <- function(...) {
      stats::factanal(..., factors = factors, start = from, rotation = rotation, control = control)
    }
    if (is.null(x)) fit(covmat = data, n.obs = n.obs) else fit(data, scores = scores)
  }
}

# factanal's maxit is its optimiser's.
factanal_steps <- function(rotation, algorithm, ..., maxit) {
  steps_of(rotation, algorithm, rotation_options(...))
}

rotated_factanal <- function(x, rotation, normalize, scores, algorithm = "bb", ..., sort_start = FALSE) {
  usual <- is.null(normalize) || normalize == (rotation == "varimax")
  steps <- factanal_steps(rotation, algorithm, ...)
  if (rotation != "none" && !(usual && !length(steps) && rotation %in% c("varimax", "promax"))) {
    # factanal looks its rotation up by name on the search path.
    rotate <- rotation_function(rotation, if (usual) rotation == "varimax" else normalize)
    stepped <- function(loadings) {
      if (sort_start) loadings <- plain(loadings) %*% arranged(loadings, diag(ncol(loadings)), "Factor")
      if (sort_start) colnames(loadings) <- paste0("Factor", seq_len(ncol(loadings)))
      do.call(rotate, c(list(loadings), steps))
    }
    attach(list(parity_rotation = stepped), name = "parity_rotation", warn.conflicts = FALSE)
    on.exit(detach("parity_rotation"))
    rotation <- "parity_rotation"
  }
  factanal_of(x, ...)(rotation, if (scores %in% c("regression", "Bartlett")) scores else "none")
}

# The unrotated fit, with as many iterations as it takes. On a nearly singular matrix the line
# search fails in rounding error, so the stopping rule is eased until factanal comes to rest.
patient_factanal <- function(fit_with, lower, listed) {
  attempt <- function(...) {
    tryCatch(fit_with("none", ...), error = function(error) {
      if (!grepl("unable to optimize", conditionMessage(error))) stop(error)
    })
  }
  fit <- attempt()
  # Without Python's list of deviations, R decides for itself.
  lost <- identical(listed, NA) && (is.null(fit) || is_nearly_singular(fit$correlation))
  to_optimum <- lost || "optimiser_gave_up" %in% listed
  if (!is.null(fit) && !to_optimum) return(fit)
  for (factr in 10^c(7, 9, 11, 13)) {
    fit <- attempt(opt = list(maxit = 5000, factr = factr))
    if (!is.null(fit)) return(if (to_optimum) at_optimum(fit, lower) else fit)
  }
  stop("unable to optimize, even with 5000 iterations")
}

# factanal's line search cannot get nearer than about 1e-5, so nlminb takes the last steps. It
# minimises the likelihood as defined, with the loadings that factanal gives for each trial.
at_optimum <- function(fit, lower) {
  r <- fit$correlation
  fit_with <- factanal_of(covmat = r, factors = fit$factors, n.obs = fit$n.obs, lower = lower)
  latest <- list()
  at <- function(logs) {
    if (!identical(logs, latest$logs)) {
      latest <<- fit_with("none", from = cbind(exp(logs)), opt = list(pgtol = 1e300))
      latest$logs <<- logs
      latest$implied <<- tcrossprod(plain(latest$loadings)) + diag(exp(logs))
    }
    latest
  }
  value <- function(logs) {
    determinant(at(logs)$implied)$modulus + sum(diag(solve(at(logs)$implied, r)))
  }
  gradient <- function(logs) (diag(at(logs)$implied) - 1) / exp(logs)
  best <- stats::nlminb(
    log(fit$uniquenesses), value, gradient, lower = log(lower), upper = 0,
    control = list(rel.tol = 1e-15, sing.tol = 0, x.tol = 1e-12, iter.max = 1000, eval.max = 2000)
  )
  logs <- best$par
  free <- logs > log(lower) & logs < 0
  # Where the value has stopped falling, one Newton step on the gradient finds the last digits.
  if (any(free) && length(logs) <= 100) {
    slope <- function(moved) gradient(replace(logs, free, moved))[free]
    steps <- list(ndeps = rep(1e-6, sum(free)))
    hessian <- stats::optimHess(logs[free], function(moved) 0, slope, control = steps)
    logs[free] <- logs[free] - psych::Pinv(hessian, 1e-5) %*% slope(logs[free])
  }
  at(logs)
}

factanal_fields <- function(fit, x, rotation, scores) {
  loadings <- plain(fit$loadings)
  factors <- list(colnames(loadings), colnames(loadings))
  rotmat <- if (rotation != "none" && ncol(loadings) > 1) `dimnames<-`(fit$rotmat, factors)
  # These are the factor correlations that R prints.
  phi <- if (!is.null(rotmat) && is_oblique(rotation)) solve(crossprod(rotmat))
  structure <- if (is.null(phi)) loadings else loadings %*% phi
  decided <- !is.null(rotmat) && !is_undecided(loadings %*% solve(rotmat))
  z <- if (!is.null(x)) scale(as_input(x))
  # factanal returns scores but no weights, and only two kinds of scores.
  weights <- if (!is.null(fit$scores)) {
    qr.solve(z, fit$scores, tol = 1e-12)
  } else if (scores != "none") {
    right_weights(scores, fit$correlation, loadings, phi, fit$uniquenesses)
  }
  if (is.null(fit$scores) && !is.null(z) && !is.null(weights)) fit$scores <- z %*% weights
  list(
    loadings = loadings,
    uniquenesses = fit$uniquenesses,
    phi = phi,
    structure = structure,
    rot_mat = if (decided) `rownames<-`(rotmat, NULL),
    weights = labelled(weights, loadings),
    scores = if (!is.null(fit$scores)) `colnames<-`(fit$scores, colnames(loadings)),
    ss_loadings = column_of(colSums(loadings^2), colnames(loadings)),
    dof = fit$dof,
    objective = fit$criteria[["objective"]],
    statistic = given(fit$STATISTIC),
    pval = given(fit$PVAL),
    condition = condition_number(fit$correlation)
  )
}
