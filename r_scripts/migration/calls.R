# Recording a call to a mirrored function: its arguments, the random state and its result.

record_call <- function(occasion) {
  if (skipped_again(occasion)) return(run_original(occasion))
  definition <- definition_of(occasion)
  first <- argument_positions(occasion, occasion$original)[1]
  # R words the error of a call that does not fit the function.
  if (is.null(first[[1]])) return(run_original(occasion))
  is_formula <- inherits(argument_value(first[[1]], occasion), "formula")
  given <- if (is_formula) formula_call(occasion) else plain_call(occasion, definition)
  values <- given$values

  stack <- current_stack(occasion$depth)
  if (!is_formula) given$code <- code_behind_do_call(given$code, occasion, stack)
  place <- place_of(occasion, stack)
  if (over_limit(occasion, place)) return(given$run())
  scope <- scope_of(occasion$caller, stack)
  nodes <- Map(function(value, code) node_for(value, code, scope), values, given$code)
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
    given$run(),
    warning = hear,
    message = hear,
    error = function(condition) error <<- conditionMessage(condition)
  )
}

plain_call <- function(occasion, definition) {
  positions <- argument_positions(occasion, definition)
  list(
    values = lapply(positions, argument_value, occasion),
    code = lapply(positions, function(at) argument_code(occasion)[[at]]),
    run = function() run_original(occasion)
  )
}

# do.call(f, list(x)) calls f with the value of x. The code is in the call to do.call.
code_behind_do_call <- function(code, occasion, stack) {
  outer <- stack$calls[[occasion$depth - 1]]
  if (function_name(outer) != "do.call" || !is.null(path_to(occasion$call, outer))) return(code)
  listed <- match.call(do.call, outer, envir = occasion$caller)$args
  if (function_name(listed) != "list" || length(listed) != length(occasion$call)) return(code)
  positions <- argument_positions(occasion, definition_of(occasion))
  lapply(positions, function(at) listed[[at + 1]])
}

# A formula's `subset` is evaluated among the data, so this call cannot be passed on as `...`.
# It is recorded as the same call on the model frame.
formula_call <- function(occasion) {
  definition <- definition_of(occasion, "formula")
  positions <- argument_positions(occasion, definition)
  code <- lapply(positions, function(at) argument_code(occasion)[[at]])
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
  rows <- code[["data"]]
  if (any(lazy)) rows <- call("subset", rows, code[["subset"]])
  list(
    values = c(list(x = table), values[!frame_part]),
    code = c(list(x = call("na.omit", call("[", rows, names(table)))), code[!frame_part]),
    run = function() {
      names(symbols)[1] <- ""
      outcome <- withVisible(eval(as.call(c(occasion$original, symbols)), near))
      outcome$value$call <- match.call(definition, occasion$call, envir = occasion$caller)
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
