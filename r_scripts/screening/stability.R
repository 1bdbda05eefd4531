# How firm the clusters and representatives are: the same choices, made on resampled rows.

# For each variable, the Jaccard similarity of its cluster to the most similar of the others.
best_jaccard <- function(clusters, others) {
  shared <- table(clusters, others)
  apply(shared / (outer(rowSums(shared), colSums(shared), "+") - shared), 1, max)[clusters]
}

# The samples that were asked for, fewer for a large table, or none if even twenty are slow.
bootstrap_samples <- function(found, settings) {
  x <- found$x[, colnames(found$r)]
  nominal <- sum(found$kinds[colnames(x)] == "nominal")
  weight <- c(pearson = 1, spearman = if (anyNA(x)) 300 else 3, kendall = 300, polychoric = 300)
  per_row <- ncol(x)^2 * weight[[settings$correlation]] + 10 * nominal^2
  work <- max(min(nrow(x), 5000) * per_row, 4000 * ncol(x)^2)
  samples <- min(settings$bootstrap, max(20, floor(2e10 / work)))
  if (samples * work <= 5e11) samples else 0
}

# Roughly what R needs for them. It works pair by pair, so it can need hours where Python does not.
bootstrap_seconds <- function(found, settings) {
  x <- found$x[, colnames(found$r)]
  rows <- min(nrow(x), 5000)
  nominal <- sum(found$kinds[colnames(x)] == "nominal")
  incomplete_pairs <- 1 - mean(colSums(is.na(x)) == 0)^2
  per_pair <- switch(settings$correlation,
    pearson = rows * (2e-9 + incomplete_pairs * 2e-8),
    spearman = rows * 3e-9 + incomplete_pairs * (1e-4 + rows * 4e-7),
    kendall = rows^2 * 2e-8,
    polychoric = 5e-3
  )
  with_nominal <- nominal * (nominal / 2 + 1 + sum(colSums(is.na(x)) > 0)) * (6e-4 + rows * 4e-7)
  bootstrap_samples(found, settings) * (ncol(x)^2 / 2 * per_pair + with_nominal + ncol(x) * 2e-4)
}

# The choices that one resample of the rows leads to, beside the real ones.
bootstrap_trial <- function(x, found, settings) {
  kinds <- found$kinds[colnames(x)]
  r <- suppressWarnings(associations(x, kinds, settings$correlation))
  # A variable that is constant in a resample is like no other there.
  r[is.na(r)] <- 0
  clusters <- hierarchical_clusters(r, found$k, settings)$clusters
  fuzzy <- fuzzy_clusters(r, settings)
  groups <- joint_groups(clusters, fuzzy)
  able <- possible_stand_ins(r, crossprod(!is.na(x)), x, kinds, settings)
  cbind(
    cluster_stability = best_jaccard(found$clusters, clusters),
    fuzzy_stability = best_jaccard(found$fuzzy, fuzzy),
    group_stability = best_jaccard(found$groups, groups),
    kept_share = representatives(r, groups, found$priority, able)$kept
  )
}

# `each` is called as lapply() is, on the numbers of the resamples.
stability <- function(found, settings, each = lapply) {
  x <- found$x[, colnames(found$r)]
  samples <- bootstrap_samples(found, settings)
  if (samples == 0) return(NULL)
  rownames(x) <- NULL
  use_seed(settings$seed)
  rows <- replicate(samples, sample(nrow(x), min(nrow(x), 5000), replace = TRUE))
  trials <- simplify2array(each(seq_len(samples), function(at) bootstrap_trial(x[rows[, at], ], found, settings)))
  means <- rowMeans(trials, dims = 2)
  # What the VIF and the target decided is held fixed.
  means[found$priority$collinear | colnames(x) %in% names(found$gains), "kept_share"] <- NA
  data.frame(variable = colnames(x), means, row.names = NULL)
}
