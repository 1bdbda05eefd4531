# Ranking and grouping the cases by their scores.

parity_composite <- function(scores, weights, normalize = FALSE) {
  if (normalize) weights <- prop.table(weights)
  score <- unname(drop(as.matrix(scores) %*% weights))
  list(
    weights = stats::setNames(weights, colnames(scores)),
    score = score,
    rank = rank(-round(score, 12), na.last = "keep", ties.method = "min")
  )
}

parity_group_cases <- function(scores, k, method = "ward.D2") {
  complete <- stats::complete.cases(scores)
  scored <- as.data.frame(scores)[complete, , drop = FALSE]
  numbers <- stats::cutree(stats::hclust(stats::dist(scored), method), k)
  list(groups = replace(rep(NA_real_, length(complete)), complete, numbers))
}
