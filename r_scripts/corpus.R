# One of the data sets that come with R or a package, as a plain data frame.
# `file` is what data() loads, where that holds several objects.
parity_data <- function(name, package, file = name) {
  loaded <- new.env()
  utils::data(list = file, package = package, envir = loaded)
  x <- get(name, loaded, inherits = FALSE)
  if (!is.data.frame(x) && is.list(x)) x <- x$cov
  data.frame(x, check.names = FALSE)
}
