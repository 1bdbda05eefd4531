# Parallel analysis. Needs common.R and random.R; the corrected answer also needs fa.R.

# The analyses that R's own screening made, each with its matrix and its other arguments.
screening_analyses <- list2env(list(made = list()))

analysis_key <- function(x, ..., draws = "normal") {
  arguments <- list(..., draws = draws, variables = colnames(x))
  deparse1(rapply(arguments[order(names(arguments))], as.numeric, "integer", how = "replace"))
}

# The simulation is most of R's time, so it is not repeated for a matrix that differs by rounding.
parity_fa_parallel <- function(x, ...) {
  made <- screening_analyses$made[[analysis_key(x, ...)]]
  is_same <- identical(dim(made$x), dim(x)) && isTRUE(max(abs(as.matrix(x) - made$x)) < 1e-13)
  if (is_same) made$found else parallel_fields(x, ...)
}

remembered_parallel <- function(x, ...) {
  found <- parallel_fields(x, ...)
  screening_analyses$made[[analysis_key(x, ...)]] <- list(x = x, found = found)
  found
}

parity_fa_parallel_corrected <- function(...) parallel_fields(..., corrected = TRUE)

parallel_fields <- function(x, fa = "both", quant = 0.95, seed = NULL, draws = "normal",
                            smc = FALSE, ..., corrected = FALSE) {
  x <- as.matrix(x)
  if (!is.null(seed)) use_seed(seed)
  found <- if (draws == "wishart" || corrected) {
    stepwise_parallel(x, fa = fa, quant = quant, SMC = smc, ..., draws = draws, corrected = corrected)
  } else {
    psych::fa.parallel(x, fa = fa, quant = quant, SMC = smc, plot = FALSE, ...)
  }

  # psych returns means, but counts against the quantiles of the last columns of `values`.
  p <- length(found$pc.values)
  quantiles <- unname(apply(found$values, 2, stats::quantile, quant))
  deciding <- utils::tail(quantiles, if (fa == "pc") p else 2 * p)
  known <- function(name) if (!all(is.na(found[[name]]))) unname(found[[name]])
  of_factors <- list(
    nfact = known("nfact"), fa_values = if (fa != "pc") known("fa.values"),
    fa_sim = known("fa.sim"), fa_simr = known("fa.simr"),
    fa_threshold = if (fa != "pc") utils::tail(deciding, p)
  )
  # The components involve no search, so psych's own figures stand for them.
  if (corrected) return(of_factors)
  c(of_factors, list(
    ncomp = known("ncomp"), pc_values = known("pc.values"),
    pc_sim = known("pc.sim"), pc_simr = known("pc.simr"),
    pc_threshold = if (fa != "fa") utils::head(deciding, p)
  ))
}

# The steps of fa.parallel, each with R's or psych's own function, for what it cannot do itself:
# Wishart draws and, with `corrected`, fits whose search is not cut short by rounding.
stepwise_parallel <- function(x, fa, quant, SMC, n.obs = NULL, n.iter = 20, fm = "minres",
                              nfactors = 1, cor = "cor", use = "pairwise", correct = 0.5,
                              sim = TRUE, draws, corrected = FALSE) {
  correlate <- function(rows) {
    switch(cor,
      cor = stats::cor(rows, use = use),
      poly = psych::polychoric(rows, correct = correct)$rho,
      mixed = psych::mixedCor(rows, correct = correct, use = use)$rho,
      tet = psych::tetrachoric(rows, correct = correct)$rho
    )
  }
  spectra <- function(m, from_smc = FALSE) {
    fit <- function(m) psych::fa(m, nfactors, fm = fm, rotate = "none", SMC = from_smc)
    c(eigenvalues_of(m), if (fa == "pc") {
      NULL
    } else if (SMC) {
      eigenvalues_of(`diag<-`(m, psych::smc(m)))
    } else if (corrected && fm %in% c("wls", "gls")) {
      weighted_minimum(fit(m), fm)$values
    } else if (corrected && !fm %in% c("ml", "pa")) {
      best_over_orders(fit, m, fm)$values
    } else {
      fit(m)$values
    })
  }
  resample <- function() {
    repeat {
      m <- correlate(apply(x, 2, sample, replace = TRUE))
      if (!anyNA(m)) return(m)
    }
  }
  p <- ncol(x)
  n <- if (is.null(n.obs)) nrow(x) else n.obs
  resampled <- simulated <- NULL
  for (iteration in seq_len(n.iter)) {
    if (is.null(n.obs) && draws == "normal") resampled <- rbind(resampled, spectra(resample()))
    if (!sim) next
    noise <- if (draws == "wishart") wishart_correlation(n, p) else stats::cor(matrix(stats::rnorm(n * p), n))
    simulated <- rbind(simulated, spectra(noise))
  }

  observed <- spectra(if (psych::isCorrelation(x)) as.matrix(x) else correlate(x), from_smc = TRUE)
  values <- if (sim) simulated else resampled
  short <- observed <= apply(values, 2, stats::quantile, quant)
  means <- function(drawn, part) if (!is.null(drawn)) colMeans(drawn)[part]
  pc <- seq_len(p)
  c(
    list(values = values, pc.values = observed[pc]),
    if (fa != "fa") list(ncomp = which(short[pc])[1] - 1, pc.sim = means(simulated, pc)),
    if (fa != "pc") list(
      nfact = which(short[-pc])[1] - 1, fa.values = observed[-pc],
      fa.sim = means(simulated, -pc), fa.simr = means(resampled, -pc)
    )
  )
}
