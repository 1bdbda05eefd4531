# From the cells of a column to its values, as its layout says. NULL where R has no way to read them.

trim <- function(x) trimws(x, whitespace = "[\\s\\x1a\u00a0\u200b\u202f\u3000\ufeff]")

# Trimmed, and NA where the cell is empty or listed as missing.
present <- function(x, column) {
  x <- trim(x)
  replace(x, x %in% c("", column$missing), NA)
}

replaced <- function(x, column) {
  at <- match(x, names(column$replaced))
  replace(x, !is.na(at), as.character(unlist(column$replaced))[at[!is.na(at)]])
}

parse_numbers <- function(x, column) {
  bare <- sprintf("^[-+]?(([0-9]+[%1$s]?[0-9]*|[%1$s][0-9]+)([eE][-+]?[0-9]+)?|(?i:inf|infinity))$", column$decimal)
  convert <- function(x) {
    if (column$decimal == ",") x <- chartr(",", ".", x)
    as.numeric(x)
  }
  is_bare <- grepl(bare, x, perl = TRUE, useBytes = TRUE)
  numbers <- convert(replace(x, !is_bare, NA))
  spelt <- which(!is_bare & !is.na(x))
  if (length(spelt) == 0) return(numbers)
  x <- chartr("０１２３４５６７８９．，％＋（）＄￥’\u00a0\u2009\u202f\u3000", "0123456789.,%+()$¥'    ", x[spelt])
  x <- gsub("[−–－△▲]", "-", x)
  percent <- "%" %in% column$units & grepl("%", x, fixed = TRUE)
  written <- x
  for (unit in column$units[order(-nchar(column$units))]) x <- sub(unit, "", x, fixed = TRUE)
  # Accounts show a negative amount in brackets, and zero as a dash beside the currency sign.
  x <- trimws(x)
  x[x == "-" & x != written] <- "0"
  x <- sub("^(.*[0-9.]) ?-$", "-\\1", sub("^[(](.*)[)]$", "-\\1", x))
  if (nzchar(column$grouping)) {
    x <- gsub(sprintf("(?<=[0-9])[%s](?=[0-9]{2,3}(?![0-9]))", column$grouping), "", x, perl = TRUE)
  }
  x <- trimws(sub("^([-+]) +", "\\1", x))
  numbers[spelt] <- convert(replace(x, !grepl(bare, x, perl = TRUE), NA)) / ifelse(percent, 100, 1)
  numbers
}

# A code may be typed with either mark, as -99.0 is. Only one like 9.999 goes by its column's.
parse_codes <- function(codes, column) {
  bare <- suppressWarnings(as.numeric(chartr(",", ".", codes)))
  is_plain <- !is.na(bare) & !grepl("^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$", codes)
  column$grouping <- paste0(column$grouping, setdiff(c(".", ","), column$decimal))
  ifelse(is_plain, bare, parse_numbers(codes, column))
}

as_numbers <- function(x, column) {
  if (is.character(x)) {
    # Most cells are bare numbers, which need no trimming.
    numbers <- parse_numbers(replace(x, !nzchar(x), NA), column)
    others <- which(is.na(numbers) & nzchar(x))
    text <- trim(x[others])
    meant <- as.numeric(unlist(column$replaced))[match(text, names(column$replaced))]
    numbers[others] <- ifelse(is.na(meant), parse_numbers(present(text, column), column), meant)
    x <- numbers
  }
  replace(as.numeric(x), x %in% parse_codes(column$missing, column), NA)
}

# Seconds since 1970.
as_times <- function(x, column) {
  if (!is.character(x)) return(if (!is.numeric(x)) as.numeric(x) * if (inherits(x, "Date")) 86400 else 1)
  x <- present(x, column)
  text <- sub("(?<=[0-9])T(?=[0-9])", " ", sub(" ?(Z|UTC)$", "", x), perl = TRUE)
  text <- sub("^([0-9]{1,2})([[:alpha:]]{3})([0-9]{2})", "\\1-\\2-\\3", text)
  text <- sub("^([[:alnum:]]+) ([[:alnum:]]+),? ([0-9]+)", "\\1-\\2-\\3", text)
  text <- gsub("[/年月]|[.](?=[0-9]{1,4}([.]|$| ))(?<!:[0-9]{2}[.])", "-", sub("日", "", text), perl = TRUE)
  times <- rep(NA_real_, length(x))
  order <- strsplit(column$date_order, "")[[1]]
  for (year in c("%y", "%Y")) for (month in c("%m", "%b")) for (clock in c("", " %H:%M", " %H:%M:%OS", " %I:%M %p", " %I:%M:%OS %p")) {
    if (length(left <- which(is.na(times) & !is.na(x))) == 0) return(times)
    # strptime() overlooks whatever follows its format, so both get an end mark.
    format <- paste0(paste(c(y = year, m = month, d = "%d")[order], collapse = "-"), clock, "|")
    times[left] <- as.numeric(as.POSIXct(strptime(paste0(text[left], "|"), format, "UTC")))
  }
  if (identical(is.na(times), is.na(x))) times
}

as_categories <- function(x, column) {
  if (is.factor(x)) return(factor(x, setdiff(levels(x), c(column$missing, NA))))
  codes <- names(column$replaced)
  factor(x, if (is.numeric(x)) as.numeric(codes) else codes, as.character(unlist(column$replaced)))
}

as_values <- function(x, column) {
  if (is.null(x)) return(NULL)
  if (is.list(x)) return(sheet_values(x, column))
  if (column$read_as == "date") return(as_times(x, column))
  if (column$read_as == "category") return(as_categories(x, column))
  if (inherits(x, c("Date", "POSIXct"))) return(NULL)
  if (is.factor(x)) x <- as.character(x)
  switch(column$read_as,
    logical = if (is.logical(x)) x else match(tolower(present(x, column)), c("false", "true")) == 2,
    text = if (is.character(x)) replaced(present(x, column), column),
    as_numbers(x, column)
  )
}

# Each cell of a sheet has a type of its own.
sheet_values <- function(cells, column) {
  types <- vapply(cells, function(cell) if (identical(cell, NA)) "empty" else if (is.na(cell)) "unread" else class(cell)[1], "")
  of <- function(type) unlist(replace(cells, types != type, NA), use.names = FALSE)
  own <- switch(column$read_as, date = "POSIXct", logical = "logical", "numeric")
  if (!all(types %in% c("empty", "character", own))) return(NULL)
  text <- as.character(of("character"))
  # readxl keeps carriage returns that XML says to drop.
  if (any(grepl("\r", text, fixed = TRUE))) return(NULL)
  stored <- of(own)
  if (column$read_as == "text") {
    if (any(stored %% 1 != 0 | abs(stored) >= 1e15, na.rm = TRUE)) return(NULL)
    return(as_values(ifelse(is.na(stored), text, sprintf("%.0f", as.numeric(stored))), column))
  }
  typed <- as_values(text, column)
  if (own == "numeric") stored <- as_numbers(as.numeric(stored), column)
  if (!is.null(typed)) ifelse(types == own, stored, typed)
}

# Only a setting makes a number missing, apart from the two marks in a file from 问卷星.
without_unasked_codes <- function(column, header) {
  asked <- c(column$missing_asked, if ("提交答卷时间" %in% trim(as.character(header))) c("-2", "-3"))
  is_number <- is.finite(parse_codes(column$missing, column))
  replace(column, "missing", list(column$missing[!is_number | column$missing %in% asked]))
}

# 6,000 may be six or six thousand. Where no column needs the mark that R is told for it, and a
# column of numbers such as 2.5 needs the other, the other is the file's.
with_evident_mark <- function(columns, cells, separator) {
  of <- function(column) if (column$position > 0) na.omit(cells[[column$position]])
  numeric <- grepl("number", vapply(columns, `[[`, "", "read_as"))
  for (mark in c(".", if (separator != ",") ",")) {
    told <- numeric & vapply(columns, `[[`, "", "decimal") != mark
    is_doubtful <- function(column) all(grepl("^[^0-9.,]*([0-9]+|[1-9][0-9]{0,2}[.,][0-9]{3})?[^0-9.,]*$", of(column)))
    is_evident <- function(column) {
      !column$words_missing && any(grepl(sprintf("[0-9][%s][0-9]{1,2}[^0-9]*$", mark), of(column))) &&
        all(grepl(sprintf("^([^0-9.,]*[0-9]+([%s][0-9]+)?[^0-9.,]*|NA)?$", mark), of(column)))
    }
    if (!any(told) || !is.null(Find(Negate(is_doubtful), columns[told]))) next
    if (is.null(Find(is_evident, columns[numeric & !told]))) next
    told[told] <- vapply(columns[told], function(column) any(grepl("[0-9][.,][0-9]", of(column))), NA)
    columns[told] <- lapply(columns[told], modifyList, list(decimal = mark, grouping = setdiff(c(".", ","), mark)))
  }
  columns
}

# The columns that R could read, named by their place among `columns`, and the names that it found.
parity_read <- function(path, family, suffix, layout, columns, wanted = NULL) {
  if (nzchar(layout$compression)) {
    path <- unpacked(path, layout)
    on.exit(unlink(path))
  }
  for (field in c("header_lines", "skipped")) layout[[field]] <- unlist(layout[[field]])
  positions <- vapply(columns, `[[`, 0, "position")
  found <- switch(family,
    text = read_text(path, layout, max(positions), wanted),
    sheet = read_sheet(path, layout, max(positions)),
    read_stored(path, layout, suffix)
  )
  if (is.null(found)) return(NULL)
  if (family == "text" && is.null(wanted) && !nzchar(layout$decimal_asked)) {
    columns <- with_evident_mark(columns, found$cells, layout$separator)
  }
  values <- lapply(columns, function(column) {
    for (field in c("missing", "missing_asked", "units")) column[[field]] <- as.character(unlist(column[[field]]))
    if (family != "stored") column <- without_unasked_codes(column, found$header)
    cells <- if (column$position == 0) found$row_names else found$cells[[column$position]]
    if (family != "text" && !is.null(wanted)) cells <- cells[wanted[wanted <= found$rows]]
    if (column$position %in% layout$merged_columns || column$withheld) NULL else as_values(cells, column)
  })
  names(values) <- seq_along(values)
  list(
    table = list2DF(Filter(Negate(is.null), values)), rows = found$rows, reader = found$reader,
    header = as.list(replace(trim(as.character(found$header)), is.na(found$header), ""))
  )
}
