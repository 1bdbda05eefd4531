# Stage 3. Association by pair of kinds. `x` is a numeric matrix, with nominal variables coded.

shared_rows <- function(a, b) {
  both <- !is.na(a) & !is.na(b)
  pair <- list(a[both], b[both])
  if (all(lengths(lapply(pair, unique)) > 1)) pair
}

correlation_ratio <- function(values, groups) sqrt(summary(lm(scale(values) ~ factor(groups)))$r.squared)

# Kelley's epsilon, the root of the adjusted R squared, for columns that are complete in the same rows.
epsilons <- function(y, groups) {
  rows <- !is.na(groups) & !is.na(y[, 1])
  levels <- unique(groups[rows])
  if (length(levels) < 2) return(rep(NA, ncol(y)))
  y <- y[rows, , drop = FALSE]
  varies <- colSums(y != rep(y[1, ], each = nrow(y))) > 0
  y <- y - rep(colMeans(y), each = nrow(y))
  fit <- lm.fit(outer(groups[rows], levels, "==") + 0, y)
  unexplained <- (colSums(as.matrix(fit$residuals)^2) / fit$df.residual) / (colSums(y^2) / (nrow(y) - 1))
  ifelse(varies & fit$df.residual > 0, sqrt(pmax(0, 1 - unexplained)), NA)
}

corrected_cramer_v <- function(a, b) {
  pair <- shared_rows(a, b)
  if (is.null(pair)) return(NA)
  counts <- table(pair[[1]], pair[[2]])
  if (max(dim(counts)) < sum(counts)) DescTools::CramerV(counts, correct = TRUE) else NA
}

with_nominal <- function(r, x, nominal) {
  numeric <- which(!nominal)
  missing_in <- vapply(numeric, function(j) paste(which(is.na(x[, j])), collapse = " "), "")
  for (i in which(nominal)) {
    for (js in split(numeric, match(missing_in, missing_in))) r[i, js] <- epsilons(x[, js, drop = FALSE], x[, i])
    for (j in which(nominal & seq_along(nominal) > i)) r[i, j] <- r[j, i] <- corrected_cramer_v(x[, i], x[, j])
    # The square root of a rounding error would be 1e-8.
    r[i, ] <- r[, i] <- ifelse(r[i, ] < 1e-6, 0, r[i, ])
  }
  r
}

# Polychoric correlations apply between ordinal and binary variables with at most eight values.
graded_variables <- function(x, kinds, method) {
  if (method != "polychoric") return(character())
  sizes <- apply(x, 2, function(column) length(unique(na.omit(column))))
  graded <- colnames(x)[kinds %in% c("ordinal", "binary") & sizes %in% 2:8]
  if (length(graded) > 1) graded else character()
}

# Filling the empty cells can leave a top category no share. At exactly none, psych's answer is noise.
overfills <- function(grades, correct) {
  any(utils::combn(ncol(grades), 2, function(pair) {
    counts <- table(as.data.frame(na.omit(grades[, pair])))
    filled <- replace(counts, counts == 0, correct)
    below_top <- sum(filled) - c(tail(rowSums(filled), 1), tail(colSums(filled), 1))
    length(counts) > 0 && any(below_top >= sum(counts) * (1 - 1e-12))
  }))
}

with_polychoric <- function(r, x) {
  grades <- apply(x, 2, function(column) match(column, sort(unique(column))))
  graded <- match(colnames(x), colnames(r))
  # Global thresholds go uncorrected, and one empty cell of a 2 x 2 table then gives 1 or -1.
  global <- max(grades, na.rm = TRUE) > 2
  by_pair <- !global || length(unique(apply(grades, 2, max, na.rm = TRUE))) > 1
  # The largest continuity correction that does not overfill a sparse table.
  for (correct in c(0.5, 0.1, 0.01, 0)) {
    if (by_pair && correct > 0 && overfills(grades, correct)) next
    found <- try(silent = TRUE, {
      psych::polychoric(grades, smooth = FALSE, global = global, correct = correct)
    })
    if (!inherits(found, "try-error")) break
  }
  rho <- round(found$rho, 8) # or the search's last digits would part equal correlations
  r[graded, graded] <- ifelse(is.na(r[graded, graded]), NA, rho)
  r
}

# cor() is ten times slower pair by pair, so the complete columns are given to it apart.
pairwise_cor <- function(x, method) {
  complete <- colSums(is.na(x)) == 0
  if (all(complete)) return(cor(x, method = method))
  part <- function(columns) x[, columns, drop = FALSE]
  r <- diag(ncol(x))
  # With ranks, cor() fails on a single column.
  if (sum(!complete) > 1) r[!complete, !complete] <- cor(part(!complete), use = "pairwise.complete.obs", method = method)
  if (any(complete)) {
    r[complete, complete] <- cor(part(complete), method = method)
    r[complete, !complete] <- cor(part(complete), part(!complete), "pairwise.complete.obs", method)
    r[!complete, complete] <- t(r[complete, !complete])
  }
  r
}

# The one matrix on which variables are clustered and modelled.
associations <- function(x, kinds, method) {
  r <- matrix(NA_real_, ncol(x), ncol(x), dimnames = list(colnames(x), colnames(x)))
  numeric <- kinds != "nominal"
  if (any(numeric)) {
    plain <- if (method == "polychoric") "pearson" else method
    r[numeric, numeric] <- pairwise_cor(x[, numeric, drop = FALSE], plain)
  }
  graded <- graded_variables(x, kinds, method)
  if (length(graded) > 0) r <- with_polychoric(r, x[, graded])
  if (!all(numeric)) r <- with_nominal(r, x, !numeric)
  # In a balanced design, rounding must not give a sign to a correlation of zero.
  `diag<-`(replace(r, which(abs(r) < 1e-13), 0), 1)
}

# With the rows behind each cell.
association_matrix <- function(x, kinds, method) {
  list(matrix = associations(x, kinds, method), counts = crossprod(!is.na(x)))
}

# Where one of two variables is constant in the rows that they share, they show no association.
unrelated_where_constant <- function(r, n, least) {
  varies <- rowSums(is.na(r)) < ncol(r) - 1
  replace(r, is.na(r) & n >= least & outer(varies, varies, "&"), 0)
}

# Each value's category, or with over `most` numbers its quantile. Missing values have their own.
bins <- function(values, nominal, most) {
  present <- sum(!is.na(values))
  if (!nominal && length(unique(na.omit(values))) > most) {
    values <- ((2 * rank(values, na.last = "keep") - 1) * most) %/% (2 * present)
  }
  match(values, unique(values))
}

# The root of the adjusted R squared of `values` on their groups. For a nominal variable that
# R squared is Goodman and Kruskal's tau.
predictability <- function(values, nominal, groups) {
  size <- length(unique(groups))
  if (size < 2 || size == length(values) || all(values == values[1])) return(NA)
  explained <- if (nominal) {
    unname(DescTools::GoodmanKruskalTau(table(values, groups), direction = "row"))
  } else {
    var(ave(values, groups)) / var(values)
  }
  sqrt(max(0, 1 - (1 - explained) * (length(values) - 1) / (length(values) - size)))
}

pair_sort <- function(first, second) {
  nominal <- first == "nominal" | second == "nominal"
  continuous <- first == "continuous" | second == "continuous"
  c("ordinal", "numeric", "nominal", "grouped")[1 + continuous + 2 * nominal]
}

# The strongest pairs of each sort, strongest first, and equals in column order.
listed_pairs <- function(r, kinds, most) {
  cells <- which(lower.tri(r), arr.ind = TRUE)
  cells <- cells[order(-round_ties(abs(r[cells]))), , drop = FALSE]
  sorts <- pair_sort(kinds[cells[, 2]], kinds[cells[, 1]])
  cells <- cells[ave(seq_along(sorts), sorts, FUN = seq_along) <= most, , drop = FALSE]
  list(first = colnames(r)[cells[, 2]], second = colnames(r)[cells[, 1]])
}

suited_measures <- function(a, b, sort) {
  counts <- if (sort %in% c("ordinal", "nominal")) table(a, b)
  switch(sort,
    numeric = c(pearson = cor(a, b), spearman = cor(a, b, method = "spearman")),
    ordinal = c(
      spearman = cor(a, b, method = "spearman"),
      gamma = DescTools::GoodmanKruskalGamma(counts),
      tau_a = DescTools::KendallTauA(counts),
      tau_b = DescTools::KendallTauB(counts),
      tau_c = DescTools::StuartTauC(counts)
    ),
    nominal = c(
      lambda = unname(DescTools::Lambda(counts, direction = "row")),
      tau_y = unname(DescTools::GoodmanKruskalTau(counts, direction = "row"))
    ),
    grouped = c(correlation_ratio = correlation_ratio(a, b))
  )
}

# A row for each pair. Lambda and tau-y predict `first` from `second`.
pair_measures <- function(x, kinds, first, second) {
  measures <- c(
    "pearson", "spearman", "gamma", "tau_a", "tau_b", "tau_c", "lambda", "tau_y",
    "correlation_ratio"
  )
  labels <- list(paste(first, "~", second), measures)
  found <- matrix(NA_real_, length(first), length(measures), dimnames = labels)
  for (at in seq_along(first)) {
    sort <- pair_sort(kinds[[first[at]]], kinds[[second[at]]])
    pair <- shared_rows(x[, first[at]], x[, second[at]])
    if (is.null(pair)) next
    if (sort == "grouped" && kinds[[first[at]]] == "nominal") pair <- rev(pair)
    values <- suited_measures(pair[[1]], pair[[2]], sort)
    found[at, names(values)] <- values
  }
  found
}
