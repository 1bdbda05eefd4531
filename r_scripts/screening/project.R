# Stages 1 to 7 in their order: every decision of the screening, from a table and the settings.

screen_variables <- function(...) with_counts(select_variables(...))

with_counts <- function(found) {
  if (!is.null(found$basis)) found$counts <- count_dimensions(found$basis$r, found$basis$n, found$settings)
  found
}

select_variables <- function(data, settings = list(), declared = list(), whole = NULL) {
  settings <- c(settings, default_settings[setdiff(names(default_settings), names(settings))])
  if (settings$n_obs == 0) data <- declare_missing(data, settings)
  found <- if (settings$n_obs > 0) {
    filter_matrix(data, settings)
  } else if (is.null(whole)) {
    filter_rows(data, settings, declared)
  } else {
    filtered_elsewhere(data, settings, whole)
  }
  passed <- setdiff(colnames(found$r), names(found$filters))
  if (length(passed) < 2) stop("Fewer than two variables are usable.", call. = FALSE)
  r <- found$r <- found$r[passed, passed]
  n <- found$n <- found$n[passed, passed]
  kinds <- found$kinds[passed]
  if (!is.null(found$x)) {
    found <- c(found, name_cases(data, found, settings))
    listed <- listed_pairs(r, kinds, settings$listed_pairs)
    found$pairs <- pair_measures(found$x, kinds, listed$first, listed$second)
  }

  found$shared_trends <- shared_trends(found, settings)
  related <- if (identical(settings$k, "auto")) relatedness(r, n)
  found <- c(found, hierarchical_clusters(r, cluster_count(r, n, settings), settings, related))
  found$fuzzy <- fuzzy_clusters(r, settings)
  found$groups <- joint_groups(found$clusters, found$fuzzy)
  found <- c(found, keep_list(found, settings))
  kept <- passed[found$ranking$kept]

  modelled <- passed[kinds != "nominal" & (settings$model_on == "all" | passed %in% kept)]
  modelled <- setdiff(modelled, too_sparse(n[modelled, modelled, drop = FALSE], settings$min_shared))
  found$complete <- if (is.null(found$x)) found$used else sum(!is.na(rowSums(found$x[, modelled, drop = FALSE])))
  found$basis <- model_basis(found, modelled, settings)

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
  found$variables$fate[nzchar(columns) & columns == settings$target] <- "target"
  c(found, list(settings = settings))
}

excluded <- function(data, settings) {
  names <- intersect(names(data), unlist(settings$exclude))
  setNames(rep("excluded", length(names)), names)
}

usable_rows <- function(x, numbers, settings) {
  rownames(x) <- numbers
  if (settings$deletion == "listwise") x[complete.cases(x), , drop = FALSE] else x
}

# Stages 1 to 3. `filters` gives the rule that dropped a variable, under its name.
filter_rows <- function(data, settings, declared) {
  kinds <- column_kinds(data, settings, declared)
  filters <- excluded(data, settings)
  time <- find_time(data, kinds, settings)
  if (settings$changes != "none") {
    changed <- with_changes(data, kinds, time, settings)
    data <- changed$data
    kinds <- changed$kinds
  }
  left <- function() kinds[kinds != "label" & !names(kinds) %in% c(names(filters), settings$target)]
  filters <- c(filters, useless_variables(data, left(), settings))
  outcome <- outcome_of_rows(data, kinds, settings)
  spared <- informative(outcome$regression, names(left()), names(filters)[filters %in% c("missing", "one_value", "rare_flag")])
  filters <- filters[!names(filters) %in% names(spared)]
  if (length(left()) < 2) stop("Fewer than two variables are usable.", call. = FALSE)
  x <- code_columns(data, left(), settings)
  filters <- c(filters, identical_columns(x, kinds, settings))
  filters <- c(filters, exact_totals(x[, names(which(left() != "nominal")), drop = FALSE], settings))
  filters <- c(filters, rounded_totals(x[, names(which(left() != "nominal")), drop = FALSE], settings))
  originals <- originals_of(filters, colnames(x), settings, function(copy, other) {
    numeric <- kinds[c(copy, other)] != "nominal"
    if (!any(numeric)) return(identical(x[, copy], x[, other]))
    all(numeric) && is_perfect(suppressWarnings(cor(x[, copy], x[, other], use = "na.or.complete")))
  })
  extremes <- extreme_cells(x[, names(which(left() == "continuous")), drop = FALSE], settings)

  x <- usable_rows(x[, names(left()), drop = FALSE], seq_len(nrow(x)), settings)
  pairs <- association_matrix(x, left(), settings$correlation)
  least <- max(3, min(settings$min_overlap, ceiling(nrow(x) / 2)))
  pairs$matrix <- unrelated_where_constant(pairs$matrix, pairs$counts, least)
  apart <- without_overlap(pairs$matrix, pairs$counts, least, settings)
  list(
    data = data, kinds = kinds, filters = c(filters, replace(apart, TRUE, "overlap")),
    originals = originals, extremes = extremes, shared_rows = apart, least_rows = least,
    time = time, outcome = outcome, spared = spared, unclean = extremes$variable,
    x = x, row_numbers = seq_len(nrow(data)), rows = nrow(data), used = nrow(x),
    r = pairs$matrix, n = pairs$counts, graded = graded_variables(x, left(), settings$correlation),
    center = colMeans(x, na.rm = TRUE), scale = apply(x, 2, sd, na.rm = TRUE)
  )
}

# The same for a correlation matrix, of which one triangle is enough.
filter_matrix <- function(data, settings) {
  r <- as.matrix(data)
  if (setequal(rownames(r), colnames(r))) r <- r[colnames(r), ] else rownames(r) <- colnames(r)
  r <- pmax(r, t(r), na.rm = TRUE)
  diag(r) <- 1
  filters <- excluded(data, settings)
  outcome <- outcome_of_matrix(r, settings)
  usable <- setdiff(colnames(r), c(names(filters), settings$target))
  filters <- c(filters, exact_totals_of_matrix(r[usable, usable, drop = FALSE], settings))
  originals <- originals_of(filters, usable, settings, function(copy, other) is_perfect(r[copy, other]))
  left <- setdiff(usable, names(filters))
  r <- r[left, left, drop = FALSE]
  n <- replace(r, TRUE, settings$n_obs)
  apart <- without_overlap(r, n, 0, settings)
  list(
    kinds = setNames(rep("continuous", ncol(data)), names(data)),
    filters = c(filters, replace(apart, TRUE, "overlap")), originals = originals, outcome = outcome,
    shared_rows = apart, least_rows = 0, rows = settings$n_obs, used = settings$n_obs, r = r, n = n
  )
}

# The same for a sample of a long table, where `whole` holds those stages' results for all its rows.
filtered_elsewhere <- function(data, settings, whole) {
  settings$levels <- modifyList(as.list(settings$levels), as.list(whole$levels))
  used <- whole$kinds != "label" & !names(data) %in% c(names(which(whole$filters != "overlap")), settings$target)
  x <- usable_rows(code_columns(data, whole$kinds[used], settings), whole$row_numbers, settings)
  c(whole[setdiff(names(whole), c("r", "n", "levels"))], list(
    data = data, x = x, r = as.matrix(whole$r), n = as.matrix(whole$n), least_rows = NA,
    time = find_time(data, whole$kinds, settings),
    outcome = outcome_of_rows(data, whole$kinds, settings, setdiff(unlist(whole$comparable), "")),
    shared_rows = numeric(), graded = graded_variables(x, whole$kinds[used], settings$correlation)
  ))
}

# The column that the settings name, or else the first label: text before dates, dates before numbers.
name_cases <- function(data, found, settings) {
  labels <- data[found$kinds == "label" & !names(data) %in% settings$exclude]
  worth <- vapply(labels, function(x) if (is.numeric(x)) 4 else if (is_text(x)) 1 else if (is.factor(x)) 2 else 3, 0)
  column <- if (nzchar(settings$case_label)) settings$case_label else names(labels)[which.min(worth)]
  if (length(column) == 0) return(list(row_labels = found$row_numbers, case_labels = character(nrow(data))))
  values <- data[[column]]
  text <- if (is.numeric(values)) sprintf("%.15g", values) else if (is.double(values)) format(values) else as.character(values)
  list(row_labels = values, case_labels = ifelse(is.na(values), "", text))
}

# What stages 6 to 8 model: a correlation matrix, its n and its rows. NULL if there is too little.
model_basis <- function(found, modelled, settings) {
  if (length(modelled) < 2) return(NULL)
  x <- if (!is.null(found$x)) found$x[, modelled]
  if (settings$q_type) return(if (nrow(found$data) == found$rows) basis_of_cases(x, found, settings))
  measured <- found$r[modelled, modelled]
  r <- smooth_if_needed(measured)
  list(
    r = r, n = min(found$n[modelled, modelled]), smoothed = !identical(r, measured),
    x = x, center = found$center[modelled], scale = found$scale[modelled], min_answered = settings$min_answered
  )
}

# For Q-type analysis. A row's number stands in for an empty label, and is added to a repeated one.
basis_of_cases <- function(x, found, settings) {
  x <- x[complete.cases(x), , drop = FALSE]
  if (!nrow(x) %in% 3:1000 || ncol(x) < 3) return(NULL)
  labels <- found$case_labels[as.integer(rownames(x))]
  repeated <- labels %in% labels[duplicated(labels)]
  rownames(x) <- ifelse(labels == "", rownames(x), ifelse(repeated, paste0(labels, " (", rownames(x), ")"), labels))
  x <- t(switch(settings$scaling,
    z = scale(x),
    range = scale(x, apply(x, 2, min), apply(x, 2, function(column) diff(range(column)))),
    unit_length = scale(x) / sqrt(nrow(x) - 1)
  ))
  r <- cor(x)
  if (!anyNA(r)) list(r = r, n = nrow(x), smoothed = FALSE, min_answered = 1, x = x, center = colMeans(x), scale = apply(x, 2, sd))
}
