# The screening project and its own stages, as they are compared. The work is in screening/.

# The decisions and the delivered tables come from one screening, which is made once.
last_screening <- new.env()
remembered_selection <- function(x, settings, declared, whole = NULL) {
  asked <- list(x, settings, declared, whole)
  if (!identical(asked, last_screening$asked)) {
    screening_analyses$made <- list()
    last_screening$said <- character()
    hear <- function(condition) last_screening$said <- c(last_screening$said, conditionMessage(condition))
    last_screening$found <- withCallingHandlers(select_variables(x, settings, declared, whole), warning = hear)
    last_screening$asked <- asked
  }
  last_screening$found
}

remembered_screening <- function(...) {
  found <- remembered_selection(...)
  if (is.null(found[["counts"]])) last_screening$found <- with_counts(found)
  last_screening$found
}

parity_project <- function(x, settings, declared) {
  found <- remembered_screening(x, settings, declared)
  # The selection may have been made in an earlier call, and its warnings belong to this one.
  for (said in unique(last_screening$said)) warning(said, call. = FALSE)
  by_column <- function(values) stats::setNames(values, names(x))
  list(
    kinds = by_column(found$variables$kind),
    filtered = by_column(found$variables$filter),
    association = found$r,
    pair_counts = found$n,
    pair_measures = found$pairs,
    k = found$k,
    clusters = found$clusters,
    fuzzy_clusters = found$fuzzy,
    stand_ins = stats::setNames(found$ranking$stand_in, colnames(found$r)),
    fates = by_column(found$variables$fate),
    modelled = by_column(as.numeric(found$variables$modelled)),
    counts_by_rule = found$counts$by_rule[names(found$counts$by_rule) != "map"],
    count_by_map = found$counts$by_rule[["map"]],
    components = found$counts$components,
    factors = found$counts$factors
  )
}

parity_association_matrix <- function(x, kinds, method = "pearson") {
  association_matrix(as.matrix(x), unlist(kinds), method)
}

parity_pair_measures <- function(x, kinds, first, second) {
  list(measures = pair_measures(as.matrix(x), unlist(kinds), first, second))
}

parity_representatives <- function(r, hierarchical, fuzzy, tier, protected, collinear, able) {
  groups <- joint_groups(stats::setNames(hierarchical, colnames(r)), fuzzy)
  priority <- list(tier = tier, protected = protected == 1, collinear = collinear == 1)
  found <- representatives(as.matrix(r), groups, priority, as.matrix(able) == 1)
  named <- lapply(found, stats::setNames, colnames(r))
  c(list(groups = groups, stand_ins = named$stand_in), named[c("r2_own", "r2_nearest")])
}

parity_case_scores <- function(x, weights, center, scale, min.answered = 1) {
  list(scores = row_scores(x, weights, center, scale, min.answered))
}
