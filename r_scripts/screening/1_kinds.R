# Stage 1. Each column is continuous, ordinal, binary, nominal, or a label.
# The order of ratings in words is given in settings$levels, as the report prints it.

is_text <- function(x) is.character(x) || (is.factor(x) && !is.ordered(x))
is_whole <- function(x) {
  (is.numeric(x) || is.logical(x)) && all(x == round(x) & !is.infinite(x), na.rm = TRUE)
}

is_code_name <- function(name) {
  owners <- paste0(
    "p|u|uu|s|c|r|hh|pat|sub|u?subj|resp|case|user|cust|emp|patient|subject|person|customer|",
    "student|employee|respondent|participant|record|order|member"
  )
  codes <- "id|code|zip|zipcode|postcode|serial|ssn|seqn|mrn|id(no|num|number)"
  words <- sprintf("(^|[^a-z])(%s|(%s)id)$|^id[ ._]", codes, owners)
  grepl(words, name, ignore.case = TRUE, perl = TRUE) ||
    grepl("[a-z]I[Dd]$|(编号|序号|代码|编码|邮编|番号|学号|工号|账号|证号|手机号|コード)$", name, perl = TRUE)
}

# One of these with a different whole number in every row is an identifier.
is_case_name <- function(name) {
  people <- "subject|respondent|participant|patient|student|employee|customer"
  others <- "member|person|household|case|record|sample|order|invoice|account"
  words <- sprintf("^((%1$s|%2$s)[ ._]?(no|nr|num|number|#)[.]?|%1$s|no[.])$", people, others)
  grepl(words, name, ignore.case = TRUE, perl = TRUE)
}

# These may also name a count or a chemical, so they need values that look the part.
is_numbering_name <- function(name) {
  words <- "no|nr|num|number|key|index|obs|case|subject|respondent|participant|account|phone"
  grepl(paste0("(^|[^a-z])(", words, ")[.]?$|^#$|号$"), name, ignore.case = TRUE, perl = TRUE)
}

# The table without the codes that the settings call missing.
declare_missing <- function(data, settings) {
  data[] <- lapply(seq_along(data), function(at) {
    x <- data[[at]]
    codes <- unlist(c(settings[["missing"]], settings[["missing_in"]][[names(data)[at]]]))
    if (length(codes) == 0) return(x)
    if (is.factor(x)) return(factor(x, setdiff(levels(x), codes)))
    if (is.numeric(x)) return(replace(x, x %in% suppressWarnings(as.numeric(codes)), NA))
    if (!is.character(x) || !any(x %in% codes)) return(x)
    x[x %in% codes] <- NA
    numbers <- suppressWarnings(as.numeric(x))
    if (identical(is.na(numbers), is.na(x))) numbers else x
  })
  data
}

is_date <- function(values) {
  if (inherits(values, c("Date", "POSIXt"))) return(TRUE)
  if (length(values) == 0) return(FALSE)
  if (is.character(values) || is.factor(values)) {
    return(all(grepl("^[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}([ T]|$)", values)))
  }
  is_whole(values) && all(values >= 19000101 & values <= 21001231) &&
    all(values %/% 100 %% 100 %in% 1:12 & values %% 100 %in% 1:31)
}

# A table may be sorted by a measurement, even one that takes each of 58 to 72 once.
is_serial <- function(x, name, first) {
  if (anyNA(x) || is.unsorted(x, strictly = TRUE)) return(FALSE)
  n <- length(x)
  span <- x[n] - x[1] + 1
  starts_a_count <- x[1] %% 100 <= 1 || x[1] %in% 1900:2100 || n >= 100
  skipping <- first && n >= 20 && span < 1.5 * n && span > 10 * x[1]
  (n >= 5 && span == n && starts_a_count) || skipping || is_numbering_name(name)
}

is_label <- function(x, name, first) {
  values <- x[!is.na(x)]
  if (is_date(values)) return(TRUE)
  if (length(values) < 3 || anyDuplicated(values)) return(FALSE)
  if (!is_whole(x)) return(is_text(x))
  one_width <- min(values) >= 1e4 && diff(nchar(sprintf("%.0f", as.numeric(range(values))))) == 0
  is_serial(as.numeric(x), name, first) || is_code_name(name) || grepl("^row(_[0-9]+)?$", name) ||
    is_case_name(name) || (one_width && is_numbering_name(name))
}

guess_kind <- function(x, name, first, declared) {
  values <- x[!is.na(x)]
  distinct <- length(unique(values))
  if (is_label(x, name, first) || identical(declared, "label")) return("label")
  if (distinct == 2) return("binary")
  if (!is.null(declared) && (!is_text(x) || declared == "nominal")) return(declared)
  if (is.ordered(x)) return("ordinal")
  if (is_text(x)) return("nominal")
  if (distinct == 0 || !is_whole(x)) return("continuous")
  if (is_code_name(name)) return("nominal")
  if (distinct > 2 && distinct <= min(11, length(values) / 2)) "ordinal" else "continuous"
}

# `declared` holds the kinds that an SPSS file or the like gives its columns.
column_kinds <- function(data, settings, declared = list()) {
  kinds <- vapply(seq_along(data), function(at) {
    name <- names(data)[at]
    if (!is.null(settings$kinds[[name]])) return(settings$kinds[[name]])
    order <- settings$levels[[name]]
    if (!is.null(order)) return(if (length(order) == 2) "binary" else "ordinal")
    guess_kind(data[[at]], name, at == 1, declared[[name]])
  }, "")
  setNames(kinds, names(data))
}

# A word for "no" is the lower of two values; failing that, the commoner is. Never the alphabet.
binary_order <- function(x) {
  negatives <- c(
    "no", "n", "false", "none", "off", "absent", "否", "无", "没有", "いいえ", "なし", "無",
    "nein", "non", "não", "nee", "unchecked", "not selected", "未选中", "沒有"
  )
  values <- unique(x[!is.na(x)])
  values[order(!tolower(values) %in% negatives, -tabulate(match(x, values)))]
}

code_column <- function(x, kind, order) {
  if (kind == "nominal") return(match(x, unique(x[!is.na(x)])))
  if (!is.character(x) && !is.factor(x)) {
    if (is.null(order)) return(x)
    order <- as.numeric(order)
  }
  if (is.null(order)) order <- if (is.ordered(x)) levels(x) else binary_order(as.character(x))
  match(x, order) - (kind == "binary")
}

# The variables as a numeric matrix; a nominal variable's numbers are only names for its levels.
code_columns <- function(data, kinds, settings) {
  vapply(names(kinds), function(name) {
    as.numeric(code_column(data[[name]], kinds[[name]], settings$levels[[name]]))
  }, numeric(nrow(data)))
}
