# Running a script statement by statement, as its author did, and going on past those that fail.

script <- new.env()

# A file that is not UTF-8 is in `encoding`. Stray bytes may remain in its comments.
read_code <- function(path, encoding) {
  lines <- readLines(path, warn = FALSE)
  if (!all(validUTF8(lines))) {
    lines <- iconv(lines, encoding, "UTF-8", sub = "\ufffd")
    if (any(grepl("^[^#]*\ufffd", lines))) stop(file_name(path), " is not ", encoding, " text.")
  }
  sub("^\ufeff", "", lines)
}

# Unless it `goes_on`, a failure is left to the code that called source().
run_code <- function(lines, file, env = globalenv(), show = TRUE, goes_on = TRUE) {
  own <- c("statement", "srcref", "is_last", "goes_on", "depth", "unread", "input", "evaluating")
  outer <- mget(own, script, ifnotfound = list(NULL))
  on.exit(list2env(outer, script))
  list2env(list(goes_on = goes_on, evaluating = FALSE, input = NULL), script)
  outcome <- NULL
  from <- 1
  while (from <= length(lines)) {
    block <- next_block(lines, from, file)
    script$unread <- lines[-seq_len(block$last)]
    if (!is.null(block$error)) {
      if (!goes_on) stop(file, ":", from, ": ", block$error, call. = FALSE)
      place <- list(file = file, line = from)
      held <- held_in(guessed <- guessed_code(lines[from:block$last]))
      script$variables_before <- names(globalenv())
      invalidate(guessed, place)
      write_skipped(list(why = "syntax", message = block$error), held, place, block$last, "")
    }
    statements <- block$statements
    if (length(statements)) {
      source_file <- attr(statements, "srcfile")
      source_file$tokens <- tokens_of(statements)
    }
    for (at in seq_along(statements)) {
      script$statement <- statements[[at]]
      script$srcref <- attr(statements, "srcref")[[at]]
      script$is_last <- outer$is_last && at == length(statements) &&
        all(grepl("^\\s*(#|$)", script$unread))
      outcome <- run_statement(env, show)
    }
    from <- block$last + 1 + lines_taken_as_input()
  }
  invisible(outcome)
}

run_statement <- function(env, show) {
  statement <- script$statement
  place <- current_place()
  if (!in_fork()) write_entry("at", place = place)
  if (script$goes_on) attach_psych_for(statement)
  script$state_before <- globalenv()$.Random.seed
  script$warning <- script$stack <- NULL
  script$variables_before <- names(globalenv())
  as_script <- function(code) {
    on.exit(script$evaluating <- FALSE)
    script$evaluating <- TRUE
    script$depth <- sys.nframe()
    code
  }
  evaluate <- function() {
    outcome <- as_script(withVisible(eval(statement, env)))
    # A plot may draw numbers too, but nothing comes of them.
    if (!outcome$visible && !function_name(statement) %in% c(LOADERS, "plot")) refuse_stale_draws()
    outcome
  }
  outcome <- NULL
  run <- function() {
    is_global <- identical(env, globalenv())
    outcome <<- if (is_global) with_assignment_noted(statement, place, evaluate()) else evaluate()
    if (show && outcome$visible) {
      as_script(eval(quote(print(x)), list(x = outcome$value), globalenv()))
    }
    NULL
  }
  failure <- if (script$goes_on) failure_of(run()) else run()
  if (!is.null(failure)) {
    script$inside <- FALSE
    cause <- if (is.null(failure$cause)) place else failure$cause
    held <- held_in(not_yet_run(statement, script$stack))
    invalidate(statement, cause)
    write_skipped(failure, held)
  }
  finish_statement()
  outcome
}

# Why `code` did not come to its end, or NULL.
failure_of <- function(code) {
  withRestarts(
    # Once the stack has overflowed, there is no room for a calling handler.
    tryCatch(withCallingHandlers(code, error = end_if_own_stop), error = describe_error),
    skip_statement = function(failure) failure
  )
}

# Not a condition, so that the script's own try() cannot catch it.
skip_statement <- function(why, ...) {
  script$stack <- current_stack(sys.nframe())
  invokeRestart("skip_statement", list(why = why, ...))
}

describe_error <- function(error) {
  if (inherits(error, "packageNotFoundError")) return(list(why = "package", name = error$package))
  message <- conditionMessage(error)
  if (length(script$absent) && startsWith(message, "could not find function")) {
    name <- gsub('^[^"]*"|"$', "", message)
    return(list(why = "function", name = name, packages = as.list(script$absent)))
  }
  # R names a file that it cannot open only in the warning that comes first.
  is_unnamed <- message == "cannot open the connection" && !is.null(script$warning)
  if (is_unnamed) message <- script$warning
  home <- paste0(files$home, "/")
  list(why = "error", message = gsub(home, "", message, fixed = TRUE, useBytes = TRUE))
}

# The author meant the script to end here.
end_if_own_stop <- function(error) {
  stack <- script$stack <- current_stack(sys.nframe())
  called <- vapply(stack$calls, function_name, "")
  at <- max(0, which(called %in% c("stop", "abort")))
  if (at == 0) return()
  caller <- sys.parents()[at]
  if (caller > 0 && called[caller] %in% c("stopifnot", "assert_that", "cli_abort")) at <- caller
  if (is_scripts(stack$callers[[at]])) halt("error", conditionMessage(error))
}

# Whether the script has its own handler for an error here.
is_caught <- function() {
  any(vapply(sys.calls()[-seq_len(script$depth)], function_name, "") %in% c("try", "tryCatch"))
}

current_place <- function() place_at(script$srcref)

write_skipped <- function(failure, held = NULL, place = current_place(), last = script$srcref[3],
                          code = as.character(script$srcref)[1]) {
  files$aside <- TRUE
  write_entry(
    "skipped",
    place = place, last = last, code = code, why = failure$why, held = as.list(held),
    values = failure[names(failure) != "why"]
  )
}

finish_statement <- function() {
  lapply(script$unrecorded, write_unrecorded)
  script$unrecorded <- list()
  if (in_fork()) return()
  list_other_calls(attr(script$srcref, "srcfile"), script$srcref[3])
  note_packages()
}

# scan() and stdin() read the lines of the script that follow, up to a blank one.
script_input <- function() {
  if (is.null(script$input)) {
    lines <- utils::head(script$unread, match("", c(trimws(script$unread), "")) - 1)
    script$input <- list(lines = lines, connection = textConnection(lines))
  }
  script$input$connection
}

lines_taken_as_input <- function() {
  input <- script$input
  if (is.null(input)) return(0)
  script$input <- NULL
  on.exit(close(input$connection))
  left <- readLines(input$connection)
  # The first of them may be the end of a line that was read in part.
  length(input$lines) - sum(left == utils::tail(input$lines, length(left)))
}
