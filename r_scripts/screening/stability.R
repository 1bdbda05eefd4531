# How firm the clusters and representatives are: the same choices, made on resampled rows.

# For each variable, the Jaccard similarity of its cluster to the most similar of the others.
best_jaccard <- function(clusters, others) {
  shared <- table(clusters, others)
  apply(shared / (outer(rowSums(shared), colSums(shared), "+") - shared), 1, max)[clusters]
}

stability <- function(found, settings) {
  names <- colnames(found$r)
  kinds <- found$kinds[names]
  use_seed(settings$seed)
  trials <- replicate(settings$bootstrap, {
    rows <- sample(nrow(found$x), min(nrow(found$x), 5000), replace = TRUE)
    r <- suppressWarnings(association_matrix(found$x[rows, names], kinds, settings$correlation))$matrix
    # A variable that is constant in a resample is like no other there.
    r[is.na(r)] <- 0
    clusters <- hierarchical_clusters(r, found$k, settings)$clusters
    groups <- joint_groups(clusters, fuzzy_clusters(r, settings))
    cbind(
      cluster_stability = best_jaccard(found$clusters, clusters),
      group_stability = best_jaccard(joint_groups(found$clusters, found$fuzzy), groups),
      kept_share = is.na(representatives(r, groups, kinds, settings)$stand_in)
    )
  })
  data.frame(variable = names, rowMeans(trials, dims = 2), row.names = NULL)
}
