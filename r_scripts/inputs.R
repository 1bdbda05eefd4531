# The table as R holds it, handed back to be hashed, with R's own counts.
parity_inputs <- function(x) {
  list(table = x, rows = nrow(x), columns = ncol(x), missing = sum(is.na(x)))
}
