# On which line a call stands, and which statistical functions a script names.

# Calls into these are not listed as statistics that were left behind.
PLAIN_PACKAGES <- c(
  "base", "utils", "graphics", "grDevices", "grid", "methods", "tools", "parallel", "magrittr",
  "dplyr", "tidyr", "tibble", "tidyselect", "purrr", "stringr", "forcats", "lubridate", "rlang",
  "reshape2", "data.table", "readr", "readxl", "openxlsx", "writexl", "haven", "foreign", "here",
  "ggplot2", "lattice", "knitr", "pillar", "scales", "ggrepel", "xml2", "pacman", "R_GlobalEnv"
)
BASE_STATISTICS <- c("svd", "qr", "chol", "solve")
APPLIERS <- c("do.call", "lapply", "sapply", "vapply", "mapply", "Map", "apply", "tapply", "by", "map")
STATS_PLUMBING <- c(
  "as.dist", "as.formula", "complete.cases", "loadings", "na.omit", "na.exclude", "setNames",
  "update", "reorder", "relevel"
)

# The names in the code, with their lines and, for a function that is called, the whole call.
tokens_of <- function(statements) {
  parsed <- utils::getParseData(statements, includeText = FALSE)
  if (NROW(parsed) == 0) return(NULL)
  words <- utils::getParseData(statements)
  words <- words[words$terminal & words$token != "COMMENT", ]
  shifted <- function(column, by) c("", "", column, "", "")[seq_along(column) + 2 + by]
  defines <- grepl("ASSIGN", shifted(words$token, 1)) & shifted(words$token, 2) == "FUNCTION"
  text <- gsub("^[\"'`]|[\"'`]$", "", words$text)
  call <- parsed$parent[match(words$parent, parsed$id)]
  is_called <- words$token == "SYMBOL_FUNCTION_CALL"
  # A function may be handed to lapply or do.call. A variable may just share a function's name.
  is_set <- grepl("ASSIGN|^IN$|^'\\[|^'\\$", shifted(words$token, 1)) | words$token == "SYMBOL_FORMALS"
  is_passed <- words$token %in% c("SYMBOL", "STR_CONST") & !text %in% text[is_set] &
    call %in% call[is_called & text %in% APPLIERS]
  tokens <- data.frame(
    line = words$line1,
    text = text,
    package = ifelse(startsWith(shifted(words$token, -1), "NS_GET"), shifted(words$text, -2), ""),
    call = call,
    unlisted = (is_called | is_passed & nzchar(text)) & shifted(words$token, -1) != "'$'"
  )
  tokens$unlisted <- tokens$unlisted & (nzchar(tokens$package) | !tokens$text %in% words$text[defines])
  structure(tokens[grepl("^SYMBOL|^STR", words$token), ], parsed = parsed)
}

# The script's code that is running, innermost first.
running_code <- function(stack) {
  # Each call was made from a statement, which lies in the function of the frame before.
  bodies <- c(list(NULL), lapply(stack$functions, attr, "srcref"))[seq_along(stack$srcrefs)]
  found <- rev(c(rbind(bodies, stack$srcrefs)))
  Filter(function(srcref) !is.null(attr(srcref, "srcfile")$tokens), c(found, list(script$srcref)))
}

place_at <- function(srcref, line = srcref[1]) {
  list(file = attr(srcref, "srcfile")$filename, line = line)
}

# R knows the statement; the call may be on any of its lines.
place_of <- function(invocation, stack) {
  running <- running_code(stack)
  for (srcref in running) {
    tokens <- attr(srcref, "srcfile")$tokens
    named <- tokens$text %in% c(invocation$name, function_name(invocation$call))
    here <- which(named & tokens$line >= srcref[1] & tokens$line <= srcref[3])
    # In scale(x, scale = FALSE), the argument's name stands in no call of its own.
    if (any(tokens$call[here] > 0)) here <- here[tokens$call[here] > 0]
    if (length(here) > 1) {
      spelt <- utils::getParseText(attr(tokens, "parsed"), tokens$call[here])
      same <- function(text) identical(try(str2lang(text), silent = TRUE), invocation$call)
      here <- c(here[vapply(spelt, same, NA)], here)
    }
    if (length(here)) return(place_at(srcref, tokens$line[here[1]]))
  }
  place_at(running[[1]])
}

# A name is looked up once the script has reached it, and again until its package is attached.
list_other_calls <- function(source_file, last_line) {
  tokens <- source_file$tokens
  for (at in which(tokens$unlisted & tokens$line <= last_line)) {
    name <- tokens$text[at]
    package <- tokens$package[at]
    if (!nzchar(package)) {
      found <- get0(name, globalenv(), mode = "function")
      if (is.null(found)) next
      package <- if (is.primitive(found)) "base" else environmentName(topenv(environment(found)))
    }
    tokens$unlisted[at] <- FALSE
    statistical <- if (package == "base") name %in% BASE_STATISTICS else {
      !package %in% PLAIN_PACKAGES && !name %in% STATS_PLUMBING
    }
    if (statistical && !paste0(package, "::", name) %in% script$mirrored) {
      place <- list(file = source_file$filename, line = tokens$line[at])
      write_entry("other", called = name, package = package, place = place)
    }
  }
  source_file$tokens <- tokens
}
