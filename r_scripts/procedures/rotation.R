# Rotations on their own, and the helpers with which the factor models rotate.

# GPArotation looks psych's criteria up by name on the search path.
if (!"parity_criteria" %in% search()) {
  criteria <- mget(c("vgQ.bimin", "vgQ.targetQ"), asNamespace("psych"))
  attach(criteria, name = "parity_criteria", warn.conflicts = FALSE)
}

plain <- function(x) if (!is.null(x)) as.matrix(unclass(x))[, , drop = FALSE]

unit_rows <- function(x) x / sqrt(rowSums(x^2))

after_varimax <- function(method) method %in% c("promax", "Promax", "promax_spss", "cluster")

is_projected <- function(method) !after_varimax(method) && !method %in% c("none", "varimax")

is_oblique <- function(method) {
  after_varimax(method) || grepl("^obli|quartimin$|Q$|^simplimax$", method)
}

component_prefix <- function(method) {
  if (is_projected(method) && is_oblique(method) && method != "biquartimin") "TC" else "RC"
}

# Arguments with the rotations' options spelt as R spells them; and those options alone.
r_spelling <- function(arguments) {
  spelt <- c(tmat = "Tmat", target = "Target", randomstarts = "randomStarts")
  for (name in intersect(names(spelt), names(arguments))) {
    value <- arguments[[name]]
    # A matrix may come in a list of its own, as psych's TargetQ wants it, or as a list of rows.
    if (is.list(value) && !is.data.frame(value)) {
      value <- if (length(value) == 1) value[[1]] else do.call(rbind, lapply(value, unlist))
    }
    arguments[[name]] <- NULL
    arguments[[spelt[[name]]]] <- if (name == "randomstarts") value else unname(as.matrix(value))
  }
  arguments
}

rotation_options <- function(...) {
  given <- r_spelling(list(...))
  given[names(given) %in% c("eps", "maxit", "gam", "kappa", "delta", "k", "pro.m", "Target", "Tmat")]
}

# Whether psych's models have this rotation, and hand these options on to it.
psych_rotates <- function(method, normalize, options, algorithm, model) {
  lacking <- c("promax_spss", "oblimax", "cfT", "cfQ", "infomaxT", "infomaxQ",
               if (model == "principal") "TargetQ")
  usual <- method == "varimax" || (method == "promax" && model == "fa")
  passed <- if (model == "fa") method != "varimax" else method != "promax"
  normalises <- (is_projected(method) && method != "equamax") || (method == "varimax" && passed)
  !method %in% lacking && !length(steps_of(method, algorithm)) && (normalize == usual || normalises) &&
    (!length(options) || (passed && !(method == "equamax" && "kappa" %in% names(options))))
}

# R's own function for each name. It returns `loadings`, and `rotmat` or GPArotation's `Th`.
rotation_function <- function(method, normalize) {
  rows <- if (normalize) unit_rows else identity
  by <- function(x, rotmat) list(loadings = `dimnames<-`(x %*% rotmat, dimnames(x)), rotmat = rotmat)
  switch(method,
    varimax = function(x, ...) stats::varimax(x, normalize = normalize, ...),
    promax = ,
    Promax = function(x, pro.m = 4) {
      if (normalize) by(x, stats::promax(unit_rows(x), pro.m)$rotmat) else stats::promax(x, pro.m)
    },
    cluster = function(x, ...) {
      first <- stats::varimax(x, ...)$rotmat
      by(x, first %*% psych::target.rot(rows(x) %*% first)$rotmat)
    },
    # R has no promax of SPSS's kind. This is its definition, in R's varimax and psych's regression.
    promax_spss = function(x, pro.m = 4) {
      first <- stats::varimax(x, eps = 1e-12)$rotmat
      shape <- unit_rows(x) %*% first
      by(x, first %*% psych::target.rot(rows(x) %*% first, sign(shape) * abs(shape)^pro.m)$rotmat)
    },
    function(x, ...) {
      # psych's wrappers, or what they wrap where they lack an option.
      wrapped <- c(bifactor = "bifactorT", biquartimin = "bifactorQ", TargetT = "targetT", TargetQ = "targetQ")
      options <- list(...)
      from <- c("GPArotation", method)
      if (method %in% names(wrapped)) {
        direct <- startsWith(method, "bi") && all(names(options) %in% c("Tmat", "eps", "maxit"))
        if (startsWith(method, "bi") && ncol(x) < 3) return(psych::bifactor(x)) # which refuses
        from <- if (direct) c("psych", method) else c("GPArotation", wrapped[[method]])
        options <- utils::modifyList(list(maxit = 1000), options)
      }
      do.call(getExportedValue(from[1], from[2]), c(list(x, normalize = normalize), options))
    }
  )
}

# The options that ask GPArotation for its legacy steps. Before 2026 it had no others.
steps_of <- function(method, algorithm, options = list()) {
  asked <- is_projected(method) && algorithm == "legacy" &&
    utils::packageVersion("GPArotation") >= "2026.1"
  utils::modifyList(if (asked) list(algorithm = "legacy", fwindow = 1, maxit = 1000) else list(), options)
}

# The matrix that takes x to its rotated loadings. `corrected` puts varimax right where it stops early;
# `arbitrary` says that tied eigenvalues left x's axes to rounding.
rotation_matrix <- function(x, method, normalize, corrected, options = list(), arbitrary = FALSE) {
  if (ncol(x) < 2 || method == "none") return(diag(ncol(x)))
  if (corrected && method == "varimax") {
    top <- corrected_varimax(x, normalize, options, arbitrary)
    if (!is.null(top)) return(top)
  } else if (corrected && after_varimax(method)) {
    stop_at <- if (method == "promax_spss") list(eps = 1e-12) else options[names(options) == "eps"]
    top <- corrected_varimax(x, TRUE, stop_at, arbitrary)
    if (!is.null(top)) return(top %*% rotation_matrix(x %*% top, method, normalize, FALSE, options))
  }
  rotated <- do.call(rotation_function(method, normalize), c(list(x), options))
  if (corrected && is_projected(method)) {
    # A start on a maximum or saddle has no slope to follow, so it is given a push.
    identity <- diag(ncol(x))
    if (!isTRUE(options$randomStarts > 0) && max(abs(t(solve(rotated$Th)) - identity)) <= 1e-3) {
      skew <- 0.01 * (lower.tri(identity) - upper.tri(identity))
      options$Tmat <- solve(identity - skew, identity + skew)
      again <- do.call(rotation_function(method, normalize), c(list(x), options))
      value <- function(end) end$Table[nrow(end$Table), 2]
      if (value(again) < value(rotated) - 1e-3 * max(abs(value(rotated)), 1e-3)) rotated <- again
    }
    rows <- if (normalize) sqrt(rowSums(x^2)) else 1
    if (max(abs(rotated$loadings / rows)) >= 100 * max(abs(x / rows))) stop("two factors coincide")
  }
  unname(if (is.null(rotated$Th)) rotated$rotmat else t(solve(rotated$Th)))
}

# The converged varimax rotation, or NULL where R's stopping point stands.
corrected_varimax <- function(x, normalize, options, arbitrary) {
  y <- if (normalize) unit_rows(x) else x
  stopped <- do.call(stats::varimax, c(list(y, normalize = FALSE), options))$rotmat
  # A start at rest on a minimum or saddle is left only by rounding, so it is given a push.
  pull <- crossprod(y, y * scale(y^2, scale = FALSE))
  at_rest <- max(abs(pull - t(pull))) <= 1e-9 * max(colSums(y^4))
  push <- qr.Q(qr(diag(ncol(y)) + 0.1 * (lower.tri(stopped) - upper.tri(stopped))))
  top <- varimax_summit(y, if (at_rest) push %*% diag(sign(diag(push))) else stopped)
  noise <- arbitrary || (at_rest && max(abs(y %*% top - y)) > 0.01)
  if (noise || max(abs(x %*% (top - stopped))) > 0.01) top
}

# With equally strong factors, varimax swings about the maximum until its 1,000 passes are spent.
# GPArotation's Varimax has the same criterion, and settles the swing. With many factors varimax
# creeps instead, so it then gets 1,000 more passes, with a rule that never stops it.
varimax_summit <- function(y, from) {
  passes <- function(from, eps) from %*% stats::varimax(y %*% from, FALSE, eps)$rotmat
  near <- passes(from, 1e-15)
  # Where the criterion is nearly flat both are slow, and take turns until nothing moves.
  for (turn in 1:10) {
    scaled <- y %*% near / mean(colSums(y^4))^0.25
    steps <- suppressWarnings(GPArotation::Varimax(scaled, eps = 1e-8, maxit = 100))
    settled <- near %*% unname(steps$Th)
    near <- passes(settled, -1)
    if (max(abs(near - settled)) < 1e-7) break
  }
  near
}

rotated_fields <- function(x, method, normalize, corrected = FALSE, options = list()) {
  x <- as.matrix(as.data.frame(x))
  rotmat <- rotation_matrix(x, method, normalize, corrected, options)
  dimnames(rotmat) <- list(colnames(x), colnames(x))
  list(
    loadings = x %*% rotmat,
    rotmat = rotmat,
    phi = if (is_oblique(method)) solve(crossprod(rotmat))
  )
}

parity_varimax <- function(x, normalize = TRUE, ...) {
  rotated_fields(x, "varimax", normalize, FALSE, list(...))
}

parity_varimax_corrected <- function(x, normalize = TRUE, ...) {
  rotated_fields(x, "varimax", normalize, TRUE, list(...))
}

promax_fields <- function(method, corrected) {
  function(x, m = 4, normalize = FALSE) rotated_fields(x, method, normalize, corrected, list(pro.m = m))
}

parity_promax <- promax_fields("promax", FALSE)
parity_promax_corrected <- promax_fields("promax", TRUE)
parity_promax_psych <- function(x, ...) {
  x <- as.matrix(as.data.frame(x))
  if (ncol(x) < 2) parity_promax(x) else oblique_fields(psych::Promax(x, ...), x)
}
parity_promax_psych_corrected <- parity_promax_corrected
parity_promax_spss <- promax_fields("promax_spss", FALSE)
parity_promax_spss_corrected <- promax_fields("promax_spss", TRUE)

parity_target_rot <- function(x, keys = NULL) {
  x <- as.matrix(as.data.frame(x))
  oblique_fields(psych::target.rot(x, if (!is.null(keys)) as.matrix(keys)), x)
}

oblique_fields <- function(fit, x) {
  factors <- list(colnames(x), colnames(x))
  list(
    loadings = `dimnames<-`(plain(fit$loadings), dimnames(x)),
    rotmat = `dimnames<-`(fit$rotmat, factors),
    phi = `dimnames<-`(fit$Phi, factors)
  )
}

projected_fields <- function(method, corrected) {
  force(method)
  force(corrected)
  function(x, ..., normalize = FALSE, algorithm = "bb", seed = NULL) {
    if (!is.null(seed)) use_seed(seed)
    rotated_fields(x, method, normalize, corrected, steps_of(method, algorithm, r_spelling(list(...))))
  }
}

for (method in c(
  "quartimax", "equamax", "oblimin", "quartimin", "cfT", "cfQ", "geominT", "geominQ", "bentlerT",
  "bentlerQ", "infomaxT", "infomaxQ", "oblimax",
  "simplimax", "varimin", "bifactor", "biquartimin", "targetT", "targetQ"
)) {
  assign(paste0("parity_", tolower(method)), projected_fields(method, FALSE))
  assign(paste0("parity_", tolower(method), "_corrected"), projected_fields(method, TRUE))
}

parity_varimax_gpa <- projected_fields("Varimax", FALSE)
parity_varimax_gpa_corrected <- projected_fields("Varimax", TRUE)
