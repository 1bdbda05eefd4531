parity_factominer_pca <- function(x, ...) {
  fit <- FactoMineR::PCA(x, ..., graph = FALSE)
  made_up <- t(fit$call$centre + fit$call$ecart.type * cos(outer(seq_along(fit$call$centre), 1:3)))
  fit$predicted <- stats::predict(fit, `colnames<-`(made_up, rownames(fit$var$coord)))
  values <- fit$eig[, "eigenvalue"]
  # Only up to the first component whose direction rounding decides: a tied or an empty one.
  firm <- sum(cumprod(-diff(c(values, 0)) > 1e-5 * values[1]))
  parts <- list(
    var = c("coord", "cor", "cos2", "contrib"),
    ind = c("coord", "cos2", "contrib", "dist"),
    ind.sup = c("coord", "cos2", "dist"),
    predicted = c("coord", "cos2", "dist"),
    quanti.sup = c("coord", "cor", "cos2"),
    quali.sup = c("coord", "cos2", "v.test", "dist", "eta2")
  )
  # Centring loses as many digits as the means have beyond the spreads.
  numbers <- Filter(function(column) is.numeric(column) && stats::sd(column, TRUE) > 0, x)
  lost <- vapply(numbers, function(column) abs(mean(column, na.rm = TRUE)) / stats::sd(column, TRUE), 0)
  fields <- list(eig = fit$eig, condition = max(1, lost))
  for (cloud in names(parts)) for (part in parts[[cloud]]) {
    table <- fit[[cloud]][[part]]
    if (part == "dist") {
      table <- unname(table)
    } else if (!is.null(table)) {
      table <- as.matrix(table)[, seq_len(min(firm, ncol(table))), drop = FALSE]
      if (cloud != "var") rownames(table) <- NULL
      if (!firm) table <- NULL
    }
    fields[gsub(".", "_", paste(cloud, part, sep = "_"), fixed = TRUE)] <- list(table)
  }
  fields
}

# Zeros have an exact mean, so each constant column is shifted there.
parity_factominer_pca_corrected <- function(x, ind.sup = NULL, ...) {
  active <- setdiff(seq_len(nrow(x)), ind.sup)
  x[] <- lapply(x, function(column) {
    values <- unique(stats::na.omit(column[active]))
    if (is.numeric(column) && length(values) == 1) column - values else column
  })
  parity_factominer_pca(x, ind.sup = ind.sup, ...)
}
