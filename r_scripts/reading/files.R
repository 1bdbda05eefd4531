# The cells of the user's file, by R's own readers. `layout` is what the report prints.
# Each reader gives `cells` by position in the file, the count of `rows`, and its own name.

is_in_runs <- function(lines, edges) findInterval(lines, as.numeric(unlist(edges))) %% 2 == 1

# Which of these lines are data. Nothing says where the data end: R reads on until the file does.
is_data_line <- function(lines, layout) {
  start <- if (length(layout$header_lines) > 0) max(layout$header_lines) + 1 else 1
  lines >= start & !is_in_runs(lines, layout$left_out)
}

# A line that has the table's width and several numbers is a row, even if it was called a footnote.
is_whole_row <- function(record, width, layout) {
  cells <- trim(unlist(split_records(paste0(record, layout$separator, "end"), width + 1, layout)))
  cells[width + 1] == "end" && sum(grepl("^[^[:alpha:]]*[0-9]", cells)) > 1
}

unpacked <- function(path, layout) {
  from <- switch(layout$compression, zip = unz(path, layout$member, "rb"), gzfile(path, "rb"))
  to <- file(copy <- tempfile(), "wb")
  on.exit({close(from); close(to)})
  while (length(bytes <- readBin(from, "raw", 2^22)) > 0) writeBin(bytes, to)
  copy
}

quoted_cell <- '"[^"]*+(?:""[^"]*+)*+"'

# Lines joined into records, as a quoted cell may span several. `more()` gives one more line.
join_records <- function(lines, numbers, layout, more) {
  mark <- sprintf("\\x{%x}", utf8ToInt(layout$separator))
  cell <- sprintf('(?: *+%s *+|(?! *")[^%s]*+)', quoted_cell, mark)
  matches <- function(pattern, text) grepl(pattern, text, perl = TRUE, useBytes = TRUE)
  is_open <- function(text) matches(sprintf('^(?:%s%s)*+ *+"[^"]*+(?:""[^"]*+)*+\\z', cell, mark), text)
  if (layout$separator == " ") cell <- sprintf('(?:%s|(?!")[^ ]*+)', quoted_cell)
  starts <- rep(TRUE, length(lines))
  with_quotes <- which(grepl('"', lines, fixed = TRUE, useBytes = TRUE))
  for (first in with_quotes[is_open(lines[with_quotes])]) {
    if (!starts[first]) next
    record <- lines[first]
    last <- first
    while (is_open(record) && nchar(record, "bytes") < 2^21) {
      if (last == length(lines)) {
        if (length(line <- more()) == 0) break
        lines <- c(lines, line)
        numbers <- c(numbers, numbers[last] + 1)
        starts <- c(starts, TRUE)
      }
      record <- paste0(record, "\n", lines[last <- last + 1])
    }
    # A line that was skipped for its stray quotation mark takes no other with it.
    is_sound <- matches(sprintf("^%s(?:%s%s)*+\\z", cell, mark, cell), record)
    if (numbers[first] %in% layout$skipped && (!is_sound || numbers[last] %in% layout$skipped)) next
    lines[first] <- record
    starts[seq_len(last - first) + first] <- FALSE
  }
  list(text = lines[starts], line = numbers[starts], next_line = max(numbers) + 1)
}

split_records <- function(records, width, layout) {
  mark <- sprintf("\\x{%x}", utf8ToInt(layout$separator))
  outside_quotes <- function(pattern, by) {
    skip <- sprintf("(?<![^%s])%s%s(*SKIP)(*FAIL)|", mark, if (layout$separator == " ") "" else " *", quoted_cell)
    records <<- gsub(paste0(skip, pattern), by, records, perl = TRUE, useBytes = TRUE)
  }
  if (layout$separator == " ") outside_quotes("^ +|[ \t]+$| +(?= )", "")
  if (layout$quotes_text) outside_quotes(sprintf("(?<![^%1$s])NA(?![^%1$s])", mark), "")
  # scan() would take a quotation mark inside a bare cell, as in 5", for the start of a quote.
  has_quotes <- any(grepl('"', records, fixed = TRUE, useBytes = TRUE))
  if (has_quotes) outside_quotes('"', "\001")
  Encoding(records) <- "UTF-8"
  cells <- scan(
    text = paste0(records, layout$separator), what = rep(list(""), width), sep = layout$separator,
    quote = '"', na.strings = character(), fill = TRUE, flush = TRUE, multi.line = FALSE,
    blank.lines.skip = FALSE, quiet = TRUE
  )
  guard <- "^(?:=\"([^\"]*)\"|'(\\s*[=+@＝＋－＠-].*|[0-9][0-9.,]{2,}))$"
  lapply(cells, function(x) {
    if (has_quotes) x <- chartr("\001", '"', x)
    guarded <- startsWith(x, "'") | startsWith(x, "=")
    replace(x, guarded, sub(guard, "\\1\\2", x[guarded], perl = TRUE))
  })
}

read_text <- function(path, layout, width, wanted) {
  if (inherits(try(iconv("a", layout$encoding, "UTF-8"), silent = TRUE), "try-error")) return(NULL)
  connection <- file(path, "r", encoding = if (layout$encoding == "UTF-8") "native.enc" else layout$encoding)
  on.exit(close(connection))
  take <- function(count) {
    lines <- readLines(connection, count, warn = FALSE, skipNul = TRUE, encoding = "UTF-8")
    if (layout$backslash_escapes) gsub('\\"', '""', lines, fixed = TRUE) else lines
  }
  line <- min(layout$header_lines, layout$first_line)
  if (line > 1) take(line - 1)
  blank <- sprintf('^(?:[\\s\\x1a\\x{%x}]|"")*$', utf8ToInt(layout$separator))
  parts <- list()
  header <- NULL
  rows <- 0
  while (length(lines <- take(max(100, 2e6 %/% width))) > 0) {
    if (line == 1) lines[1] <- sub("^\ufeff", "", lines[1])
    records <- join_records(lines, line - 1 + seq_along(lines), layout, function() take(1))
    line <- records$next_line
    if (length(layout$header_lines) == 1 && is.null(header)) {
      header <- unlist(split_records(records$text[1], width, layout))
    }
    # Above the first row there may be lines with nothing to read, such as Markdown's rule.
    is_filler <- records$line < layout$first_line
    is_filler[is_filler] <- !grepl("[[:alnum:]]", records$text[is_filler])
    is_row <- is_in_runs(records$line, layout$footnotes)
    is_row[is_row] <- vapply(records$text[is_row], is_whole_row, NA, width, layout)
    text <- records$text[is_row | (is_data_line(records$line, layout) & !is_filler)]
    text <- text[!grepl(blank, text, perl = TRUE, useBytes = TRUE)]
    chosen <- if (is.null(wanted)) text else text[(rows + seq_along(text)) %in% wanted]
    rows <- rows + length(text)
    if (length(chosen) > 0) parts <- c(parts, list(split_records(chosen, width, layout)))
  }
  cells <- lapply(seq_len(width), function(at) as.character(unlist(lapply(parts, `[[`, at))))
  list(cells = cells, header = header, rows = rows, reader = "base::scan")
}

read_sheet <- function(path, layout, width) {
  if (!requireNamespace("readxl", quietly = TRUE)) return(NULL)
  read <- if (readxl::format_from_signature(path) == "xls") readxl::read_xls else readxl::read_xlsx
  # Far enough to find rows that were lost, and not as far as a stray cell at the foot of the sheet.
  corner <- c(min(layout$last_line + 1000, if (identical(read, readxl::read_xls)) 2^16 else 2^20), width)
  cells <- read(
    path, layout$sheet, readxl::cell_limits(c(1, 1), corner),
    col_names = FALSE, col_types = "list", trim_ws = FALSE, .name_repair = "minimal"
  )
  is_empty <- function(cell) is.na(cell) || (is.character(cell) && !nzchar(trim(cell)))
  filled <- Reduce(`+`, lapply(cells, function(column) !vapply(column, is_empty, NA)))
  header <- if (length(layout$header_lines) == 1) {
    vapply(cells, function(column) as.character(column[[layout$header_lines]]), "")
  }
  lines <- seq_len(nrow(cells))
  numbers <- Reduce(`+`, lapply(cells, vapply, is.numeric, NA))
  kept <- is_data_line(lines, layout) & filled > 0 & (length(layout$header_lines) > 0 | lines >= layout$first_line)
  kept <- kept | (is_in_runs(lines, layout$footnotes) & filled > 1 & numbers > 0)
  list(cells = lapply(cells, `[`, kept), header = header, rows = sum(kept), reader = "readxl::read_excel")
}

read_stored <- function(path, layout, suffix) {
  if (suffix %in% c("rds", "rda", "rdata")) {
    reader <- if (nzchar(layout$sheet)) "base::load" else "base::readRDS"
    objects <- new.env()
    table <- if (nzchar(layout$sheet)) {load(path, objects); objects[[layout$sheet]]} else readRDS(path)
  } else {
    if (!requireNamespace("haven", quietly = TRUE)) return(NULL)
    name <- paste0("read_", switch(suffix, zsav = "sav", sas7bdat = "sas", suffix))
    given <- if (nzchar(layout$encoding) && !suffix %in% c("por", "xpt")) list(encoding = layout$encoding)
    table <- do.call(getExportedValue("haven", name), c(list(path, .name_repair = "minimal"), given))
    reader <- paste0("haven::", name)
  }
  if (!is.data.frame(table) && !is.matrix(table)) return(NULL)
  kept <- is_data_line(seq_len(nrow(table)), layout)
  column <- function(at) {
    x <- if (is.matrix(table)) unclass(table)[, at] else .subset2(table, at)
    if (is.list(x) || NCOL(x) > 1 || inherits(x, "integer64")) return(NULL)
    if (inherits(x, c("factor", "Date", "POSIXct"))) return(x[kept])
    values <- as.vector(unclass(x))
    limits <- c(attr(x, "na_range"), Inf, -Inf)
    declared <- values %in% attr(x, "na_values") | (is.numeric(values) & values >= limits[1] & values <= limits[2])
    replace(values, which(declared), NA)[kept]
  }
  list(
    cells = lapply(seq_len(ncol(table)), column), row_names = rownames(table)[kept],
    header = colnames(table), rows = sum(kept), reader = reader
  )
}
