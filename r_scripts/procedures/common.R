# Helpers that every procedure's script may use.

# The condition number of a symmetric matrix, over the part of it that a pseudo-inverse keeps.
condition_number <- function(m) {
  sizes <- abs(eigen(m, symmetric = TRUE, only.values = TRUE)$values)
  max(sizes) / min(sizes[sizes > max(sizes) * length(sizes) * .Machine$double.eps])
}
