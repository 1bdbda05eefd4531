# Standing in for a function without changing what it does.

# A stand-in for `original`. `record(occasion)` makes the call and gives withVisible()'s outcome.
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
  call <- as.call(c(as.name(occasion$name), positions))
  matched <- tryCatch(as.list(match.call(definition, call))[-1], error = function(condition) list())
  Filter(function(at) !eval(call("missing", as.name(paste0("..", at))), occasion$frame), matched)
}

argument_value <- function(at, occasion) eval(call("...elt", at), occasion$frame)

# For a generic such as prcomp, the method whose arguments are the ones that are mirrored.
definition_of <- function(occasion, class = "default") {
  method <- get0(paste0(occasion$name, ".", class), environment(occasion$original))
  if (is.null(method)) occasion$original else method
}
