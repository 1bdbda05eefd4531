# All that `parity run` delivers, from the table as R read it and the settings. Needs project.R.

# R checks the bootstrap unless that alone would take longer than this, shared between two Rs.
bootstrap_budget <- 30
worth_sharing <- 2

is_bootstrapped <- function(found) !is.null(found$x) && found$settings$bootstrap > 0

is_too_slow <- function(found) {
  is_bootstrapped(found) && bootstrap_seconds(found, found$settings) > bootstrap_budget
}

# Leaves R's screening in a folder, from which another R can take on a share of a long bootstrap.
parity_share_bootstrap <- function(x, settings, declared, whole = NULL) {
  found <- remembered_selection(x, settings, declared, whole)
  if (!is_bootstrapped(found) || is_too_slow(found)) return(NULL)
  if (bootstrap_seconds(found, found$settings) < worth_sharing) return(NULL)
  dir.create(folder <- tempfile())
  needed <- c("x", "r", "kinds", "k", "clusters", "fuzzy", "groups", "priority", "settings")
  saveRDS(found[needed], file.path(folder, "screening"), compress = FALSE)
  last_screening$found$bootstrap_folder <- folder
}

parity_help_bootstrap <- function(folder) {
  found <- readRDS(file.path(folder, "screening"))
  stability(found, found$settings, shared_in(folder, rev))
  NULL
}

# Two Rs go through the resamples from opposite ends, and each takes what the other has finished.
# So neither waits, and the first needs no help to get through.
shared_in <- function(folder, order) {
  function(numbers, trial) {
    order(lapply(order(numbers), function(at) {
      if (file.exists(file <- file.path(folder, at))) return(readRDS(file))
      found <- trial(at)
      saveRDS(found, unfinished <- tempfile(paste0(Sys.getpid(), "-"), folder))
      suppressWarnings(file.rename(unfinished, file))
      found
    }))
  }
}

parity_delivered_corrected <- function(x, settings, ...) {
  parity_delivered(x, c(settings, persist = TRUE), ...)
}

# `order`, from 1, asks for the models again with the variables in another order, which changes
# nothing but the rounding. `whole` is what Python measured on all the rows of a long table.
parity_delivered <- function(x, settings, declared, whole = NULL, order = 0, factors.too = TRUE) {
  found <- remembered_screening(x, settings, declared, whole)
  if (!factors.too) found$settings$rotations <- character()
  models <- list()
  if (!is.null(found$basis)) {
    p <- ncol(found$basis$r)
    use_seed(order)
    columns <- if (order == 0) seq_len(p) else if (order == 1) p:1 else sample(p)
    found$shuffled <- colnames(found$basis$r)[columns]
    basis <- reordered_basis(found$basis, columns)
    models <- lapply(fit_models(basis, found$counts, found$settings), in_order, order(columns))
    if (order > 0 && factors.too && p > 2) {
      again <- parallel_analysis(basis$r, basis$n, "both", modifyList(found$settings, list(iterations = 2)))
      found$counts$parallel$fa_values <- again$fa_values
    }
  }
  conditions <- c(1, unlist(lapply(models, `[[`, "condition")), if (!is.null(found$basis)) condition_number(found$basis$r))
  besides <- list(condition = max(conditions), bootstrap_skipped = is_too_slow(found))
  if (!factors.too && !is.null(models$pca)) {
    return(c(lapply(model_tables(models$pca, "pca", found), Filter, f = Negate(is.null)), besides))
  }
  if (is_bootstrapped(found) && !besides$bootstrap_skipped && is.null(found$stability)) {
    each <- if (is.null(found$bootstrap_folder)) lapply else shared_in(found$bootstrap_folder, identity)
    found$stability <- last_screening$found$stability <- stability(found, found$settings, each)
  }
  c(result_tables(found, models), besides)
}

reordered_basis <- function(basis, columns) {
  basis$r <- basis$r[columns, columns]
  if (!is.null(basis$x)) basis$x <- basis$x[, columns]
  basis$center <- basis$center[columns]
  basis$scale <- basis$scale[columns]
  basis
}

in_order <- function(fit, rows) {
  for (part in c("loadings", "structure", "weights")) fit[[part]] <- fit[[part]][rows, , drop = FALSE]
  fit$uniquenesses <- fit$uniquenesses[rows]
  fit
}
