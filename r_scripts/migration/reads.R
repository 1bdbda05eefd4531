# Recording the files that the script reads and writes.

READERS <- c(
  paste0("utils::", c("read.csv", "read.csv2", "read.delim", "read.delim2", "read.table")),
  paste0("readr::", c("read_csv", "read_csv2", "read_tsv", "read_delim", "read_rds")),
  paste0("readxl::", c("read_excel", "read_xlsx", "read_xls")),
  paste0("haven::", c("read_sav", "read_spss", "read_dta", "read_sas")),
  "foreign::read.spss", "foreign::read.dta", "data.table::fread", "openxlsx::read.xlsx",
  "base::readRDS", "base::load", "base::scan", "readr::read_table", "readr::read_table2", "vroom::vroom",
  "xlsx::read.xlsx", "rio::import", "arrow::read_parquet", "jpeg::readJPEG", "png::readPNG"
)

# Their files are sought like the others, but what they give is not a table.
OPENERS <- c(
  paste0("base::", c("readLines", "dget")), "utils::read.fwf",
  paste0("readr::", c("read_fwf", "read_lines")),
  "xlsx::read.xlsx2", "readxl::excel_sheets", "gdata::read.xls",
  "openxlsx::loadWorkbook", "Hmisc::spss.get", "sas7bdat::read.sas7bdat",
  "foreign::read.arff", "foreign::read.dbf", "jsonlite::fromJSON",
  "psych::read.file", "psychTools::read.file"
)
TEXT_READERS <- "^(read[._](csv2?|delim2?|table2?|tsv|fwf|lines)|fread|vroom|scan|readLines)$"
WRITERS <- c(
  paste0("utils::", c("write.csv", "write.csv2", "write.table")),
  paste0("readr::", c("write_csv", "write_csv2", "write_excel_csv", "write_tsv", "write_delim")),
  "data.table::fwrite", "writexl::write_xlsx", "openxlsx::write.xlsx", "xlsx::write.xlsx",
  "haven::write_sav", "haven::write_dta", "base::saveRDS"
)

record_read <- function(invocation) {
  positions <- argument_positions(invocation, invocation$original)
  if (invocation$name == "scan" && !any(c("file", "text") %in% names(positions))) {
    return(run_original(invocation, file = script_input()))
  }
  if (length(positions) == 0 || any(c("text", "cmd") %in% names(positions))) {
    return(run_original(invocation))
  }
  path <- path_to_read(argument_value(positions[[1]], invocation))
  if (invocation$name == "scan" && identical(path, "")) path <- script_input()
  is_file <- is_path(path) && utils::file_test("-f", path)
  is_told <- any(grepl("ncoding$|^locale$", names(positions)))
  is_text <- is_file && grepl(TEXT_READERS, invocation$name) && !grepl("\\.(gz|bz2|xz|zip)$", path)
  decoded <- if (is_text && !is_told) as_utf8(path)
  invocation$instead[[as.character(positions[[1]])]] <- if (is.null(decoded)) path else decoded$path
  declared <- if (is_text && !is.null(positions$fileEncoding)) {
    argument_value(positions$fileEncoding, invocation)
  }
  if (has_become_utf8(path, declared)) {
    invocation$instead[[as.character(positions$fileEncoding)]] <- "UTF-8-BOM"
    positions$fileEncoding <- NULL
    adjust("converted", name = file_name(path), encoding = declared)
  }
  fills_caller <- invocation$name == "load" && is.null(positions$envir)
  outcome <- if (fills_caller) {
    run_original(invocation, envir = invocation$caller)
  } else {
    run_original(invocation)
  }
  is_table <- paste0(invocation$package, "::", invocation$name) %in% READERS
  if (is_file && is_table && !in_fork() && script$reads < script$max_calls) {
    options <- read_options(invocation, positions)
    as_tracer(write_read(invocation, outcome, path, c(options, fileEncoding = decoded$encoding)))
  }
  outcome
}

# Other readers' options may be column selections, which only they can evaluate.
read_options <- function(invocation, positions) {
  is_plain <- invocation$package %in% c("utils", "readxl") |
    names(positions) %in%
      c("delim", "sep", "dec", "skip", "sheet", "sheetIndex", "sheetName", "na", "n_max", "startRow",
        "rowNames")
  options <- lapply(positions[-1][is_plain[-1]], argument_value, invocation)
  locale <- if (!is.null(positions$locale)) argument_value(positions$locale, invocation)
  c(options, fileEncoding = locale$encoding)
}

# Data are often converted long after the script was written. R would read only their start.
has_become_utf8 <- function(path, declared) {
  if (!is_path(declared) || grepl("^(utf|ucs|native|unknown)", tolower(declared))) return(FALSE)
  lines <- readLines(path, warn = FALSE, skipNul = TRUE)
  all(validUTF8(lines)) && anyNA(iconv(lines, declared, "UTF-8"))
}

# A UTF-8 copy of a text file that is in another encoding, as it was on the author's machine.
as_utf8 <- function(path) {
  named <- unlist(script$data_encodings["named"])
  encodings <- c(named, setdiff(script$encoding, "UTF-8"), script$data_encodings[[absolute(path)]])
  if (length(encodings) == 0 || all(validUTF8(readLines(path, warn = FALSE, skipNul = TRUE)))) {
    return(NULL)
  }
  bytes <- readBin(path, "raw", file.size(path))
  for (encoding in if (is.null(named)) encodings else named) {
    text <- iconv(list(bytes), encoding, "UTF-8")
    if (!is.na(text) && validUTF8(text)) {
      values <- list(name = file_name(path), encoding = encoding)
      if (is.null(named)) {
        write_entry("adjusted", what = "encoding", place = current_place(), values = values)
      }
      writeBin(charToRaw(text), copy <- tempfile(fileext = ".txt"))
      return(list(path = copy, encoding = encoding))
    }
  }
  if (!is.null(named)) skip_statement("encoding", name = file_name(path), encoding = named)
}

write_read <- function(invocation, outcome, path, options) {
  script$reads <- script$reads + 1
  # Copied now, since the script may change or remove it.
  copy <- paste0("file-", script$reads)
  file.copy(path, file.path(recording$folder, copy), copy.mode = FALSE)
  stack <- current_stack(invocation$depth)
  node <- result_node(invocation, outcome, place_of(invocation, stack))
  write_entry(
    "file",
    id = write_node(node), called = invocation$name, path = normalizePath(path), copy = copy,
    options = options
  )
}

record_write <- function(invocation) {
  is_table <- invocation$name %in% c("write.csv", "write.csv2")
  positions <- argument_positions(invocation, if (is_table) utils::write.table else invocation$original)
  at <- unlist(positions[intersect(c("file", "path"), names(positions))])
  # A failure must not leave the file emptied, and write.csv() must not be recorded twice.
  lapply(utils::head(positions, 1), argument_value, invocation)
  path <- if (length(at)) argument_value(at[1], invocation)
  on.exit(script$inside <- FALSE)
  script$inside <- TRUE
  outcome <- run_original(invocation)
  if (is_path(path) && !in_fork() && script$writes < script$max_calls) {
    script$writes <- script$writes + 1
    copy <- paste0("written-", script$writes)
    if (file.copy(path, file.path(recording$folder, copy), copy.mode = FALSE)) {
      place <- place_of(invocation, current_stack(invocation$depth))
      write_entry("written", called = invocation$name, path = path, copy = copy, place = place)
    }
  }
  outcome
}
