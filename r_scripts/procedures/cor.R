parity_cor <- function(...) {
  list(correlation = stats::cor(...))
}
