# Stage 7. How many components and factors.

parallel_analysis <- function(r, n, fa, settings) {
  iterations <- if (ncol(r) > 500) min(settings$iterations, 20) else settings$iterations
  simulate <- function(how) {
    how(
      r, n.obs = n, fa = fa, n.iter = iterations, quant = settings$quantile, seed = settings$seed,
      draws = if (n * ncol(r) > 5e5 && n > ncol(r)) "wishart" else "normal"
    )
  }
  found <- simulate(remembered_parallel)
  if (fa != "pc" && isTRUE(settings$persist)) found <- modifyList(found, simulate(parity_fa_parallel_corrected))
  # psych answers NA where every eigenvalue passes.
  for (count in c("ncomp", "nfact")) found[[count]] <- min(found[[count]], ncol(r))
  c(found, iterations = iterations)
}

# The elbow is the eigenvalue that lies farthest below the line from the first to the last.
before_elbow <- function(values) {
  line <- seq(values[1], values[length(values)], length.out = length(values))
  which.max(round_ties(line - values)) - 1
}

# Velicer's MAP, from no components up. psych keeps its function inside vss(), which would also fit
# every factor model. Past the point where a variable is used up, its figures are rounding noise.
least_partial <- function(r, most) {
  spectrum <- eigen(r, symmetric = TRUE)
  most <- min(most, sum(spectrum$values > 1e-8) - 2)
  explained <- apply(t(spectrum$vectors^2) * spectrum$values, 2, cumsum)
  most <- min(most, sum(apply(explained, 1, max) < 1 - 1e-10))
  defines_map <- function(line) is.call(line) && length(line) == 3 && identical(line[[2]], quote(map))
  map <- eval(Find(defines_map, as.list(body(psych::vss)))[[3]], asNamespace("psych"))
  which.min(round_ties(c(mean(r[lower.tri(r)]^2), if (most > 0) map(r, most)[seq_len(most)]))) - 1
}

# The most factors that leave the degrees of freedom at zero or above.
most_factors <- function(p) sum((p - seq_len(p))^2 >= p + seq_len(p))

count_dimensions <- function(r, n, settings) {
  too_wide <- ncol(r) > max(500, n) && settings$extraction == "ml"
  parallel <- parallel_analysis(r, n, if (ncol(r) > 2 && !too_wide) "both" else "pc", settings)
  values <- eigenvalues_of(r)
  by_rule <- c(
    parallel = parallel$ncomp,
    variance = min(ncol(r), sum(round_ties(cumsum(values) / ncol(r)) < settings$variance) + 1),
    kaiser = sum(round_ties(values) > 1),
    elbow = before_elbow(values),
    map = least_partial(r, parallel$ncomp + 8)
  )
  if (too_wide) parallel$nfact <- 0
  suggested <- if (settings$rule == "parallel") parallel$nfact else by_rule[[settings$rule]]
  or_fixed <- function(count, setting) if (identical(setting, "auto")) count else setting
  list(
    parallel = parallel,
    by_rule = by_rule,
    components = or_fixed(by_rule[[settings$rule]], settings$components),
    factors = or_fixed(min(suggested, most_factors(ncol(r))), settings$factors)
  )
}
