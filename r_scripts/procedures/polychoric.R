latent_fields <- function(found) {
  tau <- matrix(found$tau, nrow(found$rho), dimnames = list(rownames(found$rho), NULL))
  list(rho = found$rho, tau = tau)
}

parity_polychoric <- function(...) latent_fields(psych::polychoric(...))

parity_tetrachoric <- function(x, ...) {
  found <- psych::tetrachoric(if (all(dim(x) == 2)) as.matrix(x) else x, ...)
  # A 2 x 2 table gives one number.
  if (length(found$rho) == 1) {
    found$rho <- matrix(c(1, found$rho, found$rho, 1), 2, dimnames = rep(list(c("row", "column")), 2))
  }
  latent_fields(found)
}
