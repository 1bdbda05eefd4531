# Fuzzy clustering by its definition. R has no function for it.

# The max-min product of a symmetric matrix with itself: cell (i, j) is the largest, over k, of the
# smaller of cells (i, k) and (k, j).
max_min_square <- function(m) {
  square <- m
  for (k in seq_len(ncol(m))) square <- pmax(square, outer(m[, k], m[k, ], pmin))
  square
}

# Square the similarity matrix until it no longer changes.
parity_fuzzy_closure <- function(r, signed = FALSE) {
  r <- stats::na.fail(as.matrix(r))
  rownames(r) <- colnames(r)
  closure <- (1 + if (signed) r else abs(r)) / 2
  diag(closure) <- 1
  repeat {
    square <- max_min_square(closure)
    if (all(square == closure)) break
    closure <- square
  }
  list(closure = closure)
}

# Variables whose closure is strictly above the level, to 12 places, form a group.
parity_fuzzy_cluster <- function(r, level = 0.885, signed = FALSE) {
  together <- round(parity_fuzzy_closure(r, signed)$closure * 1e12) > round(level * 1e12)
  diag(together) <- TRUE
  first <- apply(together, 1, which.max)
  list(groups = stats::setNames(match(first, unique(first)), colnames(together)))
}
