# Recording a call to a mirrored function or a file reader, without changing what it does.

LARGEST_JOURNAL <- 2e9

# A stand-in for `original`. `record(occasion, run)` must return `run(...)`'s outcome.
stand_in <- function(package, name, original, record) {
  force(package); force(name); force(original); force(record)
  function(...) {
    call <- sys.call()
    attr(call, "srcref") <- NULL
    caller <- parent.frame()
    # A package that does not import the function finds it where the script does.
    by_package <- function_name(call) == name && isNamespace(topenv(caller))
    occasion <- list(
      package = package, name = name, original = original, call = call, caller = caller,
      frame = environment(), depth = sys.nframe()
    )
    outcome <- if (script$inside || by_package) run_original(occasion) else record(occasion)
    if (outcome$visible) outcome$value else invisible(outcome$value)
  }
}

# The expressions of a call's arguments, with any `...` spread out.
argument_code <- function(occasion) {
  as.list(match.call(function(...) NULL, occasion$call, envir = occasion$caller))[-1]
}

# The original gets the script's own promises, so each argument is evaluated once.
run_original <- function(occasion, ...) {
  head <- occasion$call[[1]]
  near <- new.env(parent = occasion$caller)
  if (is.name(head)) {
    near[[as.character(head)]] <- occasion$original
  } else if (function_name(head) %in% c("::", ":::")) {
    near[[function_name(head)]] <- get(function_name(head), baseenv())
  } else {
    head <- occasion$original
  }
  forward <- as.function(c(formals(function(...) NULL), as.call(list(head, quote(...), ...))), near)
  outcome <- withVisible(eval(as.call(list(forward, quote(...))), occasion$frame))
  outcome$value <- with_call_restored(outcome$value, occasion)
  outcome
}

# A result that keeps its call saw the arguments as ..1, ..2. update() and printouts need the code.
with_call_restored <- function(result, occasion) {
  restore <- function(call) {
    code <- argument_code(occasion)
    do.call(substitute, list(call, stats::setNames(code, paste0("..", seq_along(code)))))
  }
  for (field in intersect(c("call", "Call"), if (is.list(result)) names(result))) {
    if (is.call(result[[field]])) result[[field]] <- restore(result[[field]])
  }
  if (is.call(attr(result, "call"))) attr(result, "call") <- restore(attr(result, "call"))
  result
}

# For each argument that was given, by its full name, its position in the call.
argument_positions <- function(occasion, definition) {
  code <- argument_code(occasion)
  positions <- stats::setNames(as.list(seq_along(code)), names(code))
  matched <- as.list(match.call(definition, as.call(c(as.name(occasion$name), positions))))[-1]
  Filter(function(at) !eval(call("missing", as.name(paste0("..", at))), occasion$frame), matched)
}

argument_value <- function(at, occasion) eval(call("...elt", at), occasion$frame)

# For a generic such as prcomp, the method whose arguments are the ones that are mirrored.
definition_of <- function(occasion) {
  method <- get0(paste0(occasion$name, ".default"), environment(occasion$original))
  if (is.null(method)) occasion$original else method
}

record_call <- function(occasion) {
  if (skipped_again(occasion)) return(run_original(occasion))
  definition <- definition_of(occasion)
  positions <- tryCatch(argument_positions(occasion, definition), error = function(condition) NULL)
  # R words the error of a call that does not fit the function.
  if (length(positions) == 0) return(run_original(occasion))
  code <- lapply(positions, function(at) argument_code(occasion)[[at]])
  run <- function() run_original(occasion)
  if (inherits(argument_value(positions[[1]], occasion), "formula")) {
    model <- formula_call(occasion, positions, code)
    values <- model$values
    code <- model$code
    run <- model$run
  } else {
    values <- lapply(positions, argument_value, occasion)
  }

  stack <- current_stack(occasion$depth)
  place <- place_of(occasion, stack)
  if (over_limit(occasion, place)) return(run())
  scope <- scope_of(occasion$caller, stack)
  nodes <- Map(function(value, code) node_for(value, code, scope), values, code)
  random <- random_state()

  outcome <- error <- NULL
  said <- character()
  hear <- function(condition) said <<- union(said, trimws(conditionMessage(condition)))
  script$inside <- TRUE
  on.exit({
    script$inside <- FALSE
    # With neither, the script's own handler left the call half-way, and it gave nothing.
    if (!is.null(outcome) || !is.null(error)) {
      arguments <- lapply(nodes, write_node)
      write_entry(
        "call",
        id = write_node(result_node(occasion, outcome, scope, place)),
        called = occasion$name, package = occasion$package, first = names(formals(definition))[1],
        arguments = arguments, defaulted = as.list(at_default(values, definition)), error = error,
        warnings = as.list(said[nzchar(said)]),
        random = if (!identical(random$state, globalenv()$.Random.seed)) random
      )
    }
  })
  outcome <- withCallingHandlers(
    run(),
    warning = hear, message = hear, error = function(condition) error <<- conditionMessage(condition)
  )
}

# A formula's `subset` is evaluated among the data, so this call cannot be passed on as `...`.
# It is recorded as the same call on the model frame.
formula_call <- function(occasion, positions, code) {
  frame_part <- seq_along(positions) == 1 | names(positions) %in% c("data", "subset")
  lazy <- names(positions) == "subset"
  values <- code
  values[!lazy] <- lapply(positions[!lazy], argument_value, occasion)
  near <- new.env(parent = occasion$caller)
  symbols <- stats::setNames(lapply(paste0(".argument", positions), as.name), names(positions))
  for (at in which(!lazy)) assign(as.character(symbols[[at]]), values[[at]], near)
  symbols[lazy] <- code[lazy]
  frame_call <- as.call(c(stats::model.frame, symbols[frame_part]))
  names(frame_call)[2] <- "formula"
  table <- eval(frame_call, near)
  attr(table, "terms") <- NULL
  list(
    values = c(list(x = table), values[!frame_part]),
    code = c(list(x = as.call(c(quote(model.frame), unname(code[frame_part])))), code[!frame_part]),
    run = function() {
      names(symbols)[1] <- ""
      outcome <- withVisible(eval(as.call(c(occasion$original, symbols)), near))
      outcome$value$call <- match.call(occasion$original, occasion$call, envir = occasion$caller)
      outcome
    }
  )
}

# The arguments that only spell out R's default.
at_default <- function(values, definition) {
  defaults <- formals(definition)
  Filter(function(name) {
    constant <- name %in% names(defaults) && !is.language(defaults[[name]])
    constant && isTRUE(all.equal(values[[name]], defaults[[name]], tolerance = 0))
  }, as.character(names(values)))
}

result_node <- function(occasion, outcome, scope, place) {
  path <- scope$path
  assignment <- if (length(path) > 1) assignment_in(path[[length(path) - 1]])
  shown <- occasion$call
  if (!function_name(shown) %in% occasion$name) shown[[1]] <- as.name(occasion$name)
  node <- new_node(
    if (!is.null(outcome)) list(outcome$value),
    name = if (identical(assignment$value, occasion$call)) assignment$name,
    place = place, text = call_text(shown), call = occasion$call, called = occasion$name
  )
  script$recorded <- utils::head(c(list(node), script$recorded), NODES_REMEMBERED)
  node
}

# R seeds itself from the clock at its first draw. Doing that now lets the draws be repeated.
random_state <- function() {
  if (is.null(globalenv()$.Random.seed)) set.seed(NULL)
  state <- globalenv()$.Random.seed
  list(
    state = state,
    seed = if (identical(state, script$seeded_state)) script$seed,
    seeded = !is.null(script$seeded_state),
    repeatable = state[1] == 10403L && getOption("mc.cores", 2) == 1
  )
}

over_limit <- function(occasion, place) {
  site <- paste(place$file, place$line, occasion$name)
  count <- script$counts[[site]] <- sum(script$counts[[site]], 1)
  why <- if (in_fork()) {
    "forked"
  } else if (count > script$most_calls || script$total >= 5 * script$most_calls) {
    "too_many"
  } else if (file.size(journal$path) > LARGEST_JOURNAL) {
    "too_large"
  }
  if (is.null(why)) {
    script$total <- script$total + 1
    return(FALSE)
  }
  skip <- list2env(list(call = occasion$call, called = occasion$name, place = place, why = why))
  skip$count <- 1
  write_skip(skip)
  script$skips <- utils::head(c(list(skip), script$skips), NODES_REMEMBERED)
  TRUE
}

# Once a line is over the limit, the rest of its loop is only counted.
skipped_again <- function(occasion) {
  for (skip in script$skips) {
    if (skip$called == occasion$name && identical(skip$call, occasion$call)) {
      skip$count <- skip$count + 1
      return(TRUE)
    }
  }
  FALSE
}

write_skip <- function(skip) {
  if (skip$count > 0) {
    write_entry("skip", called = skip$called, place = skip$place, why = skip$why, count = skip$count)
  }
  skip$count <- 0
}

record_read <- function(occasion) {
  positions <- tryCatch(argument_positions(occasion, occasion$original), error = function(e) NULL)
  path <- if (length(positions)) argument_value(positions[[1]], occasion)
  is_file <- is.character(path) && length(path) == 1 && utils::file_test("-f", path)
  if (!is_file || in_fork() || script$reads >= script$most_calls) return(run_original(occasion))
  script$reads <- script$reads + 1

  # A script saved in a national encoding was run where its text files were read in that encoding.
  encoding <- if (occasion$package == "utils" && !any(grepl("ncoding$", names(positions)))) {
    encoding_of(path)
  }
  outcome <- if (is.null(encoding)) {
    run_original(occasion)
  } else {
    run_original(occasion, fileEncoding = encoding)
  }
  # Copied now, since the script may change or remove it.
  copy <- paste0("file-", script$reads)
  file.copy(path, file.path(journal$folder, copy), copy.mode = FALSE)
  stack <- current_stack(occasion$depth)
  node <- result_node(occasion, outcome, scope_of(occasion$caller, stack), place_of(occasion, stack))
  # Other readers' options may be column selections, which only they can evaluate.
  options <- if (occasion$package %in% c("utils", "readxl")) positions[-1] else {
    positions[names(positions) %in% c("delim", "sep", "dec", "skip", "sheet", "na")]
  }
  write_entry(
    "file",
    id = write_node(node), called = occasion$name, path = normalizePath(path), copy = copy,
    options = c(lapply(options, argument_value, occasion), fileEncoding = encoding)
  )
  outcome
}
