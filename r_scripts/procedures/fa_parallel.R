# Parallel analysis. Needs common.R and random.R.

parity_fa_parallel <- function(x, fa = "both", quant = 0.95, seed = NULL, draws = "normal", smc = FALSE, ...) {
  if (!is.null(seed)) use_seed(seed)
  found <- if (draws == "wishart") {
    wishart_parallel(x, fa = fa, quant = quant, SMC = smc, ...)
  } else {
    psych::fa.parallel(x, fa = fa, quant = quant, SMC = smc, plot = FALSE, ...)
  }

  # psych returns means, but counts against the quantiles of the last columns of `values`.
  p <- length(found$pc.values)
  quantiles <- unname(apply(found$values, 2, stats::quantile, quant))
  deciding <- utils::tail(quantiles, if (fa == "pc") p else 2 * p)
  given <- function(value) if (!all(is.na(value))) unname(value)
  list(
    ncomp = given(found$ncomp), nfact = given(found$nfact),
    pc_values = given(found$pc.values), fa_values = if (fa != "pc") given(found$fa.values),
    pc_sim = given(found$pc.sim), fa_sim = given(found$fa.sim),
    pc_simr = given(found$pc.simr), fa_simr = given(found$fa.simr),
    pc_threshold = if (fa != "fa") utils::head(deciding, p),
    fa_threshold = if (fa != "pc") utils::tail(deciding, p)
  )
}

# psych has no Wishart draws, so its steps are taken here, each with R's or psych's own function.
wishart_parallel <- function(x, fa, quant, SMC, n.obs = nrow(x), n.iter = 20, fm = "minres",
                             nfactors = 1, cor = "cor", use = "pairwise", correct = 0.5, sim = TRUE) {
  r <- if (psych::isCorrelation(x)) as.matrix(x) else switch(cor,
    cor = stats::cor(x, use = use),
    poly = psych::polychoric(x, correct = correct)$rho,
    tet = psych::tetrachoric(x, correct = correct)$rho
  )
  components <- function(m) eigen(m, symmetric = TRUE, only.values = TRUE)$values
  factors <- function(m, from_smc) {
    if (fa == "pc") return(NULL)
    if (SMC) return(components(`diag<-`(m, psych::smc(m))))
    psych::fa(m, nfactors, fm = fm, rotate = "none", SMC = from_smc, warnings = FALSE)$values
  }
  values <- t(replicate(n.iter, {
    noise <- wishart_correlation(n.obs, ncol(r))
    c(components(noise), factors(noise, from_smc = FALSE))
  }))
  first <- seq_len(ncol(r))
  means <- colMeans(values)
  thresholds <- apply(values, 2, stats::quantile, quant)
  found <- list(values = values, pc.values = components(r), fa.values = factors(r, from_smc = TRUE))
  if (fa != "fa") {
    found$pc.sim <- means[first]
    found$ncomp <- which(found$pc.values <= thresholds[first])[1] - 1
  }
  if (fa != "pc") {
    found$fa.sim <- means[-first]
    found$nfact <- which(found$fa.values <= thresholds[-first])[1] - 1
  }
  found
}
