# Stages 1 to 7 in their order: every decision of the screening, from a table and the settings.

screen_variables <- function(data, settings = list(), declared = list()) {
  settings <- c(settings, default_settings[setdiff(names(default_settings), names(settings))])
  found <- if (settings$n_obs > 0) sift_matrix(data, settings) else sift_rows(data, settings, declared)
  passed <- setdiff(colnames(found$r), names(found$filters))
  if (length(passed) < 2) stop("Fewer than two variables are usable.", call. = FALSE)
  r <- found$r <- found$r[passed, passed]
  n <- found$n <- found$n[passed, passed]
  kinds <- found$kinds[passed]
  if (!is.null(found$x)) {
    listed <- listed_pairs(r, kinds, settings$listed_pairs)
    found$pairs <- pair_measures(found$x, kinds, listed$first, listed$second)
  }

  found$k <- cluster_count(r, min(n), settings)
  found <- c(found, hierarchical_clusters(r, found$k, settings))
  found$fuzzy <- fuzzy_clusters(r, settings)
  found$ranking <- representatives(r, joint_groups(found$clusters, found$fuzzy), kinds, settings)
  kept <- passed[is.na(found$ranking$stand_in)]

  modelled <- passed[kinds != "nominal" & (settings$model_on == "all" | passed %in% kept)]
  found$basis <- model_basis(found, modelled, settings)
  if (!is.null(found$basis)) found$counts <- count_dimensions(found$basis$r, found$basis$n, settings)

  columns <- names(data)
  labels <- found$kinds == "label" & !columns %in% settings$exclude
  found$variables <- data.frame(
    variable = columns,
    kind = unname(found$kinds),
    fate = ifelse(columns %in% kept, "kept", ifelse(unname(labels), "label", "dropped")),
    filter = unname(found$filters[match(columns, names(found$filters))]),
    represented_by = found$ranking$stand_in[match(columns, passed)],
    modelled = columns %in% modelled
  )
  c(found, list(settings = settings))
}

excluded <- function(data, settings) {
  names <- intersect(names(data), unlist(settings$exclude))
  setNames(rep("excluded", length(names)), names)
}

# Stages 1 to 3. `filters` gives the rule that dropped a variable, under its name.
sift_rows <- function(data, settings, declared) {
  kinds <- column_kinds(data, settings, declared)
  filters <- excluded(data, settings)
  left <- function() kinds[kinds != "label" & !names(kinds) %in% names(filters)]
  filters <- c(filters, useless_variables(data, left(), settings))
  if (length(left()) < 2) stop("Fewer than two variables are usable.", call. = FALSE)
  x <- code_columns(data, left(), settings)
  filters <- c(filters, identical_columns(x, kinds, settings))
  filters <- c(filters, exact_totals(x[, names(which(left() != "nominal")), drop = FALSE], settings))

  rownames(x) <- seq_len(nrow(x))
  x <- x[, names(left()), drop = FALSE]
  if (settings$deletion == "listwise") x <- x[complete.cases(x), , drop = FALSE]
  pairs <- association_matrix(x, left(), settings$correlation)
  least <- max(3, min(settings$min_overlap, ceiling(nrow(x) / 2)))
  filters <- c(filters, without_overlap(pairs$matrix, pairs$counts, least, settings))
  list(kinds = kinds, filters = filters, x = x, r = pairs$matrix, n = pairs$counts)
}

# The same for a correlation matrix, of which one triangle is enough.
sift_matrix <- function(data, settings) {
  r <- as.matrix(data)
  if (setequal(rownames(r), colnames(r))) r <- r[colnames(r), ] else rownames(r) <- colnames(r)
  r <- pmax(r, t(r), na.rm = TRUE)
  diag(r) <- 1
  filters <- excluded(data, settings)
  left <- function() setdiff(colnames(r), names(filters))
  filters <- c(filters, exact_totals_of_matrix(r[left(), left(), drop = FALSE], settings))
  r <- r[left(), left(), drop = FALSE]
  n <- replace(r, TRUE, settings$n_obs)
  filters <- c(filters, without_overlap(r, n, 0, settings))
  list(kinds = setNames(rep("continuous", ncol(data)), names(data)), filters = filters, r = r, n = n)
}

# What stages 6 to 8 model: a correlation matrix, its n and its rows. NULL if there is too little.
model_basis <- function(found, modelled, settings) {
  if (length(modelled) < 2) return(NULL)
  x <- if (!is.null(found$x)) found$x[, modelled]
  if (!settings$q_type) {
    r <- smooth_if_needed(found$r[modelled, modelled])
    return(list(r = r, n = min(found$n[modelled, modelled]), x = x))
  }
  x <- x[complete.cases(x), , drop = FALSE]
  if (!nrow(x) %in% 3:1000 || ncol(x) < 3) return(NULL)
  x <- t(switch(settings$scaling,
    z = scale(x),
    range = scale(x, apply(x, 2, min), apply(x, 2, function(column) diff(range(column)))),
    unit_length = scale(x) / sqrt(nrow(x) - 1)
  ))
  r <- cor(x)
  if (!anyNA(r)) list(r = r, n = nrow(x), x = x)
}
