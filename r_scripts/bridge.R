# What the worker runs around every call. Sourcing this file gives one function, which takes a
# request (scripts, name, arguments) and answers with the value or error, and what R said meanwhile.
local(envir = new.env(parent = baseenv()), {
  # Forked processes draw their own random numbers, so set.seed() would not repeat fa.parallel().
  options(mc.cores = 1, device = function(...) grDevices::pdf(NULL))

  # Our scripts spend their time in R's own functions, so compiling them would only cost time.
  compiler::enableJIT(0)

  # Kept out of the global environment, which belongs to the user's script during a migration.
  workspace <- new.env(parent = globalenv())
  sourced <- character()

  # R lets any byte into a string. One that is not UTF-8 is spelt as Python spells it: \xe9.
  as_text <- function(x) {
    stray <- which(!validUTF8(x) & Encoding(x) != "latin1")
    x[stray] <- gsub("<([89a-f][0-9a-f])>", "\\\\x\\1", iconv(x[stray], "UTF-8", "UTF-8", "byte"))
    enc2utf8(x)
  }

  # A value taken apart into its type, bare data and attributes.
  describe <- function(x) {
    type <- typeof(x)
    if (!type %in% c("double", "integer", "logical", "character", "list")) {
      return(list("NULL", list(), character(), list()))
    }
    marks <- attributes(x)
    if (is.data.frame(x) && .row_names_info(x) < 0) marks$row.names <- NULL
    marks <- marks[names(marks) %in% c("names", "dim", "dimnames", "levels", "class", "row.names")]
    attributes(x) <- NULL
    data <- switch(type, list = lapply(x, describe), character = as_text(x), x)
    list(type, data, as.character(names(marks)), lapply(marks, describe))
  }

  invoke <- function(request) {
    for (script in setdiff(request$scripts, sourced)) {
      source(script, local = workspace, encoding = "UTF-8")
      sourced <<- c(sourced, script)
    }
    # Arguments go by name, so that no error message or match.call() spells out the data.
    symbols <- sapply(names(request$arguments), as.name, simplify = FALSE)
    do.call(request$name, symbols, envir = list2env(request$arguments, parent = workspace))
  }

  function(request) {
    said <- character()
    hear <- function(restart) {
      function(condition) {
        said <<- c(said, trimws(as_text(conditionMessage(condition))))
        tryInvokeRestart(restart)
      }
    }
    value <- error <- NULL
    utils::capture.output(file = nullfile(), invisible(tryCatch(
      value <- withCallingHandlers(
        suppressPackageStartupMessages(invoke(request)),
        warning = hear("muffleWarning"),
        message = hear("muffleMessage")
      ),
      error = function(condition) error <<- conditionMessage(condition)
    )))
    describe(list(value = value, error = error, warnings = as.list(unique(said[nzchar(said)]))))
  }
})
