# R's side of each task. It gives the same numbers, in the same order, as its twin in tasks.py.
invisible(lapply(c("psych", "GPArotation", "DescTools"), loadNamespace))

tasks <- list(
  pearson = function(x) cor(x),
  pairwise = function(x) cor(x, use = "pairwise.complete.obs"),
  spearman = function(x) cor(x, method = "spearman"),
  kendall = function(x) cor(x, method = "kendall"),
  principal = function(x) psych::principal(x, 10)$communality,
  factanal = function(x) factanal(x, 10)$uniquenesses,
  parallel = function(x) {
    set.seed(1)
    found <- psych::fa.parallel(x, n.obs = 5000, n.iter = 100, plot = FALSE)
    c(found$ncomp, found$nfact, found$pc.sim, found$fa.sim)
  },
  fuzzy = function(x) parity_fuzzy_closure(x)$closure,
  polychoric = function(x) psych::polychoric(x)$rho,
  mixed = function(x) psych::mixedCor(x)$rho,
  reranked = function(x) cor(x, use = "pairwise.complete.obs", method = "spearman"),
  cramer = function(x) DescTools::CramerV(x[, 1], x[, 2]),
  eigen = function(x) eigen(x)$values,
  prcomp = function(x) prcomp(x, scale. = TRUE)$sdev,
  princomp = function(x) princomp(x, cor = TRUE)$sdev,
  fa = function(x) psych::fa(x, 10)$communality,
  kmo = function(x) psych::KMO(x)$MSA,
  resampled = function(x) psych::fa(x, 3, n.iter = 20)$communality,
  q_type = function(x) psych::principal(cor(t(scale(x))), 3)$communality,
  hclust = function(x) hclust(dist(x))$height,
  variables = function(x) hclust(as.dist(1 - abs(x)), "average")$height,
  canberra = function(x) dist(x, "canberra")[seq_len(nrow(x) - 1)],
  kmeans = function(x) {
    set.seed(1)
    kmeans(x, 10, iter.max = 100)$cluster
  },
  starts = function(x) {
    set.seed(1)
    kmeans(x, 4, iter.max = 100, nstart = 10)$cluster
  },
  lloyd = function(x) kmeans(x, x[1:10, ], 500, algorithm = "Lloyd")$cluster,
  varimax = function(x) varimax(x)$loadings,
  oblimin = function(x) sort(apply(GPArotation::oblimin(x, randomStarts = 10)$loadings^2, 2, max)),
  alpha = function(x) psych::alpha(x, check.keys = TRUE)$total$raw_alpha,
  omega = function(x) psych::omega(x, 5, plot = FALSE)$omega.tot,
  vss = function(x) psych::vss(x, 8, plot = FALSE)$map,
  screening = function(x) {
    found <- screen_variables(as.data.frame(x))
    suitability(found$basis$r, found$basis$n)
    models <- fit_models(found$basis, found$counts, found$settings)
    counts <- c(found$counts$components, found$counts$factors)
    c(found$variables$fate == "kept", counts, models$pca$communality)
  }
)

# One run, timed inside R, so that sending the data does not count.
time_task <- function(name, x, forks) {
  options(mc.cores = forks)
  x <- as.matrix(x)
  spent <- system.time(answer <- tasks[[name]](x))
  list(answer = as.vector(answer), wall = spent[["elapsed"]], cpu = spent[[1]] + spent[[2]])
}
